"""Starts an audit of someone's report, or a recheck of a stored run."""

import asyncio
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from citewell.api.attempts import attempt
from citewell.api.blocking import plain_twin
from citewell.api.request import StrPath, checked_sources, given_sources, source_names
from citewell.api.team import NO_MODEL, model_name, open_asker
from citewell.checks.checker import Checker
from citewell.control.budget import Budget
from citewell.control.events import Events
from citewell.errors import InputError
from citewell.evidence.codec import from_json
from citewell.evidence.report import Report
from citewell.evidence.sources import is_address
from citewell.evidence.text import normalise
from citewell.loop.journal import Journal
from citewell.loop.model.opinion import second_opinion
from citewell.parts import Parts
from citewell.readers.limits import MB, ReadLimits
from citewell.recipes import recheck as recipe
from citewell.recipes.audit.draft import Draft
from citewell.recipes.audit.manuscript import Manuscript, read_manuscript
from citewell.recipes.audit.own_files import OwnFiles
from citewell.recipes.audit.run import audit, require_something_to_check, scored
from citewell.recipes.audit.shelf import Shelf
from citewell.recipes.bundle import Bundle, is_bundle, open_bundle
from citewell.recipes.bundle_audit import audit_bundle
from citewell.settings import load_settings
from citewell.store.runs import Run, owner_name
from citewell.web.addresses import without_extras


@dataclass(frozen=True)
class AuditRequest:
    """Stored with the run. `path` is where the report was read from, if it was a file.

    For a `bundle`, the manuscript has only a name.
    """

    manuscript: Manuscript
    path: str | None
    sources: tuple[str, ...]
    fetch: bool
    model: str = NO_MODEL
    bundle: Bundle | None = None


@dataclass(frozen=True)
class RecheckRequest:
    """Stored with the run. `sources` are those that the user gave to the first run."""

    run: str
    sources: tuple[str, ...]


async def averify(
    report: StrPath,
    sources: StrPath | Iterable[StrPath] | None = None,
    *,
    model: str | None = None,
    fetch: bool = True,
) -> Report:
    """Audits a report: its text as a string, or its file or bundle as a `Path`.

    Sentences with no citation are checked against `sources`: files, folders and addresses.
    `fetch=False` requests no page. A language `model` gives a second opinion on doubtful claims;
    None follows the settings.

    `verify` waits for the audit, inside a notebook too, and `averify` is awaited.
    """
    parts = Parts(load_settings(), Events())
    given = report if isinstance(report, str) else Path(report)
    return await start_audit(given, source_names(sources), fetch, parts, model)


async def arecheck(run: str) -> Report:
    """Reads the sources of a stored run again, and says what became of each claim."""
    return await start_recheck(run, Parts(load_settings(), Events()))


verify = plain_twin(averify)
recheck = plain_twin(arecheck)


async def start_audit(
    report: str | Path | BinaryIO,
    sources: Iterable[str],
    fetch: bool,
    parts: Parts,
    model: str | None = None,
) -> Report:
    """`report` is its text, its file, or standard input."""
    run, draft = await create_audit(report, sources, fetch, parts, model)
    return await do_audit(run, parts, draft)


async def create_audit(
    report: str | Path | BinaryIO,
    sources: Iterable[str],
    fetch: bool,
    parts: Parts,
    model: str | None = None,
    called: str | None = None,
) -> tuple[Run, Draft]:
    """Stores an audit as queued. Raises InputError for a report with nothing to check.

    `called` is the name to show in place of its path. A file's must keep its extension.
    """
    settings = parts.settings
    limit = settings.max_report_mb
    name, content = await asyncio.to_thread(_content, report, limit, settings.max_file_mb)
    name, model = called or name, model_name(model, settings.model)
    if isinstance(content, bytes) and is_bundle(name, content):
        if tuple(sources):
            raise InputError("A bundle is checked against its own sources: leave out --source.")
        return await _create_bundle_audit(name, content, model, parts), Draft("", ())
    manuscript = await read_manuscript(content, name, parts.readers, limit)
    path = str(report.resolve()) if isinstance(report, Path) else None
    request = AuditRequest(manuscript, path, checked_sources(sources), fetch, model)
    draft = await asyncio.to_thread(manuscript.draft)
    require_something_to_check(draft, name, bool(request.sources))
    return await parts.create_run("audit", name, request), draft


