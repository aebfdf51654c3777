"""The report of a run that is waiting for feedback."""

from collections.abc import Iterator, Sequence

from citewell.evidence.codec import to_data
from citewell.evidence.report import Report, Usage
from citewell.loop.findings import Findings
from citewell.loop.review import Review, ShownQuery
from citewell.render.escaping import escape

_SOURCES_RECALLED = 8
_QUERY_ANSWERS = (
    "`accept`, `drop 2`, `edit 1 NEW QUERY`, `add QUERY`, `drop S3`, `write` (no more searching), "
    "or guidance in your own words"
)
_SOURCE_ANSWERS = "`accept`, `drop S3`, `add QUERY`, or guidance in your own words"


def waiting_report(run_id: str, review: Review, findings: Findings, usage: Usage) -> Report:
    text = "\n\n".join(_blocks(run_id, review))
    return Report(
        id=run_id,
        question=findings.question,
        status="awaiting_feedback",
        sources=findings.sources,
        searches=findings.searches,
        steps=findings.steps,
        metrics=findings.metrics(usage),
        extras={"review": {**to_data(review), "text": text}},
    )


def queries_text(round_number: int, queries: Sequence[ShownQuery]) -> str:
    lines = (f"{q.number}. **{escape(q.text)}**  \n   {escape(q.reason)}".rstrip() for q in queries)
    return "\n".join([f"## Queries for Round {round_number}\n", *lines])


def _blocks(run_id: str, review: Review) -> Iterator[str]:
    if review.queries:
        yield queries_text(review.round, review.queries)
        if best := review.sources[:_SOURCES_RECALLED]:
            yield "Best sources so far: " + "; ".join(f"{s.id} {escape(s.title)}" for s in best)
    else:
        yield "## Sources to Write From"
        yield "\n".join(f"- **{s.id}** {escape(s.title)} ({escape(s.uri)})" for s in review.sources)
    answers = _QUERY_ANSWERS if review.queries else _SOURCE_ANSWERS
    yield f"Answer with {answers}. Separate several with `;`."
    yield f'`citewell resume {run_id} --feedback "accept"`'
