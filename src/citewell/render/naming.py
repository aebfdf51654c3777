"""How sources are named to a reader, who has no use for mailboxes or the author's folders."""

import re
from dataclasses import replace
from itertools import takewhile
from pathlib import PurePath

from citewell.evidence.report import Report
from citewell.evidence.sources import Source

_MAILBOX = re.compile(r"\s*<[^<>]*>")
# Such as that of an upload. It tells a reader nothing.
_ID_FOLDER = re.compile(r"^[0-9a-f]{16,}/")
_HOST = re.compile(r"https?://(?:[^/?#]*@)?(?:www\.)?([^/?#]+)", re.IGNORECASE)


def authors(source: Source) -> str:
    return _MAILBOX.sub("", source.author or "").strip()


def site(source: Source) -> str:
    """A source that is not on the web goes by its path."""
    host = _HOST.match(source.uri)
    return host[1] if host else source.uri


def without_folders(report: Report) -> Report:
    """Each file goes by its name, with its own folder if they do not all share one."""
    paths = {s.id: PurePath(s.uri).parts for s in report.sources if PurePath(s.uri).is_absolute()}
    levels = zip(*(path[:-1] for path in paths.values()), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    names = {key: _ID_FOLDER.sub("", "/".join(path[shared:][-2:])) for key, path in paths.items()}
    sources = [replace(source, uri=names.get(source.id, source.uri)) for source in report.sources]
    # An audit is named after its file.
    if report.kind == "audit" and PurePath(report.question).is_absolute():
        report = replace(report, question=PurePath(report.question).name)
    return replace(report, sources=tuple(sources))
