"""Sentence embeddings, which find a passage that says the same in other words."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from citewell.control.events import Events
from citewell.inference.encoder import Encoder
from citewell.inference.local import ready_folder


class Embedder:
    def __init__(self, encoder: Encoder, identity: str) -> None:
        self._encoder = encoder
        # Vectors from different models cannot be compared, so an index keeps them apart by this.
        self.identity = identity

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One row of unit length for each text."""
        means = np.stack([tokens.mean(axis=0) for tokens in self._encoder.run(texts)])
        vectors: NDArray[np.float32] = means / np.linalg.norm(means, axis=1, keepdims=True)
        return vectors


def load_embedder(name: str, events: Events) -> Embedder:
    return _loaded(ready_folder(name, "int8", events, classifier=False))


@cache
def _loaded(folder: Path) -> Embedder:
    return Embedder(Encoder(folder, max_tokens=192), folder.name)
