"""How much a language model reads and writes at each depth, and what that may cost."""

from dataclasses import dataclass

from citewell.evidence.report import Usage
from citewell.inference.language import LanguageModel
from citewell.loop.depth import Depth

# Beside its sections, a report takes an outline and a summary, and twice a repair and an opinion.
_OTHER_WRITING_CALLS = 6
_PLAN_REPLY = 400
_SENTENCE_TOKENS = 70


@dataclass(frozen=True)
class Effort:
    """`prompt_tokens` is the most that a plan, a section or a repair is shown."""

    calls: int
    prompt_tokens: int
    reads_per_round: int
    sections: int
    sentences_per_section: int
    # Until this many sources are read, good coverage does not end the research.
    sources: int = 0

    @property
    def reading_tokens(self) -> int:
        return self.prompt_tokens * 3 // 2

    @property
    def writing_calls(self) -> int:
        """What research must leave. A writer that finds no more than this drops one section."""
        return max(0, self.sections - 1) + _OTHER_WRITING_CALLS

    def reads(self, round_number: int) -> int:
        """The first round is the broadest."""
        return self.reads_per_round + (round_number == 1)

    def call_limit(self, extra_rounds: int) -> int:
        return self.calls + max(0, extra_rounds) * (2 + self.reads_per_round)


EFFORTS = {
    "quick": Effort(14, 4000, reads_per_round=1, sections=0, sentences_per_section=0),
    "standard": Effort(20, 5000, reads_per_round=1, sections=5, sentences_per_section=8),
    "deep": Effort(70, 10_000, 3, sections=10, sentences_per_section=16, sources=50),
}


def estimate(writer: LanguageModel, reader: LanguageModel, depth: Depth, rounds: int) -> Usage:
    """The usage of a run that takes every round and fills every prompt. Searches are left out."""
    effort = EFFORTS[depth.name]
    reads = sum(effort.reads(number) for number in range(1, rounds + 1))
    section = effort.sentences_per_section * _SENTENCE_TOKENS
    return (
        _calls(reader, rounds, effort.prompt_tokens, _PLAN_REPLY)
        + _calls(reader, reads, effort.reading_tokens, _PLAN_REPLY)
        + _calls(writer, effort.sections + _OTHER_WRITING_CALLS, effort.prompt_tokens, 2 * section)
    )


def _calls(model: LanguageModel, count: int, prompt: int, reply: int) -> Usage:
    prompt, reply = min(prompt, model.window - model.reply_tokens), min(reply, model.reply_tokens)
    price = model.price(prompt, reply)
    return Usage(count, count * prompt, count * reply, price and count * price)
