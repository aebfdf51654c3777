"""Finds and reads a folder's guideline."""

from dataclasses import dataclass
from pathlib import Path

from citewell.corpus.folder import existing_path
from citewell.errors import InputError, UnreadableError
from citewell.evidence.text import normalise
from citewell.readers.pool import ReaderPool
from citewell.readers.sniffing import binary_kind
from citewell.readers.text import decode
from citewell.recipes.folder.outline import Outline, read_outline
from citewell.recipes.folder.workspace import GUIDELINE

_MAX_CHARACTERS = 200_000
_PLAIN = (".md", ".markdown", ".txt", "")


@dataclass(frozen=True)
class Guideline:
    markdown: str
    outline: Outline


def locate(directory: str, guideline: str | None) -> tuple[Path, Path]:
    """The folder and its guideline. A relative `guideline` is looked for in the folder first."""
    root = existing_path(directory)
    if not root.is_dir():
        raise InputError(f"{directory} is a file. Name the folder that holds the guideline.")
    if guideline:
        inside = root / guideline
        return root, existing_path(str(inside) if inside.exists() else guideline)
    for path in (root / GUIDELINE, *root.iterdir()):
        if path.name.lower() == GUIDELINE and path.is_file():
            return root, path.resolve()
    raise InputError(
        f"There is no {GUIDELINE} in {root}. Write one with the article's title and a heading for "
        "each section, or name another file with --guideline."
    )


async def read_guideline(path: Path, readers: ReaderPool) -> Guideline:
    try:
        markdown = await _markdown(path, readers)
    except (OSError, UnreadableError) as error:
        reason = error.strerror if isinstance(error, OSError) else str(error).rstrip(".")
        raise InputError(f"Cannot read the guideline {path}: {reason}.") from error
    if len(markdown) > _MAX_CHARACTERS:
        raise InputError(f"The guideline {path} has more than {_MAX_CHARACTERS:,} characters.")
    outline = read_outline(markdown)
    if not outline.parts:
        raise InputError(
            f"The guideline {path} names nothing to research. "
            "Give it a title, and a heading for each section."
        )
    return Guideline(markdown, outline)


async def _markdown(path: Path, readers: ReaderPool) -> str:
    if path.suffix.lower() in _PLAIN:
        with path.open("rb") as file:
            data = file.read(4 * _MAX_CHARACTERS + 4)
        if not data.startswith((b"PK\x03\x04", b"%PDF-", b"{\\rtf")) and not binary_kind(data):
            return normalise(decode(data))
    document = await readers.read_file(path, whole_page=True)
    links = "".join(f"\n- {link.target}" for link in document.links)
    return document.snapshot.text + (f"\n\nLinks:\n{links}" if links else "")
