"""A worker's heartbeat, sent from a thread, so that a busy worker is not taken for a dead one."""

import threading
import time
from collections.abc import Callable

from citewell.errors import CitewellError
from citewell.jobs.board import SILENCE_SECONDS, Board

BEAT_SECONDS = SILENCE_SECONDS / 5
_LATE_SECONDS = SILENCE_SECONDS / 2
# A worker whose event loop has stood still for this long is not busy but hung.
_HUNG_SECONDS = 180


class Pulse:
    def __init__(self, board: Board, say: Callable[[str], None]) -> None:
        self._board, self._say = board, say
        self._stopped, self._beating = threading.Event(), threading.Lock()
        self._loop_seen = self._last_beat = self._steady_since = time.monotonic()

    @property
    def is_late(self) -> bool:
        return time.monotonic() - self._last_beat > _LATE_SECONDS

    @property
    def is_steady(self) -> bool:
        """Whether the store has been there for long enough to have heard every living worker."""
        return not self.is_late and time.monotonic() - self._steady_since > _LATE_SECONDS

    def start(self, worker_id: int) -> None:
        threading.Thread(target=self._keep_beating, args=(worker_id,), daemon=True).start()

    def loop_is_alive(self) -> None:
        self._loop_seen = time.monotonic()

    def stop(self) -> None:
        """Blocking. No beat comes after it."""
        with self._beating:
            self._stopped.set()

    def _keep_beating(self, worker_id: int) -> None:
        self._board.database.skip_the_line()
        while not self._stopped.wait(BEAT_SECONDS):
            with self._beating:
                is_hung = time.monotonic() - self._loop_seen > _HUNG_SECONDS
                if not (is_hung or self._stopped.is_set()):
                    self._beat(worker_id)

    def _beat(self, worker_id: int) -> None:
        try:
            self._board.beat(worker_id)
        except CitewellError as error:
            self._say(f"{error} Still trying.")
            return
        if self.is_late:
            self._steady_since = time.monotonic()
        self._last_beat = time.monotonic()
