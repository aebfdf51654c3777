"""Opens a bundle, and finds what differs from its manifest. Nothing in it is trusted."""

import io
import json
import posixpath
import re
import zlib
from dataclasses import dataclass, replace
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from citewell.errors import InputError, UnreadableError
from citewell.evidence.codec import from_data
from citewell.evidence.report import Report, report_from_dict
from citewell.evidence.sources import Snapshot, Source
from citewell.readers.limits import MB, ReadLimits
from citewell.render.bundle import (
    MANIFEST,
    REPORT,
    VERSION,
    Manifest,
    file_hash,
    fingerprint,
    source_file,
)

_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff]")
_SOURCE_ID = re.compile(r"S[0-9]{1,9}")
_HIDDEN = re.compile(r"(?:^|/)\.")
_NOT_PACKED = "the bundle does not hold its text"


@dataclass(frozen=True)
class Bundle:
    """What a bundle held, but for the text. Only a source whose text it held has a `sha256`."""

    report: Report
    # By source id: whether it "has changed" or "is missing".
    changed_sources: dict[str, str]
    # The same for all its files, by name.
    changed_files: dict[str, str]
    # Places in `report.claims()`.
    edited_claims: frozenset[int]
    added_files: tuple[str, ...]
    # Whom a brief compares, and in what market.
    competitors: tuple[str, ...]
    market: str


@dataclass(frozen=True)
class _Named:
    name: str


@dataclass(frozen=True)
class _Brief:
    """As much of a report's `brief` as its checks need."""

    topic: str = ""
    area: str | None = None
    competitors: tuple[_Named, ...] = ()
    left_out: tuple[_Named, ...] = ()


def is_bundle(name: str, data: bytes) -> bool:
    """A ZIP file spells out the names in it, so this knows one that was cut short too."""
    is_zip = data.startswith(b"PK\x03\x04")
    return name.lower().endswith(".zip") or (is_zip and MANIFEST.encode() in data)


def open_bundle(name: str, data: bytes, limits: ReadLimits) -> tuple[Bundle, list[Snapshot]]:
    try:
        _check_size(len(data), limits.file_mb, "for a file", "CITEWELL_MAX_FILE_MB")
        return _unpack(_files(data, limits.unpacked_mb))
    except UnreadableError as error:
        raise InputError(f"Cannot audit {name}: {error}.") from error


def _check_size(size: int, limit_mb: float, what: str, setting: str) -> None:
    if size > limit_mb * MB:
        raise UnreadableError(f"it is over the limit of {limit_mb:g} MB {what} ({setting})")


def _files(data: bytes, limit_mb: float) -> dict[str, bytes]:
    """By their names from the manifest's folder, which packing them again may have added."""
    try:
        archive = ZipFile(io.BytesIO(data))
        entries = [entry for entry in archive.infolist() if not entry.is_dir()]
        size = sum(entry.file_size for entry in entries)
        _check_size(size, limit_mb, "when unpacked", "CITEWELL_MAX_UNPACKED_MB")
        names = [entry.filename for entry in entries]
        manifests = [name for name in names if posixpath.basename(name) == MANIFEST]
        if not manifests:
            raise UnreadableError(f"it is not a Citewell bundle, as it has no {MANIFEST}")
        # Another program might show the copy that was not checked.
        if len(manifests) > 1 or len(set(names)) < len(names):
            raise UnreadableError("it holds two files of the same name")
        # Only these two methods stop unpacking at the size that was declared.
        if any(
            e.flag_bits & 1 or e.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for e in entries
        ):
            raise UnreadableError("it is locked with a password, or packed in an unusual way")
        folder = manifests[0].removesuffix(MANIFEST)
        return {
            entry.filename.removeprefix(folder): archive.open(entry).read(entry.file_size)
            for entry in entries
            if entry.filename.startswith(folder)
        }
    except (BadZipFile, zlib.error, EOFError, ValueError, OverflowError, RuntimeError) as error:
        raise UnreadableError("it is damaged or cut short, or is no ZIP file") from error


