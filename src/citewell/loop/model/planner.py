"""Plans with a language model: sub-questions first, then the gaps that the notes leave."""

import asyncio
from dataclasses import dataclass, replace
from functools import partial

from citewell.evidence.text import shorten
from citewell.evidence.words import terms
from citewell.inference.language.sizing import clip, estimate_tokens
from citewell.loop.depth import Depth
from citewell.loop.findings import Findings, Note, Plan, Query
from citewell.loop.local.question import is_greeting
from citewell.loop.model.asker import Asker, Task
from citewell.loop.model.effort import EFFORTS
from citewell.loop.model.fallback import Fallback
from citewell.loop.model.quotebook import Quotebook, as_data, in_turns, picked
from citewell.loop.model.wishes import Wishes
from citewell.loop.model.wording import is_placeholder, without_new_addresses
from citewell.loop.research import Planner

_SYSTEM = """You plan the searches of a research report. Reply with JSON.

- assessment: one or two sentences on what is known so far and what is missing.
- coverage: from 0 to 1, how fully the notes so far answer the question.
- searches: what to search for next. Each has the sub_question that it serves, a query of three \
to ten words as you would type it into a search engine, and a short reason.

A query stands alone, so it names its subject. Write it in the language that the sources are \
likely to be in. Never repeat a search."""

_FIRST = """Nothing has been searched yet, and the search will be in {place}. Split the question \
into three to five sub-questions that can be researched independently and that together answer \
it, and give {queries}. Keep these first queries broad. A question about one plain fact needs \
only one or two."""

_NEXT = """Judge how well these notes answer the question. If they answer it well, give no \
searches. Otherwise name at most three gaps as sub-questions, and give {queries}. Make the \
queries narrow, with the names and terms that the notes have taught you. Leave out a gap that \
has been searched already.{deeper}"""

_DEEPER = """ This is deep research, and only {read} of the {wanted} sources wanted have been \
read: follow the sub-questions down into details, causes, figures, criticism and recent changes."""

_INSTEAD = "Searches were planned locally, without the language model."
_GOOD_COVERAGE = 0.85
_FIRST_TOPICS = 5
_GAPS = 3
_LONGEST_QUERY = 300
_REPLY_TOKENS = 2000


@dataclass(frozen=True)
class Search:
    sub_question: str
    query: str
    reason: str


@dataclass(frozen=True)
class ResearchPlan:
    assessment: str
    coverage: float
    searches: list[Search]


@dataclass(frozen=True)
class ModelPlanner:
    """The local planner runs beside it: it asks the question itself, and follows names."""

    asker: Asker
    local: Planner
    fallback: Fallback
    wishes: Wishes
    depth: Depth
    searches_web: bool

    async def next_queries(self, findings: Findings) -> Plan:
        if is_greeting(findings.question):
            return Plan()
        local = (await self.local.next_queries(findings)).queries
        plan = await self.fallback.attempt(_INSTEAD, partial(self._plan, findings))
        if findings.rounds == 0:
            local = _with_question(local, findings.question)
        if plan and (plan.queries or findings.rounds):
            # The model's sub-questions replace the local planner's aspects.
            asked = (query for query in local if query.text in (findings.question, query.topic))
            local = (*asked, *[query for query in local if query.lead][:_GAPS])
        plan = plan or Plan()
        own = _new(list(plan.queries), [*findings.queries, *local])
        return Plan((*local, *own), plan.remark)

    async def _plan(self, findings: Findings) -> Plan:
        if findings.rounds and not _was_fruitful(findings):
            return Plan(remark="The last round found nothing new.")
        notes = picked(findings.notes)
        if not (self.searches_web and findings.rounds and _has_private(findings)):
            return await self._ask(findings, notes, private=not self.searches_web)
        # What goes to the web is planned by a call that has seen nothing private.
        public = [note for note in notes if not note.private]
        whole, outside = await asyncio.gather(
            self._ask(findings, notes, private=True), self._ask(findings, public, private=False)
        )
        queries = _new(in_turns([outside.queries, whole.queries]), [])
        gaps = _within(queries, _GAPS, self.depth.queries_per_round)
        return replace(whole, queries=gaps) if whole.queries else whole

    async def _ask(self, findings: Findings, notes: list[Note], private: bool) -> Plan:
        effort = EFFORTS[self.depth.name]
        task = Task(
            "plan",
            self.wishes.for_planning(_SYSTEM),
            self.wishes.about(findings),
            self._job(findings),
            ResearchPlan,
            effort.prompt_tokens,
            _REPLY_TOKENS,
            findings.rounds + 1,
        )
        searched = [query.text for query in findings.queries if private or not query.private]
        known = (
            _known(list(dict.fromkeys(searched)), notes, self.asker.space(task))
            if findings.rounds
            else []
        )
        reply = await self.asker.ask(task, known)
        queries = _new(_queries(reply, findings.question, private), list(findings.queries))
        remark = shorten(without_new_addresses(reply.assessment, [findings.question]), 400)
        if findings.rounds == 0:
            if not queries:
                self.fallback.give_up(_INSTEAD, "Its plan held no usable query.")
            first = _within(queries, _FIRST_TOPICS, self.depth.queries_per_round + 1)
            return Plan(first, _listed("Plan", first))
        coverage = _share(reply.coverage)
        if coverage >= _GOOD_COVERAGE and len(findings.sources) >= effort.sources:
            queries = []
        gaps = _within(queries, _GAPS, self.depth.queries_per_round)
        parts = (f"Coverage {coverage:.0%}.", remark, _listed("Gaps", gaps))
        return Plan(gaps, " ".join(filter(None, parts)))

    def _job(self, findings: Findings) -> str:
        wanted, read = EFFORTS[self.depth.name].sources, len(findings.sources)
        queries = "one query for each"
        if wanted:
            queries = f"two or three queries for each, {self.depth.queries_per_round} in all"
        if findings.rounds == 0:
            place = "the web" if self.searches_web else "the user's own documents"
            return _FIRST.format(place=place, queries=queries)
        deeper = _DEEPER.format(read=read, wanted=wanted) if read < wanted else ""
        return _NEXT.format(queries=queries, deeper=deeper)


