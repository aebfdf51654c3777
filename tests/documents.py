"""Small documents for tests."""

from pathlib import Path

from citewell.evidence.sources import Document, Reading, Snapshot

LARKSPUR = Path(__file__).parents[1] / "examples" / "larkspur"
TWO_HOPS = "Who leads the team that runs the billing service?"


def write_folder(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def reading_of(text, title="Notes", uri="/notes.md"):
    return Reading.of(Document(Snapshot(text), title), uri, "file")


def summary(report):
    return " ".join(claim.text for claim in report.sections[0].claims)
