"""The command's flags for language models."""

import io
import json
import sys

import pytest

from citewell.cli.main import main
from tests.fakes.researcher import Researcher


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def research(desk, monkeypatch, capsys):
    def run(*flags, question=desk.question, script=None):
        desk.fake.script = script or Researcher()
        arguments = ["research", question, "--in", str(desk.larkspur), *flags]
        monkeypatch.setattr(sys, "argv", ["citewell", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


def test_a_key_alone_sends_nothing_but_shows_the_flag(research, desk):
    status, _, errors = research()
    assert status == 0 and "--model anthropic" in errors and not desk.fake.requests
    assert "--model" not in research("--model", "none")[2]


def test_the_flags_reach_the_model_and_the_stored_run(research, desk, tmp_path, store):
    (tmp_path / "style.txt").write_text("Be blunt.", encoding="utf-16")
    flags = ["--audience", "the board", "--language", "Dutch", "--max-tokens", "90000"]
    status, output, errors = research(
        "--model", "anthropic", "--instructions", str(tmp_path / "style.txt"), "--json", *flags
    )
    assert status == 0 and json.loads(output)["metrics"]["llm_calls"] and "tokens in" in errors
    assert "Write in Dutch. The reader: the board." in desk.asked("summary")[0].system
    stored = json.loads(store.runs.newest_first()[0].request)
    assert (stored["instructions"], stored["max_tokens"]) == ("Be blunt.", 90000)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--instructions", "absent.txt"], "Cannot read --instructions"),
        (["--instructions", "."], "Cannot read --instructions"),
        (["--fast-model", "anthropic"], "name the writer with --model"),
        (["--model", "gpt"], "provider:name"),
        (["--model", "anthropic", "--max-tokens", "-1"], "--max-tokens"),
        (["--audience", "x" * 400], "--audience takes at most"),
    ],
)
def test_bad_flags_get_one_line(research, flags, cause):
    status, output, errors = research("--quiet", *flags)
    assert (status, output) == (2, "") and cause in errors and errors.count("\n") == 1


def test_on_a_terminal_a_vague_question_gets_scoping_questions(research, desk, monkeypatch):
    asked = ["Which service?", "Which year?", "For whom?", "And a fourth?"]
    script = Researcher(scope=lambda request: {"scoping_questions": asked})
    research("--model", "anthropic", question="billing", script=script)
    assert not desk.asked("scope")

    desk.fake.requests.clear()
    monkeypatch.setattr(sys, "stdin", Terminal("Invoices\n\nAuditors\nUnread\n"))
    monkeypatch.setattr(sys, "stderr", Terminal())
    _, output, _ = research("--model", "anthropic", question="billing", script=script)
    prompt = desk.asked("plan")[0].prompt
    assert "Which service? Invoices" in prompt and "For whom? Auditors" in prompt
    assert "Which year?" not in prompt and "Unread" not in prompt
    assert f"{len(desk.fake.requests)} model calls" in output
