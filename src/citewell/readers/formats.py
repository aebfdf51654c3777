"""Tells a format by its content, and hands the bytes to its reader.

Each reader is imported when it is first needed, so that a worker stays small.
"""

import gzip
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from email.message import Message
from pathlib import PurePosixPath

from citewell.errors import UnreadableError
from citewell.evidence.sources import Document
from citewell.evidence.text import normalise
from citewell.readers.delimited import read_rows
from citewell.readers.layout import Layout
from citewell.readers.limits import MB, ReadLimits
from citewell.readers.plain import read_code, read_plain
from citewell.readers.refusals import NotADocumentError, cannot_open
from citewell.readers.sniffing import binary_kind, text_format
from citewell.readers.text import decode, without_colours

_DECLARED = re.compile(rb"""<(?:meta|\?xml)[^>]{0,200}?(?:charset|encoding)=["']?([\w-]+)""", re.I)
_CONTAINERS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PDF = re.compile(rb"(?:\A\s*|\A\xef\xbb\xbf)%PDF-|%PDF-\d\.\d\s+%[\x80-\xff]{4}")


def read_bytes(
    data: bytes,
    name: str = "",
    *,
    content_type: str | None = None,
    whole_page: bool = False,
    limits: ReadLimits = ReadLimits(),  # noqa: B008 (frozen)
) -> Document:
    """Reads in this process. `name` and `content_type` are only hints."""
    limits.check_file(len(data))
    header = Message()
    header["content-type"] = content_type or "application/octet-stream"
    with naming_faults():
        if data.startswith(b"\x1f\x8b\x08"):
            data, name = _unpacked(data, limits), re.sub(r"(?i)\.gz$", "", name)
        document = _read(data, name, header, whole_page, limits)
    if not document.snapshot.text:
        raise UnreadableError("it holds no text" if decode(data[:4096]).strip() else "it is empty")
    return document


@contextmanager
def naming_faults() -> Iterator[None]:
    """Turns whatever goes wrong in reading into a refusal that names it."""
    try:
        yield
    except UnreadableError:
        raise
    except (PermissionError, FileNotFoundError) as error:
        raise cannot_open(error) from error
    except MemoryError as error:
        raise UnreadableError("it needs too much memory to read") from error
    except Exception as error:  # parsers raise anything at all on a damaged file
        if type(error).__name__ == "PasswordError":  # Excel 97
            raise UnreadableError("it is locked with a password") from error
        raise UnreadableError(f"it is damaged ({type(error).__name__})") from error


def prose_format(head: bytes, name: str) -> str | None:
    """The format of a file that opens so, if its blocks can be read apart from each other."""
    is_binary = head.startswith(_CONTAINERS) or _PDF.search(head[:1024]) or binary_kind(head)
    if is_binary or not head or b"\0" in head:  # UTF-16 has no byte that always ends a line
        return None
    kind = text_format(text_in(head), PurePosixPath(name.lower()).suffix, "")
    return kind if kind in ("text", "log", "markdown", "rst") else None


def text_in(data: bytes, encoding: str | None = None) -> str:
    return normalise(without_colours(decode(data, encoding)))


def _read(
    data: bytes, name: str, header: Message, whole_page: bool, limits: ReadLimits
) -> Document:
    if data.startswith(_CONTAINERS):
        from citewell.readers.containers import read_compound, read_zip

        if document := read_zip(data, limits) if data[:2] == b"PK" else read_compound(data):
            return document
        raise NotADocumentError("it is an archive, not a document")
    if _PDF.search(data[:1024]):
        from citewell.readers.pdf import read_pdf

        return read_pdf(data)
    if kind := binary_kind(data):
        raise NotADocumentError(f"it is {kind}, not a document")
    declared = _DECLARED.search(data[:4096])
    encoding = header.get_content_charset() or (declared[1].decode() if declared else None)
    text = text_in(data, encoding)
    suffix = PurePosixPath(name.partition("?")[0].lower()).suffix
    return read_text(text, text_format(text, suffix, header.get_content_type()), whole_page)


def _unpacked(data: bytes, limits: ReadLimits) -> bytes:
    """What a gzip file holds. It is measured first, so that to refuse it takes no memory."""
    with gzip.open(io.BytesIO(data)) as file:
        if binary_kind(file.read(4096)) == "an archive":
            raise NotADocumentError("it is an archive, not a document")
        file.seek(0)
        while file.read(MB):
            limits.check_unpacked(file.tell())
    return gzip.decompress(data)


def read_text(text: str, kind: str, whole_page: bool = False) -> Document:
    match kind:
        case "html":
            from citewell.readers.html import read_html

            return read_html(text, whole_page)
        case "markdown":
            from citewell.readers.markdown import read_markdown

            return read_markdown(text)
        case "rst":
            from citewell.readers.rst import read_rst

            return read_rst(text)
        case "mail":
            from citewell.readers.mail import read_mail

            return read_mail(text)
        case "rtf":
            from citewell.readers.rtf import read_rtf

            return read_rtf(text)
        case "table" | "json" | "xml":
            return _read_data(text, kind)
    return read_code(text) if kind == "code" else read_plain(text)


def _read_data(text: str, kind: str) -> Document:
    from citewell.readers import sheets, structured

    layout = Layout()
    try:
        if kind == "table":
            sheets.write_grid(layout, [list(map(str.strip, row)) for row in read_rows(text)])
        elif kind == "json":
            structured.write_json(layout, text)
        else:
            structured.write_xml(layout, text)
    except (ValueError, SyntaxError):  # what only looked structured is still text
        return read_plain(text)
    return layout.document(kind)
