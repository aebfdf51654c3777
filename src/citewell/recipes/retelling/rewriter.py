"""Has a language model put the points in its own words, and lets only checked sentences through."""

import asyncio
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from citewell.checks.checker import Checker
from citewell.evidence.claims import Claim
from citewell.evidence.sources import Quote, Reading, Source
from citewell.loop.findings import Note, Query
from citewell.loop.model.asker import Asker, Task
from citewell.loop.model.fallback import Fallback
from citewell.loop.model.lines import Line, Place, Sentence, sentence_lines
from citewell.loop.model.opinion import second_opinion
from citewell.loop.model.quotebook import Quotebook, as_data
from citewell.loop.model.vetting import Vetter, may_stay, refused
from citewell.ranking.passages import Passage
from citewell.recipes.retelling.framing import is_small_talk
from citewell.recipes.retelling.material import Material
from citewell.recipes.retelling.points import Point, distinct, leans_back
from citewell.recipes.retelling.public import plain, title_of

T = TypeVar("T")

RULES = """Rules for every sentence. Code checks each one against the sources, and takes out any \
that fails.
- text is one sentence of plain text: no Markdown, addresses, hashtags or citation marks. \
quote_ids lists the ids of the facts that it tells, usually one.
- Say only what those facts say. Add no opinion, example, comparison or background. Keep their \
terms, names and hedges, such as "may" or "proposed".
- Write figures in digits, exactly as the facts do. If a fact has a formula, copy it to formula.
- Make one point in a sentence, and name its subject: do not open with "It", "This" or "They".
- Write in the language of the facts."""

_HEDGE = re.compile(
    r"\b(?:(?-i:may)|might|could|would|(?:un)?likely|perhaps|reportedly|allege\w+|possibl[ey]|"
    r"propos\w+|plan(?:s|ned|ning)? to|planned|(?:aim|hope|intend)s? to|expect\w*|forecast\w*)\b",
    re.IGNORECASE,
)
_INSTEAD = "This is assembled from the checked sentences, without the model."
_PROMPT_TOKENS = 8000
_SENTENCE_TOKENS = 80


@dataclass(frozen=True)
class Told:
    """A sentence as the model gives it."""

    text: str
    quote_ids: list[str]
    formula: str = ""


class Rewriter:
    def __init__(
        self,
        asker: Asker,
        checker: Checker,
        material: Material,
        reading: Callable[[Source], Reading],
    ) -> None:
        self._asker = asker
        self._material = material
        self._fallback = Fallback(asker.model.events)
        quotes = (quote for point in material.points for quote in point.quotes)
        self._book = Quotebook(Note(self._passage(q), Query("", ""), 1.0) for q in quotes)
        self._vetter = Vetter(checker, self._book, reading, material.subject.text)
        self.withheld: list[Claim] = []

    @property
    def most_sentences(self) -> int:
        """What one reply has room for."""
        return max(2, self._asker.model.reply_tokens // _SENTENCE_TOKENS - 2)

    async def ask(self, system: str, job: str, shape: type[T], points: Sequence[Point]) -> T | None:
        """None, with a notice, if the model fails."""
        about = f"Subject: {self._material.subject.text}"
        task = Task("retell", f"{system}\n\n{RULES}", about, job, shape, _PROMPT_TOKENS)
        items = [self._item(point) for point in points]
        return await self._fallback.attempt(_INSTEAD, partial(self._asker.ask, task, items))

    async def check(self, passages: Sequence[Sequence[Told]]) -> list[list[Point]] | None:
        """What may be told of each passage. The fact that a sentence got wrong takes its place.

        None, with a notice, if most of the sentences fail.
        """
        lines = [self._lines(passage) for passage in passages]
        claims = await asyncio.to_thread(self._vet, lines)
        claims = await second_opinion(claims, self._material.run.sources, self._asker)
        failed = [claim for claim in claims if claim.verdict != "supported"]
        self.withheld += failed
        if 2 * len(failed) > len(claims) or not claims:
            self.give_up("Too few of its sentences passed the checks.")
            return None
        if failed:
            count = f"{len(failed)} of the model's {len(claims)} sentences"
            self._asker.model.events.notice(f"{count} failed the checks, and stayed out.")
        verdicts = iter(claims)
        judged = [[(line, next(verdicts)) for line in passage] for passage in lines]
        told = {
            q for passage in judged for line, c in passage if c not in failed for q in line.quotes
        }
        return [self._points(passage, told) for passage in judged]

    def give_up(self, reason: str) -> None:
        self._fallback.give_up(_INSTEAD, reason)

    def _passage(self, quote: Quote) -> Passage:
        """Headed by the labels of the points that quote it, since a sentence may draw on those."""
        labels = [
            f"{p.title} {p.label} {p.topic}" for p in self._material.points if quote in p.quotes
        ]
        source = self._material.run.source(quote.source)
        return Passage(source, quote.start, quote.end, quote.text, " ".join(labels).strip())

    def _names(self, point: Point) -> list[str]:
        places = {(quote.source, quote.start) for quote in point.quotes}
        passages = ((name, note.passage) for name, note in self._book.notes.items())
        return [name for name, p in passages if (p.source.id, p.start) in places]

    def _item(self, point: Point) -> str:
        titles = "; ".join(map(title_of, self._material.sources_of([point])))
        origin = f"From {titles}, on {point.topic}:" if point.topic else f"From {titles}:"
        names = (f"[{name}]" for name in self._names(point))
        formulas = (f"(formula: {claim.formula})" for claim in point.claims if claim.formula)
        return f"{as_data(origin)}\n{' '.join([*names, as_data(point.labelled), *formulas])}"

    def _lines(self, passage: Sequence[Told]) -> list[Line]:
        sentences = (Sentence(told.text, told.quote_ids, formula=told.formula) for told in passage)
        return [
            line for line in sentence_lines(sentences, Place("")) if not is_small_talk(line.text)
        ]

    def _vet(self, passages: Sequence[Sequence[Line]]) -> list[Claim]:
        return [
            self._as_sure(self._vetter.claim(line, " ".join(b.text for b in passage[:place])), line)
            for passage in passages
            for place, line in enumerate(passage)
        ]

    def _as_sure(self, claim: Claim, line: Line) -> Claim:
        """Stricter than the checker, since the fact itself is at hand to take its place."""
        facts = (self._book.notes[name].passage.text for name in self._book.known(line.quotes))
        hedge = _HEDGE.search(" ".join(facts))
        if hedge is None or _HEDGE.search(line.text) or not may_stay(claim):
            return claim
        return refused(claim, "hedge", f"its fact says “{hedge[0]}”, which it leaves out")

    def _points(self, passage: Sequence[tuple[Line, Claim]], told: set[str]) -> list[Point]:
        """`told` gains the ids of the facts that stand in, so that none does so twice."""
        points: list[Point] = []
        follows_its_own = False
        for line, claim in passage:
            point = Point(plain(claim.text, self._material.run.sources), (claim,))
            passed, leans = claim.verdict == "supported", leans_back(point.text)
            follows_its_own = passed and (follows_its_own or not leans)
            if follows_its_own:
                points.append(points.pop().then(point) if leans else point)
                continue
            untold = set(line.quotes) if passed else set(line.quotes) - told
            points += [p for p in self._material.points if untold & set(self._names(p))][:1]
            told |= untold
        return distinct(points)
