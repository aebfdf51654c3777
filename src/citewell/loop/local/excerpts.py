"""Narrows a passage to the sentences that answer, and makes claims of them that stand alone."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

from citewell.evidence.claims import Check, Claim
from citewell.evidence.sentences import Kind, Sentence, sentences
from citewell.evidence.sources import Quote, Reading, Source
from citewell.evidence.words import terms
from citewell.loop.local.implied import stated_terms
from citewell.loop.local.question import needed_terms
from citewell.loop.local.shapes import counts_what_is_asked, has_answer_shape
from citewell.ranking.overlap import coverage
from citewell.ranking.passages import Passage, each_passage
from citewell.ranking.relevance import Relevance

_SENTENCES_RANKED = 4
_LIST_ITEMS = 8
_STATEMENT_TERMS = 5
_TITLE_TERMS = 7
_OPENING_BONUS = 1.0
_COUNT_BONUS = 6.0
_SAME_WORDING = 0.95
_LEANS_BACK = re.compile(
    r"(?:It|Its|This(?! (?:document|paper|report|proposal|[A-Z]))|That|These|Those|They|Their|"
    r"Such|However|But|Indeed|Similarly|Likewise|"
    r"Instead|Also|Thus|Therefore|Additionally|For example)\b"
)
_PRONOUN = re.compile(r"(?:\S+ ){0,6}?(?:[Hh]e|[Ss]he|[Hh]is|[Hh]er|It|Its|They|Their)\b")
_REFERS_BACK = re.compile(rf"The [a-z]|{_PRONOUN.pattern}|(?:\S+ ){{0,6}}?(?:This|We)\b")


@dataclass(frozen=True)
class Excerpt:
    """A span of a passage's snapshot, and how well it answers the question it was chosen for."""

    passage: Passage
    start: int
    end: int
    score: float = 0.0
    question: str = ""
    has_context: bool = False

    @property
    def text(self) -> str:
        return self.passage.text[self.start - self.passage.start : self.end - self.passage.start]

    @property
    def opens_section(self) -> bool:
        return (
            bool(self.passage.subjects)
            and self.start == self.passage.start
            and not self.is_fragment
        )

    @property
    def is_fragment(self) -> bool:
        return not self.text.rstrip("\"'”’)").endswith((".", "!", "?", "。"))

    @property
    def is_row(self) -> bool:
        return any(kind == "row" and _overlap(self, row) for row, kind in _pieces(self.passage))

    @property
    def has_pronoun(self) -> bool:
        """Near its start, where it stands for something outside the excerpt."""
        return _PRONOUN.match(self.text) is not None

    @property
    def labelled(self) -> str:
        return f"{self.passage.label}. {self.text}"

    @property
    def in_context(self) -> str:
        """With the sentence that it leans on, and with what its document is about."""
        return _widened(self).labelled


class Excerpts:
    def __init__(self, relevance: Relevance, reading: Callable[[Source], Reading]) -> None:
        self._relevance = relevance
        self._reading = reading

    def ranked(self, question: str, passage: Passage) -> list[Excerpt]:
        """The passage's best few sentences for the question, best first. There is always one."""
        whole = Excerpt(passage, passage.start, passage.end)
        return self._ranked(question, every_sentence(passage) or [whole])

    def statements(self, question: str, passage: Passage) -> list[Excerpt]:
        """Like `ranked`, but only what says something by itself: no code, label or question."""
        found = [
            excerpt
            for excerpt, kind in _pieces(passage)
            if kind != "code"
            and len(terms(excerpt.text)) >= _STATEMENT_TERMS
            and not _widened(excerpt).text.endswith((":", "?"))
            and (kind == "row" or not excerpt.is_fragment or _is_cut_prose(excerpt, kind))
        ]
        return self._ranked(question, found)

    def headings_over(self, passage: Passage) -> list[str]:
        """The headings of the sections that the passage is in, outermost first, less the title."""
        text = self._reading(passage.source).snapshot.text
        over: dict[int, str] = {}
        for heading in _outline(text):
            if heading.start < passage.start:
                over = {level: name for level, name in over.items() if level < heading.level}
                over[heading.level] = text[heading.start : heading.end]
        return [heading for heading in over.values() if heading != passage.source.title]

    def put_to(self, question: str, passage: Passage) -> str:
        """Without the number of the passage's own document, "PEP 8", which only its top states."""
        if not any(map(str.isdigit, question)):
            return question
        opening = next(each_passage(self._reading(passage.source)))
        key, _, number = opening.text.partition("\n")[0].partition(": ")
        if passage.start == opening.start or (name := f"{key} {number}") not in opening.subjects:
            return question
        return re.sub(rf"\b{re.escape(name)}\b", "it", question, flags=re.IGNORECASE)

    def quote(self, excerpt: Excerpt) -> Quote:
        reading = self._reading(excerpt.passage.source)
        quote = reading.quote(excerpt.start, excerpt.end)
        if quote.locator is None and excerpt.passage.heading not in ("", reading.source.title):
            return replace(quote, locator=f"§ {excerpt.passage.heading}")
        return quote

    def claim(self, excerpt: Excerpt, under: str | None = None) -> Claim:
        """The excerpt word for word, after the title or heading that it needs to stand alone."""
        excerpt = _widened(excerpt)
        quote, source = self.quote(excerpt), excerpt.passage.source
        if quote.text == excerpt.text:
            weaker = ", which is only a search snippet" * (source.kind == "snippet")
            check = Check("quotation", "passed", f"quoted word for word from the source{weaker}")
        else:
            check = Check("quotation", "failed", "the source has other words there", "unsupported")
        text = ": ".join([*(label for label in _labels(excerpt) if label != under), quote.text])
        return Claim(text=text, cites=(quote.source,), quotes=(quote,)).with_checks([check])

    def _ranked(self, question: str, found: list[Excerpt]) -> list[Excerpt]:
        def promise(excerpt: Excerpt) -> float:
            wanted = set(needed_terms(question)) - set(terms(excerpt.passage.label))
            overlap = coverage(wanted, stated_terms(excerpt.text), self._relevance.rarity)
            return overlap + has_answer_shape(question, excerpt.text) + 0.3 * (excerpt is found[0])

        shortlist = sorted(found, key=promise, reverse=True)[:_SENTENCES_RANKED]
        texts = [excerpt.labelled for excerpt in shortlist]
        scores = self._relevance.score(question, texts)
        # The sentence that opens a section usually states its main point.
        scores = [
            score
            + _OPENING_BONUS * e.opens_section
            + _COUNT_BONUS * counts_what_is_asked(question, e.text)
            for e, score in zip(shortlist, scores, strict=True)
        ]
        scored = [
            replace(e, score=score, question=question)
            for e, score in zip(shortlist, scores, strict=True)
        ]
        return sorted(scored, key=lambda e: (not has_answer_shape(question, e.text), -e.score))


