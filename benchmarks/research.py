"""How well research with no language model finds, cites and answers, beside two baselines.

python -m benchmarks.research DATA WORK [--half all] [--limit N] [--sets NAME ...]
"""

import argparse
import json
import os
import resource
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean

import citewell
from benchmarks.multihop import SETS, folder_of, passage_id, questions_of
from citewell.api.blocking import run_blocking
from citewell.control.events import Events
from citewell.evidence.words import terms
from citewell.parts import Parts
from citewell.settings import load_settings

ROOT = Path(__file__).parents[1]


def summary_of(report) -> str:
    text = " ".join(claim.text for section in report.sections[:1] for claim in section.claims)
    return " ".join(text.split()[:120]).lower()


def recall(uris, gold) -> float:
    first_five = list(dict.fromkeys(map(passage_id, uris)))[:5]
    return len(set(first_five) & set(gold)) / len(gold)


def judge(report, item):
    """The figures that this question counts towards, each with its value."""
    if not item.gold:
        yield "unanswerable, not complete", report.status != "complete"
        return
    yield "answerable, complete", report.status == "complete"
    yield "Recall@5", recall([source.uri for source in report.sources], item.gold)
    if cited := {report.source(cite).uri for claim in report.claims() for cite in claim.cites}:
        yield "cited precision", mean(passage_id(uri) in item.gold for uri in cited)
    answers = [answer.lower() for answer in item.answers]
    if answers[0] not in ("yes", "no") and not any(a in item.question.lower() for a in answers):
        yield "answer in summary", any(answer in summary_of(report) for answer in answers)


def baselines(item, folder, reranker):
    started = time.perf_counter()
    top = [folder.passage(entry) for entry in folder.words.search(terms(item.question), 50)]
    # The space keeps the reranker from remembering scores that the run has computed.
    scores = reranker.score(f"{item.question} ", [passage.in_context for passage in top])
    reranked = [p for _, p in sorted(zip(scores, top, strict=True), key=lambda pair: -pair[0])]
    yield "seconds, BM25 reranked", time.perf_counter() - started
    yield "Recall@5, BM25", recall([passage.source.uri for passage in top], item.gold)
    yield "Recall@5, BM25 reranked", recall([p.source.uri for p in reranked], item.gold)


def multihop(name, path, items, baseline_every):
    parts = Parts(load_settings(), Events())
    [folder] = run_blocking(parts.folders([str(path)]))
    reranker = run_blocking(parts.reranker())
    citewell.research("Which page warms the models up?", [path])
    figures = defaultdict(list)
    for number, item in enumerate(items):
        started = time.perf_counter()
        report = citewell.research(item.question, [path])
        measured = [("seconds", time.perf_counter() - started), *judge(report, item)]
        if item.gold and number % baseline_every == 0:
            measured += baselines(item, folder, reranker)
        for figure, value in measured:
            figures[figure].append(value)
    print(name)
    for figure, values in sorted(figures.items()):
        value = f"{mean(values):.2f}" if "seconds" in figure else f"{100 * mean(values):.1f}"
        print(f"  {figure:28}{value:>6}  (n={len(values)})", flush=True)


def plain_questions(cases: Path, folders) -> None:
    """A case with nothing to expect is right unless the report calls itself complete."""
    records = [json.loads(line) for line in cases.read_text("utf-8").splitlines()]
    right = 0
    for case in records:
        report = citewell.research(case["question"], [folders[case.get("in", "peps")]])
        has_answer = any(words.lower() in summary_of(report) for words in case["expect"])
        right += has_answer if case["expect"] else report.status != "complete"
    print(f"{cases.name}: {right} of {len(records)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path, help="a scratch folder")
    parser.add_argument("--half", choices=["held-out", "fit", "all"], default="held-out")
    parser.add_argument("--limit", type=int, help="answerable questions from each set")
    parser.add_argument("--sets", nargs="*", choices=SETS, default=SETS)
    parser.add_argument("--baseline-every", type=int, default=1, metavar="N")
    options = parser.parse_args()
    os.environ |= {"CITEWELL_HOME": str(options.work / "home"), "CITEWELL_MODEL": "none"}
    for name in options.sets:
        every = questions_of(name, options.data, options.half)
        items = [item for item in every if item.gold][: options.limit]
        items += [item for item in every if not item.gold]
        multihop(name, folder_of(name, options.data, options.work), items, options.baseline_every)
    folders = {"peps": options.data / "peps", "larkspur": ROOT / "examples/larkspur"}
    plain_questions(options.data.parent / "cases/pep_questions.jsonl", folders)
    plain_questions(ROOT / "benchmarks/cases/questions.jsonl", folders)
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main()
