"""Turns signals into a probability, with weights that `benchmarks/fit_research.py` fits."""

import json
import math
from functools import cache
from pathlib import Path
from typing import Literal

WEIGHTS_FILE = Path(__file__).with_name("weights.json")

_ASKED_FIELD = 0.7

Signals = dict[str, float]

# Whether the answer needs: a passage that the question found, judged alone and then beside the
# others; a search for a name; a passage that such a search found.
Judgement = Literal["alone", "direct", "lead", "followed"]


@cache
def _weights() -> dict[str, dict[str, float]]:
    weights: dict[str, dict[str, float]] = json.loads(WEIGHTS_FILE.read_bytes())
    return weights


def probability(judgement: Judgement, signals: Signals) -> float:
    weights = _weights()[judgement]
    total = weights["bias"] + sum(weights.get(key, 0.0) * value for key, value in signals.items())
    return 1 / (1 + math.exp(-total))


def lead_chance(signals: Signals) -> float:
    # The question sets have no `Key: value` fields, so this one weight is not fitted.
    return max(probability("lead", signals), _ASKED_FIELD * signals.get("asked_field", 0.0))


def log_odds(chance: float) -> float:
    chance = min(max(chance, 0.01), 0.99)
    return math.log(chance / (1 - chance))
