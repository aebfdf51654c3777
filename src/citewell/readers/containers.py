"""Files that hold other files: ZIP-based formats, old Office files and e-mail."""

import email
import email.policy
import io
import posixpath
from typing import Any
from urllib.parse import unquote
from zipfile import ZipFile

from citewell.errors import UnreadableError
from citewell.evidence.sources import Document
from citewell.evidence.text import normalise
from citewell.readers import office
from citewell.readers.layout import Layout
from citewell.readers.limits import ReadLimits
from citewell.readers.markup import parse_html, write_html
from citewell.readers.plain import write_plain
from citewell.readers.structured import parse_xml, write_workbook
from citewell.readers.text import decode

_LOCKED = "it is locked with a password"


def read_zip(data: bytes, limits: ReadLimits) -> Document | None:
    """None for an ordinary archive."""
    archive, layout = ZipFile(io.BytesIO(data)), Layout()
    limits.check_unpacked(sum(entry.file_size for entry in archive.infolist()))
    names = archive.namelist()
    kind = archive.read("mimetype") if "mimetype" in names else b""
    about = next((n for n in names if n.endswith(("docProps/core.xml", "meta.xml", ".opf"))), "")
    metadata = parse_xml(archive.read(about) if about else b"<none/>")
    if "content.xml" in names and b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise UnreadableError(_LOCKED)
    if "word/document.xml" in names:
        office.WordFile(archive).write(layout)
    elif "ppt/presentation.xml" in names:
        office.write_slides(layout, data)
    elif b"spreadsheet" in kind or any(name.startswith("xl/workbook") for name in names):
        write_workbook(layout, data)
    elif b"opendocument" in kind:
        office.write_open_document(layout, archive)
    elif about.endswith(".opf"):
        files = {item.get("id"): item.get("href") for item in metadata.iter("{*}item")}
        for chapter in metadata.iter("{*}itemref"):
            path = posixpath.join(posixpath.dirname(about), unquote(files[chapter.get("idref")]))
            write_html(layout, parse_html(decode(archive.read(posixpath.normpath(path)))))
    else:
        return None
    title, author, created, date = (
        metadata.findtext(".//{*}" + name) for name in ("title", "creator", "created", "date")
    )
    return layout.document("office", title, author, created or date)


def read_compound(data: bytes) -> Document:
    """The container of Excel 97, Outlook messages and all locked Office files."""
    import olefile  # type: ignore[import-untyped]

    layout, file = Layout(), olefile.OleFileIO(io.BytesIO(data))
    if file.exists("EncryptedPackage"):
        raise UnreadableError(_LOCKED)
    if file.exists("Workbook") or file.exists("Book"):
        write_workbook(layout, data)
        return layout.document("office")
    if not file.exists("__properties_version1.0"):
        raise UnreadableError("it is in an old Office format; save it as .docx or .pptx")
    subject, sender, to, body = (_property(file, n) for n in ("0037", "0C1A", "0E04", "1000"))
    for key, value in (("From", sender), ("To", to), ("Subject", subject)):
        layout.field(key, value)
    write_plain(layout, body)
    return layout.document("mail", subject, sender)


def _property(file: Any, number: str) -> str:
    for kind, encoding in (("001F", "utf-16-le"), ("001E", "cp1252")):
        if file.exists(stream := f"__substg1.0_{number}{kind}"):
            return normalise(file.openstream(stream).read().decode(encoding, "replace"))
    return ""


def read_mail(text: str) -> Document:
    layout = Layout()
    message: Any = email.message_from_string(text, policy=email.policy.default)
    for key in ("From", "To", "Cc", "Date", "Subject"):
        layout.field(key, str(message.get(key, "")))
    layout.field("Attachments", ", ".join(filter(None, (p.get_filename() for p in message.walk()))))
    if (body := message.get_body(("plain", "html"))) is not None:
        content = body.get_payload()
        if body.get("content-transfer-encoding", "").lower() in ("base64", "quoted-printable"):
            content = decode(body.get_payload(decode=True), body.get_content_charset())
        if body.get_content_subtype() == "html":
            write_html(layout, parse_html(content))
        else:
            write_plain(layout, normalise(content))
    return layout.document("mail", message["Subject"], message["From"])
