"""A cross-encoder that judges whether a passage entails a statement or contradicts it."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from citewell.control.events import Events
from citewell.errors import InputError
from citewell.inference.encoder import Encoder
from citewell.inference.local import ready_folder

ANY_LANGUAGE = "any"

_ENTAILS = ("entailment", "entailed", "supported", "supports", "consistent")
_CONTRADICTS = ("contradiction", "contradicted", "refutes")


@dataclass(frozen=True)
class Judgement:
    """Two probabilities. What is left of 1 is "the passage does not say"."""

    entailment: float
    contradiction: float


class Entailment:
    """Blocking, and safe to share between threads."""

    def __init__(self, encoder: Encoder, languages: Collection[str]) -> None:
        self._encoder = encoder
        self._languages = languages
        labels = {int(i): name.lower() for i, name in encoder.config.get("id2label", {}).items()}
        self._entails = [index for index, name in labels.items() if name in _ENTAILS]
        self._contradicts = [index for index, name in labels.items() if name in _CONTRADICTS]
        if not self._entails or len(labels) < 2:
            raise InputError(
                "That is not an entailment model: its config.json must have an 'entailment' label "
                f"and at least one other, but has {', '.join(labels.values()) or 'none'}."
            )
        self._judge = lru_cache(maxsize=4096)(self._run)

    def knows(self, language: str) -> bool:
        return language in self._languages or ANY_LANGUAGE in self._languages

    def judge(self, passage: str, statement: str) -> Judgement:
        return self._judge(passage, statement)

    def _run(self, passage: str, statement: str) -> Judgement:
        logits = self._encoder.run([(passage, statement)])[0].astype(np.float64)
        shares = np.exp(logits - logits.max())
        shares /= shares.sum()
        return Judgement(float(shares[self._entails].sum()), float(shares[self._contradicts].sum()))


def load_entailment(name: str, events: Events, languages: Collection[str] = ("en",)) -> Entailment:
    """`languages` are the ISO 639-1 codes of those that the model knows, or `any`."""
    # In int8 these models judge no better than chance.
    folder = ready_folder(name, "float32", events, classifier=True)
    return _loaded(folder, frozenset(code.strip().lower() for code in languages))


@cache
def _loaded(folder: Path, languages: frozenset[str]) -> Entailment:
    return Entailment(Encoder(folder, max_tokens=512), languages)
