from contextlib import closing
from dataclasses import replace

from citewell.evidence.claims import Claim
from citewell.evidence.report import Report, Section
from citewell.evidence.sources import Quote, Source
from citewell.readers.pool import ReaderPool
from citewell.recipes.audit.manuscript import read_manuscript
from citewell.recipes.audit.parse import parse
from citewell.render.word import to_word
from tests.render import reports

LONG, URL = "The bridge (of steel) is 412 m long.", "https://example.org/bridge"


def test_citewells_markdown_gives_back_its_claims_and_nothing_else():
    copied = Claim(
        text=LONG, verdict="supported", cites=("S1",), quotes=(Quote("S1", 0, 36, LONG),)
    )
    reworded = Claim(
        text="It opened in 1931.",
        verdict="partial",
        reason="the source says (about) 1931",
        cites=("S2",),
        quotes=(Quote("S2", 0, 9, "See https://example.com for 1931.", "p. 3"),),
    )
    report = Report(
        id="0123456789ab",
        question="How long is it?",
        status="partial",
        sections=(Section("Summary", (copied, reworded)),),
        withheld=(Claim(text="It is made of gold.", verdict="unsupported"),),
        gaps=("Who built it is unknown.",),
        notices=("One file was skipped.",),
        sources=(
            Source(id="S1", uri=URL, title="Bridge", kind="web"),
            Source(id="S2", uri="/docs/city_history.pdf", title="A, B", kind="file"),
            Source(id="S3", uri="/docs/other.md", title="Other", kind="file"),
        ),
    )
    draft = parse(report.to_markdown())
    assert [(one.text, *(c.address for c in one.citations)) for one in draft.statements()] == [
        (LONG, URL),
        ("It opened in 1931.", "/docs/city_history.pdf"),
    ]
    assert [citation.address for citation in draft.listed] == [URL, "/docs/city_history.pdf"]


async def test_citewells_word_file_gives_back_its_claims_and_nothing_else():
    page, file = reports.PAGE.source, reports.FILE.source
    wordy = replace(file, title="A history of the city, of its harbour and of its many bridges")
    data = to_word(replace(reports.FULL, sources=(page, wordy)))
    with closing(ReaderPool()) as pool:
        draft = (await read_manuscript(data, "report.docx", pool, 5)).draft()
    repeated = [(reports.LONG, page.uri), (reports.WRITTEN.text, file.uri)]
    assert [(one.text, *(c.address for c in one.citations)) for one in draft.statements()] == [
        *repeated,
        (reports.DOUBTED.text, page.uri),
        (reports.REASONED.text,),
        *repeated,
        ("Harbour Bridge | Length: 412 metres | Opened: 1931", page.uri, file.uri),
    ]
