"""The files that the user gave as sources. No other file is ever read for an audit."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from pathlib import Path, PurePosixPath

from citewell.corpus.corpus import Corpus
from citewell.corpus.folder import Folder
from citewell.evidence.sources import Reading

# How many files one claim is checked against, and how many passages are searched to choose them.
_FEW = 4
_PASSAGES = 12


class OwnFiles:
    """Blocking. `report` is the audited file, which must not pass as evidence for itself."""

    def __init__(self, folders: Sequence[Folder], report: Path | None = None) -> None:
        self._corpus = Corpus(folders, embedder=None)
        self._folders = {
            path: folder
            for folder in folders
            for path in folder.stamps
            if path != str(report) or folder.root == report
        }
        self._by_name: dict[str, list[Path]] = defaultdict(list)
        for path in map(Path, self._folders):
            self._by_name[path.name].append(path)
        self._beside = report.parent if report else Path.cwd()

    def __bool__(self) -> bool:
        return bool(self._folders)

    def cited_as(self, address: str) -> Reading | None:
        """The file that a report means by a path, which may be relative to any folder."""
        cited = PurePosixPath(address.replace("\\", "/"))
        tail = tuple(part for part in cited.parts if part != "..")
        named = self._by_name.get(cited.name, [])
        exact = [path for path in named if path in (self._beside / cited, Path.cwd() / cited)]
        found = exact[:1] or [path for path in named if path.parts[-len(tail) :] == tail] or named
        return self._reading(str(found[0])) if len(found) == 1 else None

    def bearing_on(self, claim: str) -> list[Reading]:
        paths = list(islice(self._folders, _FEW + 1))
        if len(paths) > _FEW:
            found = (passage.source.uri for passage in self._corpus.search(claim, _PASSAGES))
            # With no word in common, any file lets the checker say why nothing backs the claim.
            paths = [path for path in dict.fromkeys(found) if path in self._folders] or paths[:1]
        return [reading for path in paths[:_FEW] if (reading := self._reading(path))]

    def _reading(self, path: str) -> Reading | None:
        reading: Reading | None = self._folders[path].reading(path)
        return reading
