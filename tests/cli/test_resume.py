import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from citewell.cli.main import app
from citewell.errors import InputError

LONG = "The Harbour Bridge is 412 metres long."
RESEARCH = ("research", "How long is the Harbour Bridge?", "--in", "notes.md")


def run(*arguments, stdin=None):
    return CliRunner().invoke(app, arguments, input=stdin, catch_exceptions=False)


def report_of(*arguments, stdin=None):
    return json.loads(run(*arguments, "--json", stdin=stdin).stdout)


@pytest.fixture(autouse=True)
def notes(home, monkeypatch):
    for model in ("RERANKER", "EMBEDDER", "ENTAILMENT_MODEL"):
        monkeypatch.setenv(f"CITEWELL_{model}", "none")
    Path("notes.md").write_text(f"# Bridge\n\n{LONG}\n\n# Ferry\n\nThe ferry sails hourly.")


def test_without_a_terminal_a_review_returns_and_leaves_the_output_file_alone():
    Path("out.md").write_text("My earlier report.")
    waiting = run(*RESEARCH, "--review", "-o", "out.md", stdin="accept\n")
    [stored] = report_of("runs")
    assert (waiting.exit_code, stored["status"]) == (0, "awaiting_feedback")
    assert "The question as asked." in waiting.stdout and "--feedback" in waiting.stdout
    assert Path("out.md").read_text() == "My earlier report."
    assert report_of("resume", stored["id"], "--feedback", "accept")["review"]["stage"] == "sources"
    done = run("resume", stored["id"], "--feedback", "write", "-o", "out.md")
    assert LONG in done.stdout and done.stdout == Path("out.md").read_text()


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_asks_again_after_a_mistake_and_can_leave_the_run_waiting(store):
    keyboard, terminal = os.openpty()
    command = [sys.executable, "-m", "citewell", *RESEARCH, "--review"]
    process = subprocess.Popen(command, stdin=terminal, stdout=terminal, stderr=terminal)
    os.close(terminal)
    screen = b""
    for asked, typed in enumerate([b"drop 7\n", b"\n", b"\x04"], 1):
        while screen.count(b"Feedback (Enter") < asked:
            screen += os.read(keyboard, 4096)
        os.write(keyboard, typed)
    assert process.wait() == 0
    os.close(keyboard)
    assert b"There is no query 7" in screen and b"Sources to Write From" in screen
    assert [stored.status for stored in store.runs.newest_first()] == ["awaiting_feedback"]


def test_a_finished_run_is_printed_or_deepened():
    report = report_of(*RESEARCH)
    assert report_of("resume", report["id"][:6]) == report
    deeper = report_of("resume", report["id"], "--feedback", "also cover the ferry")
    assert "The ferry sails hourly." in json.dumps(deeper["sections"])
    assert [stored["parent"] for stored in report_of("runs")] == [report["id"], None]


def test_a_run_with_no_evidence_fails_again():
    assert run("resume", report_of("research", "Hello", "--in", "notes.md")["id"]).exit_code == 1


def test_a_bad_output_path_is_refused_before_the_feedback_is_used():
    waiting = report_of(*RESEARCH, "--review")
    with pytest.raises(InputError):
        run("resume", waiting["id"], "--feedback", "accept", "-o", "out.unknown")
    assert report_of("show", waiting["id"]) == waiting


def test_an_audit_and_a_recheck_are_resumed_but_take_no_feedback(store):
    claims = f"{LONG}\n\n{LONG.replace('412', '421')}"
    audit = report_of("verify", "-", "--source", "notes.md", stdin=claims)
    for report, status in ((audit, 1), (report_of("recheck", audit["id"]), 0)):
        sql = "UPDATE runs SET status = 'interrupted', report = NULL WHERE id = ?"
        store.database.execute(sql, report["id"])
        resumed = run("resume", report["id"], "--json")
        assert json.loads(resumed.stdout)["sections"] == report["sections"]
        assert resumed.exit_code == status
    with pytest.raises(InputError, match="Only research takes feedback"):
        run("resume", audit["id"], "--feedback", "also cover ferries")
