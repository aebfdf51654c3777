"""Splits a broad question into aspects: those it lists, else those its sources write about."""

from citewell.evidence.words import terms
from citewell.loop.findings import Findings, Query
from citewell.loop.local.question import named_aspects, topic_of

OVERVIEW = "Overview"

# For sources whose headings offer too few aspects.
_USUAL_ASPECTS = ("Purpose and benefits", "How it works", "Limits and risks")
_NO_ASPECT = frozenset(
    terms(
        "abstract introduction overview summary contents references copyright acknowledgements "
        "example rejected ideas"
    )
)
_ON_TOPIC = 0.0


def aspect_queries(findings: Findings, limit: int) -> list[Query]:
    topic = topic_of(findings.question)
    named = named_aspects(findings.question)
    if findings.rounds == 0:
        listed = [
            Query(text, "The question asks about this.", name) for name, text in named.items()
        ]
        whole = Query(topic, "The topic as a whole.", OVERVIEW)
        return [whole, *listed]
    if named or findings.rounds > 1:
        return []
    on_topic = [note for note in findings.notes if note.signals.get("relevance", 0) >= _ON_TOPIC]
    queries: dict[str, Query] = {}
    for note in sorted(on_topic, key=lambda note: -note.score):
        heading, title = note.passage.heading, note.passage.source.title
        if set(terms(heading)) - _NO_ASPECT - set(terms(topic)) and heading != title:
            reason = f"“{title}” has a section on this."
            query = Query(f"{topic}: {heading}", reason, heading, private=note.private)
            queries.setdefault(heading, query)
    for name in _USUAL_ASPECTS if on_topic else ():
        query = Query(f"{topic}: {name.lower()}", "A usual aspect of any topic.", name)
        queries.setdefault(name, query)
    return list(queries.values())[:limit]
