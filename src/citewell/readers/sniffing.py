"""What some bytes are. A file's name decides only where its content could be several things."""

import re

from citewell.readers.delimited import looks_delimited
from citewell.readers.text import unicode_encoding

_SIGNATURES = {
    "an image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|BM....\0\0\0\0"
    rb"|\0...ftyp(?:hei|avif|mif)",
    "audio or video": rb"ID3[\x02-\x04]|OggS\0|fLaC[\0\x80]|RIFF....(?:WAVE|AVI )|\0...ftyp"
    rb"|\x1aE\xdf\xa3",
    "a program": rb"\x7fELF|MZ\x90\0|\xca\xfe\xba\xbe|\xcf\xfa\xed\xfe|\0asm",
    "an archive": rb"\x1f\x8b\x08|7z\xbc\xaf|Rar!\x1a|\xfd7zXZ|BZh\d1AY|\x28\xb5\x2f\xfd"
    rb"|.{257}ustar[\0 ][0 ]",
}
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
_PROLOGUE = r"\s*+(?:<\?xml[^>]*>\s*+)?(?:<!--.*?-->\s*+)*+"
_PAGE = re.compile(_PROLOGUE + r"<(?:!doctype\s+html|html|head|body)[\s>]", re.I | re.S)
_FRAGMENT = re.compile(
    _PROLOGUE + r"<(?:div|p|h[1-6]|table|ul|ol|article|section|main|meta|title|script|style)[\s>]",
    re.I | re.S,
)
_MAIL_HEADERS = re.compile(r"(?:From \S+ .*\n)?(?:[\w-]+:.*\n(?:[ \t].*\n)*)+")
_RST = re.compile(r"^\.\. (?:[\w-]+::|_[\w -]+:)|:\w+:`[^`\n]+`|>`_|\w::\n\n +\S", re.MULTILINE)
_MARKDOWN = re.compile(
    r"^#{1,6} \S.*\n\n|^```|^\|? *:?-{3,}:? *\||\]\((?:https?://|\S+\.md)|(?<!\w)\*\*\w[^*\n]*\*\*"
    r"|\A---\n\w+:",
    re.MULTILINE,
)
_SUFFIXES = {
    "markdown": "md markdown mdx mdown qmd rmd",
    "rst": "rst rest",
    "html": "html htm xhtml",
    "table": "csv tsv tab psv",
    "mail": "eml mbox mht mhtml",
    "log": "log",
    "code": "py pyi js mjs jsx ts tsx java kt scala c h cc cpp hpp cs go rs rb php pl lua r jl m "
    "swift dart ex exs erl hs clj sh bash zsh ps1 bat sql css scss vue svelte tf proto graphql "
    "yaml yml toml ini cfg conf gradle cmake mk zig",
}
_BY_SUFFIX = {f".{end}": kind for kind, ends in _SUFFIXES.items() for end in ends.split()}
_BY_TYPE = {
    "text/html": "html",
    "application/xhtml+xml": "html",
    "text/markdown": "markdown",
    "text/x-rst": "rst",
    "text/csv": "table",
    "text/tab-separated-values": "table",
    "message/rfc822": "mail",
}


def binary_kind(data: bytes) -> str | None:
    """What to call the data, if it is not text."""
    for kind, signature in _SIGNATURES.items():
        if re.match(signature, data, re.DOTALL):
            return kind
    sample = data[:4096].decode(unicode_encoding(data) or "latin-1", "replace")
    return "binary data" if len(_CONTROL.findall(sample)) > max(2, len(sample) / 25) else None


def text_format(text: str, suffix: str, media_type: str) -> str:
    head = text[:20000]
    hint = _BY_TYPE.get(media_type) or _BY_SUFFIX.get(suffix)
    if hint == "code" and not (suffix == ".php" and _PAGE.match(head)):
        return "code"
    if certain := _by_opening(head, hint):
        return certain
    if hint and (hint != "html" or "<" in head):
        return hint
    if looks_delimited(head):
        return "table"
    if _RST.search(head) and "```" not in head:
        return "rst"
    return "markdown" if _MARKDOWN.search(head) else "text"


def _by_opening(head: str, hint: str | None) -> str | None:
    if _PAGE.match(head):
        return "html"
    if head.startswith("{\\rtf"):
        return "rtf"
    if hint in ("markdown", "rst"):
        return None
    if _FRAGMENT.match(head):
        return "html"
    if hint != "html" and re.match(_PROLOGUE + r"<[A-Za-z!][^@>]*>", head, re.DOTALL):
        return "xml"
    if re.match(r'\s*(?:\{\s*"|\[\s*[{\["])', head):
        return "json"
    if headers := _MAIL_HEADERS.match(head):
        names = set(re.findall(r"^[\w-]+(?=:)", headers[0].lower(), re.MULTILINE))
        if "from" in names and names & {"message-id", "mime-version", "received", "content-type"}:
            return "mail"
    return "code" if head.startswith("#!/") else None
