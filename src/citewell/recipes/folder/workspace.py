"""The files of a research folder. Nothing that a person has edited is ever overwritten."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from citewell.errors import InputError
from citewell.evidence.text import normalise, sha256
from citewell.readers.text import decode
from citewell.render.export import write_atomically

GUIDELINE = "article_guideline.md"
REPORT = "research.md"
QUERIES = "research/next_queries.md"
RESULTS = "research/results.md"
SELECTION = "research/selection.md"
COPIES = "research/sources"
STATE = "research/.state.json"
_EDITED = "research/edited"


class Workspace:
    """Files are named relative to `root`. `written` has the hash of each as Citewell wrote it."""

    def __init__(self, root: Path, guideline: Path) -> None:
        self.root = root
        self.guideline = guideline
        self.output = root / "research"
        self.written: dict[str, str] = {}

    @contextmanager
    def locked(self) -> Iterator[None]:
        path = self._path("research/.lock", create=True)
        try:
            lock = FileLock(path).acquire(blocking=False)
        except Timeout:
            raise InputError(f"Citewell is already at work in {self.root}. Wait for it.") from None
        except OSError as error:
            raise InputError(f"Cannot write in {self.output}: {error.strerror}.") from error
        with lock:
            yield

    def holds(self, path: Path) -> bool:
        """Whether the path is inside the folder, once its links are followed."""
        try:
            return path.resolve().is_relative_to(self.root)
        except (OSError, RuntimeError, ValueError):
            return False

    def is_output(self, path: Path) -> bool:
        """The guideline and Citewell's own files are no sources."""
        own = (REPORT, QUERIES, RESULTS, SELECTION, COPIES, _EDITED)
        return self.holds(path) and (
            path.resolve() == self.guideline
            or any(path.resolve().is_relative_to(self.root / name) for name in own)
        )

    def read(self, name: str) -> str | None:
        path = self._path(name)
        try:
            return normalise(decode(path.read_bytes())) if path.exists() else None
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error

    def is_edited(self, name: str) -> bool:
        text = self.read(name)
        return text is not None and _digest(text) != self.written.get(name)

    def write(self, name: str, text: str) -> Path:
        """Returns where the text is: beside the file, as `NAME.new.md`, if that was edited."""
        present = self.read(name)
        if present is not None and _digest(present) == _digest(text):
            self.written[name] = _digest(text)
        elif not self.is_edited(name):
            self.put(name, text)
            self.written[name] = _digest(text)
        elif self.written.get(name) != _digest(text):
            return self.write(name.removesuffix(".md") + ".new.md", text)
        return self.root / name

    def write_afresh(self, name: str, text: str) -> Path:
        """For a file that must keep its name. An edited one is first moved to `edited/`."""
        if self.is_edited(name):
            places = (f"{_EDITED}/{Path(name).stem}-{number}.md" for number in count(1))
            free = next(place for place in places if not self._path(place).exists())
            self._path(name).rename(self._path(free, create=True))
        return self.write(name, text)

    def put(self, name: str, text: str) -> None:
        write_atomically(self._path(name, create=True), text.encode())

    def _path(self, name: str, create: bool = False) -> Path:
        path = self.root / name
        if not self.holds(path):
            raise InputError(f"Cannot use {path}: a link leads it out of the folder.")
        try:
            if create:
                path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot create {path.parent}: {error.strerror}.") from error
        return path


def _digest(text: str) -> str:
    """Saving a file with other line ends, or in another encoding, is no edit."""
    return sha256(normalise(text).strip())
