import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from citewell.cli.main import app
from citewell.errors import InputError
from citewell.evidence.sources import Snapshot

TEXT = "# Bridge\n\nThe Harbour Bridge is 412 metres long. β"


def run(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


@pytest.fixture
def report(home, monkeypatch):
    for model in ("RERANKER", "EMBEDDER"):
        monkeypatch.setenv(f"CITEWELL_{model}", "none")
    Path("notes.md").write_text(TEXT, encoding="utf-8")
    result = run("research", "How long is the Harbour Bridge?", "--in", "notes.md", "--json")
    return json.loads(result.stdout)


def test_no_runs():
    assert json.loads(run("runs", "--json").stdout) == []
    assert (run("runs").stdout, "No runs yet" in run("runs").stderr) == ("", True)


def test_runs_are_listed_newest_first(report, store):
    newer = store.runs.create("research", "Why? " * 100, "{}")
    store.runs.acquire(newer.id)
    listed = [(row["id"], row["status"]) for row in json.loads(run("runs", "--json").stdout)]
    assert listed == [(newer.id, "running"), (report["id"], "complete")]
    first, second = run("runs").stdout.splitlines()
    assert first.endswith("…") and second.endswith(report["question"])


def test_show_gives_the_report_and_its_sources_as_they_were(report):
    Path("notes.md").unlink()
    assert json.loads(run("show", report["id"][:5], "--json").stdout) == report
    assert run("show", report["id"], "-o", "out.md").stdout == Path("out.md").read_text("utf-8")
    assert run("show", report["id"], "--source", "s1").stdout == TEXT
    with pytest.raises(InputError, match=r"no source S9\. Its sources: S1"):
        run("show", report["id"], "--source", "S9")


def test_show_says_why_a_run_failed(store):
    failed = store.runs.create("research", "Why?", "{}")
    store.runs.abandon(store.runs.acquire(failed.id), "failed", "No credit left.")
    assert "No credit left." in run("show", failed.id).stdout


def test_delete_takes_the_run_and_its_expired_pages(report, store):
    store.cache.put("page", "value", 0, Snapshot("An expired page."))
    assert json.loads(run("delete", report["id"][:5], "--json").stdout) == {"deleted": report["id"]}
    assert store.database.execute("SELECT count(*) FROM steps") == [(0,)]
    # The file is still indexed.
    assert store.database.execute("SELECT text FROM texts") == [(TEXT,)]
    with pytest.raises(InputError, match="There is no run"):
        run("show", report["id"])
