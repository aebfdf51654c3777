"""Reports with everything in them that a format has to show."""

from dataclasses import replace

from citewell.evidence.claims import Cell, Check, Claim
from citewell.evidence.report import Conflict, Metrics, Report, Section
from citewell.evidence.sources import Document, Mark, Reading, Snapshot
from citewell.recipes.audit.run import scored

LONG = "The Harbour Bridge is 412 metres long."
OPENED = "The Harbour Bridge opened to traffic in 1931, after six years of work."
TOLL = "The toll is 4 euros for a car (see https://example.com/tolls)."
OTHER = "The Harbour Bridge is 421 metres long."
MARKUP = r'#let x = $a_b$ <b>bold</b> \n \\ *star* `tick` @ref // "q" ] { ~ 100% &amp; --'
READ = "2024-05-06T07:08:09+00:00"
PASSED = [Check("entailment", "passed")]


def reading(source_id, uri, title, text, marks=(), **about):
    document = Document(Snapshot(text, marks=marks), title, **about)
    found = Reading.of(document, uri, "web" if uri.startswith("http") else "file")
    return replace(found, source=replace(found.source, id=source_id, retrieved_at=READ))


PAGE = reading(
    "S1",
    "https://example.org/bridge?a=1&b=2",
    "The Harbour Bridge",
    f"{LONG}\n\n{TOLL}",
    author="Ann Lee",
    published_at="2021-03-04",
)
FILE = reading(
    "S2", "/docs/city_history.pdf", "City history", f"{OPENED}\n\n{OTHER}", (Mark(0, "p. 3"),)
)
UNCITED = reading("S3", "/docs/private.md", "Private notes", "Nobody cites this.")
READINGS = {one.source.id: one for one in (PAGE, FILE, UNCITED)}


def reading_of(source):
    return READINGS[source.id]


def quote(source, text):
    start = source.snapshot.text.index(text)
    return source.quote(start, start + len(text))


def claim(text, *quotes, checks=PASSED, **more):
    cites = tuple(dict.fromkeys(one.source for one in quotes))
    return Claim(text=text, cites=cites, quotes=quotes, **more).with_checks(checks)


def report_of(*claims, **more):
    fields = {
        "id": "0123456789ab",
        "question": "What is known about the Harbour Bridge?",
        "status": "complete",
        "sections": (Section("Executive Summary", claims),),
        "sources": tuple(one.source for one in READINGS.values()),
        "metrics": Metrics(rounds=2, searches=3, sources=3, seconds=1.5),
    }
    return Report(**fields | more)


COPIED = claim(LONG, quote(PAGE, LONG))
WRITTEN = claim("The Harbour Bridge opened in 1931.", quote(FILE, OPENED))
DOUBTED = claim(
    "The toll is 4 euros for every vehicle.",
    quote(PAGE, TOLL),
    checks=[Check("entailment", "failed", "the source speaks (only) of cars", "partial")],
    block=1,
)
REASONED = Claim(text="So the bridge is long and old.", verdict="inference", block=1)
CELLS = (
    claim("412 metres", quote(PAGE, LONG), cell=Cell("Harbour Bridge", "Length")),
    claim("1931", quote(FILE, OPENED), cell=Cell("Harbour Bridge", "Opened")),
    Claim(text="not found", cell=Cell("Mill Bridge", "Length")),
)
FULL = report_of(
    status="partial",
    sections=(
        Section("Executive Summary", (COPIED, WRITTEN, DOUBTED, REASONED)),
        Section(
            "Key Findings",
            (replace(COPIED, independent_sources=1), replace(WRITTEN, block=1)),
            numbered=True,
        ),
        Section("Detailed Analysis", tuple(replace(c, heading="Compared") for c in CELLS)),
    ),
    conflicts=(Conflict("412 against 421 metres", (quote(PAGE, LONG), quote(FILE, OTHER))),),
    gaps=("Who built it is unknown.",),
    withheld=(Claim(text="It is made of gold.", verdict="unsupported", reason="no quote says so"),),
    notices=("One file was skipped.",),
)
WRONG = claim(
    OTHER,
    quote(PAGE, LONG),
    checks=[Check("figures", "failed", "the source says 412 metres", "contradicted")],
    line=9,
)
AUDIT = scored(report_of(replace(COPIED, line=1), WRONG, kind="audit", question="draft.md"))
