import io
import json
import shutil
from dataclasses import replace
from pathlib import Path
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st

import citewell
from citewell.api.audit import AuditRequest, create_audit
from citewell.api.resume import resume_run
from citewell.control.events import Events
from citewell.errors import InputError
from citewell.evidence.claims import Check, Claim
from citewell.evidence.codec import from_json
from citewell.evidence.report import Conflict
from citewell.parts import Parts
from citewell.readers.limits import ReadLimits
from citewell.recipes.audit.score import passes
from citewell.recipes.bundle import open_bundle
from citewell.render.bundle import MANIFEST, fingerprint, to_bundle
from citewell.settings import load_settings
from tests.render.reports import (
    AUDIT,
    COPIED,
    FILE,
    FULL,
    LONG,
    OPENED,
    OTHER,
    PAGE,
    REASONED,
    WRITTEN,
    claim,
    quote,
    reading,
    reading_of,
    report_of,
)

QUOTED = [Check("quotation", "passed")]
EXCERPT = claim(LONG, quote(PAGE, LONG), checks=QUOTED)
REPORT = report_of(EXCERPT, WRITTEN)


def packed(report=REPORT, reading_of=reading_of):
    return to_bundle(report, reading_of, lambda remark: None)


def files_of(data):
    archive = ZipFile(io.BytesIO(data))
    return {name: archive.read(name).decode() for name in archive.namelist()}


def zipped(files, method=ZIP_DEFLATED):
    saved = io.BytesIO()
    with ZipFile(saved, "w", method) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return saved.getvalue()


def altered(name, old, new, report=REPORT):
    files = files_of(packed(report))
    assert old in files[name]
    return zipped(files | {name: files[name].replace(old, new, 1)})


def without(name):
    return zipped({key: text for key, text in files_of(packed()).items() if key != name})


def verify(data):
    Path("bundle.zip").write_bytes(data)
    return citewell.verify(Path("bundle.zip"))


def verdicts(audit):
    return [one.verdict for one in audit.claims()]


def test_it_holds_only_cited_text_and_names_the_local_files():
    remarks = []
    files = files_of(to_bundle(FULL, reading_of, remarks.append))
    assert [name for name in files if "/" in name] == ["sources/S1.txt", "sources/S2.txt"]
    assert files["sources/S2.txt"] == FILE.snapshot.text
    assert remarks[0].splitlines()[1:] == ["  /docs/city_history.pdf"]


def test_the_fingerprint_of_version_1_stays_as_it_is():
    assert fingerprint(WRITTEN).startswith("988a1c125d0d9515")


def test_an_untouched_bundle_is_checked_again_in_an_empty_home(store):
    audit = verify(packed(report_of(EXCERPT, WRITTEN, REASONED)))
    assert verdicts(audit) == ["supported", "supported", "inference"]
    assert audit.extras["bundle"]["intact"] and passes(audit)
    assert list(audit.claims())[1].quotes[0].locator == "p. 3"
    assert store.snapshots.reading(audit.source("S2")).snapshot == FILE.snapshot


def test_a_report_of_quotes_needs_no_model(monkeypatch):
    monkeypatch.setenv("CITEWELL_ENTAILMENT_MODEL", "./no-such-model")
    assert passes(verify(packed(report_of(EXCERPT))), strict=True)


def test_an_audit_keeps_its_findings():
    audit = verify(packed(AUDIT))
    assert verdicts(audit) == ["supported", "contradicted"]
    assert audit.extras["bundle"]["intact"]


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (altered("sources/S2.txt", "1931", "1932"), "has changed"),
        (altered("sources/S2.txt", "421", "422"), "has changed"),
        (without("sources/S2.txt"), "is missing"),
        (altered("report.json", "six years", "ten years"), "its quote is not in the text"),
        (altered("report.json", "opened in 1931", "opened in 1913"), "was edited"),
        (altered("report.json", "opened in 1931", "was opened in 1931"), "was edited"),
    ],
    ids=["quoted words", "other words", "no source", "quote", "false claim", "true claim"],
)
def test_a_change_fails_the_claims_that_it_touches_and_names_the_source(data, reason):
    audit = verify(data)
    untouched, touched = audit.claims()
    assert untouched.verdict == "supported"
    assert touched.verdict in ("unsupported", "contradicted")
    assert reason in touched.reason and "S2 (/docs/city_history.pdf)" in touched.reason
    assert not passes(audit)
    assert "The bundle was altered." in audit.to_markdown()


