"""Gives the passages of one folder their vectors, without keeping a question waiting long."""

import asyncio
import threading
from collections.abc import Callable

import numpy as np

from citewell.control.events import Events
from citewell.corpus.vectors import KEY, Keys, Vectors
from citewell.inference.embedder import Embedder

# A question waits for this many passages to be embedded if that finishes the folder...
_TO_FINISH = 400
# ...and otherwise for this many, each time the folder is loaded.
_SHARE = 32
_BATCH = 32


class Embedding:
    """Runs that ask at once share the work. `text_of` gives the passage that has a key."""

    def __init__(
        self,
        vectors: Vectors,
        embedder: Embedder,
        keys: Keys,
        text_of: Callable[[int], str | None],
    ) -> None:
        self.vectors = vectors
        self._embedder = embedder
        self._text_of = text_of
        self._lock = threading.Lock()
        # Copies count once. The order is kept, so that each file's text is loaded once.
        self._lacking = list(dict.fromkeys(vectors.keep_only(keys).tolist()))
        self._put_off = 0 if self.lacking <= _TO_FINISH else self.lacking - _SHARE

    @property
    def lacking(self) -> int:
        return len(self._lacking)

    async def fill(self, task: str, events: Events, everything: bool) -> None:
        """A batch at a time, so that an interruption is quick and loses little."""
        leave = 0 if everything else self._put_off
        before = self.lacking
        while self.lacking > leave:
            await asyncio.to_thread(self._embed_batch, leave)
            events.progress(task, before - max(self.lacking, leave), before - leave)

    def _embed_batch(self, leave: int) -> None:
        with self._lock:
            count = min(_BATCH, max(0, self.lacking - leave))
            if texts := {k: text for k in self._lacking[:count] if (text := self._text_of(k))}:
                vectors = self._embedder.embed(list(texts.values()))
                self.vectors.add(np.array(list(texts), KEY), vectors)
            del self._lacking[:count]
