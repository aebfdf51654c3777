"""Fits the checker's weights: `python -m benchmarks.support_fit DATA [--write]`.

Prints five-fold cross-validated rates. Every weight and limit is chosen inside each fold, and the
held-out planted cases are never used.
"""

import argparse
import json
from dataclasses import asdict, dataclass, replace
from itertools import product

import numpy as np

from benchmarks import support_cases as cases
from citewell.checks.checker import Checker, resolve
from citewell.checks.entailment_check import distortion_in, judge_parts, signs_of
from citewell.checks.grammar import without_link
from citewell.checks.weights import WEIGHTS_FILE, Signs, Weights
from citewell.evidence.text import normalise

# ExpertQA's labels are the noisiest, and its sources are cut short.
GROUP_WEIGHTS = {"wice": 1.0, "expertqa": 0.5, "tuning": 1.0}
WEIGHED = ("log_odds", "phrase", "rare_missing")
LEAST = (0.002, 0.005, 0.01), (0.5, 0.25, 0.1), (0.1, 0.2, 0.5)
LIMITS = list(product(*LEAST, (0.5, 0.8, 0.9), (0.25, 0.35)))
# The share of faithful claims, in any group, that may be called unrelated to their source.
UNRELATED_ALARMS = 0.02
FOLDS, REPEATS = 5, 3


@dataclass(frozen=True)
class Measured:
    group: str
    supported: bool
    signs: Signs
    # Whether a check that has no weights failed it, and whether that was more than a doubt.
    failed: bool
    alarmed: bool


def measure(case, model):
    readings = [case.reading()]
    verdict = Checker(None).check(case.claim, readings, context=case.context).verdict
    statement = resolve(
        without_link(" ".join(normalise(case.claim).split())), case.context, readings
    )
    parts = judge_parts(statement, model)
    alarmed = verdict in ("contradicted", "unsupported") or any(p.is_denied for p in parts)
    failed = alarmed or verdict == "partial" or bool(distortion_in(parts))
    return Measured(case.group, case.supported, signs_of(statement, parts), failed, alarmed)


def passes(item, weights):
    return not item.failed and weights.score(item.signs) >= 0.5


def logistic(features, labels, shares):
    """Newton's method, with a light penalty on large weights."""
    fitted, penalty = np.zeros(features.shape[1]), 1e-4
    for _ in range(12):
        chance = 1 / (1 + np.exp(-features @ fitted))
        slope = features.T @ (shares * (chance - labels)) + penalty * fitted
        curve = (features.T * shares * chance * (1 - chance)) @ features
        fitted -= np.linalg.solve(curve + penalty * np.eye(len(fitted)), slope)
    return [round(float(value), 3) for value in fitted]


def fit(items, model_name):
    classes = [(item.group, item.supported) for item in items]
    shares = np.array([GROUP_WEIGHTS[key[0]] / classes.count(key) for key in classes])
    labels = np.array([item.supported for item in items])
    features = np.array([[1, *(getattr(item.signs, sign) for sign in WEIGHED)] for item in items])
    options = []
    for limits in LIMITS:
        weights = Weights(model_name, *limits)
        left = np.array([not (item.failed or weights.rules_out(item.signs)) for item in items])
        bias, *slopes = logistic(features[left], labels[left], shares[left])
        options.append(replace(weights, bias=bias, **dict(zip(WEIGHED, slopes, strict=True))))
    best = max(options, key=lambda w: shares @ (labels == [passes(item, w) for item in items]))
    faithful = [
        [item.signs.coverage for item in items if item.supported and item.group == group]
        for group in GROUP_WEIGHTS
    ]
    unrelated = min(np.quantile(found, UNRELATED_ALARMS, method="lower") for found in faithful)
    return replace(best, unrelated=round(float(unrelated) - 0.005, 2))


def cross_validate(items, model_name):
    passed, alarmed = np.zeros((2, len(items)))
    for repeat in range(REPEATS):
        folds = np.random.default_rng(repeat).permutation(len(items)) % FOLDS
        for fold in range(FOLDS):
            weights = fit([items[i] for i in np.flatnonzero(folds != fold)], model_name)
            for index in np.flatnonzero(folds == fold):
                item = items[index]
                passed[index] += passes(item, weights) / REPEATS
                alarmed[index] += (item.alarmed or weights.finds_unrelated(item.signs)) / REPEATS
    labels = np.array([item.supported for item in items])
    for group in GROUP_WEIGHTS:
        ours = np.array([item.group == group for item in items])
        cases.report(group, labels[ours], passed[ours], alarmed[ours])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    cases.add_arguments(parser)
    parser.add_argument("--write", action="store_true", help=f"replace {WEIGHTS_FILE.name}")
    args = parser.parse_args()
    model = cases.CachedEntailment(args.model, args.cache)
    labelled = [
        *cases.public_cases(args.data, "wice"),
        *cases.public_cases(args.data, "expertqa"),
        *(case for case in cases.planted_cases() if case.group == "tuning"),
    ]
    items = [measure(case, model) for case in labelled]
    cross_validate(items, args.model)
    text = json.dumps(asdict(fit(items, args.model)), indent=2)
    print(text)
    if args.write:
        WEIGHTS_FILE.write_text(f"{text}\n")


if __name__ == "__main__":
    main()
