"""The three things that a model is asked to write: the outline, a section and the overview."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import TypeVar

from citewell.evidence.report import ANALYSIS, CONCLUSION, FINDINGS, SUMMARY
from citewell.inference.language import estimate_tokens
from citewell.loop.model import outline
from citewell.loop.model.asker import Asker, Task
from citewell.loop.model.effort import Effort
from citewell.loop.model.lines import (
    RULES,
    Line,
    Place,
    Sentence,
    TableCell,
    cell_lines,
    sentence_lines,
)
from citewell.loop.model.outline import Outline, Theme
from citewell.loop.model.quotebook import Quotebook, as_data, in_turns
from citewell.loop.model.wishes import Wishes
from citewell.loop.model.wording import label

T = TypeVar("T")

_SECTION_SYSTEM = f"""You write one section of a research report from quotes, each shown with its \
id in square brackets. Reply with JSON: the section's sentences in order, each with the number of \
its paragraph, and the cells of a table or none.

Open with the section's main point. Then explain it: reasons, how things work, figures, limits, \
and how the sources compare. Write connected prose in paragraphs of three to five sentences, and \
not a list of what each source says. No filler, and no remarks on the report or the quotes.

Give a table only if the quotes let you compare two things or more on the same points. A row is a \
thing, a column is a point, and a cell is a few words from its quotes. Do not repeat it in prose.

{RULES}"""

_SECTION_JOB = 'Write the section "{heading}" in up to {count} sentences.{others}'

_OVERVIEW_SYSTEM = f"""You write the opening and the close of a research report from the evidence \
shown, in which each statement follows its quote ids in square brackets. Reply with JSON.

- summary: the direct answer to the question in the first sentence, then what the reader most \
needs with it; up to five sentences. If the answer takes several steps, give each a sentence.
- key_findings: the most useful specific facts that the summary has not given, a sentence each.
- conclusion: up to three sentences on what it all comes to. Do not repeat the summary.
- answered: false if a part of the question is left without an answer.
- open_questions: each such part, as a question. Not ideas for further research.

A question about one plain fact needs only the summary. If nothing shown answers the question, \
write no sentence at all.

{RULES}"""

_OVERVIEW_JOB = "Answer the question from this evidence, with up to {count} key findings."
_SENTENCE_TOKENS = 100
_OUTLINE_REPLY = 3000
_MOST_GAPS = 3


@dataclass(frozen=True)
class SectionSentence(Sentence):
    paragraph: int = 1


@dataclass(frozen=True)
class SectionText:
    sentences: list[SectionSentence]
    table: list[TableCell] = field(default_factory=list)


@dataclass(frozen=True)
class Overview:
    summary: list[Sentence]
    key_findings: list[Sentence] = field(default_factory=list)
    conclusion: list[Sentence] = field(default_factory=list)
    answered: bool = True
    open_questions: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Author:
    """`about` is the question with all that the user added to it."""

    asker: Asker
    wishes: Wishes
    effort: Effort
    book: Quotebook
    about: str

    async def outline(self, most: int) -> list[Theme]:
        task = Task(
            "outline",
            self.wishes.for_writing(outline.SYSTEM),
            self.about,
            outline.JOB.format(most=most),
            Outline,
            self.effort.reading_tokens,
            _OUTLINE_REPLY,
        )
        reply = await self.asker.ask(
            task, self.book.gists(list(self.book.notes), self.asker.space(task))
        )
        return self.themes(reply.sections, most)

    def themes(self, proposed: Sequence[Theme], most: int) -> list[Theme]:
        return outline.usable_themes(proposed, self.book, self._known())[:most]

    async def section(self, theme: Theme, themes: Sequence[Theme]) -> list[Line]:
        others = "; ".join(other.heading for other in themes if other is not theme)
        count = self._fitting(self.effort.sentences_per_section)
        job = _SECTION_JOB.format(
            heading=theme.heading,
            count=count,
            others=others and f" Leave these themes to the other sections: {others}.",
        )
        task = self._task("section", _SECTION_SYSTEM, job, SectionText)
        reply = await self.asker.ask(task, self.book.items(theme.quote_ids))
        paragraphs = groupby(reply.sentences[: 2 * count], key=lambda sentence: sentence.paragraph)
        lines = [
            line
            for block, (_, sentences) in enumerate(paragraphs, 1)
            for line in sentence_lines(sentences, Place(ANALYSIS, theme.heading, block))
        ]
        table = cell_lines(reply.table, Place(ANALYSIS, theme.heading), self._known())
        return [*lines[: 3 * count], *table[: 3 * count]]

    async def overview(self, passed: Sequence[Line], findings: int) -> tuple[list[Line], list[str]]:
        """Its lines and the open questions: from what `passed`, or else from the quotes."""
        count = self._fitting(2 * findings) // 2
        task = self._task("summary", _OVERVIEW_SYSTEM, _OVERVIEW_JOB.format(count=count), Overview)
        evidence = _statements(passed, self.asker.space(task)) or self.book.items()
        reply = await self.asker.ask(task, evidence)
        lines = list(sentence_lines(reply.summary, Place(SUMMARY)))[:8]
        for block, finding in enumerate(reply.key_findings[:count]):
            lines += list(sentence_lines([finding], Place(FINDINGS, block=block)))[:3]
        lines += list(sentence_lines(reply.conclusion, Place(CONCLUSION)))[:5]
        gaps = [] if reply.answered else [label(g, self._known()) for g in reply.open_questions]
        return lines, list(dict.fromkeys(filter(None, gaps)))[:_MOST_GAPS]

    def _task(self, step: str, system: str, job: str, shape: type[T]) -> Task[T]:
        system = self.wishes.for_writing(system)
        return Task(step, system, self.about, job, shape, self.effort.prompt_tokens)

    def _fitting(self, sentences: int) -> int:
        return max(2, min(sentences, self.asker.model.reply_tokens // _SENTENCE_TOKENS - 2))

    def _known(self) -> list[str]:
        return [self.about, *self.book.texts()]


def _statements(passed: Sequence[Line], tokens: int) -> list[str]:
    """In reading order. If not all fit, each section gives its first few."""
    sections = [list(lines) for _, lines in groupby(passed, key=lambda line: line.place.heading)]
    shown: dict[Line, str] = {}
    for line in in_turns(sections):
        formula = [f"(formula: {line.formula})"] if line.formula else []
        text = " ".join([*(f"[{name}]" for name in line.quotes), as_data(line.statement), *formula])
        tokens -= estimate_tokens(text) + 2
        if tokens < 0 and shown:
            break
        shown[line] = text
    return [shown[line] for line in passed if line in shown]
