"""The checker's speed and memory on WiCE: `python -m benchmarks.support_cost DATA speed|memory`."""

import argparse
import os
import random
import resource
import tempfile
import time
from pathlib import Path

from tokenizers import Tokenizer

from benchmarks.support_cases import public_cases
from citewell.api.audit import verify
from citewell.checks.checker import Checker
from citewell.checks.weights import FITTED
from citewell.control.events import Events
from citewell.inference.entailment import load_entailment
from citewell.inference.hub import find_file

WINDOW = 300


def windows(text, tokenizer):
    """Runs of whole words, each of about WINDOW tokens."""
    words = text.split()
    found, size = [[]], 0
    for word, encoding in zip(words, tokenizer.encode_batch(words), strict=True):
        if size >= WINDOW:
            found, size = [*found, []], 0
        found[-1].append(word)
        size += len(encoding.ids) - 2
    return [" ".join(window) for window in found]


def speed(cases, name, sample):
    """Processor time, claim by claim in turns, against the same model over every window."""
    model = load_entailment(name, Events())
    tokenizer = Tokenizer.from_file(find_file(name, ("tokenizer.json",), Events()))
    tokenizer.padding = tokenizer.truncation = None
    compiled = tokenizer.compile()
    ours = baseline = 0.0
    for case in random.Random(0).sample(cases, sample):
        reading, passages = case.reading(), windows(case.source, compiled)
        start = time.process_time()
        Checker(model).check(case.claim, [reading])
        middle = time.process_time()
        for passage in passages:
            model.judge(passage, case.claim)
        ours, baseline = ours + middle - start, baseline + time.process_time() - middle
    print(
        f"{ours / sample:.2f} s a claim against {baseline / sample:.2f} s: {baseline / ours:.1f}x"
    )


def memory(cases, name):
    """One audit of 200 claims against a folder of 40 sources."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(CITEWELL_HOME=f"{folder}/home", CITEWELL_ENTAILMENT_MODEL=name)
        (sources := Path(folder, "sources")).mkdir()
        for index, case in enumerate(cases[:40]):
            (sources / f"{index}.txt").write_text(case.source, encoding="utf-8")
        start = time.perf_counter()
        audit = verify("\n\n".join(case.claim for case in cases[:200]), [sources])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    seconds = time.perf_counter() - start
    print(f"{len(list(audit.claims()))} claims in {seconds:.0f} s, peak {peak:.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("measure", choices=("speed", "memory"))
    parser.add_argument("--model", default=FITTED.fitted_with)
    parser.add_argument("--sample", type=int, default=12, help="how many claims to time")
    args = parser.parse_args()
    cases = public_cases(args.data, "wice")
    if args.measure == "speed":
        speed(cases, args.model, args.sample)
    else:
        memory(cases, args.model)


if __name__ == "__main__":
    main()