async def _create_bundle_audit(name: str, data: bytes, model: str, parts: Parts) -> Run:
    """Its text is stored with the run, so that any worker can check it without the file."""
    limits = ReadLimits(parts.settings.max_file_mb, parts.settings.max_unpacked_mb)
    bundle, snapshots = await asyncio.to_thread(open_bundle, name, data, limits)
    request = AuditRequest(Manuscript(name, ""), None, (), False, model, bundle)
    run = await parts.create_run("audit", name, request)
    for snapshot in snapshots:
        await asyncio.to_thread(parts.store.snapshots.put, snapshot, owner_name(run.id))
    return run


async def do_audit(run: Run, parts: Parts, draft: Draft | None = None) -> Report:
    """Does what is left of a stored audit. `draft` saves parsing its report again."""
    request = from_json(AuditRequest, run.request)
    draft = draft or await asyncio.to_thread(request.manuscript.draft)
    work = partial(_audit, request, draft, parts)
    return await attempt(run, work, parts)


async def start_recheck(run_id: str, parts: Parts) -> Report:
    runs = parts.store.runs
    parent = await asyncio.to_thread(runs.get, run_id)
    recipe.sources_to_read(await asyncio.to_thread(runs.report, parent.id))
    request = RecheckRequest(parent.id, given_sources(parent))
    run = await parts.create_run("recheck", parent.question, request, parent.id)
    return await do_recheck(run, parts)


async def do_recheck(run: Run, parts: Parts) -> Report:
    """Does what is left of a stored recheck."""
    request = from_json(RecheckRequest, run.request)
    original = await asyncio.to_thread(parts.store.runs.report, request.run)
    work = partial(_recheck, request, original, parts)
    return await attempt(run, work, parts)


def _content(
    report: str | Path | BinaryIO, report_mb: float, bundle_mb: float
) -> tuple[str, str | bytes]:
    """Its name and content. What is past the limit is not read."""

    def read(name: str, file: BinaryIO) -> tuple[str, bytes]:
        data = file.read(int(report_mb * 1_000_000) + 1)
        if is_bundle(name, data):
            data += file.read(max(0, int(bundle_mb * MB) + 1 - len(data)))
        return name, data

    if isinstance(report, str):
        return "the report", report
    if not isinstance(report, Path):
        return read("standard input", report)
    name = normalise(str(report))
    try:
        with report.open("rb") as file:
            return read(name, file)
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from error


async def _audit(request: AuditRequest, draft: Draft, parts: Parts, journal: Journal) -> Report:
    budget = Budget()
    journal.account_for(budget)
    asker = await open_asker(request.model, journal, budget, parts)
    if bundle := request.bundle:
        report = await audit_bundle(bundle, request.manuscript.name, parts.checker, journal)
    else:
        report = await _audit_draft(request, draft, parts, journal)
    if asker is None:
        return report
    settled = iter(await second_opinion(list(report.claims()), report.sources, asker))
    sections = [replace(s, claims=tuple(islice(settled, len(s.claims)))) for s in report.sections]
    metrics = replace(report.metrics, **asdict(journal.spent))
    return scored(replace(report, sections=tuple(sections), metrics=metrics, model=request.model))


async def _audit_draft(
    request: AuditRequest, draft: Draft, parts: Parts, journal: Journal
) -> Report:
    addresses = [source for source in request.sources if is_address(source)]
    opened = await parts.folders([s for s in request.sources if not is_address(s)])
    own = OwnFiles(opened, Path(request.path) if request.path else None)
    async with parts.web() as web:
        shelf = Shelf(own, addresses, web if request.fetch else None, journal, parts.events)
        await shelf.fill(draft)
    # With nothing to check against, no model is loaded or downloaded.
    checker = await parts.checker() if shelf.has_text else Checker(None)
    return await audit(draft, request.manuscript.name, shelf, checker, journal, parts.events)


async def _recheck(
    request: RecheckRequest, original: Report, parts: Parts, journal: Journal
) -> Report:
    checker = await parts.checker()
    async with parts.web(fresh=True) as web:
        typed = set(map(without_extras, request.sources))
        rereader = recipe.Rereader(parts.readers, web, typed, "bundle" not in original.extras)
        return await recipe.recheck(original, rereader, checker, journal, parts.events)
