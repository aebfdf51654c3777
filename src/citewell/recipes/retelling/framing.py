"""The words around the facts: titles, headings and questions. Nothing checks these against a
source, so they may bring in nothing of their own."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from citewell.checks.language import language_of
from citewell.evidence.report import ANALYSIS, AUDIT_KINDS, CONCLUSION, FINDINGS, SUMMARY, Report
from citewell.evidence.sentences import split_prose
from citewell.evidence.text import capitalised, shorten
from citewell.evidence.words import terms
from citewell.loop.local.question import topic_of
from citewell.recipes.retelling.public import plain, title_of

USUAL_SECTIONS = (SUMMARY, FINDINGS, ANALYSIS, CONCLUSION)
HEADING_WORDS = 8

# Words with which one can ask for a fact, or take one in, without stating any.
_SMALL_TALK = frozenset(
    terms(
        """absolutely actually again ahead anything answer approach around back background basic
        basically behind big bit break came case catch change clear come compare concrete context
        cover detail difference different dig done else end even ever evidence exactly example
        explain fact fair far figure find fine first fit found get give go goal going good got
        great happen hear help hmm idea important indeed interesting involve just keep key kind
        know learn less let like limit listener little long look main make matter mean more most
        move need new next now number often oh okay ok one overall overview part people picture
        place plan point practice question quite really reason remember right say see sense short
        side simple simply sort sound source specific stand start step still stood story sure take
        takeaway talk tell term thank thing think time today together turn understand us use
        version walk want way well whole work worth"""
    )
)
_ASKS = r"(?:who|whose|what|which|when|where|why|how)\b"
_OPEN_QUESTION = re.compile(
    rf"(?:(?:and|so|but|now|then|okay|right|well),? ){{0,2}}{_ASKS}[^.!?,;:–—]*\?",
    re.IGNORECASE,
)
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
_ADDRESS = re.compile(r"\b(?:https?://|www\.)\S+")
_LONGEST_SUBJECT = 140
_LONGEST_PROMPT = 200


@dataclass(frozen=True)
class Subject:
    """What a run is about. Citewell's own phrases are English, and stay out of other languages."""

    text: str
    is_english: bool = True

    @property
    def is_question(self) -> bool:
        return self.text.endswith(("?", "？"))

    @property
    def title(self) -> str:
        return capitalised(self.text)


def subject_of(run: Report, told: Sequence[str]) -> Subject:
    """`told` is the text of the run's supported claims."""
    is_english = language_of(" ".join(told)) in (None, "en")
    if run.kind in AUDIT_KINDS:
        # An audit's "question" is a file's name, and its title may be one of the failed claims.
        heading = plain(run.sections[0].title, run.sources)
        cited = next(q.source for c in run.claims() if c.verdict == "supported" for q in c.quotes)
        is_fit = heading not in USUAL_SECTIONS and is_safe_heading(heading, told)
        return Subject(
            heading if is_fit else title_of(run.source(cited)).removeprefix("About "), is_english
        )
    asked = " ".join(_ADDRESS.sub("this page", plain(run.question, run.sources)).split())
    sentences = [asked[start:end] for start, end in split_prose(asked)] or [run.question]
    first = next((s for s in sentences if s.endswith(("?", "？"))), sentences[0])
    if re.match(_ASKS, first, re.IGNORECASE):
        text = first.rstrip(".?") + "?"
    else:
        topic = topic_of(first)
        text = first if topic == first.rstrip("?") else topic
    return Subject(shorten(text, _LONGEST_SUBJECT), is_english)


def is_small_talk(text: str) -> bool:
    return set(terms(text)) <= _SMALL_TALK


def is_safe_heading(heading: str, facts: Iterable[str]) -> bool:
    return 0 < len(heading.split()) <= HEADING_WORDS and _adds_nothing(heading, facts)


def is_safe_question(text: str, facts: Iterable[str]) -> bool:
    """Whether it only asks for these facts. "Did you know that…?" states one, and is refused."""
    pieces = [text[start:end] for start, end in split_prose(text)]
    return (
        0 < len(text) <= _LONGEST_PROMPT
        and all(is_small_talk(piece) or _OPEN_QUESTION.fullmatch(piece) for piece in pieces)
        and _adds_nothing(text, facts)
    )


def _adds_nothing(text: str, facts: Iterable[str]) -> bool:
    """Every word is the facts' own, and a figure stands after the word that it follows there."""
    known = " ".join(facts)
    placed = (text[: figure.end()].split()[-2:] for figure in _FIGURE.finditer(text))
    return set(terms(text)) <= _SMALL_TALK | set(terms(known)) and all(
        len(pair) == 2 and " ".join(pair).lower() in known.lower() for pair in placed
    )
