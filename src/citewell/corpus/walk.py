"""Lists the files under a path, leaving out hidden and git-ignored ones."""

import os
from collections.abc import Iterator
from pathlib import Path

from citewell.control.events import Events
from citewell.corpus.gitignore import Gitignore
from citewell.errors import InputError

# The rules of each .gitignore in force, with the folder that they are relative to.
_Rules = list[tuple[str, Gitignore]]


def list_files(root: Path, events: Events, skip: Path | None = None) -> dict[str, str]:
    """Each file's path, and a stamp that changes when it does. `skip` is a folder to leave out."""
    try:
        if root.is_file():
            return {str(root): _stamp(root.stat())}
        visited = {_identity(skip.stat())} if skip and skip.exists() else set()
        visited.add(_identity(root.stat()))
        return dict(_walk(str(root), _inherited_rules(root), visited, events))
    except OSError as error:
        raise InputError(f"Cannot read {root}: {error.strerror}.") from error


def _walk(
    folder: str, rules: _Rules, visited: set[tuple[int, int]], events: Events
) -> Iterator[tuple[str, str]]:
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: (entry.is_symlink(), entry.name))
    if any(entry.name == ".gitignore" for entry in entries):
        rules = rules + _rules_in(Path(folder))
    for entry in entries:
        try:
            # "~$" marks the lock file of a document that is open in Office.
            if entry.name.startswith((".", "~$")) or _is_ignored(entry, rules):
                continue
            if not entry.path.isprintable() and not _is_encodable(entry.path):
                events.notice(f"Skipped {entry.path!a}: its name is not valid Unicode.")
            elif entry.is_file():
                yield entry.path, _stamp(entry.stat())
            elif entry.is_dir() and (identity := _identity(Path(entry).stat())) not in visited:
                visited.add(identity)
                yield from _walk(entry.path, rules, visited, events)
        except OSError as error:
            events.notice(f"Skipped {entry.path}: {error.strerror}.")


def _inherited_rules(root: Path) -> _Rules:
    """The rules of the repository above, unless they ignore the very folder that was named."""
    way_down: list[Path] = []
    for folder in (root, *root.parents):
        if (folder / ".git").exists():
            break
        way_down.insert(0, folder)
    else:
        return []
    rules: _Rules = []
    for folder in way_down:
        rules += _rules_in(folder.parent)
        if _matches(f"{folder}/", rules):
            return []
    return rules


def _rules_in(folder: Path) -> _Rules:
    try:
        text = (folder / ".gitignore").read_text("utf-8-sig", errors="replace")
        return [(str(folder), Gitignore(text))]
    except OSError:
        return []


def _is_ignored(entry: os.DirEntry[str], rules: _Rules) -> bool:
    return bool(rules) and _matches(entry.path + "/" * entry.is_dir(), rules)


def _matches(path: str, rules: _Rules) -> bool:
    for folder, gitignore in reversed(rules):
        verdict = gitignore.ignores(path[len(folder) :].replace(os.sep, "/").lstrip("/"))
        if verdict is not None:
            return verdict
    return False


def _is_encodable(name: str) -> bool:
    return name.encode(errors="ignore").decode() == name


def _identity(status: os.stat_result) -> tuple[int, int]:
    return status.st_dev, status.st_ino


def _stamp(status: os.stat_result) -> str:
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
