"""Weighs the signs of support. `python -m benchmarks.support_fit` fits and writes weights.json."""

import json
import math
from dataclasses import dataclass
from pathlib import Path

WEIGHTS_FILE = Path(__file__).with_name("weights.json")


@dataclass(frozen=True)
class Signs:
    """What was found for a claim. For one of several parts, each sign is that of its worst part."""

    entailment: float
    contradiction: float
    # The entailment of the parts that one sentence nearly holds, where the model errs least.
    entailment_when_close: float
    # The share of its least backed phrase, and of all its words, that the source has.
    phrase: float
    coverage: float
    # How many of its names and rare words are nowhere in the source.
    rare_missing: int = 0
    # It has so few words that a shared one or two say little, and the model seldom errs.
    is_terse: bool = False

    @property
    def log_odds(self) -> float:
        bounded = min(max(self.entailment, 1e-4), 1 - 1e-4)
        return math.log(bounded / (1 - bounded))


@dataclass(frozen=True)
class Weights:
    fitted_with: str
    # Shared words never make up for a judgement beyond these limits.
    least_entailment: float
    least_when_close: float
    least_when_terse: float
    most_contradiction: float
    few_words: float
    bias: float = 0.0
    log_odds: float = 0.0
    phrase: float = 0.0
    rare_missing: float = 0.0
    # A failed claim is `unsupported`, not `partial`, below this coverage.
    unrelated: float = 0.0

    def rules_out(self, signs: Signs) -> bool:
        return (
            signs.entailment < self.least_entailment
            or signs.entailment_when_close < self.least_when_close
            or (signs.is_terse and signs.entailment < self.least_when_terse)
            or signs.contradiction > self.most_contradiction
            # Given a sentence about something else, a model sometimes guesses "entailed".
            or (signs.coverage < self.few_words and signs.entailment < 0.9)
        )

    def score(self, signs: Signs) -> float:
        """From 0 to 1. A claim passes from 0.5 up."""
        total = self.bias + self.log_odds * signs.log_odds + self.phrase * signs.phrase
        total += self.rare_missing * signs.rare_missing
        score = 1 / (1 + math.exp(-total))
        return min(score, signs.entailment, 0.49) if self.rules_out(signs) else score

    def finds_unrelated(self, signs: Signs) -> bool:
        return signs.coverage < self.unrelated and self.score(signs) < 0.5


FITTED = Weights(**json.loads(WEIGHTS_FILE.read_bytes()))
