"""A cross-encoder that scores how well a passage answers a query."""

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

from citewell.control.events import Events
from citewell.inference.encoder import Encoder
from citewell.inference.local import ready_folder


class Reranker:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._score = lru_cache(maxsize=4096)(self._score_pair)

    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        """Logits, from about -11 (unrelated) to 11. Above 0, a text probably answers."""
        return [self._score(query, text) for text in texts]

    def _score_pair(self, query: str, text: str) -> float:
        return float(self._encoder.run([(query, text)])[0][-1])


def load_reranker(name: str, events: Events) -> Reranker:
    return _loaded(ready_folder(name, "int8", events, classifier=True))


@cache
def _loaded(folder: Path) -> Reranker:
    return Reranker(Encoder(folder, max_tokens=320))