@pytest.mark.parametrize("name", ["report.md", "report.json"])
def test_a_change_outside_the_claims_fails_too(name):
    audit = verify(altered(name, "What is known", "What is hidden"))
    assert audit.notices == (f"The file {name} has changed since the bundle was made.",)
    assert not passes(audit)


def test_a_quote_from_a_source_that_is_not_listed_fails():
    audit = verify(altered("report.json", '"source": "S2"', '"source": "S9"'))
    assert "A quote is not in the text of S9." in audit.notices
    assert "not in the text of S9" in audit.to_markdown()


DENIAL = reading("S1", "/a.md", "A", f"It is not true that {OTHER}")


@pytest.mark.parametrize(
    "forged",
    [
        claim(OTHER, quote(PAGE, LONG)),
        claim(OTHER, quote(PAGE, LONG), checks=QUOTED),
        claim(f"It is false: {LONG}", quote(PAGE, LONG), checks=QUOTED),
        claim(f"{LONG} It is made of gold.", quote(PAGE, LONG), checks=QUOTED),
        claim(OTHER, replace(quote(PAGE, LONG), text=OTHER), checks=QUOTED),
        claim("It is made of gold."),
        Claim(text="So it cost 900 million euros.", verdict="inference"),
    ],
)
def test_stored_verdicts_count_for_nothing_even_with_matching_hashes(forged):
    audit = verify(packed(report_of(COPIED, forged)))
    assert verdicts(audit)[1] in ("partial", "unsupported", "contradicted")


def test_words_cut_from_a_sentence_are_no_quote_of_it(monkeypatch):
    monkeypatch.setenv("CITEWELL_ENTAILMENT_MODEL", "none")
    forged = claim(OTHER, quote(DENIAL, OTHER), checks=QUOTED)
    audit = verify(packed(report_of(forged, sources=(DENIAL.source,)), lambda source: DENIAL))
    assert not passes(audit, strict=True)


CREW = "It has a crew of four."
FERRY = f"""# Ferry: a guide

It is not true that the ferry will be retired in 2027.

## Old ferry

It was sold.

## New ferry

{CREW}"""
SANK = "The ferry sank in March and 40 people drowned"


def labelled(lead, title="Ferry: a guide", checks=QUOTED):
    source = reading("S1", "/docs/boats.md", title, FERRY)
    made = claim(f"{lead}: {CREW}", quote(source, CREW), checks=checks)
    [again] = verify(packed(report_of(made, sources=(source.source,)), lambda _: source)).claims()
    return again


@pytest.mark.parametrize(
    ("lead", "title"),
    [
        ("New ferry", "Ferry: a guide"),
        ("New ferry", "A title from its metadata"),
        ("Ferry: a guide: New ferry", "Ferry: a guide"),
        ("boats", "boats"),
    ],
)
def test_a_quotes_own_title_heading_or_file_name_needs_no_model(lead, title, monkeypatch):
    monkeypatch.setenv("CITEWELL_ENTAILMENT_MODEL", "./no-such-model")
    assert labelled(lead, title).verdict == "supported"


@pytest.mark.parametrize("lead", ["the ferry will be retired in 2027", "Old ferry", "New", SANK])
def test_other_words_before_a_quote_go_to_the_checker(lead, monkeypatch):
    monkeypatch.setenv("CITEWELL_ENTAILMENT_MODEL", "none")
    assert labelled(lead).verdict != "supported"


@pytest.mark.parametrize("checks", [QUOTED, WRITTEN.checks])
def test_a_true_quote_does_not_carry_words_that_the_source_denies(checks):
    assert labelled("the ferry will be retired in 2027", checks=checks).verdict == "contradicted"


def test_no_claim_passes_by_a_title_that_only_the_report_gives():
    again = labelled(SANK, title=SANK)
    assert again.verdict == "unchecked"
    assert again.reason == "it rests on the title of S1, which is not in the bundled text"


def test_a_conflict_is_kept_with_its_reason_worked_out_again():
    conflict = Conflict("It is made of gold.", FULL.conflicts[0].quotes)
    audit = verify(packed(report_of(EXCERPT, conflicts=(conflict,))))
    [again] = audit.conflicts
    assert again.quotes == conflict.quotes and "412" in again.reason and "421" in again.reason
    assert f"S2, p. 3 says: “{OTHER}”" in audit.to_markdown()
    assert passes(audit, strict=True)


def test_an_edited_quote_of_a_conflict_is_not_shown():
    report = report_of(EXCERPT, conflicts=FULL.conflicts)
    audit = verify(altered("report.json", "is 421 metres", "is 999 metres", report))
    assert "A quote of this conflict is not in the text of S2." in audit.to_markdown()
    assert "999 metres" not in audit.to_markdown() and not passes(audit)


