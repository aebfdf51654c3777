"""Prints and saves podcasts and posts, for their own commands and after research."""

import os
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from citewell.cli.running import attend
from citewell.cli.store import configured_store
from citewell.errors import CitewellError, InputError

if TYPE_CHECKING:
    from citewell.evidence.report import Report
    from citewell.parts import Parts

_AUDIO = (".mp3", ".wav")
_TEXT = (".md", ".txt", ".json")


@dataclass(frozen=True)
class Sequel:
    """The files that `research` or `resume` is to make of its report."""

    podcast: Path | None = None
    post: Path | None = None

    def check(self, sources: Iterable[str], report_file: Path | None = None) -> None:
        """Fails before any work for a file that could not be written after it."""
        files = [report_file] if report_file else []
        read = list(sources) if self.podcast or self.post else []
        if self.podcast:
            _check_writable(self.podcast, (*_AUDIO, *_TEXT), read)
            files += dict.fromkeys([self.podcast, _text_file(self.podcast)])
        if self.post:
            _check_writable(self.post, _TEXT, read)
            files.append(self.post)
        places = [os.path.realpath(file) for file in files]
        if twice := [f for f, place in zip(files, places, strict=True) if places.count(place) > 1]:
            raise InputError(f"{twice[0]} would be written twice. Give each result its own file.")
        if self.podcast and self.podcast.suffix.lower() in _AUDIO:
            _warn_if_unrecordable(self.podcast)

    def make(self, report: "Report", quiet: bool) -> None:
        wanted = {"post": self.post, "podcast": self.podcast}
        if files := {kind: file for kind, file in wanted.items() if file}:
            from citewell.api.sequel import make_sequels

            sys.stdout.flush()
            for made in attend(partial(make_sequels, report, list(files)), quiet):
                save(made, files[made.kind], quiet)


def deliver_retold(made: "Report", as_json: bool, output: Path | None, quiet: bool) -> None:
    """It is printed first, since recording takes a while and may fail."""
    from citewell.render.export import to_json_text
    from citewell.render.retold import published

    print(to_json_text(made) if as_json else published(made), end="", flush=True)
    if output:
        save(made, output, quiet)


def save(made: "Report", file: Path, quiet: bool) -> None:
    """A script is saved beside its audio, and before it."""
    from citewell.render.export import to_json_text, write_atomically
    from citewell.render.retold import published

    text_file = _text_file(file)
    text = to_json_text(made) if file.suffix.lower() == ".json" else published(made)
    write_atomically(text_file, text.encode(), through_link=True)
    what = "script and show notes" if made.kind == "podcast" else "post"
    print(f"Saved the {what} to {text_file} (run {made.id})", file=sys.stderr)
    if made.kind == "post":
        _warn_if_among_sources(made, file)
    if text_file != file:
        try:
            audio = attend(partial(_record, made, file.suffix), quiet)
            write_atomically(file, audio, through_link=True)
        except CitewellError:
            print(f"To record it later: citewell podcast {made.id} -o {file}", file=sys.stderr)
            raise
        print(f"Saved the audio to {file}", file=sys.stderr)


def _warn_if_unrecordable(file: Path) -> None:
    """Only a warning: the script is worth having, and can be recorded later."""
    from citewell.api.podcast import check_recording
    from citewell.control.events import Events
    from citewell.settings import load_settings

    settings = load_settings()
    try:
        check_recording(file.suffix, settings, Events())
    except InputError as error:
        print(f"Notice: Only the script of {file} can be saved. {error}", file=sys.stderr)


def _warn_if_among_sources(post: "Report", file: Path) -> None:
    """Text that is ready to paste has no signature, so nothing tells it from a source."""
    from citewell.api.request import given_sources

    researched = given_sources(configured_store().runs.get(str(post.parent)))
    if folder := next(filter(file.resolve().is_relative_to, researched), None):
        risk = f"Research in {folder} will read {file} as a source."
        print(f"Notice: {risk} Move it out, or list it in a .gitignore there.", file=sys.stderr)


async def _record(podcast: "Report", suffix: str, parts: "Parts") -> bytes:
    from citewell.api.podcast import record

    return await record(podcast, suffix, parts)


def _text_file(file: Path) -> Path:
    """Not `episode.md`, which may well be the user's own report."""
    return file.with_suffix(".script.md") if file.suffix.lower() in _AUDIO else file


def _check_writable(file: Path, suffixes: Sequence[str], sources: Sequence[str]) -> None:
    from citewell.cli.destination import check_output, spare_sources

    if file.suffix.lower() not in suffixes:
        raise InputError(f"Cannot write {file}: its extension must be {', '.join(suffixes)}.")
    if os.path.isdir(file):  # noqa: PTH112 (`is_dir` raises for a name that is too long)
        raise InputError(f"Cannot write {file}: it is a folder.")
    check_output(text_file := _text_file(file), sources)
    if text_file != file:
        spare_sources(file, sources, told_by=text_file)
