import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from citewell.cli.main import app
from citewell.errors import InputError

LONG = "The Harbour Bridge is 412 metres long."


def run(*arguments, stdin=None):
    return CliRunner().invoke(app, arguments, input=stdin, catch_exceptions=False)


@pytest.fixture(autouse=True)
def notes(home):
    Path("notes.md").write_text(LONG)


def test_a_contradicted_claim_fails_and_the_audit_is_stored():
    Path("draft.md").write_text(f"{LONG}\n\n{LONG.replace('412', '421')}")
    result = run("verify", "draft.md", "--source", "notes.md", "--json", "-o", "audit.md")
    audit = json.loads(result.stdout)
    assert (result.exit_code, audit["kind"], audit["score"]["percent"]) == (1, "audit", 50)
    assert "Line 3" in Path("audit.md").read_text()
    assert run("show", audit["id"]).stdout == Path("audit.md").read_text()
    assert run("show", audit["id"], "--source", "S1").stdout == LONG


def test_an_unchecked_claim_fails_only_when_strict():
    text = f"{LONG} [1]\n\n[1] http://127.0.0.1/bridge"
    assert run("verify", "-", "--no-fetch", stdin=text).exit_code == 0
    assert run("verify", "-", "--no-fetch", "--strict", stdin=text).exit_code == 1


def test_a_recheck_fails_once_a_quote_is_lost():
    audit = json.loads(run("verify", "-", "--source", "notes.md", "--json", stdin=LONG).stdout)
    assert run("recheck", audit["id"]).exit_code == 0
    Path("notes.md").write_text("Apples are sweet.")
    result = run("recheck", audit["id"][:6])
    assert result.exit_code == 1
    assert "Lost their quote" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.md"], "Cannot read missing.md: No such file"),
        (["."], "Cannot read .: "),
        (["notes.md", "--source", "missing"], "no file or folder missing"),
        (["notes.md", "-o", "notes.md"], "the run reads it"),
        (["http://127.0.0.1/report"], "takes a file"),
    ],
)
def test_bad_usage_names_its_cause(arguments, cause):
    with pytest.raises(InputError, match=cause):
        run("verify", *arguments)
    assert Path("notes.md").read_text() == LONG
