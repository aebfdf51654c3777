import io
import json
import os
import select
import signal
import subprocess
import sys
from collections import namedtuple
from unittest.mock import Mock

import pytest

from citewell.assistant.options import ChatOptions
from citewell.cli.chat_session import converse
from citewell.cli.main import main
from tests.assistant.conftest import world  # noqa: F401
from tests.assistant.world import MODEL, calls
from tests.fakes.language_models import Answer

# ruff: noqa: F811
Outcome = namedtuple("Outcome", "status out err")


@pytest.fixture
def chat(world, monkeypatch, capsys):
    def chat(*arguments, stdin=""):
        monkeypatch.setattr("sys.argv", ["citewell", "chat", *arguments])
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        with pytest.raises(SystemExit) as end:
            main()
        return Outcome(end.value.code, *capsys.readouterr())

    return chat


def test_a_thread_goes_on_from_command_to_command(chat):
    first = chat("How is the weather in Bangalore?", "--thread", "trip")
    assert first.status == 0 and "27.4 °C. [S1]" in first.out and "Open-Meteo" in first.out
    assert "no language model" in first.err
    second = chat("And in Dubai?", "--thread", "trip")
    assert "38.1 °C. [S2]" in second.out and "no language model" not in second.err
    third = json.loads(chat("--thread", "trip", "--json", stdin="Which is hotter?\n").out)
    assert third["answer"].startswith("Dubai is hotter than Bangalore. [S2][S1]")
    assert (third["kind"], third["thread"], third["tool_calls"]) == ("chat", "trip", [])
    fresh = chat("Which is hotter?")
    assert (fresh.status, "Dubai" in fresh.out, "--thread" in fresh.err) == (0, False, True)

    threads = json.loads(chat("--list", "--json").out)
    assert [thread["turns"] for thread in threads] == [1, 3]
    assert chat("--delete", "trip").status == 0 and "trip" not in chat("--list").out


def test_each_piped_line_is_a_message_or_a_command(chat, world):
    said = Answer("17 times 23 is 391. 2 plus 2 is 5.", thinking="Let me multiply.")
    world.script(calls("calculate", expression="17 * 23"), said)
    lines = "/thinking\nWhat is 17 times 23?\n\n/nope\n/quotes\n/quit\nNever read"
    outcome = chat("--model", MODEL, stdin=lines)
    assert "17 times 23 is 391. [S1]" in outcome.out and "“17 * 23 = 391”" in outcome.out
    assert "is 5" not in outcome.out + outcome.err and "1 sentence was withheld" in outcome.err
    assert "Let me multiply." in outcome.err and "multiply" not in outcome.out
    assert outcome.status == 2 and "no command /nope" in outcome.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "no message"),
        ([" "], "empty"),
        (["x" * 10_001], "limit"),
        (["Hi", "--in", "nowhere"], "nowhere"),
        (["Hi", "--run", "abc"], "no run"),
        (["Hi", "--thread", ""], "name"),
        (["Hi", "--model", "anthropic"], "ANTHROPIC_API_KEY"),
        (["Hi", "--allow-tool", "rm"], "rm"),
        (["Hi", "--list"], "only one"),
        (["--delete", "none"], "no thread"),
    ],
)
def test_bad_input(chat, arguments, cause):
    outcome = chat(*arguments)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert cause in outcome.err


def test_a_greeting_is_answered_but_is_no_evidence(chat, world):
    outcome = chat("Hello!")
    assert (outcome.status, outcome.out[:6], world.engine.log) == (1, "Hello.", [])


def test_a_tools_failure_is_printed_once(chat, world):
    world.script(calls("weather", city="Xqzville"), "Could you spell it? I see no such city.")
    outcome = chat("Weather in Xqzville?", "--model", MODEL)
    assert "tool failed" in outcome.out and "tool failed" not in outcome.err
    world.script(calls("weather", city="Xqzville"), "I could not find that.")
    outcome = chat("Weather in Xqzville?", "--model", MODEL)
    assert "tool failed" in outcome.err and "tool failed" not in outcome.out


def test_ctrl_c_clears_a_half_typed_line(chat, monkeypatch):
    monkeypatch.setattr("builtins.input", Mock(side_effect=[KeyboardInterrupt, "Hi", EOFError]))
    monkeypatch.setattr("citewell.cli.chat_session.exit_at_once", pytest.fail)
    monkeypatch.setattr("sys.stdin", Mock(isatty=lambda: True))
    assert converse(None, ChatOptions("test"), [], False, True, False) == 0
    assert input.call_count == 3


def test_citewells_own_server(chat, world):
    world.script(calls("list_runs"), "Okay.")
    lines = "/tools\n/resources\n/prompts\n/resource citewell://status\n/prompt research_folder x"
    server = f"{sys.executable} -m citewell mcp"
    outcome = chat("--mcp", server, "--model", MODEL, stdin=lines)
    assert outcome.status == 0, outcome.err
    for text in ("citewell_research", "asks first", "research_directory=…", "allowed_folders"):
        assert text in outcome.out
    assert "in the folder x" in world.prompt and "total: 0" in world.prompt


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_ctrl_c_stops_an_answer_but_not_the_chat(world):
    world.script(Answer("Hello! Let me think ab", end="stalled"))
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "citewell", "chat", "--model", MODEL]

    def wait_for(text):
        seen = b""
        while text not in seen:
            assert select.select([ours], [], [], 120)[0], seen
            seen += os.read(ours, 1000)

    with subprocess.Popen(
        command,
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
    ) as process:
        try:
            wait_for(b"> ")
            os.write(ours, b"Hi\n")
            wait_for(b"Hello!")
            process.send_signal(signal.SIGINT)
            wait_for(b"> ")
            os.write(ours, b"/quit\n")
            assert process.wait(120) == 0
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
