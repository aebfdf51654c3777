"""The stored runs as this server may show them: those that read only what it may read."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

from citewell.api.access import Access, files_of, paths_of
from citewell.errors import InputError
from citewell.evidence.report import FINISHED, Report
from citewell.server.refusals import Refusal
from citewell.server.replies import Entry, History
from citewell.store.run_search import RunSearch
from citewell.store.runs import Run, Runs


class Library:
    """Blocking."""

    def __init__(self, runs: Runs, search: RunSearch, access: Access) -> None:
        self._runs, self._search, self._access = runs, search, access
        self._paths: dict[str, frozenset[str]] = {}

    def run(self, run_id: str) -> Run:
        """Takes a whole id only: a slip must not delete some other run."""
        run = self._find(run_id)
        if run is None:
            raise Refusal(404, f"There is no run {run_id!r}.")
        if not all(map(self._allows, self._paths_of(run))):
            raise self._access.refusal_of(run)
        return run

    def report(self, run_id: str) -> Report:
        run = self.run(run_id)
        report = self._runs.report(run.id)
        if run.error and run.error not in report.notices:
            return replace(report, notices=(*report.notices, run.error))
        return report

    def written(self, run_id: str) -> Report:
        """The report of a run that has finished."""
        report = self.report(run_id)
        if report.status not in FINISHED:
            raise Refusal(409, f"Run {report.id} is {report.status}, and has no report yet.")
        return report

    def history(
        self, words: str, kind: str | None, parent: str | None, offset: int, limit: int
    ) -> History:
        allows = cache(self._allows)
        found = [i for i in self._search.matching(words, kind, parent) if self._shows(i, allows)]
        page = map(self._find, found[offset : offset + limit])
        return History(runs=[Entry.of(run) for run in page if run], total=len(found))

    def unfinished(self) -> list[Run]:
        """The runs that a server was asked for, and has not seen through."""
        return [run for run in map(self._find, self._search.unfinished("server")) if run]

    def exists(self, run_id: str) -> bool:
        return run_id.isalnum() and self._search.exists(run_id)

    def is_used(self, upload: Path) -> bool:
        return self._search.any_mentions(upload.parent.name)

    def check_sources(self, run: Run) -> None:
        """Before more work on a run: a link may have been put in one of its folders since."""
        self._access.sources(path for path in paths_of(run) if Path(path).exists())

    def _find(self, run_id: str) -> Run | None:
        try:
            run = self._runs.get(run_id)
        except InputError:
            if self.exists(run_id):
                raise
            return None
        return run if run.id == run_id else None

    def _allows(self, path: str) -> bool:
        return self._access.allows(Path(path).resolve())

    def _shows(self, run_id: str, allows: Callable[[str], bool]) -> bool:
        if run_id in self._paths:
            return all(map(allows, self._paths[run_id]))
        run = self._find(run_id)
        return run is not None and all(map(allows, self._paths_of(run)))

    def _paths_of(self, run: Run) -> frozenset[str]:
        """All that a run may have text from. It is remembered once the run has ended."""
        if run.id in self._paths:
            return self._paths[run.id]
        paths = set(paths_of(run))
        if "sources" not in json.loads(run.request) and (retold := self._find(run.parent or "")):
            paths |= self._paths_of(retold)
        # The files that an uploaded bundle names are another machine's, and were not read here.
        elif (run.kind, run.origin) != ("audit", "server"):
            paths.update(files_of(self._runs.report(run.id)))
        if run.status in FINISHED:
            self._paths[run.id] = frozenset(paths)
        return frozenset(paths)
