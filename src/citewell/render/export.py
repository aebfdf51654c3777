"""Writes a report to a file, in the format that its extension names."""

import json
import os
import secrets
from collections.abc import Callable
from pathlib import Path

from citewell.errors import InputError
from citewell.evidence.report import Report
from citewell.evidence.sources import Reading, Source
from citewell.render.markdown import to_markdown


def to_json_text(report: Report) -> str:
    return json.dumps(report.to_dict(), ensure_ascii=False, indent=2) + "\n"


_FORMATS: dict[str, Callable[[Report], str]] = {
    ".md": to_markdown,
    ".markdown": to_markdown,
    ".txt": to_markdown,
    ".json": to_json_text,
}


def check_destination(path: Path) -> None:
    """Fails before a run starts for a file that could not be written after it."""
    if path.suffix.lower() not in _FORMATS:
        raise InputError(f"Cannot write {path}: its extension must be {', '.join(_FORMATS)}.")
    if path.is_dir():
        raise InputError(f"Cannot write {path}: it is a folder.")
    _write_beside(path, b"").unlink()


def render(report: Report, suffix: str, reading_of: Callable[[Source], Reading]) -> bytes:
    """`reading_of` gives the stored text of a source that has a `snapshot_id`."""
    return _FORMATS[suffix.lower()](report).encode()


def export(report: Report, path: Path, reading_of: Callable[[Source], Reading]) -> None:
    write_atomically(path, render(report, path.suffix, reading_of))


def write_atomically(path: Path, data: bytes) -> None:
    draft = _write_beside(path, data)
    try:
        draft.replace(path)
    except OSError as error:
        draft.unlink()
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def _write_beside(path: Path, data: bytes) -> Path:
    draft = path.with_name(f".{secrets.token_hex(4)}.citewell")
    try:
        draft.write_bytes(data)
    except OSError as error:
        if os.path.lexists(draft):
            draft.unlink()
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    return draft
