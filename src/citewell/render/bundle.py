"""A report with the text of its cited sources, as a ZIP file. `docs/exports.md` has the format."""

import hashlib
import io
import json
from collections.abc import Callable
from dataclasses import dataclass
from zipfile import ZIP_DEFLATED, ZipFile

from citewell.evidence.claims import Claim
from citewell.evidence.codec import to_data
from citewell.evidence.report import Report, signature
from citewell.evidence.sources import Mark, Reading, Source
from citewell.evidence.text import sha256
from citewell.render.markdown import to_markdown

VERSION = 1
MANIFEST = "citewell-bundle.json"
REPORT = "report.json"

_README = """\
This is a report with the text of every source that it cites.

  report.md       the report, to read
  report.json     its claims, quotes and sources, as data
{sources}
To repeat every check on your own machine: citewell verify THIS_FILE.zip

{signature}
"""


@dataclass(frozen=True)
class Packed:
    """A source whose text is in the bundle, with what else its snapshot is made of."""

    id: str
    reader: str
    marks: tuple[Mark, ...]


@dataclass(frozen=True)
class Manifest:
    """`files` has the hash of every other file, and `claims` the fingerprint of every claim."""

    version: int
    origin: str
    files: dict[str, str]
    sources: tuple[Packed, ...]
    claims: tuple[str, ...]


def fingerprint(claim: Claim) -> str:
    """Of what a claim says and rests on. These fields are named, so later ones don't change it."""
    cell = [claim.cell.row, claim.cell.column] if claim.cell else None
    quotes = [[quote.source, quote.start, quote.end, quote.text] for quote in claim.quotes]
    fields = [claim.text, cell, claim.formula, claim.cites, quotes]
    return sha256(json.dumps(fields, separators=(",", ":")))


def source_file(source_id: str) -> str:
    return f"sources/{source_id}.txt"


def file_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def to_bundle(
    report: Report, reading_of: Callable[[Source], Reading], tell: Callable[[str], None]
) -> bytes:
    """`tell` gets the names of the local files whose whole text is in it."""
    origin = signature(report.id)
    readings = [reading_of(source) for source in report.cited_sources() if source.snapshot_id]
    listed = "".join(f"  {source_file(r.source.id)}  {r.source.uri}\n" for r in readings)
    texts = {
        "README.txt": _README.format(sources=listed, signature=origin),
        "report.md": to_markdown(report),
        REPORT: _indented(report.to_dict()),
    }
    packed = []
    for reading in readings:
        name, snapshot = source_file(reading.source.id), reading.snapshot
        texts[name] = snapshot.text
        packed.append(Packed(reading.source.id, snapshot.reader, snapshot.marks))
    hashes = {name: file_hash(text.encode()) for name, text in texts.items()}
    claims = tuple(map(fingerprint, report.claims()))
    manifest = Manifest(VERSION, origin, hashes, tuple(packed), claims)
    saved = io.BytesIO()
    with ZipFile(saved, "w", ZIP_DEFLATED) as archive:
        archive.comment = origin.encode()
        for name, text in {MANIFEST: _indented(to_data(manifest)), **texts}.items():
            archive.writestr(name, text.encode())
    if local := [f"  {r.source.uri}" for r in readings if r.source.kind == "file"]:
        tell("\n".join(["The bundle holds the whole text of these local files:", *local]))
    return saved.getvalue()


def _indented(data: object) -> str:
    return json.dumps(data, ensure_ascii=False, indent=2) + "\n"
