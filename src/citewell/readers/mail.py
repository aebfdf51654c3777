"""E-mail, as MIME text or as Outlook saves it. Attachments are named, not read."""

import email
import email.policy
import re
from typing import Any

from citewell.evidence.sources import Document
from citewell.evidence.text import normalise
from citewell.readers.layout import Layout
from citewell.readers.markup import parse_html, write_html
from citewell.readers.plain import write_plain
from citewell.readers.text import decode

_QUOTE_MARKS = re.compile(r"^(?:> ?)+", re.MULTILINE)
_MAILBOX_ENTRY = re.compile(r"\n\n(?=From \S+ +\w{3} \w{3} .*\n[\w-]+:)")


def read_mail(text: str) -> Document:
    """One message, or each of those in a mailbox file."""
    layout = Layout()
    entries = _MAILBOX_ENTRY.split(text) if text.startswith("From ") else [text]
    for number, entry in enumerate(entries, start=1):
        message = email.message_from_string(entry, policy=email.policy.default)
        layout.mark(f"message {number}" if entries[1:] else "")
        _write_message(layout, message)
    if entries[1:]:
        return layout.document("mail")
    return layout.document("mail", message["Subject"], message["From"])


def read_outlook(file: Any) -> Document:
    layout = Layout()
    subject, sender, to, body = (_property(file, n) for n in ("0037", "0C1A", "0E04", "1000"))
    for key, value in (("From", sender), ("To", to), ("Subject", subject)):
        layout.field(key, value)
    if not body and file.exists(page := "__substg1.0_10130102"):
        write_html(layout, parse_html(decode(file.openstream(page).read())))
    _write_body(layout, body)
    return layout.document("mail", subject, sender)


def _write_message(layout: Layout, message: Any) -> None:
    for key in ("From", "To", "Cc", "Date", "Subject"):
        layout.field(key, str(message.get(key, "")))
    layout.field("Attachments", ", ".join(filter(None, (p.get_filename() for p in message.walk()))))
    if (body := message.get_body(("plain", "html"))) is None:
        return
    content = body.get_payload()
    if body.get("content-transfer-encoding", "").lower() in ("base64", "quoted-printable"):
        content = decode(body.get_payload(decode=True), body.get_content_charset())
    if body.get_content_subtype() == "html":
        write_html(layout, parse_html(content))
    else:
        _write_body(layout, normalise(content))


def _write_body(layout: Layout, text: str) -> None:
    """A quoted passage keeps one mark at its start, and none inside its sentences."""
    lines, before = [], ""
    for line in text.split("\n"):
        marks = _QUOTE_MARKS.match(line)
        depth, words = (">" * marks[0].count(">"), line[marks.end() :]) if marks else ("", line)
        if depth != before:
            lines.append("")
        is_first = depth and words.strip() and not (lines and lines[-1].strip())
        lines.append(f"{depth} {words}" if is_first else words)
        before = depth
    write_plain(layout, "\n".join(lines))


def _property(file: Any, number: str) -> str:
    for kind, encoding in (("001F", "utf-16-le"), ("001E", None)):
        if file.exists(stream := f"__substg1.0_{number}{kind}"):
            data = file.openstream(stream).read()
            return normalise(data.decode(encoding, "replace") if encoding else decode(data))
    return ""
