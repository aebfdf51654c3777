"""Has a language model choose among the passages that the local finder thinks related."""

import asyncio
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial

from citewell.loop.findings import Findings, Note, Result
from citewell.loop.model.asker import Asker, Task
from citewell.loop.model.effort import Effort
from citewell.loop.model.fallback import Fallback
from citewell.loop.model.quotebook import PICKED, Quotebook, distinct, in_turns, picked
from citewell.loop.model.wishes import Wishes
from citewell.loop.research import QuoteFinder

_SYSTEM = """You take notes for a research report. You are shown passages, each with its quote \
id in square brackets. Reply with JSON: in quote_ids, list the ids of the passages that the \
report will need, the most useful first.

Choose passages that answer the question or a sub-question, that are a step towards an answer, \
or that give figures, reasons, examples, limits or another view. Leave out those that only share \
words with the question, and boilerplate. If no passage helps, give an empty list."""

_JOB = "Which of these quotes does the report need? List their ids."
_INSTEAD = "Quotes were chosen locally, without the language model."
_REPLY_TOKENS = 1000
# Of what the local finder ranks, this much is kept when the model cannot choose.
_LOCAL_PICKS = 12
_SAME_SOURCE = 0.7


@dataclass(frozen=True)
class ChosenQuotes:
    quote_ids: list[str]


@dataclass(frozen=True)
class ModelFinder:
    """Keeps every local note with its score, so that a local step can take over at any point.

    Those that the model chose get the signal PICKED.
    """

    asker: Asker
    local: QuoteFinder
    fallback: Fallback
    wishes: Wishes
    effort: Effort

    async def select_quotes(self, findings: Findings, results: list[Result]) -> tuple[Note, ...]:
        notes = await self.local.select_quotes(findings, results)
        taken = {note.passage.key for note in picked(findings.notes)}
        book = Quotebook(_best_first([n for n in notes if n.passage.key not in taken]))
        task, names = self._task(findings, results), list(book.notes)
        batches = self.asker.batches(task, book.items())[: self.effort.reads(findings.rounds)]
        ranks = await asyncio.gather(*(self._read(task, book, names[batch]) for batch in batches))
        by_note = {id(book.notes[name]): rank for some in ranks for name, rank in some.items()}
        return tuple(
            replace(note, signals=note.signals | {PICKED: by_note[id(note)]})
            if id(note) in by_note
            else note
            for note in notes
        )

    def _task(self, findings: Findings, results: list[Result]) -> Task[ChosenQuotes]:
        queries = [result.query for result in results]
        topics = dict.fromkeys(
            q.topic for q in queries if findings.question not in (q.text, q.topic)
        )
        lines = [self.wishes.about(findings), *(f"Sub-question: {topic}" for topic in topics)]
        tokens = self.effort.reading_tokens
        about = "\n".join(lines)
        return Task(
            "read", _SYSTEM, about, _JOB, ChosenQuotes, tokens, _REPLY_TOKENS, findings.rounds
        )

    async def _read(
        self, task: Task[ChosenQuotes], book: Quotebook, names: list[str]
    ) -> dict[str, float]:
        reply = await self.fallback.attempt(
            _INSTEAD, partial(self.asker.ask, task, book.items(names))
        )
        chosen = [name for name in book.known(reply.quote_ids) if name in names] if reply else []
        if reply and reply.quote_ids and not chosen:
            self.fallback.give_up(_INSTEAD, "It named no quote that it was shown.")
        if reply is None or (reply.quote_ids and not chosen):
            chosen = names[:_LOCAL_PICKS]
        return {name: 1 - place / len(chosen) for place, name in enumerate(chosen)}


def _best_first(notes: list[Note]) -> list[Note]:
    """Each query's best in turn. A source's further passages count for less, to let others in."""
    lists = []
    for query in dict.fromkeys(note.query.text for note in notes):
        taken: Counter[str] = Counter()
        weighed = []
        for note in sorted((n for n in notes if n.query.text == query), key=lambda n: -n.score):
            weighed.append((note.score * _SAME_SOURCE ** taken[note.passage.source.uri], note))
            taken[note.passage.source.uri] += 1
        lists.append([note for _, note in sorted(weighed, key=lambda pair: -pair[0])])
    return distinct(in_turns(lists))
