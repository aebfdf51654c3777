"""Writes with a language model: outline, sections, then the summary from what passed."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from citewell.checks.checker import Checker
from citewell.checks.corroboration import corroborate
from citewell.evidence.claims import Claim
from citewell.evidence.report import ANALYSIS, CONCLUSION, FINDINGS, SUMMARY, Section
from citewell.evidence.sources import Quote
from citewell.loop.depth import Depth
from citewell.loop.findings import Draft, Findings, Query
from citewell.loop.model.asker import Asker
from citewell.loop.model.author import Author
from citewell.loop.model.editor import Edited, Editor, Entry
from citewell.loop.model.effort import EFFORTS
from citewell.loop.model.extracts import better_answer, quoted_section, rival_quotes
from citewell.loop.model.fallback import Fallback
from citewell.loop.model.lines import Line
from citewell.loop.model.outline import Theme, by_sub_question
from citewell.loop.model.quotebook import Quotebook, picked
from citewell.loop.model.repair import Repairer
from citewell.loop.model.vetting import Vetter
from citewell.loop.model.wishes import Wishes
from citewell.loop.model.wording import invents
from citewell.loop.research import Writer
from citewell.ranking.relevance import Relevance

_LOCAL_REPORT = "The report was written locally, from quotes, without the language model."
_LOCAL_OUTLINE = "The outline was made locally, from the sub-questions."
_LOCAL_SECTION = "Some sections were written locally, from quotes."
_LOCAL_SUMMARY = "The summary was put together locally, from the sections."
_LOCAL_ANSWER = "The summary opens with quotes that were chosen locally."

# So few quotes need no outline and no sections.
_FEW_QUOTES = 4
# The summary, its repair and its second opinion; and the last two of these for the sections.
_OVERVIEW_CALLS = 3
_EDITING_CALLS = 2


@dataclass(frozen=True)
class ModelWriter:
    asker: Asker
    local: Writer
    fallback: Fallback
    wishes: Wishes
    depth: Depth
    relevance: Relevance
    load_checker: Callable[[], Awaitable[Checker]]

    async def write(self, findings: Findings) -> Draft:
        # Made first, so that a limit or a failure always finds a report ready.
        local = await self.local.write(_without_invented_topics(findings))
        book = Quotebook(picked(findings.notes))
        draft = Draft()
        if book.notes:
            # The checker loads while the model is writing.
            loading = asyncio.ensure_future(self.load_checker())
            try:
                draft = await self._write(findings, book, local)
            finally:
                loading.cancel()
                await asyncio.gather(loading, return_exceptions=True)
        if not draft.sections:
            if local.sections:
                self.fallback.give_up(_LOCAL_REPORT, "It gave no answer that passed the checks.")
            draft = replace(local, withheld=(*local.withheld, *draft.withheld))
        tally = self.asker.tally
        cut_short = [f"The work was cut short. {tally.limit}"] if tally.limit else []
        return replace(draft, gaps=(*draft.gaps, *cut_short), steps=tally.records)

    async def _write(self, findings: Findings, book: Quotebook, local: Draft) -> Draft:
        effort = EFFORTS[self.depth.name]
        author = Author(self.asker, self.wishes, effort, book, self.wishes.about(findings))
        edit = partial(self._edit, findings, book)
        body = await edit(await self._analysis(author), replace(self.asker, keep=_OVERVIEW_CALLS))
        self.asker.model.events.emit("status", "Writing the summary")
        ask = partial(author.overview, [e.line for e in body.supported], self.depth.findings)
        instead = _LOCAL_SUMMARY if body.supported else _LOCAL_REPORT
        lines, gaps = await self.fallback.attempt(instead, ask) or ([], [])
        overview = await edit(lines, self.asker, [entry.claim for entry in body.supported])
        withheld = tuple({c.text: c for c in (*overview.withheld, *body.withheld)}.values())
        summary = await self._summary(findings.question, overview, body, local)
        if not summary:
            return Draft(withheld=withheld)
        claims = [entry.claim for entry in (*overview.supported, *body.supported)]
        rivals = rival_quotes(claims, book, self.asker.tally.journal.reading)
        key_findings = await asyncio.to_thread(self._corroborated, overview.kept, rivals, findings)
        sections = (
            Section(SUMMARY, tuple(summary)),
            Section(FINDINGS, key_findings, numbered=True),
            Section(ANALYSIS, _claims(body.kept, ANALYSIS)),
            Section(CONCLUSION, _claims(overview.kept, CONCLUSION)),
        )
        return Draft(sections, tuple(gaps), withheld, tuple(rivals))

    async def _edit(
        self,
        findings: Findings,
        book: Quotebook,
        lines: list[Line],
        asker: Asker,
        grounds: Sequence[Claim] = (),
    ) -> Edited:
        if not lines:
            return Edited()
        reading = asker.tally.journal.reading
        vetter = Vetter(await self.load_checker(), book, reading, findings.question)
        repairer = Repairer(asker, self.fallback, EFFORTS[self.depth.name], book)
        return await Editor(vetter, repairer, asker, findings.sources).edit(lines, grounds)

    async def _analysis(self, author: Author) -> list[Line]:
        """Nothing where the answer is short, or where a limit leaves room for no more than it."""
        spare = self.asker.calls_left - 1 - _EDITING_CALLS - _OVERVIEW_CALLS
        most = int(min(author.effort.sections, spare))
        if most < 1 or len(author.book.notes) <= _FEW_QUOTES or self.asker.tally.limit:
            return []
        author = replace(author, asker=replace(self.asker, keep=_OVERVIEW_CALLS))
        themes = await self.fallback.attempt(_LOCAL_OUTLINE, partial(author.outline, most))
        if themes is None:
            themes = (
                [] if self.asker.tally.limit else author.themes(by_sub_question(author.book), most)
            )
        if themes:
            headings = "; ".join(theme.heading for theme in themes)
            self.asker.model.events.emit("status", f"Writing the sections: {headings}")
        sections = await asyncio.gather(*(self._section(author, t, themes) for t in themes))
        if not any(sections):
            return []
        return [
            line
            for theme, lines in zip(themes, sections, strict=True)
            for line in lines or await self._quoted(theme, author.book)
        ]

    async def _section(self, author: Author, theme: Theme, themes: list[Theme]) -> list[Line]:
        ask = partial(author.section, theme, themes)
        return await self.fallback.attempt(_LOCAL_SECTION, ask) or []

    async def _quoted(self, theme: Theme, book: Quotebook) -> list[Line]:
        self.fallback.give_up(_LOCAL_SECTION, "The model wrote nothing for them.")
        return await asyncio.to_thread(quoted_section, theme, book, self.relevance)

    async def _summary(
        self, question: str, overview: Edited, body: Edited, local: Draft
    ) -> list[Claim]:
        """Empty if the model's work is not worth keeping."""
        summary = list(_claims(overview.kept, SUMMARY))
        if not any(claim.verdict in ("supported", "unchecked") for claim in summary):
            if len(body.supported) <= len(body.withheld):
                return []
            self.fallback.give_up(_LOCAL_SUMMARY, "The model wrote none that passed the checks.")
            openings = {entry.line.place.heading: entry.claim for entry in body.supported[::-1]}
            summary = [replace(c, heading=None, block=0) for c in openings.values() if not c.cell]
            summary.reverse()
        better = await asyncio.to_thread(better_answer, question, summary, local, self.relevance)
        if better:
            self.fallback.give_up(_LOCAL_ANSWER, "They answer the question more directly.")
        return [*better, *summary]

    def _corroborated(
        self, entries: Sequence[Entry], rivals: list[Quote], findings: Findings
    ) -> tuple[Claim, ...]:
        readings = findings.readings(self.asker.tally.journal.reading)
        return tuple(corroborate(c, rivals, readings) for c in _claims(entries, FINDINGS))


def _without_invented_topics(findings: Findings) -> Findings:
    """The local writer makes headings of the sub-questions, which are the model's words."""
    known = [findings.question, *findings.guidance, *Quotebook(findings.notes).texts()]
    invented = {topic for topic in {q.topic for q in findings.queries} if invents(topic, known)}

    def safe(query: Query) -> Query:
        return replace(query, topic="") if query.topic in invented else query

    notes = tuple(replace(note, query=safe(note.query)) for note in findings.notes)
    return replace(findings, queries=tuple(map(safe, findings.queries)), notes=notes)


def _claims(entries: Sequence[Entry], section: str) -> tuple[Claim, ...]:
    return tuple(entry.claim for entry in entries if entry.line.place.section == section)
