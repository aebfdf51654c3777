"""A report with one of everything that the view must show, over sources that are hard to show."""

from dataclasses import replace

from citewell.evidence.claims import NOT_FOUND, Cell, Check, Claim
from citewell.evidence.report import Conflict, Metrics, Report, Search, Section, StepRecord
from citewell.evidence.sources import Document, Mark, Reading, Snapshot

MARKUP = '<img src="/x" onerror="document.title=1"> </p></script><b>bold</b> & {{ 7 * 7 }}'
SECRET = "The door code is 4711."
_FILLER = "The harbour office keeps a log of every barge that passes. " * 12


def _reading(id, uri, title, text, kind="file", marks=(), date=None):
    document = Document(Snapshot(text, marks=marks), title, published_at=date)
    reading = Reading.of(document, uri, kind)
    return replace(reading, source=replace(reading.source, id=id))


READINGS = {
    reading.source.id: reading
    for reading in (
        _reading(
            "S1",
            "/home/ada/private/reports/annual.pdf",
            "Annual report 2024",
            f"# Results\n\n{_FILLER}\n\nRevenue was €40 million in 2023. It rose to €50 million in "
            f"2024.\n\n- The fleet has 61 barges.\n- Two are electric.\n\n{_FILLER}\n\n{SECRET}",
            marks=(Mark(0, "p. 1"), Mark(700, "p. 2")),
            date="2025-03",
        ),
        _reading(
            "S2",
            "https://www.news.example/river?id=1",
            "River freight is back",
            "🚢👩‍👩‍👧 𠮷野家の話。长江货运量创下新高。🎉 "
            "The fleet has 58 barges. 去年货运量增长了百分之九。完。",
            "web",
            date="2024-11-02",
        ),
        _reading("S3", "javascript:alert(1)", MARKUP, f"Before. It says {MARKUP} here. After."),
        _reading("S4", "https://port.example/fees", "Port fees", "Mooring costs €12.", "snippet"),
        _reading(
            "S5",
            "/home/ada/private/notes/nile.txt",
            "النقل النهري",
            "ينمو النقل النهري بسرعة. يعمل في الميناء 300 موظف. وسيفتتح رصيف جديد قريبا.",
        ),
        _reading("S6", "https://idle.example/", "Never cited", "Nothing of use.", "web"),
    )
}


def reading_of(source):
    return READINGS[source.id]


def quote(source_id, words):
    start = READINGS[source_id].snapshot.text.index(words)
    return READINGS[source_id].quote(start, start + len(words))


def claim(text, *quotes, failure=None, reason="the quotes back the claim", **more):
    meaning = Check("entailment", "failed" if failure else "passed", reason, failure)
    checks = [Check("source", "passed"), Check("names", "not_applicable"), meaning]
    cites = tuple(dict.fromkeys(one.source for one in quotes))
    return Claim(text=text, quotes=quotes, cites=cites, **more).with_checks(checks)


def verbatim(source_id, words, **more):
    return claim(words, quote(source_id, words), **more)


REVENUE = (quote("S1", "Revenue was €40 million in 2023."), quote("S1", "€50 million in 2024."))
FLEET = (quote("S1", "The fleet has 61 barges."), quote("S2", "The fleet has 58 barges."))
FEE = quote("S4", "Mooring costs €12.")

REPORT = Report(
    id="0123456789ab",
    question="How is the river freight business doing, and what does it cost to moor?",
    status="partial",
    model="anthropic:claude-sonnet-4-5",
    sections=(
        Section(
            "Executive Summary",
            (
                claim("Revenue grew by 25% in 2024.", *REVENUE, formula="(50 - 40) / 40"),
                claim("A trade paper counts 58 barges.", FLEET[1]),
                claim("Mooring always costs €12.", FEE, failure="partial", reason="not “always”"),
                Claim(text="The business seems to be in good health.", verdict="inference"),
            ),
        ),
        Section(
            "Key Findings",
            (
                verbatim("S2", "去年货运量增长了百分之九。"),
                verbatim("S5", "يعمل في الميناء 300 موظف.", block=1),
                verbatim("S3", f"It says {MARKUP} here.", block=2),
                claim("The fleet has dozens of barges.", *FLEET, block=3, independent_sources=2),
            ),
            numbered=True,
        ),
        Section(
            "Detailed Analysis",
            (
                claim("61", FLEET[0], heading="Rivals", cell=Cell("Larkspur", "Barges")),
                claim("€12", FEE, heading="Rivals", cell=Cell("Larkspur", "Mooring")),
                Claim(text=NOT_FOUND, heading="Rivals", cell=Cell("Heron Lines", "Barges")),
            ),
        ),
    ),
    withheld=(
        claim("It has 99 barges.", FLEET[0], failure="contradicted", reason="the source says 61"),
        Claim(
            text="It is for sale.", verdict="unsupported", reason="no such source", cites=("S9",)
        ),
    ),
    conflicts=(Conflict("The sources give 61 and 58 barges.", FLEET),),
    gaps=("No source gives the profit.",),
    notices=("Skipped scan.pdf: it has no text.",),
    sources=tuple(reading.source for reading in READINGS.values()),
    searches=(
        Search(1, "river freight revenue", "The question itself", "files", ("S1", "S5", "S3")),
        Search(2, "mooring fees", "No figure yet", "ddgs", ("S4", "S2", "S6")),
        Search(2, "barge profit margins", "No figure yet", "ddgs"),
    ),
    steps=(StepRecord("plan", 2, "Revenue is known, and costs are not."),),
    metrics=Metrics(7, 12400, 1830, 0.0647, rounds=2, searches=3, sources=6, seconds=41.2),
)