def every_sentence(passage: Passage) -> list[Excerpt]:
    return [excerpt for excerpt, _ in _pieces(passage)]


def distinct(excerpts: Iterable[Excerpt]) -> list[Excerpt]:
    """In order, with their context, and none repeating another. Those that overlap become one."""
    kept: list[Excerpt] = []
    for excerpt in map(_widened, excerpts):
        wording = set(terms(excerpt.text))
        for place, other in enumerate(kept):
            if _overlap(excerpt, other):
                start, end = min(excerpt.start, other.start), max(excerpt.end, other.end)
                kept[place] = replace(other, start=start, end=end)
                break
            theirs = set(terms(other.in_context))
            if wording == set(terms(other.text)) and not excerpt.is_fragment:
                break
            if len(wording) > _STATEMENT_TERMS and len(wording & theirs) >= _SAME_WORDING * len(
                wording
            ):
                break
        else:
            kept.append(excerpt)
    return kept


def _is_cut_prose(excerpt: Excerpt, kind: Kind) -> bool:
    """A short line with no full stop is a title, in a file that cannot mark one."""
    return kind == "prose" and len(terms(excerpt.text)) > _TITLE_TERMS


def _overlap(first: Excerpt, second: Excerpt) -> bool:
    return (
        first.passage.key == second.passage.key
        and first.start < second.end
        and second.start < first.end
    )


def _widened(excerpt: Excerpt) -> Excerpt:
    """Takes in the sentence that a leading "It" refers to, and the list that a colon opens."""
    if excerpt.has_context:
        return excerpt
    pieces = _pieces(excerpt.passage)
    before = [(piece, kind) for piece, kind in pieces if piece.end <= excerpt.start]
    after = [(piece, kind) for piece, kind in pieces if piece.start >= excerpt.end]
    if before and before[-1][1] != "code" and _LEANS_BACK.match(excerpt.text):
        excerpt = replace(excerpt, start=before[-1][0].start)
    if after and excerpt.start == excerpt.passage.start and _term_of(excerpt.passage):
        excerpt = replace(excerpt, end=max(excerpt.end, pieces[1][0].end))
    if excerpt.text.endswith(":"):
        for piece, kind in after[:_LIST_ITEMS]:
            if kind not in ("item", "row", "field"):
                break
            excerpt = replace(excerpt, end=piece.end)
    return replace(excerpt, has_context=True)


def _labels(excerpt: Excerpt) -> list[str]:
    """The title or heading, where it says what the excerpt leaves to be understood."""
    passage, stated = excerpt.passage, set(terms(excerpt.text))
    asked = set(needed_terms(excerpt.question))
    labels = []
    if term := _term_of(passage):
        return [term] if set(terms(term)) - stated else []
    for label in (passage.name, passage.heading):
        unstated = set(terms(label)) - stated
        leans = label == passage.name and (excerpt.is_fragment or _REFERS_BACK.match(excerpt.text))
        if (unstated and (leans or excerpt.has_pronoun)) or len(unstated & asked) > len(asked) / 4:
            labels.append(label.rstrip(":"))
            stated |= unstated
    return labels


def _term_of(passage: Passage) -> str | None:
    """The line that opens the passage, if it is the term that the rest describes."""
    line = passage.text.partition("\n")[0]
    subjects = (s for s in passage.subjects if s not in passage.context and line.startswith(s))
    return next(subjects, None) if not line.endswith(".") and line != passage.text else None


@lru_cache(maxsize=16)
def _outline(text: str) -> list[Sentence]:
    return [sentence for sentence in sentences(text) if sentence.kind == "heading"]


@lru_cache(maxsize=256)
def _pieces(passage: Passage) -> list[tuple[Excerpt, Kind]]:
    # A passage that begins inside a block of code has lost the fence that opens it.
    fence = "```\n" if passage.opens_in_code else ""
    shift = passage.start - len(fence)
    return [
        (Excerpt(passage, sentence.start + shift, sentence.end + shift), sentence.kind)
        for sentence in sentences(fence + passage.text)
    ]
