"""What a server's caller may reach: files under the allowed folders, and public addresses."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from citewell.api.request import given_paths
from citewell.control.events import Events
from citewell.corpus.folder import existing_path
from citewell.corpus.walk import list_files
from citewell.errors import InputError
from citewell.evidence.report import Report
from citewell.evidence.sources import is_address
from citewell.store.runs import Run, Runs


class NotAllowedError(InputError):
    """What was asked for lies outside the allowed folders."""


@dataclass(frozen=True)
class Access:
    """Blocking. `roots` are resolved, and `home` is where Citewell's own store is."""

    roots: Sequence[Path]
    home: Path
    # The server's option that allows a folder.
    flag: str = "--allow"

    @property
    def _advice(self) -> str:
        return f"The user can allow a folder by starting the server with {self.flag} DIR."

    def path(self, name: str) -> Path:
        """A relative name starts from the first allowed folder that has it."""
        if not self.roots:
            raise NotAllowedError(f"No file may be read. {self._advice}")
        try:
            options = [(root / Path(name).expanduser()).resolve() for root in self.roots]
            allowed = [path for path in options if self.allows(path)]
            found = next((path for path in allowed if path.exists()), None)
        except (OSError, RuntimeError, ValueError):
            raise InputError(f"{name!r} is not a usable path.") from None
        # Whether a refused file exists is not told either.
        if not allowed:
            raise NotAllowedError(
                f"{name} is hidden, or outside the allowed folders "
                f"({', '.join(map(str, self.roots))}). {self._advice}"
            )
        return existing_path(str(found or allowed[0]) if name.strip() else "")

    def sources(self, names: Iterable[str]) -> tuple[str, ...]:
        """Addresses pass as they are. A folder is refused if a link in it leads out."""
        return tuple(name if is_address(name) else self._whole(self.path(name)) for name in names)

    def allows(self, path: Path) -> bool:
        """Hidden files are where keys are kept, so they count as outside."""
        return any(
            path.is_relative_to(root)
            and not any(part.startswith(".") for part in path.relative_to(root).parts)
            and (root.is_relative_to(self.home) or not path.is_relative_to(self.home))
            for root in self.roots
        )

    def shows(self, run: Run) -> bool:
        """A run holds the text of its files, and may have been made on the command line."""
        return all(self.allows(Path(name).resolve()) for name in paths_of(run))

    def report(self, run_id: str, runs: Runs) -> Report:
        run = runs.get(run_id.strip())
        report = runs.report(run.id)
        if not self.shows(run) or not self._shows_sources(report):
            raise self.refusal_of(run)
        return report

    def refusal_of(self, run: Run) -> NotAllowedError:
        problem = f"Run {run.id} read files outside the allowed folders."
        return NotAllowedError(f"{problem} {self._advice}")

    def _shows_sources(self, report: Report) -> bool:
        return all(self.allows(Path(uri).resolve()) for uri in files_of(report))

    def _whole(self, path: Path) -> str:
        for file in list_files(path, Events(), self.home):
            if not self.allows(Path(file).resolve()):
                raise NotAllowedError(
                    f"{file} is a link that leads out of the allowed folders. "
                    "Name the files or subfolders that you need instead."
                )
        return str(path)


def paths_of(run: Run) -> list[str]:
    """All the files and folders that a run was asked to read, and not only its sources."""
    request = json.loads(run.request)
    return [*given_paths(run), *filter(None, map(request.get, ("path", "guideline")))]


def files_of(report: Report) -> list[str]:
    """The files whose text a run has stored."""
    return [source.uri for source in report.sources if source.kind == "file" and source.sha256]
