"""The folder in which a batch saves its reports and its summary."""

import re
import sys
import unicodedata
from collections.abc import Callable, Sequence
from pathlib import Path

from citewell.errors import InputError
from citewell.evidence.report import Report
from citewell.evidence.sources import Reading, Source
from citewell.evidence.text import sha256
from citewell.readers.questions_list import Question
from citewell.render.export import check_destination, render, to_json_text, write_atomically
from citewell.render.summary import Entry, summary_csv
from citewell.store.batches import Batches

SUMMARY = "summary.csv"

_IGNORE_ALL = "# These reports are inside a researched folder. This keeps them out of it.\n*\n"
_ID_BYTES = 30
_WORDS_BYTES = 70
_HEADER_BYTES = 4096
_NAME = re.compile(rb"\w+")


class ReportFolder:
    """Blocking. `suffix` is that of the reports."""

    def __init__(
        self, path: Path, suffix: str, batches: Batches, reading_of: Callable[[Source], Reading]
    ) -> None:
        self.path = path
        self._suffix, self._batches, self._reading_of = suffix, batches, reading_of

    def prepare(self, sources: Sequence[str]) -> None:
        """Fails now for a folder that could not be written after the research."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            # Its files are signed anyway, but every run would read them and say that it had.
            if is_within(self.path, sources) and not any(self.path.iterdir()):
                (self.path / ".gitignore").write_text(_IGNORE_ALL)
        except FileExistsError:
            raise InputError(f"-o takes a folder, and {self.path} is a file.") from None
        except OSError as error:
            raise InputError(f"Cannot make the folder {self.path}: {error.strerror}.") from error
        check_destination(self.path / f"report{self._suffix}")
        if not _may_replace(summary := self.path / SUMMARY):
            raise InputError(
                f"{summary} is not a batch's summary, and would be replaced. "
                "Move it, or give another folder with -o."
            )

    def save(self, question: Question, report: Report) -> str:
        """Returns the file's name. A file that has this report stays, with any edits to it."""
        path, version = self.path / file_name(question, self._suffix), to_json_text(report)
        if not (path.exists() and self._batches.is_written(path, version)):
            write_atomically(path, render(report, self._suffix, self._reading_of))
            self._batches.mark_written(path, version)
        return path.name

    def save_summary(self, entries: Sequence[Entry]) -> None:
        write_atomically(self.path / SUMMARY, summary_csv(entries))


def _may_replace(summary: Path) -> bool:
    """By the names of its columns, which outlast being saved again from a spreadsheet."""
    try:
        if not summary.is_file():
            return not summary.exists()
        with summary.open("rb") as file:
            header = file.readline(_HEADER_BYTES)
    except OSError:
        return False
    return not header or set(_NAME.findall(header)) >= set(_NAME.findall(summary_csv([])))


def is_within(path: Path, sources: Sequence[str]) -> bool:
    return any(Path(source) in path.parents for source in sources)


def file_name(question: Question, suffix: str) -> str:
    """The same wherever the question stands in its file, and valid on every system."""
    mark = sha256(f"{question.id or ''}\n{question.text}")[:8]
    words = (_slug(question.id or "", _ID_BYTES), _slug(question.text, _WORDS_BYTES), mark)
    return "-".join(filter(None, words)) + suffix


def _slug(text: str, most_bytes: int) -> str:
    kept = (c if unicodedata.category(c)[0] in "LMN" else " " for c in text[:200].lower())
    # Without the letters that this system's locale cannot put in a name.
    words = "".join(kept).encode(encoding := sys.getfilesystemencoding(), "ignore").decode(encoding)
    slug = "-".join(words.split()).encode()
    if len(slug) > most_bytes:
        slug = re.sub(rb"-[^-]{0,20}$", b"", slug[: most_bytes + 1])
    return slug.decode(errors="ignore")
