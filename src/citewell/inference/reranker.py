"""A cross-encoder that scores how well a passage answers a query."""

import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from citewell.control.events import Events
from citewell.inference.encoder import Encoder
from citewell.inference.local import ready_folder

_REMEMBERED = 4096


class Reranker:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._known: dict[tuple[str, str], float] = {}
        self._lock = threading.Lock()

    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        """Logits, from about -11 (unrelated) to 11. Above 0, a text probably answers."""
        pairs = [(query, text) for text in texts]
        with self._lock:
            scores = {pair: self._known[pair] for pair in pairs if pair in self._known}
        new = [pair for pair in dict.fromkeys(pairs) if pair not in scores]
        for pair, logits in zip(new, self._encoder.run(new), strict=True):
            scores[pair] = float(logits[-1])
        with self._lock:
            self._known |= scores
            while len(self._known) > _REMEMBERED:
                del self._known[next(iter(self._known))]
        return [scores[pair] for pair in pairs]


def load_reranker(name: str, events: Events) -> Reranker:
    return _loaded(ready_folder(name, "int8", events, classifier=True))


@cache
def _loaded(folder: Path) -> Reranker:
    return Reranker(Encoder(folder, max_tokens=320))
