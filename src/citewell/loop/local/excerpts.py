"""Narrows a passage to the sentences that answer, and makes claims of them that stand alone."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from citewell.evidence.claims import Check, Claim
from citewell.evidence.sentences import Sentence, sentences
from citewell.evidence.sources import Reading, Source
from citewell.evidence.words import terms
from citewell.loop.local.question import needed_terms
from citewell.ranking.overlap import coverage
from citewell.ranking.passages import Passage
from citewell.ranking.relevance import Relevance

_SENTENCES_RANKED = 5
_LEANS_BACK = re.compile(
    r"(?:It|Its|This|That|These|Those|He|She|His|Her|They|Their|Such|However|But|Instead|Also)\b"
)
# A question that opens like the first pattern needs an answer that has the second.
_ANSWER_SHAPES = [
    (
        r"\b(?:what|which) (?:year|date|day|month|century)\b|\bdate of\b|^(?:\w+ )?when\b",
        r"\d|\b(?:mon|tues|wednes|thurs|fri|satur|sun)day|\b(?:january|february|march|april|may|june|"
        r"july|august|september|october|november|december|century|after|before|when|once|every|until)\b",
    ),
    (
        r"\bhow (?:many|much|long|old|tall|high|far|big|large)\b",
        r"\d|\b(?:no|none|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|"
        r"\w+ty|hundred|thousand|million|billion|dozen|half|twice|free|an? (?:hour|day|week|month|year))\b",
    ),
]


@dataclass(frozen=True)
class Excerpt:
    """A span of a passage's snapshot, and how well it answers the question it was chosen for."""

    passage: Passage
    start: int
    end: int
    score: float = 0.0

    @property
    def text(self) -> str:
        return self.passage.text[self.start - self.passage.start : self.end - self.passage.start]

    def overlaps(self, other: "Excerpt") -> bool:
        same_source = self.passage.source.id == other.passage.source.id
        shares_span = same_source and self.start < other.end and other.start < self.end
        return shares_span or terms(self.text) == terms(other.text)


def has_answer_shape(question: str, text: str) -> bool:
    """False if the question asks for a time or an amount, and the text has none."""
    return all(
        re.search(answer, text, re.IGNORECASE)
        for asks, answer in _ANSWER_SHAPES
        if re.search(asks, question, re.IGNORECASE)
    )


class Excerpts:
    def __init__(self, relevance: Relevance, reading: Callable[[Source], Reading]) -> None:
        self._relevance = relevance
        self._reading = reading

    def ranked(self, question: str, passage: Passage) -> list[Excerpt]:
        """The passage's best few sentences for the question, best first."""
        found = [Excerpt(passage, s.start, s.end) for s in _sentences_of(passage)]
        wanted = set(needed_terms(question)) - set(terms(passage.context))

        def promise(excerpt: Excerpt) -> float:
            overlap = coverage(wanted, set(terms(excerpt.text)), self._relevance.rarity)
            return overlap + has_answer_shape(question, excerpt.text) + 0.3 * (excerpt is found[0])

        shortlist = sorted(found, key=promise, reverse=True)[:_SENTENCES_RANKED]
        scores = self._relevance.score(
            question, [f"{passage.context}. {e.text}" for e in shortlist]
        )
        scored = [replace(e, score=score) for e, score in zip(shortlist, scores, strict=True)]
        return sorted(
            scored, key=lambda e: (has_answer_shape(question, e.text), e.score), reverse=True
        )

    def claim(self, excerpt: Excerpt) -> Claim:
        """The excerpt word for word, after the title that it needs to be understood."""
        reading = self._reading(excerpt.passage.source)
        quote = reading.quote(excerpt.start, excerpt.end)
        if quote.locator is None and excerpt.passage.heading not in ("", reading.source.title):
            quote = replace(quote, locator=f"§ {excerpt.passage.heading}")
        if quote.text == excerpt.text:
            weaker = ", which is only a search snippet" * (reading.source.kind == "snippet")
            check = Check("quotation", "passed", f"quoted word for word from the source{weaker}")
        else:
            check = Check("quotation", "failed", "the source has other words there", "unsupported")
        claim = Claim(text=quote.text, cites=(quote.source,), quotes=(quote,))
        return claim.with_checks([check])


def with_context(excerpt: Excerpt) -> Excerpt:
    """Takes in the sentence that a leading "It" refers to, and the list that a colon opens."""
    found = _sentences_of(excerpt.passage)
    before = [sentence for sentence in found if sentence.end <= excerpt.start]
    after = [sentence for sentence in found if sentence.start >= excerpt.end]
    if before and before[-1].kind != "code" and _LEANS_BACK.match(excerpt.text):
        excerpt = replace(excerpt, start=before[-1].start)
    if excerpt.text.endswith(":") and after and after[0].kind != "code":
        listed = [s for s in after[:6] if s.kind == after[0].kind != "prose"] or after[:1]
        excerpt = replace(excerpt, end=listed[-1].end)
    return excerpt


def _sentences_of(passage: Passage) -> list[Sentence]:
    return [
        replace(sentence, start=sentence.start + passage.start, end=sentence.end + passage.start)
        for sentence in sentences(passage.text)
    ]
