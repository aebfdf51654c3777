"""Writes a report to a file, in the format that its extension names."""

import json
import os
import secrets
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

from citewell.errors import InputError, missing_extra
from citewell.evidence.report import Report
from citewell.evidence.sources import Reading, Source
from citewell.render.markdown import to_markdown

MEDIA_TYPES: dict[str, str] = {
    ".md": "text/markdown; charset=utf-8",
    ".markdown": "text/markdown; charset=utf-8",
    ".txt": "text/plain; charset=utf-8",
    ".json": "application/json",
    ".html": "text/html; charset=utf-8",
    ".pdf": "application/pdf",
    ".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    ".bib": "application/x-bibtex; charset=utf-8",
    ".zip": "application/zip",
    ".csv": "text/csv; charset=utf-8",
}


def to_json_text(report: Report) -> str:
    return json.dumps(report.to_dict(), ensure_ascii=False, indent=2) + "\n"


def suffixes(kind: str) -> list[str]:
    """The formats that this kind of run can be saved in."""
    return [suffix for suffix in MEDIA_TYPES if suffix != ".csv" or kind == "brief"]


def check_destination(path: Path, kind: str = "research") -> None:
    """Fails before a run starts for a file that could not be written after it."""
    _check_format(path.suffix.lower(), kind, str(path))
    with _draft_for(path, Path(os.path.realpath(path)), b""):
        if path.exists() and not os.access(path, os.W_OK):
            raise InputError(f"Cannot write {path}: it is read-only.")


def render(
    report: Report,
    suffix: str,
    reading_of: Callable[[Source], Reading],
    tell: Callable[[str], None] = lambda remark: None,
) -> bytes:
    """`reading_of` gives the stored text of a source that has a `snapshot_id`.

    `tell` gets what a person should know before handing the file on. The file says it too.
    """
    _check_format(suffix.lower(), report.kind, f"a {suffix} file")
    # Each writer is imported when it is needed, as some load large libraries.
    match suffix.lower():
        case ".json":
            return to_json_text(report).encode()
        case ".html":
            from citewell.render.html import to_html

            return to_html(report, reading_of).encode()
        case ".pdf":
            from citewell.render.pdf import to_pdf

            return to_pdf(report, tell)
        case ".docx":
            from citewell.render.word import to_word

            return to_word(report)
        case ".bib":
            from citewell.render.bibtex import to_bibtex

            return to_bibtex(report).encode()
        case ".zip":
            from citewell.render.bundle import to_bundle

            return to_bundle(report, reading_of, tell)
        case ".csv":
            from citewell.render.brief_table import brief_csv

            return brief_csv(report)
    return to_markdown(report).encode()


def _check_format(suffix: str, kind: str, name: str) -> None:
    if suffix not in suffixes(kind):
        raise InputError(f"Cannot write {name}: its extension must be {', '.join(suffixes(kind))}.")
    if suffix == ".pdf" and find_spec("typst") is None:
        raise missing_extra("pdf", "Writing a PDF")


def write_atomically(path: Path, data: bytes, *, through_link: bool = False) -> None:
    """A file that is replaced keeps its permissions.

    `through_link` is for a name that a person gave. Otherwise a link is itself replaced, so that
    one left in a folder cannot lead Citewell's own files over others.
    """
    target = Path(os.path.realpath(path)) if through_link else path
    with _draft_for(path, target, data) as draft:
        draft.replace(target)


@contextmanager
def _draft_for(path: Path, target: Path, data: bytes) -> Iterator[Path]:
    """A file beside `target` to take its place. Errors name `path`."""
    draft = target.with_name(f".{secrets.token_hex(4)}.citewell")
    try:
        old = _existing(path)
        draft.touch(0o600 if old else 0o666, exist_ok=False)
        draft.write_bytes(data)
        if old:
            _take_access(draft, old)
        yield draft
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _existing(path: Path) -> os.stat_result | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(status.st_mode):
        what = "a folder" if stat.S_ISDIR(status.st_mode) else "not a regular file"
        raise InputError(f"Cannot write {path}: it is {what}.")
    return status


def _take_access(draft: Path, old: os.stat_result) -> None:
    """What the old file allowed its group is not given to another group."""
    mode = old.st_mode & 0o777
    if draft.stat().st_gid != old.st_gid:
        try:
            os.chown(draft, -1, old.st_gid)
        except OSError:
            mode &= ~stat.S_IRWXG
    # Some file systems have no permissions to set.
    with suppress(OSError):
        draft.chmod(mode)
