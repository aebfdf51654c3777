import asyncio
import json
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from citewell.cli import output
from citewell.cli.main import app
from citewell.control.events import Events
from citewell.errors import InputError
from citewell.evidence.report import report_from_dict
from citewell.parts import Parts
from citewell.render.export import render, suffixes
from citewell.settings import load_settings
from tests.fakes.language_models import language_model
from tests.fakes.researcher import Researcher

LONG = "The Harbour Bridge is 412 metres long."
RESEARCH = ("research", "How long is the Harbour Bridge?", "--in", "docs", "-q")
CAFES = str(Path(__file__).parents[2] / "examples" / "cafes")
BRIEF = ("brief", "cafes", "--competitor", "Blue Fern", "--competitor", "Tamper", "--in", CAFES)


def run(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def as_json(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


@pytest.fixture(autouse=True)
def docs(home, monkeypatch):
    monkeypatch.setenv("CITEWELL_EMBEDDER", "none")
    Path("docs").mkdir()
    Path("docs/bridge.md").write_text(LONG)


@pytest.fixture
def elsewhere(monkeypatch, tmp_path):
    def move():
        shutil.rmtree("docs")
        monkeypatch.setenv("CITEWELL_HOME", str(tmp_path))

    return move


def test_no_format_saved_in_a_researched_folder_becomes_evidence():
    Path("draft.md").write_text(LONG)
    runs = {
        "research": as_json(*RESEARCH),
        "audit": as_json("verify", "draft.md", "--source", "docs"),
        "brief": as_json(*BRIEF),
    }
    for kind, report in runs.items():
        for suffix in suffixes(kind):
            assert run("show", report["id"], "-o", f"docs/{kind}{suffix}").exit_code == 0
    [folder] = asyncio.run(Parts(load_settings(), Events()).folders(["docs"]))
    assert [Path(path).name for path in folder.stamps] == ["bridge.md"]


@pytest.mark.parametrize("command", [RESEARCH, BRIEF, ("verify", "draft.md", "--source", "docs")])
def test_a_bundle_names_its_files_and_passes_on_another_machine(command, elsewhere):
    Path("draft.md").write_text(LONG)
    made = run(*command, "-o", "bundle.zip", "--json")
    report = report_from_dict(json.loads(made.stdout))
    claims = [claim for claim in report.claims() if not claim.is_blank]
    assert f"local files:\n  {report.sources[0].uri}" in made.stderr
    elsewhere()
    result = run("verify", "bundle.zip", "--strict")
    assert result.exit_code == 0
    assert f"matches its hashes. Supported: {len(claims)} of {len(claims)}" in result.stdout


def test_a_language_models_report_gets_the_same_verdicts_without_it(monkeypatch, elsewhere):
    with language_model(Researcher()) as fake:
        for name, value in fake.environment("anthropic").items():
            monkeypatch.setenv(name, value)
        report = as_json(*RESEARCH, "--model", "anthropic", "-o", "bundle.zip")
    elsewhere()
    before, after = map(report_from_dict, (report, as_json("verify", "bundle.zip")))
    assert [c.verdict for c in after.claims()] == [c.verdict for c in before.claims()] != []


def test_a_cell_that_was_moved_to_another_competitor_is_doubted(store):
    report = as_json(*BRIEF)
    cell = report["sections"][0]["claims"][0]
    cell["cell"]["row"] = "Tamper"
    Path("forged.zip").write_bytes(
        render(report_from_dict(report), ".zip", store.snapshots.reading)
    )
    moved = as_json("verify", "forged.zip")["sections"][0]["claims"][0]
    assert moved["verdict"] != "supported"
    assert ("subject", "failed") in [(check["name"], check["outcome"]) for check in moved["checks"]]


def test_a_word_file_is_audited_by_its_footnotes():
    run(*RESEARCH, "-o", "report.docx")
    audit = as_json("verify", "report.docx", "--source", "docs")
    assert (audit["score"]["claims"], audit["score"]["percent"]) == (1, 100)


def test_our_own_files_that_mix_claims_with_quotes_point_to_their_bundle():
    Path("draft.md").write_text(LONG)
    made = as_json(*RESEARCH)["id"]
    others = [("verify", "draft.md", "--source", "docs"), ("recheck", made)]
    run("show", made, "-o", "bundle.zip")
    audits = [as_json(*command)["id"] for command in (*others, ("verify", "bundle.zip"))]
    files = [(made, "pdf"), (made, "html")]
    files += [(audit, suffix) for audit in audits for suffix in ("md", "docx", "pdf", "html")]
    for run_id, suffix in files:
        run("show", run_id, "-o", f"own.{suffix}")
        with pytest.raises(InputError, match=f"citewell show {run_id} -o bundle.zip"):
            run("verify", f"own.{suffix}", "--source", "docs")


def test_a_briefs_word_file_is_audited_row_by_row():
    run(*BRIEF, "-o", "brief.docx")
    audit = report_from_dict(as_json("verify", "brief.docx", "--source", CAFES))
    rows = [claim.text for claim in audit.claims() if "|" in claim.text]
    assert {row.partition(" | ")[0] for row in rows} == {"Blue Fern", "Tamper"}


def test_a_bundle_takes_no_other_sources():
    Path("bundle.zip").touch()
    with pytest.raises(InputError, match="leave out --source"):
        run("verify", "bundle.zip", "--source", "docs")


@pytest.mark.parametrize("command", [RESEARCH, BRIEF, ("verify", "docs/bridge.md")])
@pytest.mark.parametrize("name", ["report.odt", "missing/report.pdf"])
def test_a_bad_destination_fails_before_a_run_is_stored(command, name, store):
    with pytest.raises(InputError, match="Cannot write"):
        run(*command, "-o", name)
    assert store.runs.newest_first() == []


def test_if_saving_fails_the_report_is_printed_and_the_old_file_kept(monkeypatch, store):
    def fail(*_):
        raise InputError("The disk is full.")

    Path("report.pdf").write_text("old")
    monkeypatch.setattr(output, "render", fail)
    result = CliRunner().invoke(app, [*RESEARCH, "-o", "report.pdf"])
    [stored] = store.runs.newest_first()
    assert LONG in result.stdout
    assert str(result.exception).startswith("The disk is full.")
    assert str(result.exception).endswith(f"citewell show {stored.id} -o FILE.pdf")
    assert Path("report.pdf").read_text() == "old"


def test_no_command_saves_over_a_source(store):
    Path("draft.md").write_text(LONG)
    Path("outside.md").write_text("Trams run at night.")
    Path("docs/linked.md").symlink_to("../outside.md")
    Path("alias.md").symlink_to("docs/bridge.md")
    Path("docs/.unread.md").write_text("Mine.")
    Path("docs/talk.mp3").write_text("Mine.")
    made = as_json(*RESEARCH)["id"]
    post, audit = as_json("post", made)["id"], as_json("verify", "draft.md", "--source", "docs")
    before = {path: path.read_bytes() for path in Path().rglob("*.m*")}
    on_run = [(name, made) for name in ("show", "post", "podcast", "resume", "recheck")]
    commands = [
        *((*command, "-o") for command in on_run),
        (*RESEARCH, "-o"),
        (*RESEARCH, "--post"),
        ("resume", made, "--podcast"),
        ("show", post, "-o"),
        ("show", made, "--source", "S1", "-o"),
        ("brief", "bridges", "--competitor", "Harbour", "--in", "docs", "-o"),
        ("verify", "draft.md", "--source", "docs", "-o"),
    ]
    names = ["docs/bridge.md", "alias.md", "outside.md", "docs/.unread.md"]
    cases = [(*command, name) for command in commands for name in names[:2]]
    cases += [(*RESEARCH, "-o", name) for name in names[2:]]
    cases += [
        ("podcast", made, "-o", "docs/talk.mp3"),
        ("show", audit["id"], "-o", "draft.md"),
        (*RESEARCH, "--instructions", "draft.md", "-o", "draft.md"),
        ("research", "How long?", "--in", "draft.md", "-o", "draft.md"),
    ]
    for arguments in cases:
        with pytest.raises(InputError, match=r"Cannot write .* Choose another name"):
            run(*arguments)
    assert len(store.runs.newest_first()) == 3
    assert before == {path: path.read_bytes() for path in before}


def test_its_own_files_in_a_researched_folder_can_be_saved_again():
    made = as_json(*RESEARCH)["id"]
    commands = [("show", made, "-o", f"docs/report{suffix}") for suffix in suffixes("research")]
    commands += [(*RESEARCH, "-o", "docs/report.md"), ("post", made, "-o", "docs/post.txt")]
    for arguments in commands * 2:
        assert run(*arguments).exit_code == 0


def test_a_link_given_as_the_destination_is_followed():
    Path("link.md").symlink_to("report.md")
    run(*RESEARCH, "-o", "link.md")
    assert Path("link.md").is_symlink() and LONG in Path("report.md").read_text()
