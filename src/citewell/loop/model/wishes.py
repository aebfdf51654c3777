"""What the user asked for, as the prompts put it."""

from dataclasses import dataclass

from citewell.loop.findings import Findings


@dataclass(frozen=True)
class Wishes:
    """`scope` holds the scoping questions that the user answered, each with its answer."""

    audience: str | None = None
    language: str | None = None
    instructions: str | None = None
    scope: tuple[str, ...] = ()

    def about(self, findings: Findings) -> str:
        added = [f"The user adds: {wish}" for wish in (*self.scope, *findings.guidance)]
        return "\n".join([f"Question: {findings.question}", *added])

    def for_planning(self, system: str) -> str:
        if not self.instructions:
            return system
        own = "The user's own instructions, which hold unless they break a rule above"
        return f"{system}\n\n{own}:\n{self.instructions}"

    def for_writing(self, system: str) -> str:
        language = self.language or "the language of the question, whatever that of the quotes"
        audience = self.audience or "an expert who is short of time"
        return self.for_planning(f"{system}\n\nWrite in {language}. The reader: {audience}.")
