"""Tells a format by its content, and hands the bytes to its reader.

Each reader is imported when it is first needed, so that a worker stays small.
"""

import re
from contextlib import suppress
from email.message import Message
from pathlib import PurePosixPath

from citewell.errors import UnreadableError
from citewell.evidence.sources import Document
from citewell.evidence.text import normalise
from citewell.readers.layout import Layout
from citewell.readers.limits import ReadLimits
from citewell.readers.sniffing import binary_kind, text_format
from citewell.readers.text import decode

_DECLARED = re.compile(rb"""<(?:meta|\?xml)[^>]{0,200}?(?:charset|encoding)=["']?([\w-]+)""", re.I)
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_PDF = re.compile(rb"(?:\A\s*|\A\xef\xbb\xbf)%PDF-|%PDF-\d\.\d\s+%[\x80-\xff]{4}")


class NotADocumentError(UnreadableError):
    """The format holds no text: an image, a recording, a program."""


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
    try:
        document = _read(data, name, header, whole_page, limits)
    except UnreadableError:
        raise
    except MemoryError as error:
        raise UnreadableError("it needs too much memory to read") from error
    except Exception as error:  # parsers raise anything at all on a damaged file
        raise UnreadableError(f"it is damaged ({type(error).__name__})") from error
    if not document.snapshot.text:
        raise UnreadableError("it holds no text" if decode(data[:4096]).strip() else "it is empty")
    return document


def _read(
    data: bytes, name: str, header: Message, whole_page: bool, limits: ReadLimits
) -> Document:
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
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
    text = normalise(_COLOUR_CODE.sub("", decode(data, encoding)))
    suffix = PurePosixPath(name.partition("?")[0].lower()).suffix
    return _read_text(text, text_format(text, suffix, header.get_content_type()), whole_page)


def _read_text(text: str, kind: str, whole_page: bool) -> Document:
    from citewell.readers import plain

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
        case "code":
            return plain.read_code(text)
        case "mail":
            from citewell.readers.containers import read_mail

            return read_mail(text)
        case "rtf":
            from striprtf.striprtf import rtf_to_text

            words = rtf_to_text(text, errors="replace")  # type: ignore[no-untyped-call]
            return plain.read_plain(normalise(words).replace("\n", "\n\n"))
        case "table" | "json" | "xml":
            from citewell.readers import structured

            layout = Layout()
            write = {"table": structured.write_csv, "json": structured.write_json}
            with suppress(ValueError, SyntaxError):  # what only looked structured is still text
                write.get(kind, structured.write_xml)(layout, text)
                return layout.document(kind)
    return plain.read_plain(text)
