"""What users stored with a released format opens whole. Never make these fixtures again.

They hold runs on a copy of examples/larkspur that is gone.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from typer.testing import CliRunner

import citewell
from citewell.cli.main import app
from citewell.evidence.text import sha256
from tests.documents import LARKSPUR

FORMAT_1 = Path(__file__).parent / "fixtures" / "format-1"
REPORTS = list(map(json.loads, (FORMAT_1 / "reports.jsonl").read_bytes().splitlines()))
WAITING = next(report["id"] for report in REPORTS if report["status"] == "awaiting_feedback")


def run(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


@pytest.fixture
def old_home(home):
    shutil.copytree(FORMAT_1 / "home", home, dirs_exist_ok=True)
    return home


def holds(new, old):
    """A later release may add fields, and nothing else."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_every_run_is_listed(old_home):
    listed = [(row["id"], row["status"]) for row in json.loads(run("runs", "--json"))]
    assert listed == [(report["id"], report["status"]) for report in REPORTS]


@pytest.mark.parametrize("report", REPORTS, ids=lambda report: report["id"])
def test_a_report_opens_with_the_text_behind_every_quote(old_home, report):
    assert holds(json.loads(run("show", report["id"], "--json")), report)
    texts = {s["id"]: run("show", report["id"], "--source", s["id"]) for s in report["sources"]}
    assert [sha256(text) for text in texts.values()] == [s["sha256"] for s in report["sources"]]
    for claim in (claim for section in report["sections"] for claim in section["claims"]):
        for quote in claim["quotes"]:
            assert texts[quote["source"]][quote["start"] : quote["end"]] == quote["text"]


def test_a_run_that_was_waiting_goes_on(old_home):
    with closing(sqlite3.connect(old_home / "citewell.db")) as database, database:
        moved = "UPDATE runs SET request = json_set(request, '$.sources[0]', ?)"
        database.execute(moved, [str(LARKSPUR)])
    for _ in range(2):
        report = json.loads(run("resume", WAITING, "--feedback", "accept", "--json"))
    assert report["status"] == "complete"
    assert "Tomas Okonkwo" in report["sections"][0]["claims"][0]["text"]


def test_a_bundle_passes_every_check_again():
    audit = citewell.verify(FORMAT_1 / "bundle.zip")
    assert audit.to_dict()["bundle"]["intact"]
    assert [claim.verdict for claim in audit.claims()] == ["supported", "supported"]
