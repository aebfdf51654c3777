from email.message import EmailMessage

import pytest

from tests.readers.files import place, read, text


def message(body, **options):
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "Zoë Lee <zoe@example.org>", "Café"
    mail["Date"] = "Tue, 05 Mar 2024 09:00:00 +0000"
    mail.set_content(body, **options)
    return mail


@pytest.mark.parametrize("charset", ["utf-8", "iso-8859-1"])
@pytest.mark.parametrize("transfer", ["8bit", "base64", "quoted-printable"])
def test_headers_body_and_attachments(charset, transfer):
    mail = message("The café opens at six.", charset=charset, cte=transfer)
    mail.add_attachment(b"\0\1", "application", "pdf", filename="menu.pdf")
    document = read(mail.as_bytes())
    assert document.snapshot.text == (
        "From: Zoë Lee <zoe@example.org>\nDate: Tue, 05 Mar 2024 09:00:00 +0000\nSubject: Café\n"
        "Attachments: menu.pdf\n\nThe café opens at six."
    )
    assert (document.title, document.published_at) == ("Café", "2024-03-05")


def test_a_body_in_html():
    assert text(message("<p>At <b>six</b>.</p>", subtype="html").as_bytes()).endswith("\n\nAt six.")


def test_quote_marks_stay_out_of_sentences():
    mail = message("Bo wrote:\n> When does the\n> ferry leave?\nAt six.")
    assert text(mail.as_bytes()).endswith("Bo wrote:\n\n> When does the ferry leave?\n\nAt six.")


def test_a_mailbox():
    entry = b"From zoe@example.org Tue Mar  5 09:00:00 2024\n%s\n"
    box = b"".join(entry % message(body, cte="base64").as_bytes() for body in ("One.", "Two."))
    document = read(box, "a.mbox")
    assert (place(document, "One."), place(document, "Two.")) == ("message 1", "message 2")
