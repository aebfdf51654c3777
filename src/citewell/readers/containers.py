"""Tells apart the formats that come in a ZIP file or in Microsoft's older container."""

import io
import posixpath
from urllib.parse import unquote
from zipfile import ZipFile

from lxml.etree import _Element as Element

from citewell.errors import UnreadableError
from citewell.evidence.sources import Document
from citewell.readers.layout import Layout
from citewell.readers.limits import ReadLimits
from citewell.readers.markup import parse_html, write_html
from citewell.readers.open_document import write_open_document
from citewell.readers.package import part
from citewell.readers.sheets import write_workbook
from citewell.readers.text import decode
from citewell.readers.word import WordFile

_LOCKED = "it is locked with a password"


def read_zip(data: bytes, limits: ReadLimits) -> Document | None:
    """None for an ordinary archive."""
    archive, layout = ZipFile(io.BytesIO(data)), Layout()
    limits.check_unpacked(sum(entry.file_size for entry in archive.infolist()))
    names = archive.namelist()
    kind = archive.read("mimetype") if "mimetype" in names else b""
    if part(archive, "META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
        raise UnreadableError(_LOCKED)
    about = "meta.xml" if b"opendocument" in kind else "docProps/core.xml"
    if main := next((name for name in names if name.startswith("word/document")), None):
        WordFile(archive, main).write(layout)
    elif "ppt/presentation.xml" in names:
        from citewell.readers.slides import write_slides

        write_slides(layout, data)
    elif b"spreadsheet" in kind or any(name.startswith("xl/workbook") for name in names):
        write_workbook(layout, data)
    elif b"opendocument" in kind:
        write_open_document(layout, archive)
    elif (book := part(archive, "META-INF/container.xml").find(".//{*}rootfile")) is not None:
        about = book.get("full-path")
        _write_book(layout, archive, about)
    else:
        return None
    return _described(layout, part(archive, about))


def read_compound(data: bytes) -> Document:
    """The container of Excel 97, Outlook messages and all locked Office files."""
    import olefile  # type: ignore[import-untyped]

    file = olefile.OleFileIO(io.BytesIO(data))
    if file.exists("EncryptedPackage"):
        raise UnreadableError(_LOCKED)
    if file.exists("Workbook") or file.exists("Book"):
        layout = Layout()
        write_workbook(layout, data)
        return layout.document("office")
    if file.exists("__properties_version1.0"):
        from citewell.readers.mail import read_outlook

        return read_outlook(file)
    raise UnreadableError("it is in an old Office format; save it as .docx or .pptx")


def _write_book(layout: Layout, archive: ZipFile, contents: str) -> None:
    """EPUB: the chapters, in the order that its list of contents gives."""
    listed = part(archive, contents)
    files = {item.get("id"): unquote(item.get("href")) for item in listed.iter("{*}item")}
    encrypted = part(archive, "META-INF/encryption.xml").iter("{*}CipherReference")
    locked = {unquote(file.get("URI", "")) for file in encrypted}
    for chapter in dict.fromkeys(files[entry.get("idref")] for entry in listed.iter("{*}itemref")):
        path = posixpath.normpath(posixpath.join(posixpath.dirname(contents), chapter))
        if path in locked:
            raise UnreadableError("it is locked against copying (DRM)")
        write_html(layout, parse_html(decode(archive.read(path))))


def _described(layout: Layout, metadata: Element) -> Document:
    title, author, created, date = (
        metadata.findtext(".//{*}" + name) for name in ("title", "creator", "created", "date")
    )
    return layout.document("office", title, author, created or date)
