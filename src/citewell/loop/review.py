"""Where a person steers a run. Waiting ends the attempt: the next finds the answer stored."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from citewell.control.events import Events
from citewell.errors import InputError
from citewell.evidence.words import terms
from citewell.loop.findings import Findings, Plan, Query
from citewell.loop.journal import Journal
from citewell.loop.review_feedback import Feedback, as_topic, shunned, wanted

# The journal keeps each answer under this name and the review that it answers.
ANSWER = "feedback"


@dataclass(frozen=True)
class ShownQuery:
    number: int
    text: str
    reason: str


@dataclass(frozen=True)
class ShownSource:
    id: str
    title: str
    uri: str


@dataclass(frozen=True)
class Review:
    """What a waiting run shows. `number` counts its stops, and `sources` are best first."""

    stage: Literal["queries", "sources"]
    number: int
    round: int
    queries: tuple[ShownQuery, ...]
    sources: tuple[ShownSource, ...]


class AwaitingFeedback(Exception):
    """Not a failure: the run has reached a review that has no answer yet."""

    def __init__(self, review: Review, findings: Findings) -> None:
        self.review = review
        self.findings = findings


@dataclass(frozen=True)
class Reviewer:
    """Unless it `stops`, it only carries out what a person has already asked for."""

    journal: Journal
    events: Events
    has_model: bool
    stops: bool

    async def next_queries(
        self, findings: Findings, planner: Callable[[Findings], Awaitable[Plan]]
    ) -> tuple[Findings, tuple[Query, ...]]:
        """The round's queries, as the person left them. With none, the research is over."""
        # What a person adds between rounds is a round of its own, which needs no approval.
        while not (findings.steering.write_now or (findings.steering.asked and findings.rounds)):
            plan = await planner(findings)
            findings = findings.with_plan(plan)
            listed = [q for q in plan.queries if q.text not in findings.steering.declined]
            if not (self.stops and listed):
                findings = findings.asking(listed)
                break
            feedback, findings = self._answer(findings, listed)
            if not self._plans_again(feedback):
                findings = self.follow(self._revised(findings, listed, feedback), feedback)
                break
            findings = self.follow(findings, feedback)
        return findings.steered(asked=()), findings.steering.asked

    def sources(self, findings: Findings) -> Findings:
        """The stop before writing."""
        if not (self.stops and findings.notes) or findings.steering.write_now:
            return findings
        feedback, findings = self._answer(findings, ())
        return self.follow(findings, feedback)

    def follow(self, findings: Findings, feedback: Feedback) -> Findings:
        """Takes in all of the feedback that is not about listed queries."""
        understood = wanted if self.has_model else as_topic
        topics = [*feedback.add, *filter(None, map(understood, feedback.words))]
        for words in () if self.has_model else feedback.words:
            if not as_topic(words):
                self.events.notice(f'With no language model, the writing cannot follow "{words}".')
        guidance = (*feedback.words, *(f"Also cover: {topic}" for topic in feedback.add))
        findings = replace(findings, guidance=(*findings.guidance, *guidance))
        findings = findings.without_sources(feedback.drop_sources)
        findings = findings.asking(Query(topic, "You asked for this.", topic) for topic in topics)
        return findings.steered(write_now=feedback.write)

    def _revised(self, findings: Findings, listed: list[Query], feedback: Feedback) -> Findings:
        edits = dict(feedback.edit)
        unwanted = [] if self.has_model else list(filter(None, map(shunned, feedback.words)))
        kept = [
            _edited(query, edits[number]) if number in edits else query
            for number, query in enumerate(() if feedback.skips_queries else listed, 1)
            if number not in feedback.drop and not _is_about(query, unwanted, findings.question)
        ]
        declined = (query.text for query in listed if query not in kept)
        return findings.asking(kept).steered(declined=(*findings.steering.declined, *declined))

    def _plans_again(self, feedback: Feedback) -> bool:
        """Guidance alone, with a model to read it, gets a new list to review."""
        is_guidance = bool(feedback.words) and not any(map(wanted, feedback.words))
        return self.has_model and is_guidance and not (feedback.settles_queries or feedback.write)

    def _answer(self, findings: Findings, queries: Sequence[Query]) -> tuple[Feedback, Findings]:
        review = review_of(findings, queries)
        feedback = self.journal.recall(ANSWER, review, Feedback)
        if feedback is None:
            raise AwaitingFeedback(review, findings)
        return feedback, findings.steered(reviews=review.number)


def review_of(findings: Findings, queries: Sequence[Query] = ()) -> Review:
    best_first = sorted(findings.notes, key=lambda note: -note.score)
    sources = dict.fromkeys(note.passage.source for note in best_first)
    return Review(
        "queries" if queries else "sources",
        findings.steering.reviews + 1,
        findings.rounds + bool(queries),
        tuple(ShownQuery(n, query.text, query.reason) for n, query in enumerate(queries, 1)),
        tuple(ShownSource(source.id, source.title, source.uri) for source in sources),
    )


def check_feedback(feedback: Feedback, review: Review) -> None:
    """Raises InputError for feedback that does not fit what was shown."""
    numbers = {query.number for query in review.queries}
    edited = [number for number, _ in feedback.edit]
    for number in (*feedback.drop, *edited):
        if not numbers:
            raise InputError(f"No queries are on show. To drop a source, say `drop S{number}`.")
        if number not in numbers:
            raise InputError(f"There is no query {number}: the last is {len(numbers)}.")
    for number in edited:
        if feedback.drop_all or number in feedback.drop or edited.count(number) > 1:
            raise InputError(f"The feedback changes query {number} twice.")
    if feedback.drop_all and not numbers:
        raise InputError("No queries are on show. Name the sources to drop, as in `drop S3`.")
    ids = [source.id for source in review.sources]
    for source in feedback.drop_sources:
        if source not in ids:
            raise InputError(f"No source {source} is in use. In use: {', '.join(ids) or 'none'}.")
    _require_evidence(feedback, numbers, set(ids))


def _require_evidence(feedback: Feedback, numbers: set[int], ids: set[str]) -> None:
    """A report of nothing would read as "no source answers this", which is not what happened."""
    kept = set() if feedback.skips_queries else numbers - set(feedback.drop)
    adds = feedback.add or any(map(as_topic, feedback.words))
    if kept or adds or ids - set(feedback.drop_sources):
        return
    advice = "`accept; write` searches once and then writes" if numbers else "`add` a query"
    raise InputError(f"That would leave nothing to write from: {advice}.")


def _edited(query: Query, text: str) -> Query:
    """It stays private if it was, as it may still hold words from the user's files."""
    edited = replace(query, text=text, reason="You edited this query.")
    if query.lead and not set(terms(query.lead.name)) <= set(terms(text)):
        return replace(edited, lead=None, topic=text)
    return edited


def _is_about(query: Query, topics: Sequence[str], question: str) -> bool:
    """The question's own words do not count, or "ignore" could strike out every query."""
    own = set(terms(query.text)) - set(terms(question))
    return any(own & set(terms(topic)) for topic in topics)
