"""Fits the weights of the local planner and quote finder, on one half of the question sets.

    python -m benchmarks.fit_research DATA WORK

The searches made depend on the weights, so run it again until the figures stop moving.
"""

import argparse
import asyncio
import json
from collections import defaultdict
from itertools import takewhile
from pathlib import Path

import numpy as np

from benchmarks.multihop import SETS, folder_of, passage_id, questions_of
from citewell.control.events import Events
from citewell.loop.depth import DEPTHS
from citewell.loop.findings import Findings
from citewell.loop.local.chains import starting_notes
from citewell.loop.local.leads import find_leads
from citewell.loop.local.odds import WEIGHTS_FILE
from citewell.loop.local.team import local_team
from citewell.loop.searchers import FileSearcher
from citewell.parts import Parts
from citewell.ranking.relevance import Relevance
from citewell.settings import Settings

DEPTH = DEPTHS["standard"]
# Keeps the weights small, so that no one signal is trusted more than other documents would bear.
PENALTY = 1.0


async def explore(question, corpus, reranker) -> Findings:
    team = local_team(reranker, corpus, corpus.reading, DEPTH)
    searcher = FileSearcher(corpus, DEPTH.passages_per_query)
    findings = Findings(question.strip())
    while findings.rounds < DEPTH.rounds:
        plan = await team.planner.next_queries(findings)
        if not plan.queries:
            break
        results = [(await searcher.search(query))[0] for query in plan.queries]
        findings, results = findings.with_results(results)
        findings = findings.with_notes(await team.finder.select_quotes(findings, results))
    return findings


def examples(findings, gold, corpus, reranker):
    """Each judgement that the run made, with its signals and whether it should have said yes."""

    def is_gold(passage):
        return passage_id(passage.source.uri) in gold

    for note in findings.notes:
        chain = findings.chain(note)
        distinct = len({link.passage.source.uri for link in chain}) == len(chain)
        right = distinct and all(is_gold(link.passage) for link in chain)
        if note.query.lead:
            yield "followed", note.signals, right
        else:
            alone = dict(takewhile(lambda signal: signal[0] != "alone_odds", note.signals.items()))
            yield "alone", alone, right
            yield "direct", note.signals, right
    relevance = Relevance(reranker, corpus.rarity)
    followed = sorted((n for n in findings.notes if n.query.lead), key=lambda n: -n.score)
    for note in [*starting_notes(findings, findings.question)[:3], *followed[:1]]:
        seen = {link.passage.source.uri for link in findings.chain(note)}
        for lead in find_leads(findings, findings.notes.index(note), corpus, relevance):
            found = corpus.search(f"{lead.name} {findings.question}", 4, lead.name)
            leads_on = any(is_gold(p) and p.source.uri not in seen for p in found)
            yield "lead", lead.signals, is_gold(note.passage) and leads_on


def logistic_regression(rows) -> dict[str, float]:
    names = list(rows[0][0])
    features = np.array([[1.0, *(signals[name] for name in names)] for signals, _ in rows])
    labels = np.array([label for _, label in rows], dtype=float)
    weights = np.zeros(features.shape[1])
    penalty = PENALTY * np.diag([0.0] + [1.0] * len(names))
    for _ in range(30):
        chances = 1 / (1 + np.exp(-features @ weights))
        curvature = (features.T * chances * (1 - chances)) @ features + penalty
        weights += np.linalg.solve(curvature, features.T @ (labels - chances) - penalty @ weights)
    return {name: round(float(w), 3) for name, w in zip(["bias", *names], weights, strict=True)}


def save(rows_by_judgement) -> None:
    weights = {name: logistic_regression(rows) for name, rows in sorted(rows_by_judgement.items())}
    WEIGHTS_FILE.write_text(json.dumps(weights, indent=2) + "\n")


async def main(data: Path, work: Path, limit: int) -> None:
    parts = Parts(Settings(home=work / "home"), Events())
    reranker = await parts.reranker()
    rows = defaultdict(list)
    for name in SETS:
        corpus = await parts.corpus([str(folder_of(name, data, work))])
        for item in questions_of(name, data, "fit")[:limit]:
            findings = await explore(item.question, corpus, reranker)
            for judgement, signals, label in examples(findings, item.gold, corpus, reranker):
                rows[judgement].append((signals, label))
    save(rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path, help="a scratch folder")
    parser.add_argument("--limit", type=int, default=100, help="questions from each set")
    asyncio.run(main(**vars(parser.parse_args())))
