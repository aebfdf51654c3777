"""The state of a run, which each step reads and adds to. All of it can be stored as JSON."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from citewell.evidence.claims import Claim
from citewell.evidence.report import Metrics, Search, Section, StepRecord, Usage
from citewell.evidence.sources import Quote, Reading, Source
from citewell.ranking.passages import Passage

DROPPED = "dropped in review"


@dataclass(frozen=True)
class Lead:
    """A name that one note mentions, in the sentence at `start:end` of its snapshot."""

    name: str
    note: int
    start: int
    end: int
    signals: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Query:
    text: str
    reason: str
    # The part of the question, or the aspect of it, that this is for.
    topic: str = ""
    lead: Lead | None = None
    # Made with text from the user's own sources, and so never sent to the web.
    private: bool = False


@dataclass(frozen=True)
class Plan:
    """No queries means that the research is done. `remark` is shown and stored."""

    queries: tuple[Query, ...] = ()
    remark: str = ""


@dataclass(frozen=True)
class Result:
    """What one query found in one place. `private` results come from the user's own sources."""

    query: Query
    provider: str
    passages: tuple[Passage, ...] = ()
    private: bool = False
    usage: Usage = field(default_factory=Usage)


@dataclass(frozen=True)
class Note:
    """A passage worth keeping. `score` is the chance that the answer needs it."""

    passage: Passage
    query: Query
    score: float
    private: bool = False
    signals: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Steering:
    """What a person's feedback has settled so far."""

    reviews: int = 0
    # The queries of the next round.
    asked: tuple[Query, ...] = ()
    # The texts of queries, and the addresses of sources, that are not to come back.
    declined: tuple[str, ...] = ()
    dropped: tuple[str, ...] = ()
    write_now: bool = False


@dataclass(frozen=True)
class Findings:
    """A note is named by its place in `notes`, which only grows unless a source is dropped."""

    question: str
    rounds: int = 0
    queries: tuple[Query, ...] = ()
    searches: tuple[Search, ...] = ()
    sources: tuple[Source, ...] = ()
    notes: tuple[Note, ...] = ()
    steps: tuple[StepRecord, ...] = ()
    # A person's own words on what to look into, which a planner and a writer should follow.
    guidance: tuple[str, ...] = ()
    steering: Steering = Steering()
    # Queries that a failing service left unanswered, and whether a limit ended the research.
    missed: tuple[Query, ...] = ()
    hit_limit: bool = False

    def with_plan(self, plan: Plan) -> "Findings":
        record = [StepRecord("plan", self.rounds + 1, plan.remark)] if plan.remark else []
        return replace(self, steps=(*self.steps, *record))

    def with_results(self, results: list[Result]) -> tuple["Findings", list[Result]]:
        """Records a round's searches. Returns the results too, with an id on every source."""
        sources = {_identity(source): source for source in self.sources}

        def named(passage: Passage) -> Passage:
            unnamed = replace(passage.source, id=f"S{len(sources) + 1}")
            return replace(passage, source=sources.setdefault(_identity(unnamed), unnamed))

        def is_usable(passage: Passage) -> bool:
            is_same_text = named(passage).source.snapshot_id == passage.source.snapshot_id
            return is_same_text and passage.source.uri not in self.steering.dropped

        results = [
            replace(result, passages=tuple(named(p) for p in result.passages if is_usable(p)))
            for result in results
        ]
        findings = replace(
            self,
            rounds=self.rounds + 1,
            queries=(*self.queries, *(result.query for result in results)),
            searches=(*self.searches, *(_search(self.rounds + 1, result) for result in results)),
            sources=tuple(sources.values()),
        )
        return findings, results

    def with_notes(self, notes: tuple[Note, ...]) -> "Findings":
        return replace(self, notes=(*self.notes, *notes))

    def steered(self, **changes: Any) -> "Findings":
        return replace(self, steering=replace(self.steering, **changes))

    def asking(self, queries: Iterable[Query]) -> "Findings":
        return self.steered(asked=tuple(_distinct((*self.steering.asked, *queries))))

    def without_sources(self, ids: Collection[str]) -> "Findings":
        """They stay listed as consulted. What their names led to stays too, without that lead."""
        uris = dict.fromkeys(source.uri for source in self.sources if source.id in ids)
        kept = [n for n, note in enumerate(self.notes) if note.passage.source.uri not in uris]
        places = {old: new for new, old in enumerate(kept)}

        def moved(query: Query) -> Query:
            if query.lead is None or query.lead.note not in places:
                return replace(query, lead=None)
            return replace(query, lead=replace(query.lead, note=places[query.lead.note]))

        return replace(
            self,
            queries=tuple(map(moved, self.queries)),
            missed=tuple(map(moved, self.missed)),
            sources=tuple(replace(s, note=DROPPED) if s.uri in uris else s for s in self.sources),
            notes=tuple(replace(self.notes[n], query=moved(self.notes[n].query)) for n in kept),
        ).steered(
            asked=tuple(map(moved, self.steering.asked)), dropped=(*self.steering.dropped, *uris)
        )

    def readings(self, reading: Callable[[Source], Reading]) -> dict[str, Reading]:
        """Blocking. Every source with its text, by its id."""
        return {source.id: reading(source) for source in self.sources}

    def metrics(self, usage: Usage) -> Metrics:
        counts = {"searches": len(self.searches), "sources": len(self.sources)}
        return Metrics(**asdict(usage), rounds=self.rounds, **counts)

    def chain(self, note: Note) -> list[Note]:
        """The note, then the one whose name led to it, and so on back to the question."""
        lead = note.query.lead
        return [note, *self.chain(self.notes[lead.note])] if lead else [note]


@dataclass(frozen=True)
class Draft:
    """A writer's checked work. A gap is a part of the question that is unanswered."""

    sections: tuple[Section, ...] = ()
    gaps: tuple[str, ...] = ()
    withheld: tuple[Claim, ...] = ()
    # What other sources say on the same points, to be searched for conflicts.
    rivals: tuple[Quote, ...] = ()
    steps: tuple[StepRecord, ...] = ()


def _identity(source: Source) -> tuple[str, str | None]:
    """A file that was edited while the run stood still is a second source."""
    return source.uri, source.snapshot_id if source.kind == "file" else None


def _distinct(queries: Iterable[Query]) -> Iterable[Query]:
    first: dict[tuple[str, str], Query] = {}
    for query in queries:
        first.setdefault((query.text, query.topic), query)
    return first.values()


def _search(round_number: int, result: Result) -> Search:
    found = dict.fromkeys(passage.source.id for passage in result.passages)
    query = result.query
    return Search(round_number, query.text, query.reason, result.provider, tuple(found))
