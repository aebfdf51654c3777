"""Text and sources as they may be published: with no marks, local paths or passwords."""

import re
from collections.abc import Iterable
from urllib.parse import quote, urlsplit

from citewell.evidence.sources import Source, is_address
from citewell.evidence.text import shorten
from citewell.web.addresses import host_of, without_extras

_LONGEST_TITLE = 100
_IN_PATH = r"""[^\s"'“”‘’<>|()\[\]]"""
_ROOTS = r"home|Users|root|tmp|mnt|media|Volumes|private|srv|var/folders"
_LOCAL = rf"file:/+|~[/\\]|/(?:{_ROOTS})/|[A-Za-z]:[\\/](?!/)|\\\\(?=\w)"
_SECRET_PARAMETER = re.compile(
    r"[^=]*(?:token|key|secret|password|sig|signature|credential)=", re.I
)
# Footnote marks and citation keys, but not the brackets of "list[int]" or "x[0]".
_MARK = re.compile(
    r" ?(?<!\b[a-z])\[(?:[\^S]?[1-9][S\d,;– -]*|[#*][\w-]*|[^\W\d]+\d+|citation needed|edit)\]_?"
    r"|(?<=[.,;:)])\[[\w-]+\]_?|\[[\w-]+\]_"
)
_NAMED_MARK = re.compile(r"\b(\w+) ?\[\1\]", re.IGNORECASE)
_INSERTION = re.compile(r"(?<= )\[([^\W\d_]+)\](?= )")
_LIST_ITEM = re.compile(r"([.:;,]?)\s*\n\s*(?:[-*•]|\d{1,3}[.)]) +")
_ENDED = re.compile(r"""[.!?…。！？]["'”’»)」]*$""")


def plain(text: str, sources: Iterable[Source]) -> str:
    """One line of running text, whether it was a sentence, a list or a table's row."""
    text = _LIST_ITEM.sub(lambda item: f"{item[1] or ';'} ", text)
    text = _MARK.sub("", _INSERTION.sub(r"\1", _NAMED_MARK.sub(r"\1", text))).replace("`", "")
    text = text.replace(" | ", "; ").replace(" -- ", " – ")
    return " ".join(without_paths(text, sources).split())


def is_sentence(text: str) -> bool:
    return _ENDED.search(text) is not None


def as_sentence(text: str) -> str:
    return text if is_sentence(text) else f"{text.rstrip(':;, ')}."


def without_paths(text: str, sources: Iterable[Source]) -> str:
    """Of a path on someone's own machine, only the file's name stays."""
    folders = {re.sub(r"[^/\\]*$", "", s.uri) for s in sources if not is_address(s.uri)}
    known = sorted((re.escape(f) for f in folders if len(f) > 1), key=len, reverse=True)
    # A folder's name may have spaces in it: "C:\\Users\\Ann Lee\\notes.txt".
    spaced = rf"(?:{_IN_PATH}*\w {_IN_PATH}+[/\\](?={_IN_PATH}*\.\w))*"
    path = rf"(?<![\w/:.])(?:{'|'.join([*known, _LOCAL])}){spaced}{_IN_PATH}*(?<![.,;:!?])"
    return re.sub(path, _file_name, text)


def title_of(source: Source) -> str:
    if is_address(source.uri) and is_address(source.title):
        return host_of(source.uri)
    untitled = source.title == source.uri
    name = re.split(r"[/\\]", source.uri)[-1]
    title = name if untitled else source.title
    if title == name.rpartition(".")[0]:
        # A file with no title of its own: "members-faq", but not "2025-03".
        title = re.sub(r"_|(?<=[a-z])-(?=\w)", " ", title)
    return shorten(without_paths(title, [source]), _LONGEST_TITLE)


def public_address(source: Source) -> str | None:
    """Without a password or key. None for a source that is not on the web."""
    if not is_address(source.uri):
        return None
    parts = urlsplit(without_extras(source.uri))
    query = "&".join(pair for pair in parts.query.split("&") if not _SECRET_PARAMETER.match(pair))
    address = parts._replace(netloc=parts.netloc.rpartition("@")[2], query=query).geturl()
    return re.sub(r"[\s<>]", lambda character: quote(character[0]), address)


def _file_name(path: re.Match[str]) -> str:
    name = re.split(r"[/\\]", path[0])[-1]
    return name if "." in name else "a local folder"
