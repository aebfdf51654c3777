"""The links and files that a guideline mentions: bare, in quotation marks or in Markdown."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from citewell.control.events import Events
from citewell.corpus.walk import list_files
from citewell.evidence.sources import is_address
from citewell.recipes.audit.links import ADDRESS, LINK, cite, unescape
from citewell.recipes.folder.workspace import Workspace
from citewell.web.addresses import page_key

# A bare name with one of these endings is surely meant as a file; "Node.js" is not.
_DOCUMENTS = "md|markdown|txt|rst|pdf|docx?|pptx?|xlsx?|odt|ods|rtf|csv|tsv|epub|eml|ipynb"
FILE_NAME = rf"[\w~./\\:-]*\w\.(?i:{_DOCUMENTS})\b"

_SURELY_A_FILE = re.compile(rf"(?i).*\w\.(?:{_DOCUMENTS})|.*[/\\].*\w\.[a-z]{{1,5}}")
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
_FENCE = re.compile(r"^ *(```|~~~).*?^ *\1", re.DOTALL | re.MULTILINE)
_IMAGE = re.compile(rf"!{LINK}")
_MENTION = re.compile(
    rf"{LINK}|(?P<address>{ADDRESS}|(?<![\w./])(?:github\.com|youtube\.com|youtu\.be)/[\w/?=.-]*\w)"
    r"""|(?:(?<!\w)['‘]|["“„«`<])"""
    r"""(?P<quoted>(?:(?!://)[^"“”»'‘’`<>\n]){1,200}(?:\.\w{1,10}|/))["”“»'’`>]"""
    r"|(?<![^\W_])(?<![@~./\\+-])(?P<bare>(?:[A-Za-z]:)?[\w~./\\-]{1,200}(?:\.[^\W_]{1,10}(?![^\W_])|/(?!\w)))"
)
_WORDS_IN_A_NAME = 6
_OUTSIDE = "it is outside the folder"


@dataclass(frozen=True)
class Mentions:
    """`files` are relative to the folder. `refused` says why each other file is not read."""

    links: tuple[str, ...]
    files: tuple[str, ...]
    refused: dict[str, str]


def find_mentions(markdown: str, workspace: Workspace) -> Mentions:
    text = _IMAGE.sub(" ", _FENCE.sub(_whole_lines, _COMMENT.sub(" ", markdown)))
    links: dict[str, str] = {}
    finder = _FileFinder(workspace)
    for match in _MENTION.finditer(text):
        if match["quoted"] or match["bare"]:
            finder.add(list(_names(match)), certain=False)
        elif citation := cite(_with_scheme(match["address"]) or match["target"]):
            if is_address(citation.address):
                links.setdefault(page_key(citation.address), citation.address)
            else:
                finder.add([citation.address], certain=True)
    return Mentions(tuple(links.values()), tuple(finder.files), finder.refused)


def _whole_lines(fence: re.Match[str]) -> str:
    """In a code sample, only a line that is nothing but a link or a name is meant as a source."""
    return "\n".join(line for line in fence[0].splitlines() if _MENTION.fullmatch(line.strip()))


def _with_scheme(address: str | None) -> str | None:
    return f"https://{address}" if address and address.startswith(("github", "youtu")) else address


def _names(match: re.Match[str]) -> Iterator[str]:
    """What may be meant, longest first: a name can have spaces, and a quotation other words."""
    if match["quoted"]:
        before, last = match["quoted"].split()[:-1], match["quoted"].split()[-1]
        yield match["quoted"]
    else:
        line = match.string[max(0, match.start() - 200) : match.start()].rpartition("\n")[2]
        before, last = line.split() if line.endswith(" ") else [], match["bare"]
    for count in range(min(len(before), _WORDS_IN_A_NAME), 0, -1):
        yield " ".join([*before[-count:], last]).lstrip("(*_")
    yield from (last, last.lstrip("_"), unescape(last))
    # The last is the one that is named if none exists.
    yield match["quoted"] or unescape(last)


class _FileFinder:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.files: dict[str, None] = {}
        self.refused: dict[str, str] = {}

    def add(self, names: list[str], certain: bool) -> None:
        """Takes the first of the names that exists. If it is `certain`ly a file, a miss is told."""
        paths = [name.replace("\\", "/") for name in names]
        if any(map(self._add_existing, paths)):
            return
        if certain or _SURELY_A_FILE.fullmatch(names[-1]):
            path = self._workspace.root / paths[-1]
            if found := self._elsewhere(paths):
                self._add_file(found)
            elif not self._workspace.is_output(path):
                leaves = paths[-1].startswith("~") or not self._workspace.holds(path)
                self.refused[names[-1]] = _OUTSIDE if leaves else "there is no such file"

    def _add_existing(self, name: str) -> bool:
        path = self._workspace.root / name
        if not self._workspace.holds(path) or not any(map(str.isalnum, name)):
            return False
        try:
            found = list_files(path.resolve(), Events()) if path.is_dir() else [str(path)]
            exists = path.exists()
        except OSError:
            return False
        for file in found if exists else ():
            self._add_file(Path(file))
        return exists

    def _add_file(self, path: Path) -> None:
        root = self._workspace.root
        if not self._workspace.holds(path):
            self.refused[path.relative_to(root).as_posix()] = _OUTSIDE
            return
        name = path.resolve().relative_to(root)
        if any(part.startswith(".") for part in name.parts):
            self.refused[name.as_posix()] = "it is a hidden file"
        elif not self._workspace.is_output(path):
            self.files[name.as_posix()] = None

    def _elsewhere(self, names: list[str]) -> Path | None:
        """The one file that a name can mean, in another case or in a subfolder."""
        for name in names:
            ending = _folded(f"/{name.removeprefix('./')}")
            found = [path for folded, path in self._listing if folded.endswith(ending)]
            if len(found) == 1:
                return found[0]
        return None

    @cached_property
    def _listing(self) -> list[tuple[str, Path]]:
        paths = map(Path, list_files(self._workspace.root, Events(), self._workspace.output))
        return [(_folded(path.as_posix()), path) for path in paths]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
