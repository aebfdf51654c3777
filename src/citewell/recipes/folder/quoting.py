"""Writes the sections without a language model: under each point, the quotes that answer it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from citewell.evidence.claims import Claim
from citewell.evidence.report import Section
from citewell.evidence.text import capitalised
from citewell.loop.findings import Draft
from citewell.loop.local.excerpts import Excerpts
from citewell.ranking.passages import Passage
from citewell.recipes.folder.material import Judge, Material
from citewell.recipes.folder.writing import Assignment, section_of, unrepeated

_PASSAGES_PER_QUERY = 3
_SENTENCES_PER_PASSAGE = 2
# On the reranker's scale: a second sentence must be nearly as good as the first.
_NEARLY_AS_GOOD = 1.5


def best_sentences(query: str, passage: Passage, excerpts: Excerpts, judge: Judge) -> list[Claim]:
    """A sentence with the query's own words beats one that only restates the topic."""
    ranked = excerpts.statements(query, passage) or excerpts.ranked(query, passage)[:1]
    # In "Lake Orrin: Can you swim?", the point counts for more than the section that it is in.
    point = query.rpartition(": ")[2]
    if not any(judge.own_words(point, excerpt.text) for excerpt in ranked):
        short = (e for e in excerpts.ranked(query, passage) if e.text.endswith("."))
        ranked = [excerpt for excerpt in short if judge.own_words(point, excerpt.text)] or ranked
    for wanted in (point, query):
        ranked = [excerpt for excerpt in ranked if judge.own_words(wanted, excerpt.text)] or ranked
    least = ranked[0].score - _NEARLY_AS_GOOD
    best = [excerpt for excerpt in ranked[:_SENTENCES_PER_PASSAGE] if excerpt.score >= least]
    return [excerpts.claim(excerpt) for excerpt in sorted(best, key=lambda e: e.start)]


class Quoter:
    """Blocking, and for one report: a sentence is quoted once, where it is needed most."""

    def __init__(self, material: Material, excerpts: Excerpts) -> None:
        self._material = material
        self._excerpts = excerpts
        self._quoted: list[Claim] = []
        self._paragraphs: dict[str, list[list[Claim]]] = defaultdict(list)

    def write(self, work: Sequence[Assignment], own_sources: Sequence[str]) -> Draft:
        needs = [need for task in work for need in task.part.needs]
        # The guideline's needs come first, and the narrowest of them before the broadest.
        queries = sorted(
            {query for task in work for query in task.queries},
            key=lambda query: (query not in needs, -len(query), query),
        )
        answers = {query: self._material.answering(query) for query in queries}
        for turn in range(_PASSAGES_PER_QUERY):
            for query in (query for query in queries if answers[query][turn:]):
                self._quote(query, answers[query][turn], strictly=turn > 0)
        for need in (need for need in needs if answers[need] and not self._paragraphs[need]):
            self._paragraphs[need].append(self._sentences(need, answers[need][0])[:1])
        for source_id in own_sources:
            self._make_use_of(source_id, needs)
        gaps = (task.gap(need) for task in work for need in task.part.needs if not answers[need])
        return Draft(tuple(map(self._section, work)), tuple(gaps))

    def _make_use_of(self, source_id: str, needs: Sequence[str]) -> None:
        """What the writer chose to name is quoted wherever it fits best, if it fits at all."""
        if not any(source_id in claim.cites for claim in self._quoted):
            pairs = [(n, p) for n in needs for p in self._material.candidates(n, source_id)[:1]]
            if closest := self._material.judge.closest(pairs):
                self._quote(*closest)

    def _quote(self, query: str, passage: Passage, strictly: bool = False) -> None:
        """A passage may owe its rank to its document's title, which will not do `strictly`."""
        claims = self._sentences(query, passage)
        if strictly:
            claims = [c for c in claims if self._material.judge.own_words(query, c.quotes[0].text)]
        if new := unrepeated(claims, self._quoted):
            self._paragraphs[query].append(new)

    def _sentences(self, query: str, passage: Passage) -> list[Claim]:
        return best_sentences(query, passage, self._excerpts, self._material.judge)

    def _section(self, task: Assignment) -> Section:
        """What is about the section as a whole opens it. Each point then has its subheading."""
        queries = sorted(task.queries, key=lambda query: query != task.part.subject)
        topic = self._material.judge.topic
        paragraphs = [
            [replace(claim, heading=_heading(query, task, topic)) for claim in claims]
            for query in queries
            for claims in self._paragraphs[query]
        ]
        return section_of(task.part.title, paragraphs)


def _heading(query: str, task: Assignment, topic: str) -> str | None:
    if query == task.part.subject:
        return None
    setting, _, point = query.partition(": ")
    point = point if point and topic and setting.startswith(topic.rstrip("?.")) else query
    return capitalised(point)
