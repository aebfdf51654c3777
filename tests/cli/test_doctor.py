import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from citewell.api import doctor
from citewell.cli.main import app
from citewell.settings import load_settings
from tests.fakes import language_models
from tests.fakes.search import KEY, NAMES, Search, environment
from tests.fakes.server import closed_port, serve
from tests.fakes.sites import Sites, never_answers

KEYLESS = ("wikipedia", "arxiv", "openalex")


@pytest.fixture(scope="module")
def _running():
    fake = Search(lambda query: [("https://a.example", "Eclipse")])
    with serve(fake) as fake.base:
        yield fake


@pytest.fixture(autouse=True)
def fake(home, _running, monkeypatch):
    class Scraper:
        def text(self, query, **options):
            return [{"href": "https://a.example"}]

    monkeypatch.setattr("ddgs.DDGS", lambda **options: Scraper())
    for name in NAMES:
        if name != "searxng":
            monkeypatch.setenv(f"CITEWELL_{name.upper()}_URL", f"{_running.base}/{name}")
    _running.log.clear()
    return _running


def run(*arguments, **env):
    return CliRunner().invoke(app, ["doctor", *arguments], env=env, catch_exceptions=False)


def checks(*arguments, **env):
    result = run("--json", *arguments, **env)
    answer = json.loads(result.stdout)
    assert result.exit_code == (0 if answer["ok"] else 1)
    return answer["ok"], {check["name"]: check for check in answer["checks"]}


def test_a_new_user_learns_what_works_and_what_will_be_downloaded(home, monkeypatch):
    monkeypatch.setattr(doctor, "cache_folder", lambda: home)
    ready = home / "models/all-MiniLM-L6-v2-int8-1-0123abcd"
    ready.mkdir(parents=True)
    (ready / "model.onnx").write_bytes(bytes(2_000_000))
    (home / "models/ms-marco-MiniLM-L6-v2-int8-1-0123abcd.draft").mkdir()
    ok, found = checks()
    assert ok and str(home) in found["home"]["detail"]
    assert found["embedder"]["detail"].endswith("(2 MB)")
    assert "(92 MB) will be downloaded" in found["reranker"]["detail"]
    assert " MB) will be downloaded" in found["entailment_model"]["detail"]
    assert found["ddgs"]["detail"] == "a search works; the default"
    assert (found["tavily"]["state"], found["model"]["state"]) == ("off", "off")
    assert "Set TAVILY_API_KEY" in run().stdout


def test_nothing_is_paid_for_unless_asked(fake):
    env = environment(fake.base, *NAMES)
    ok, found = checks(**env)
    assert ok and {name for name, _ in fake.log} == {"searxng", *KEYLESS}
    assert {name for name in NAMES if found[name]["state"] != "ok"} == {"perplexity", "brave"}
    assert "--spend" in found["brave"]["remedy"]
    assert "--model anthropic" in found["model"]["remedy"]
    ok, found = checks("--spend", **env)
    assert {found[name]["state"] for name in NAMES} == {"ok"}


@pytest.mark.parametrize("arguments", [(), ("--json",), ("--spend",)])
def test_a_wrong_key_is_named_and_no_key_is_shown(arguments):
    result = run(*arguments, TAVILY_API_KEY="my-wrong-key", BRAVE_API_KEY=KEY)
    assert result.exit_code == 1
    assert "TAVILY_API_KEY was refused" in result.output
    assert "my-wrong-key" not in result.output and KEY not in result.output


def test_spent_credit_is_not_blamed_on_the_network(fake, monkeypatch):
    monkeypatch.setitem(fake.faults, "brave", "quota")
    ok, found = checks("--spend", BRAVE_API_KEY=KEY)
    assert not ok and "Add credit" in found["brave"]["remedy"]


def test_without_a_network_only_what_was_set_up_fails(monkeypatch):
    monkeypatch.setattr(doctor, "_SECONDS", 0.7)
    with closed_port() as closed, Sites() as sites:
        sites.add("/works", never_answers)
        env = environment(closed, *KEYLESS) | {"CITEWELL_OPENALEX_URL": sites.hosts[0]}
        ok, found = checks(**env)
        set_up = checks(SEARXNG_URL=closed.replace("//", "//me:hunter2@"))
    assert ok and {found[name]["state"] for name in KEYLESS} == {"warning"}
    assert "no answer in" in found["openalex"]["detail"]
    ok, found = set_up
    assert not ok and "network" in found["searxng"]["remedy"]
    assert "hunter2" not in str(found)


def test_bad_settings_are_each_named():
    Path("file").write_text("")
    env = {"CITEWELL_HOME": "file/home", "CITEWELL_RERANKER": "./missing", "SEARXNG_URL": "nowhere"}
    ok, found = checks(**env, CITEWELL_MODEL="openai", CITEWELL_OPENAI_URL="")
    failed = {name: str(check) for name, check in found.items() if check["state"] == "failed"}
    causes = {
        "home": "CITEWELL_HOME",
        "reranker": "./missing",
        "searxng": "SEARXNG_URL",
        "model": "OPENAI_API_KEY",
    }
    assert not ok and failed.keys() == causes.keys()
    assert all(cause in failed[name] for name, cause in causes.items())


@pytest.mark.parametrize(
    ("provider", "server", "state"),
    [("anthropic", "hosted", "ok"), ("ollama", "ollama", "ok"), ("openai", "bare", "untried")],
)
def test_a_language_model_is_checked_for_free(provider, server, state):
    with language_models.language_model(lambda request: "Hello.", server=server) as model:
        env = model.environment(provider) | {"CITEWELL_MODEL": provider}
        env[f"CITEWELL_{provider.upper()}_URL"] = ""
        assert (checks(**env)[1]["model"]["state"], model.requests) == (state, [])
        assert checks("--spend", **env)[1]["model"]["state"] == "ok"


def test_a_models_wrong_key_fails():
    with language_models.language_model(lambda request: "Hello.") as model:
        env = {"CITEWELL_ANTHROPIC_URL": model.url, "ANTHROPIC_API_KEY": "my-wrong-key"}
        ok, found = checks(**env, CITEWELL_MODEL="anthropic")
    assert not ok and found["model"]["state"] == "failed"
    assert "ANTHROPIC_API_KEY" in found["model"]["detail"] and "my-wrong-key" not in str(found)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("answer", "model"), [(b"y\n", "anthropic"), (b"\n", "none")])
def test_a_terminal_is_offered_a_default_model(answer, model):
    start = "import sys; sys.modules['ddgs'] = None; from citewell.cli.main import main; main()"
    keyboard, terminal = os.openpty()
    os.write(keyboard, answer)
    command, env = [sys.executable, "-c", start, "doctor"], os.environ | {"ANTHROPIC_API_KEY": KEY}
    subprocess.run(command, stdin=terminal, stdout=terminal, env=env, check=False)
    os.close(terminal)
    os.close(keyboard)
    assert load_settings().model == model


def test_no_model_is_offered_after_a_choice_or_off_a_terminal(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    assert doctor.model_to_offer(load_settings()) == "anthropic"
    assert "by default?" not in run().output
    monkeypatch.setenv("CITEWELL_MODEL", "none")
    assert doctor.model_to_offer(load_settings()) is None