def test_a_language_models_opinion_is_not_taken_on_trust(monkeypatch):
    monkeypatch.setenv("CITEWELL_ENTAILMENT_MODEL", "none")
    settled = WRITTEN.with_checks([Check("second opinion", "passed")])
    [again] = verify(packed(report_of(settled))).claims()
    assert again.verdict == "unchecked"
    assert "--model" in again.reason


def test_it_may_be_unpacked_and_packed_again_with_its_folder():
    files = {f"report/{name}": text for name, text in files_of(packed()).items()}
    extras = {"report/.DS_Store": "", "__MACOSX/report/._a": "", "report/notes.txt": "Trust me."}
    audit = verify(zipped(files | extras))
    assert passes(audit, strict=True)
    assert audit.notices == ("Files that were added, and are not checked: notes.txt.",)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "damaged or cut short"),
        (packed()[:900], "damaged or cut short"),
        (zipped({"a.txt": "a"}), "not a Citewell bundle"),
        (zipped(files_of(packed()), ZIP_BZIP2), "packed in an unusual way"),
        (without("report.json"), "report.json is missing"),
        (altered(MANIFEST, '"version": 1', '"version": 2'), "version 2.*upgrade"),
        (altered(MANIFEST, '"claims"', '"other"'), f"{MANIFEST} is not valid"),
        (altered("report.json", "{", "["), "report.json is not valid"),
        (altered("report.json", '"schema": 1', '"schema": 2'), "schema"),
        (altered("report.json", '"id": "S1"', '"id": "../S1"'), "report.json is not valid"),
        (packed(report_of(status="no_evidence")), "no claims to check: the run found no evidence"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bundle_that_cannot_be_read_says_why_and_stores_nothing(data, cause, store):
    with pytest.raises(InputError, match=f"Cannot audit bundle.zip: .*{cause}"):
        verify(data)
    assert store.runs.newest_first() == []


@pytest.mark.parametrize("setting", ["CITEWELL_MAX_FILE_MB", "CITEWELL_MAX_UNPACKED_MB"])
def test_an_oversized_bundle_names_the_limit(setting, monkeypatch):
    monkeypatch.setenv(setting, "0.001")
    with pytest.raises(InputError, match=f"over the limit of 0.001 MB .*{setting}"):
        verify(packed())


def test_the_limit_for_a_report_does_not_apply(monkeypatch):
    monkeypatch.setenv("CITEWELL_MAX_REPORT_MB", "0.0001")
    assert passes(verify(packed()))


@given(st.integers(0, len(packed()) - 1), st.integers(1, 255))
def test_a_damaged_byte_is_refused_or_noticed_or_harmless(place, flip):
    data = bytearray(packed())
    whole, texts = open_bundle("a.zip", bytes(data), ReadLimits())
    data[place % len(data)] ^= flip
    try:
        bundle, snapshots = open_bundle("a.zip", bytes(data), ReadLimits())
    except InputError:
        return
    assert bundle.changed_files or (bundle.report, snapshots) == (whole.report, texts)


def test_a_bundle_cannot_reach_stored_text_or_local_files(store):
    Path("secret.md").write_text(OPENED)
    secret = reading("S2", str(Path("secret.md").resolve()), "Secret", OPENED)
    store.snapshots.put(secret.snapshot, "someone else")
    files = files_of(packed(report_of(COPIED, WRITTEN, sources=(PAGE.source, secret.source))))
    manifest = json.loads(files[MANIFEST])
    unpacked = zipped(files | {MANIFEST: json.dumps(manifest | {"sources": []})})
    assert verify(unpacked).source("S2").snapshot_id is None
    audit = verify(packed(report_of(WRITTEN, sources=(secret.source,)), lambda source: secret))
    assert "on which the bundle was made" in citewell.recheck(audit.id).source("S2").note


async def test_a_queued_audit_needs_the_file_no_longer():
    Path("upload").mkdir()
    Path("upload/file").write_bytes(packed())
    parts = Parts(load_settings(), Events())
    run, _ = await create_audit(Path("upload/file"), (), True, parts)
    shutil.rmtree("upload")
    assert verdicts(await resume_run(run.id, parts)) == ["supported", "supported"]


def test_a_request_from_before_bundles_still_loads():
    stored = (
        '{"manuscript": {"name": "a", "text": "b"}, "path": null, "sources": [], "fetch": true}'
    )
    assert from_json(AuditRequest, stored).bundle is None
