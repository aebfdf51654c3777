"""Reads in worker processes, so that a parser that hangs or crashes costs one file."""

import asyncio
import pickle
import queue
import stat
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from citewell.control.cores import usable_cores
from citewell.errors import UnreadableError
from citewell.evidence.sources import Document
from citewell.readers.limits import ReadLimits
from citewell.readers.refusals import cannot_open
from citewell.readers.worker import Request, read_content

T = TypeVar("T")

# The parent's import path comes last, so that a user's `email.py` shadows nothing.
_START = "import sys; sys.path += sys.argv[1:]; from citewell.readers.worker import main; main()"
# Text is read in pieces from this many bytes on.
_LARGE_FILE = 4_000_000
# A worker that has read this much text is replaced, to give its memory back.
_LARGE_TEXT = 2_000_000
# Each worker takes 20 to 100 MB, and one parent cannot keep more of them busy.
_MOST_WORKERS = 8
_STOPPED = "reading was stopped"
# To read this loads and compiles all that a page from a site needs.
_SAMPLE_PAGE = b"<script></script>" * 10 + b"<p>By Ann Lee, 2020-05-04</p><p>The quay is new.</p>"


class _Worker:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, *filter(None, map(str, sys.path))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            # Out of reach of the terminal's Ctrl-C, on POSIX and on Windows.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )

    def ask(self, request: Request) -> object:
        assert self.process.stdin and self.process.stdout
        started = time.monotonic()
        try:
            pickle.dump(request, self.process.stdin)
            self.process.stdin.flush()
            reply = pickle.load(self.process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            self.stop()
            seconds = request.limits.seconds
            if time.monotonic() - started >= seconds:
                return UnreadableError(f"it took more than {seconds:g} s to read")
            return UnreadableError("it crashed its parser, or needs too much memory")
        if isinstance(reply, Document) and len(reply.snapshot.text) > _LARGE_TEXT:
            self.stop()
        return reply

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        for pipe in filter(None, (self.process.stdin, self.process.stdout)):
            with suppress(OSError):
                pipe.close()


@dataclass(eq=False)
class _Job:
    request: Request
    result: Future[Any] = field(default_factory=Future)
    worker: _Worker | None = None


class ReaderPool:
    """One worker for each core, started when needed. Safe to share between threads and loops."""

    def __init__(self, limits: ReadLimits = ReadLimits()) -> None:  # noqa: B008 (frozen)
        self._limits = limits
        self._size = min(usable_cores(), _MOST_WORKERS)
        self._lock = threading.Lock()
        self._jobs: queue.SimpleQueue[_Job | None] | None = None
        self._idle: list[_Worker] = []
        self._running: set[_Job] = set()
        self._is_warm = False

    async def read_file(self, path: Path, *, whole_page: bool = False) -> Document:
        try:
            status = path.stat()
        except OSError as error:
            raise cannot_open(error) from error
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableError("it is not a regular file")
        self._limits.check_file(status.st_size)
        if status.st_size > _LARGE_FILE and (document := await self._in_pieces(path.absolute())):
            return document
        # The worker opens the file, so a read that is still waiting holds no more than its path.
        return await self._read(path.absolute(), path.name, None, whole_page)

    async def read_bytes(
        self,
        data: bytes,
        name: str = "",
        *,
        content_type: str | None = None,
        whole_page: bool = False,
    ) -> Document:
        self._limits.check_file(len(data))
        return await self._read(data, name, content_type, whole_page)

    def submit(self, work: Callable[[], T]) -> Future[T]:
        """For more work on what was read. `work` is pickled, and fails as a read does."""
        return self._queued(work).result

    def warm(self) -> None:
        """Gets a worker on each core ready for web pages, without waiting for them."""
        if self._is_warm:
            return
        self._is_warm = True
        for _ in range(self._size):
            self._queued(partial(read_content, _SAMPLE_PAGE, "", None, False, self._limits))

    def close(self) -> None:
        """Ends the workers, and fails the reads under way. A later read starts new ones."""
        with self._lock:
            jobs, self._jobs = self._jobs, None
            idle, self._idle = self._idle, []
            for job in self._running:
                if job.worker:
                    job.worker.process.kill()
        for worker in idle:
            worker.stop()
        if jobs:
            for _ in range(self._size):
                jobs.put(None)

    def _queued(self, work: Callable[[], object]) -> _Job:
        job = _Job(Request(work, self._limits))
        with self._lock:
            if self._jobs is None:
                self._jobs = queue.SimpleQueue()
                # Not an executor, whose threads would keep the program from ending mid-read.
                for _ in range(self._size):
                    threading.Thread(target=self._serve, args=(self._jobs,), daemon=True).start()
            self._jobs.put(job)
        return job

    async def _read(
        self, content: Path | bytes, name: str, content_type: str | None, whole_page: bool
    ) -> Document:
        work = partial(read_content, content, name, content_type, whole_page, self._limits)
        return await self._do(work)

    async def _in_pieces(self, path: Path) -> Document | None:
        from citewell.readers.pieces import Whole, pieces_of

        if not (pieces := await self._do(partial(pieces_of, path))):
            return None
        whole, reads = Whole(), deque(asyncio.create_task(self._do(piece)) for piece in pieces)
        try:
            while reads:
                whole.add(await reads.popleft())
        finally:
            for read in reads:
                read.cancel()
        return await asyncio.to_thread(whole.document)

    async def _do(self, work: Callable[[], T]) -> T:
        job = self._queued(work)
        result: Future[T] = job.result
        try:
            return await asyncio.wrap_future(result)
        except asyncio.CancelledError:
            with self._lock:
                if job.worker:
                    job.worker.process.kill()
                    job.worker = None
            raise

    def _serve(self, jobs: "queue.SimpleQueue[_Job | None]") -> None:
        while job := jobs.get():
            if job.result.set_running_or_notify_cancel():
                try:
                    job.result.set_result(self._run(job, jobs))
                except Exception as error:
                    job.result.set_exception(error)
            del job  # or this thread would hold the last document for as long as it waits

    def _run(self, job: _Job, jobs: object) -> object:
        with self._lock:
            if jobs is not self._jobs:
                raise UnreadableError(_STOPPED)
            worker = job.worker = self._take_worker()
            self._running.add(job)
        reply = worker.ask(job.request)
        with self._lock:
            self._running.remove(job)
            if jobs is not self._jobs and isinstance(reply, UnreadableError):
                reply = UnreadableError(_STOPPED)
            if job.worker and jobs is self._jobs:
                self._idle.append(worker)
            else:
                worker.stop()
            job.worker = None
        if isinstance(reply, UnreadableError):
            raise reply
        return reply

    def _take_worker(self) -> _Worker:
        while self._idle:
            worker = self._idle.pop()
            if worker.process.poll() is None:
                return worker
            worker.stop()
        return _Worker()
