"""Files that were sent to the server. Each has a folder of its own, named by its id."""

import re
import secrets
import shutil
import threading
import time
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from citewell.corpus.folder import index_location
from citewell.errors import CitewellError, InputError
from citewell.evidence.text import normalise
from citewell.server.limits import SizeLimit
from citewell.server.replies import Upload
from citewell.store.files import Files

PREFIX = "upload:"

_ID = re.compile(rf"{PREFIX}([0-9a-f]{{16}})")
_UNSAFE = re.compile(r'[<>:"|?*\s\x80-\x9f\u202a-\u202e\u2066-\u2069]+')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_NAME_BYTES = 150
_UNUSED_SECONDS = 24 * 3600


class Uploads:
    """Blocking. `space` limits all of them together."""

    def __init__(self, home: Path, files: Files, space: SizeLimit) -> None:
        self.folder = home / "uploads"
        self._home, self._files, self._space = home, files, space
        # Two uploads must not both take the last room, nor one vanish while they are counted.
        self._lock = threading.Lock()

    def add(self, name: str, content: BinaryIO, size: int) -> Upload:
        path = self.folder / secrets.token_hex(8) / safe_name(name)
        try:
            with self._lock:
                self._space.check(size + sum(p.stat().st_size for p in self.folder.glob("*/*")))
                path.parent.mkdir(parents=True, mode=0o700)
                with path.open("wb") as file:
                    shutil.copyfileobj(content, file)
        except OSError as error:
            shutil.rmtree(path.parent, ignore_errors=True)
            raise CitewellError(f"Cannot store the upload: {error.strerror}.") from error
        return Upload(id=PREFIX + path.parent.name, name=path.name, bytes=size)

    def path(self, upload_id: str) -> Path:
        found = _ID.fullmatch(upload_id)
        if path := found and next(self.folder.glob(f"{found[1]}/*"), None):
            return path
        raise InputError(f"There is no upload {upload_id!r}. Upload the file again.")

    def among(self, paths: Iterable[str]) -> list[Path]:
        return [path for path in map(Path, paths) if path.parent.parent == self.folder]

    def old(self) -> list[Path]:
        """Those that have had time enough to be used by a run."""
        before = time.time() - _UNUSED_SECONDS
        with self._lock:
            return [path for path in self.folder.glob("*/*") if path.stat().st_mtime < before]

    def remove(self, path: Path) -> None:
        """With the text and the index that were made of it."""
        self._files.forget(str(path), [str(path)])
        shutil.rmtree(index_location(self._home, self._files.place, path), ignore_errors=True)
        with self._lock:
            shutil.rmtree(path.parent, ignore_errors=True)


def safe_name(name: str) -> str:
    """A name that any system takes for one plain file. Its extension is kept, to read it by."""
    last = re.split(r"[/\\]", normalise(name))[-1]
    plain = _UNSAFE.sub(" ", last).lstrip(". ~$").rstrip(". ") or "upload"
    suffix = Path(plain).suffix if len(Path(plain).suffix) <= 12 else ""
    stem = plain.removesuffix(suffix).encode()[:_NAME_BYTES].decode(errors="ignore")
    return f"{'_' if _DEVICE.match(plain) else ''}{stem}{suffix}"
