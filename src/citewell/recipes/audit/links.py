"""Links and addresses as reports write them, which is looser than Markdown allows.

Every pattern here and in the other parsing modules is possessive or bounded, and stops at the next
opening bracket, so that unbalanced brackets cost linear time.
"""

import html
import re
from urllib.parse import unquote

from citewell.evidence.sources import is_address
from citewell.evidence.text import normalise
from citewell.recipes.audit.draft import Citation
from citewell.web.addresses import without_extras

_LABEL = r"(?:[^\[\]\\]|\\.|\[[^\[\]]*+\])*+"
_TARGET = r"(?:[^()\n]|\((?:[^()\n]|\([^()\n]*+\))*+\))*+"
# A text fragment is cut from the page at any point, so its own brackets need not pair up.
_CUT_TARGET = r"[^\s()#\[]*+#:~:text=(?:(?!\]\(|\)\))[^\n])*+\)*(?=\)\))"
LINK = (
    rf"(?<!\\)\[(?P<label>{_LABEL})\]\((?P<target>(?:{_TARGET})(?=\)(?:\)|[,;，；]? ?\[))"
    rf"|(?=[^\s()#\[]*+#:~:text=){_CUT_TARGET}|{_TARGET}|[^\s()]++\([^\s()]*+)\)"
)

_IN_ADDRESS = r"""[^\s<>"`|()\[\]，。；、！？（）【】《》“”\ue200-\ue206]"""
_TAIL = rf"(?:{_IN_ADDRESS}|\({_IN_ADDRESS}*+\))*(?<![.,;:!?'’*\\])"
ADDRESS = (
    rf"(?i:https?://{_IN_ADDRESS}{_TAIL}|(?<![\w./@-])www\.\w{_TAIL}"
    rf"|(?:\bdoi: ?|(?<![\w./]))10\.\d{{4,9}}/{_IN_ADDRESS}{_TAIL}"
    r"|\barxiv: ?(?:\d{4}\.\d{4,5}|[a-z.-]{2,20}/\d{7})(?:v\d{1,2})?)"
)

_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_ENTITY = re.compile(r"&#?\w{1,10};")
_LINK_TITLE = re.compile(r""" ["'][^"']*+["']$""")
_SCHEME = re.compile(r"[A-Za-z][\w+.-]+:")
_DOI = re.compile(r"(?i)(?:doi: ?)?(10\.\d{4,9}/.+)")
_ARXIV = re.compile(r"(?i)arxiv: ?(.+)")


def unescape(text: str) -> str:
    # Only whole entities: `html.unescape` would also read the "&copy" of "?a=1&copy=2".
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), _ESCAPE.sub(r"\1", text))


def is_sentence(label: str) -> bool:
    """Whether the words of a link that stands alone are a claim, and not the title of a page."""
    return label.count(" ") >= 3 and label.rstrip().endswith(".")


def cite(target: str, title: str = "") -> Citation | None:
    """What a link cites. A place in the report itself or a mailbox is no source."""
    target, _, passage = unescape(target.strip()).partition(":~:")
    target = _LINK_TITLE.sub("", target).strip().strip("<>")
    if doi := _DOI.fullmatch(target):
        target = f"https://doi.org/{doi[1]}"
    elif arxiv := _ARXIV.fullmatch(target):
        target = f"https://arxiv.org/abs/{arxiv[1]}"
    elif target.lower().startswith("www."):
        target = f"https://{target}"
    if is_address(target):
        return Citation(address=without_extras(target), title=title, passage=passage.rstrip(">"))
    path = normalise(unquote(target.removeprefix("file://").partition("#")[0]))
    return Citation(address=path, title=title) if path and not _SCHEME.match(path) else None
