import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from citewell.cli.main import app
from citewell.render.export import suffixes

COMMANDS = list(get_command(app).commands)


def run(*arguments, **env):
    return CliRunner().invoke(app, arguments, env=env, prog_name="citewell")


def offered(line):
    place = str(len(line.split(" ")) - 1)
    result = run(_CITEWELL_COMPLETE="complete_bash", COMP_WORDS=line, COMP_CWORD=place)
    assert result.exit_code == 0, result.output
    return result.stdout.split()


def test_the_help_starts_with_the_main_commands_and_cuts_no_summary():
    text = run("--help").stdout.partition("Start here:\n")[2]
    listed = [line.split()[0] for line in text.partition("Options:")[0].splitlines() if line]
    assert listed[:2] == ["research", "verify"]
    assert set(COMMANDS) <= set(listed) and "..." not in text


@pytest.mark.parametrize("name", COMMANDS)
def test_each_help_has_an_example_and_explains_every_parameter(name):
    text = run(name, "--help").stdout
    assert f"\n  citewell {name}" in text
    assert max(map(len, text.splitlines())) <= 80
    for parameter in get_command(app).commands[name].params:
        assert parameter.help
        assert parameter.param_type_name == "argument" or parameter.opts[0] in text


def test_the_help_imports_no_heavy_library():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "citewell", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"asyncio", "httpx2", "numpy", "rich", "citewell.parts"}


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["Who runs billing?"], "citewell research 'Who runs billing?'"),
        (["reserch", "Who?"], "Did you mean 'research'"),
        (["research", "Who", "runs", "billing?"], "'runs billing?'. Put quotation marks"),
        (["research", "Who?", "notes/"], "--in before each file"),
        (["research", "Who?", "--source", "notes/"], "Did you mean --in?"),
        (["verify", "draft.md", "--in", "notes/"], "Did you mean --source?"),
        (["research", "Who?", "--in"], "requires an argument"),
    ],
)
def test_a_common_mistake_gets_advice(arguments, advice):
    result = run(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert advice in result.stderr


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("citewell res", ["research", "resume"]),
        ("citewell research Why --ro", ["--rounds"]),
        ("citewell research Why not --ro", ["--rounds"]),
        ("citewell research Why --depth d", ["deep"]),
        ("citewell research Why --provider t", ["tavily"]),
        ("citewell post 3f2a --for ", ["linkedin", "x"]),
        ("citewell research Why --in ", []),
    ],
)
def test_the_shell_completes(line, expected):
    assert offered(line) == expected


def test_the_shell_offers_only_formats_that_exist():
    formats = {f".{name}" for name in offered("citewell batch list.txt --format ")}
    assert formats == set(suffixes("research")) - {".markdown", ".txt"}


def test_the_shell_completes_run_ids_and_is_silent_about_bad_settings(store):
    stored = store.runs.create("research", "Why?", "{}")
    assert offered(f"citewell show {stored.id[:2]}") == [stored.id]
    Path("citewell.toml").write_text("model = = =")
    assert offered("citewell show ") == []


@pytest.mark.parametrize("command", [("research", ""), ("brief", ""), ("folder", "missing")])
def test_a_key_alone_gets_the_flag_that_would_use_it(command):
    assert "add --model anthropic" in run(*command, ANTHROPIC_API_KEY="sk-1").stderr
    assert "add --model" not in run(*command, "--model", "none", ANTHROPIC_API_KEY="sk-1").stderr
