"""Checks a result's file before the run, so that it is never saved over what the run reads.

Most commands save no file, so what the checks need is imported only once one is made.
"""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path

from citewell.cli.store import configured_store
from citewell.errors import InputError, UnreadableError
from citewell.evidence.report import is_signed
from citewell.render.export import check_destination
from citewell.render.retold import is_retold, published

# The most that is read of a post, and of the end of a bundle, where its signature is.
_FEW_BYTES = 20_000


def check_output(file: Path | None, sources: Iterable[str], kind: str = "research") -> None:
    if file:
        check_destination(file, kind)
        spare_sources(file, sources)


def spare_sources(file: Path, sources: Iterable[str], told_by: Path | None = None) -> None:
    """Refuses a file that is a source, or is in a folder of them and was not made by Citewell.

    `told_by` is the file that carries its signature, if it cannot itself.
    """
    if not _is_same(file, file) or not file.stat().st_size:
        return
    paths = [Path(os.path.expanduser(source)) for source in sources if source]  # noqa: PTH111
    if any(_is_same(file, path) for path in paths):
        raise InputError(f"Cannot write {file}: the run reads it. Choose another name.")
    folder = next((path for path in paths if _holds(path, file)), None)
    if folder and not _is_ours(told_by or file):
        raise InputError(
            f"Cannot write {file}: it is among the sources in {folder}. Choose another name."
        )


def sources_of(run_id: str) -> Iterator[str]:
    """All that a stored run and those before it were given or have read."""
    from citewell.api.request import given_sources

    runs = configured_store().runs
    following: str | None = run_id
    # A parent may have been deleted.
    with suppress(InputError):
        while following:
            run = runs.get(following)
            yield from given_sources(run)
            yield json.loads(run.request).get("path") or ""
            yield from (one.uri for one in runs.report(run.id).sources if one.kind == "file")
            following = run.parent


def _is_same(first: Path, second: Path) -> bool:
    try:
        return first.samefile(second)
    except (OSError, ValueError):
        return False


def _holds(folder: Path, file: Path) -> bool:
    """Also where a link in the folder leads to the file."""
    from citewell.control.events import Events
    from citewell.corpus.walk import list_files

    if not os.path.isdir(folder):  # noqa: PTH112 (`is_dir` raises for a name that is too long)
        return False
    return any(_is_same(folder, parent) for parent in file.resolve().parents) or any(
        _is_same(file, Path(listed)) for listed in list_files(folder, Events())
    )


def _is_ours(file: Path) -> bool:
    import asyncio

    from citewell.readers.pool import ReaderPool

    try:
        if file.suffix.lower() == ".zip":
            with file.open("rb") as archive:
                archive.seek(max(0, file.stat().st_size - _FEW_BYTES))
                return is_signed(archive.read().decode("latin-1"))
        with closing(ReaderPool()) as readers:
            text = asyncio.run(readers.read_file(file)).snapshot.text
        return is_signed(text) or _is_post(file)
    except (OSError, UnreadableError):
        return False


def _is_post(file: Path) -> bool:
    """A post has no signature, so it is known by its text."""
    if file.stat().st_size > _FEW_BYTES:
        return False
    runs, data = configured_store().runs, file.read_bytes()
    posts = (runs.report(run.id) for run in runs.newest_first() if run.kind == "post")
    return any(is_retold(post) and published(post).encode() == data for post in posts)
