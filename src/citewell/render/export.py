"""Writes a report to a file, in the format that its extension names."""

import json
import os
import secrets
import stat
from collections.abc import Callable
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
    try:
        if stat.S_ISDIR(path.stat().st_mode):
            raise InputError(f"Cannot write {path}: it is a folder.")
        if not os.access(path, os.W_OK):
            raise InputError(f"Cannot write {path}: it is read-only.")
    except FileNotFoundError:
        pass
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    _write_beside(path, b"").unlink()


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