def _known(searched: list[str], notes: list[Note], tokens: int) -> list[str]:
    """Each search in a line, the best of the latest notes whole, and the gist of the rest."""
    lines = [
        f"- {as_data(shorten(query, 100))} "
        f"({sum(note.query.text == query for note in notes)} notes)"
        for query in searched
    ]
    book = Quotebook(notes)
    latest = set(searched[-_FIRST_TOPICS:])
    recent = [name for name, note in book.notes.items() if note.query.text in latest][
        :_FIRST_TOPICS
    ]
    older = [name for name in book.notes if name not in recent]
    whole = [clip("\n".join(["Searched so far:", *lines]), tokens // 3), *book.items(recent)]
    return [*whole, *book.gists(older, tokens - sum(map(estimate_tokens, whole)))]


def _queries(reply: ResearchPlan, question: str, private: bool) -> list[Query]:
    queries = []
    for search in reply.searches:
        text, topic, reason = (
            shorten(without_new_addresses(part, [question]), _LONGEST_QUERY)
            for part in (search.query, search.sub_question, search.reason)
        )
        if not is_placeholder(text):
            # The local steps take a topic that is the question, or its own query, for the user's.
            if is_placeholder(topic) or topic in (question, text):
                text = text.rstrip("?")
                topic = f"{text}?"
            reason = topic if is_placeholder(reason) else reason
            queries.append(Query(text, reason, topic, private=private))
    return queries


def _new(queries: list[Query], earlier: list[Query]) -> list[Query]:
    seen = {frozenset(terms(text)) for text in ("", *(query.text for query in earlier))}
    kept = []
    for query in queries:
        if (key := frozenset(terms(query.text))) not in seen:
            seen.add(key)
            kept.append(query)
    return kept


def _within(queries: list[Query], topics: int, most: int) -> tuple[Query, ...]:
    chosen = list(dict.fromkeys(query.topic for query in queries))[:topics]
    return tuple(in_turns([[q for q in queries if q.topic == topic] for topic in chosen])[:most])


def _with_question(queries: tuple[Query, ...], question: str) -> tuple[Query, ...]:
    """The question itself is always searched."""
    for place, query in enumerate(queries):
        if terms(query.text) == terms(question):
            return (*queries[:place], replace(query, text=question), *queries[place + 1 :])
    return (Query(question, "The question as asked.", question), *queries)


def _was_fruitful(findings: Findings) -> bool:
    """Whether the last round gave a new note. After a barren first round, other words may."""
    latest = {search.query for search in findings.searches if search.round == findings.rounds}
    wanted_more = bool(findings.guidance) or findings.rounds == 1
    return wanted_more or any(note.query.text in latest for note in picked(findings.notes))


def _has_private(findings: Findings) -> bool:
    return any(note.private for note in picked(findings.notes))


def _share(coverage: float) -> float:
    """Models also score out of ten or a hundred."""
    scale = 1 if coverage <= 1 else 10 if coverage <= 10 else 100
    return min(1.0, max(0.0, coverage / scale))


def _listed(title: str, queries: tuple[Query, ...]) -> str:
    topics = dict.fromkeys(query.topic for query in queries)
    return f"{title}: {' '.join(f'({n}) {t}' for n, t in enumerate(topics, 1))}" if topics else ""