def _unpack(files: dict[str, bytes]) -> tuple[Bundle, list[Snapshot]]:
    manifest, (report, brief) = _manifest(files), _report(files)
    changed_files = {
        name: "has changed" if name in files else "is missing"
        for name, expected in manifest.files.items()
        if name not in files or file_hash(files[name]) != expected
    }
    hashes = {source.id: source.sha256 for source in report.sources}
    snapshots, changed_sources = {}, {}
    for one in manifest.sources:
        if (file := source_file(one.id)) not in files:
            changed_sources[one.id] = "is missing"
            continue
        text = _printable(files[file].decode(errors="replace"))
        snapshots[one.id] = Snapshot(text, one.reader, one.marks)
        if file in changed_files or file_hash(files[file]) != hashes.get(one.id):
            changed_sources[one.id] = "has changed"
    sources = tuple(_with_text(source, snapshots.get(source.id)) for source in report.sources)
    known = set(manifest.claims)
    edited = [n for n, claim in enumerate(report.claims()) if fingerprint(claim) not in known]
    added = [
        n for n in files if n != MANIFEST and n not in manifest.files and not _HIDDEN.search(n)
    ]
    bundle = Bundle(
        report=replace(report, sources=sources, extras={}),
        changed_sources=changed_sources,
        changed_files=changed_files,
        edited_claims=frozenset(edited),
        added_files=tuple(map(_printable, added)),
        competitors=tuple(one.name for one in (*brief.competitors, *brief.left_out)),
        market=f"{brief.topic} {brief.area or ''}",
    )
    return bundle, list(snapshots.values())


def _with_text(source: Source, snapshot: Snapshot | None) -> Source:
    """A `snapshot_id` from outside could name text that this store holds for someone else."""
    if snapshot:
        return replace(source, sha256=snapshot.sha256, snapshot_id=snapshot.id)
    note = _NOT_PACKED if source.sha256 else source.note
    return replace(source, sha256=None, snapshot_id=None, note=note)


def _manifest(files: dict[str, bytes]) -> Manifest:
    data = _json(files, MANIFEST)
    if isinstance(version := data.get("version"), int) and version > VERSION:
        raise UnreadableError(
            f"it is a bundle of version {version}, and this release reads version {VERSION}; "
            "upgrade Citewell"
        )
    try:
        manifest = from_data(Manifest, data)
    except ValueError as error:
        raise _damaged(MANIFEST) from error
    if REPORT not in manifest.files:
        raise _damaged(MANIFEST)
    return manifest


def _report(files: dict[str, bytes]) -> tuple[Report, _Brief]:
    data = _json(files, REPORT)
    try:
        report, brief = report_from_dict(data), from_data(_Brief, data.get("brief", {}))
    except InputError as error:
        raise UnreadableError(f"its {REPORT} has a schema that this release cannot read") from error
    except ValueError as error:
        raise _damaged(REPORT) from error
    ids = [source.id for source in report.sources]
    if len(set(ids)) < len(ids) or not all(map(_SOURCE_ID.fullmatch, ids)):
        raise _damaged(REPORT)
    if all(claim.is_blank for claim in report.claims()):
        why = "found no evidence" if report.status == "no_evidence" else f"is {report.status}"
        raise UnreadableError(f"its report has no claims to check: the run {why}")
    return report, brief


def _json(files: dict[str, bytes], name: str) -> dict[str, Any]:
    if name not in files:
        raise UnreadableError(f"it is damaged: {name} is missing")
    try:
        data = _printable(json.loads(files[name]))
    except (ValueError, RecursionError) as error:
        raise _damaged(name) from error
    if not isinstance(data, dict):
        raise _damaged(name)
    return data


def _printable(data: Any) -> Any:
    """Its strings go to the store and to a terminal."""
    if isinstance(data, dict):
        return {_printable(key): _printable(value) for key, value in data.items()}
    if isinstance(data, list):
        return list(map(_printable, data))
    return _UNPRINTABLE.sub("", data) if isinstance(data, str) else data


def _damaged(name: str) -> UnreadableError:
    return UnreadableError(f"it is damaged: {name} is not valid")
