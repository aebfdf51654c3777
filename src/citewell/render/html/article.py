"""Arranges a report as the view shows it: blocks of numbered notes, each with its evidence."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from citewell.errors import InputError
from citewell.evidence.claims import Claim
from citewell.evidence.report import Report, Section
from citewell.evidence.sources import Reading, Source
from citewell.render.audit import grouped
from citewell.render.html.passages import Passage, passages
from citewell.render.html.rows import Rows, tables_of
from citewell.render.html.standings import STANDINGS, Standing
from citewell.render.wording import is_conversation


@dataclass(frozen=True)
class Exhibit:
    """What one source shows for a claim. One that is cited but not quoted has no passages."""

    source: Source
    passages: list[Passage]


@dataclass(frozen=True)
class Note:
    """A claim with its evidence. `lost` is what its source said before a recheck."""

    number: int
    claim: Claim
    standing: Standing
    exhibits: list[Exhibit]
    lost: tuple[str, ...]


# What asserts nothing gets no note, and is not counted.
Sentence = Note | Claim


@dataclass(frozen=True)
class Table:
    rows: list[str]
    columns: list[str]
    cells: dict[tuple[str, str], list[Sentence]]


Block = list[Sentence] | Table | Rows[Sentence]


@dataclass(frozen=True)
class Part:
    """What stands under one subheading: paragraphs and tables."""

    heading: str | None
    blocks: list[Block]


class Article:
    def __init__(self, report: Report, reading_of: Callable[[Source], Reading]) -> None:
        self._report = report
        self._reading_of = reading_of
        self._texts: dict[str, str] = {}
        self._findings = {
            id(finding.claim): (group, finding.lost)
            for group, findings in grouped(report).items()
            for finding in findings
        }
        self.sources = {source.id: source for source in report.sources}
        self.notes: list[Note] = []
        self.sections = [(section, list(self._parts(section))) for section in report.sections]
        counts = Counter(note.standing for note in self.notes)
        self.tally = {
            standing: counts[standing] for standing in STANDINGS.values() if counts[standing]
        }
        self.conflicts = [
            self._note(Claim(text=conflict.reason, quotes=conflict.quotes), "conflict")
            for conflict in report.conflicts
        ]
        self.cited = Counter(one.source.id for note in self.notes for one in note.exhibits)
        self.withheld = [self._note(claim, claim.verdict) for claim in report.withheld]

    def disputes(self, note: Note) -> list[Note]:
        """The conflicts in which one side is a quote that backs this claim."""
        backing = note.claim.quotes if note.claim.verdict in ("supported", "partial") else ()
        return [
            conflict
            for conflict in self.conflicts
            if any(side.overlaps(quote) for side in conflict.claim.quotes for quote in backing)
        ]

    def marker(self, claim: Claim) -> str:
        """What shows that an audited claim stood in a list or a table."""
        return str(self._report.extras.get("block_markers", {}).get(str(claim.block), ""))

    def _parts(self, section: Section) -> Iterator[Part]:
        for heading, under in groupby(section.claims, key=lambda claim: claim.heading):
            yield Part(heading, list(self._blocks(under)))

    def _blocks(self, claims: Iterable[Claim]) -> Iterator[Block]:
        for is_row, run in groupby(claims, key=lambda claim: self.marker(claim) == "|"):
            if is_row:
                yield from tables_of((self._sentence(claim), claim.text) for claim in run)
            else:
                blocks = groupby(run, key=lambda claim: (claim.block, claim.cell is None))
                yield from (self._block(list(block)) for _, block in blocks)

    def _block(self, claims: list[Claim]) -> list[Sentence] | Table:
        sentences = [self._sentence(claim) for claim in claims]
        cells: dict[tuple[str, str], list[Sentence]] = {}
        for claim, sentence in zip(claims, sentences, strict=True):
            if claim.cell:
                cells.setdefault((claim.cell.row, claim.cell.column), []).append(sentence)
        if not cells:
            return sentences
        rows, columns = (list(dict.fromkeys(labels)) for labels in zip(*cells, strict=True))
        return Table(rows, columns, cells)

    def _sentence(self, claim: Claim) -> Sentence:
        if claim.is_blank or is_conversation(claim, self._report):
            return claim
        group, lost = self._findings[id(claim)]
        # Where a recheck changed nothing, the verdict says more.
        return self._note(claim, claim.verdict if group == "unchanged" else group, lost)

    def _note(self, claim: Claim, standing: str, lost: tuple[str, ...] = ()) -> Note:
        exhibits = []
        for source_id in dict.fromkeys([*(quote.source for quote in claim.quotes), *claim.cites]):
            # A withheld claim may cite a source that the run never saw.
            if source := self.sources.get(source_id):
                quotes = [quote for quote in claim.quotes if quote.source == source_id]
                exhibits.append(
                    Exhibit(source, passages(quotes, self._text(source)) if quotes else [])
                )
        note = Note(len(self.notes) + 1, claim, STANDINGS[standing], exhibits, lost)
        self.notes.append(note)
        return note

    def _text(self, source: Source) -> str:
        """Empty for a source whose text is not to be had: its quotes then stand alone."""
        if source.id not in self._texts:
            try:
                text = self._reading_of(source).snapshot.text if source.snapshot_id else ""
            except InputError:
                text = ""
            self._texts[source.id] = text
        return self._texts[source.id]
