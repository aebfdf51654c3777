"""Asks a model what the user should settle before a vague question is researched."""

from dataclasses import dataclass

from citewell.control.budget import LimitReachedError
from citewell.errors import ServiceError
from citewell.evidence.text import shorten
from citewell.evidence.words import terms
from citewell.inference.language import LanguageModel, Prompt, PromptTooLongError
from citewell.inference.language.sizing import clip
from citewell.loop.local.question import is_greeting
from citewell.loop.model.asker import dated
from citewell.loop.model.wording import is_placeholder, tidy

_SYSTEM = """A user has asked for a research report. If the request is so vague that the report \
could easily miss what they want, list up to three short scoping_questions for them, in their \
language: which meaning, period, region, purpose or things to compare. If the request is clear \
enough, as most are, give an empty list. Reply with JSON."""

_MOST_QUESTIONS = 3
_FEW_WORDS = 3
_REPLY_TOKENS = 600


@dataclass(frozen=True)
class Scoping:
    scoping_questions: list[str]


def may_be_vague(question: str, depth: str) -> bool:
    """Whether it is worth a call to find out. A deep run costs most, so there it always is."""
    is_short = depth == "standard" and len(terms(question)) <= _FEW_WORDS
    return (depth == "deep" or is_short) and not is_greeting(question)


async def scoping_questions(model: LanguageModel, question: str) -> list[str]:
    """None where the model fails: the run that follows will say what is wrong with it."""
    prompt = Prompt(_SYSTEM, f"Request: {clip(question, model.window // 4)}", _REPLY_TOKENS, False)
    try:
        reply = await model.ask(dated(prompt), Scoping)
    except (ServiceError, LimitReachedError, PromptTooLongError):
        return []
    asked = dict.fromkeys(shorten(tidy(text), 300) for text in reply.value.scoping_questions)
    return [text for text in asked if not is_placeholder(text)][:_MOST_QUESTIONS]
