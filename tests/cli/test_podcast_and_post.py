import json
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from citewell.cli.main import main
from citewell.inference.speech_sound import from_wav
from tests.fakes.language_models import language_model
from tests.fakes.researcher import Researcher
from tests.fakes.speech import refusal, speech_service
from tests.recipes.retelling.runs import FACTS, quoting

RESEARCH = ("research", "How long is the Harbour Bridge?", "--in", "notes.md")
SPOKEN = "four hundred twelve metres"


@pytest.fixture(autouse=True)
def notes(home, monkeypatch):
    for model in ("RERANKER", "EMBEDDER", "ENTAILMENT_MODEL"):
        monkeypatch.setenv(f"CITEWELL_{model}", "none")
    Path("notes.md").write_text(f"# Bridge\n\n{FACTS[0]}\n\n# Ferry\n\nThe ferry sails hourly.")


@pytest.fixture
def citewell(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["citewell", *arguments])
        with pytest.raises(SystemExit) as ending:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(status=ending.value.code, out=out, err=err)

    return run


@pytest.fixture
def speech(monkeypatch):
    with speech_service() as fake:
        for name, value in fake.environment.items():
            monkeypatch.setenv(name, value)
        yield fake


def test_research_podcast_and_post_in_one_command(citewell, speech, store):
    done = citewell(*RESEARCH, "--podcast", "ep.wav", "--post", "post.txt", "--json")
    report = json.loads(done.out)
    assert (done.status, report["kind"]) == (0, "research") and "Recording" in done.err
    assert from_wav(Path("ep.wav").read_bytes()).seconds > 1
    assert {request["voice"] for request in speech.requests} == {"nova", "onyx"}
    assert SPOKEN in Path("ep.script.md").read_text() and FACTS[0] in Path("post.txt").read_text()
    made = [(run.kind, run.parent) for run in store.runs.newest_first()[:2]]
    assert made == [("podcast", report["id"]), ("post", report["id"])]


def test_plain_output_json_and_the_stored_run_agree(citewell):
    parent = quoting()
    post = json.loads(citewell("post", parent, "--for", "x", "--json").out)
    assert (post["schema"], post["post"]["platform"]) == (1, "x")
    assert citewell("post", parent, "--for", "x").out == post["post"]["text"] + "\n"
    assert citewell("resume", post["id"]).out == post["post"]["text"] + "\n"
    printed = citewell("podcast", parent, "-o", "ep.md").out
    assert printed == Path("ep.md").read_text()
    assert "**Host B:**" in printed and "## Show Notes" in printed
    assert FACTS[0] in citewell("show", post["id"]).out


@pytest.mark.parametrize(("module", "file"), [("piper", "ep.wav"), ("lameenc", "ep.mp3")])
def test_without_the_extra_the_script_is_still_saved(citewell, monkeypatch, module, file):
    monkeypatch.setitem(sys.modules, module, None)
    done = citewell("podcast", quoting(), "-o", file)
    assert done.status == 2 and 'pip install ".[audio]"' in done.err
    assert SPOKEN in Path("ep.script.md").read_text() and not Path(file).exists()


def test_a_missing_extra_is_named_before_the_research(citewell, monkeypatch):
    monkeypatch.setitem(sys.modules, "piper", None)
    done = citewell(*RESEARCH, "--podcast", "ep.wav")
    assert 'pip install ".[audio]"' in done.err.splitlines()[0] and done.status == 2
    assert SPOKEN in Path("ep.script.md").read_text()


def test_a_script_is_no_source_and_a_post_that_would_be_one_is_named(citewell):
    research = (*RESEARCH[:-1], ".")
    done = citewell(*research, "--podcast", "ep.txt", "--post", "post.txt")
    assert "will read post.txt as a source" in done.err and done.err.count("as a source") == 1
    Path(".gitignore").write_text("post.txt")
    again = json.loads(citewell(*research, "--json").out)
    assert [Path(source["uri"]).name for source in again["sources"]] == ["notes.md"]


def test_a_failed_recording_loses_nothing_and_can_be_made_later(citewell, speech, store):
    Path("ep.mp3").write_bytes(b"last week's")
    speech.failures = [refusal(503, "Busy", headers={"retry-after": "0"})] * 3
    failed = citewell("podcast", quoting(), "-o", "ep.mp3")
    assert failed.status == 3 and Path("ep.mp3").read_bytes() == b"last week's"
    assert Path("ep.script.md").read_text() == failed.out
    advice = failed.err.partition("To record it later: citewell ")[2].splitlines()[0]
    assert citewell(*advice.split()).out == failed.out
    assert Path("ep.mp3").read_bytes()[0] == 0xFF and len(store.runs.newest_first()) == 2


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--podcast ep.ogg", "must be .mp3, .wav"),
        ("--post post.mp3", "must be .md, .txt"),
        ("--podcast gone/ep.mp3", "Cannot write gone"),
        ("--podcast folder.wav", "it is a folder"),
        ("--post a.md -o ./a.md", "written twice"),
        ("--podcast ep.mp3 --post ep.script.md", "written twice"),
    ],
)
def test_a_bad_destination_fails_before_research(citewell, store, flags, cause):
    Path("folder.wav").mkdir()
    done = citewell(*RESEARCH, *flags.split())
    assert done.status == 2 and cause in done.err and not store.runs.newest_first()


def test_no_evidence_yields_neither(citewell):
    question = "What is the boiling point of nitrogen?"
    done = citewell("research", question, "--in", "notes.md", "--podcast", "a.md", "--post", "b.md")
    assert done.status == 1 and "No evidence" in done.out and "no podcast or post" in done.err
    assert [path.name for path in Path().iterdir()] == ["notes.md"]


def test_after_a_review_resume_makes_them(citewell, store):
    waiting = citewell(*RESEARCH, "--review", "--post", "post.txt")
    assert "give --post to `resume`" in waiting.err and not Path("post.txt").exists()
    [run] = store.runs.newest_first()
    citewell("resume", run.id, "--feedback", "accept")
    assert citewell("resume", run.id, "--feedback", "write", "--post", "post.txt").status == 0
    assert FACTS[0] in Path("post.txt").read_text()


@pytest.mark.parametrize(("limit", "calls"), [((), 1), (("--max-tokens", "100"), 0)])
def test_the_chain_keeps_the_model_and_the_limits(citewell, monkeypatch, limit, calls):
    post = {"opening_question": "", "post": [{"text": FACTS[0], "quote_ids": ["Q1"]}]}
    with language_model(Researcher(greeting=lambda request: post)) as fake:
        for name, value in fake.environment("anthropic").items():
            monkeypatch.setenv(name, value)
        done = citewell(*RESEARCH, "--model", "anthropic", "--post", "post.json", *limit)
    made = json.loads(Path("post.json").read_text())
    assert (done.status, made["metrics"]["llm_calls"]) == (0, calls)
    assert FACTS[0] in made["post"]["text"]
