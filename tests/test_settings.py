import re
from pathlib import Path

import pytest
from dotenv import dotenv_values

from citewell.errors import InputError
from citewell.settings import NAMES, Settings, load_settings, save_setting
from citewell.web.providers import missing_variable, provider_names

ROOT = Path(__file__).parents[1]
DOCS = (ROOT / "docs/settings.md").read_text(encoding="utf-8")
DOTENV = "TAVILY_API_KEY=tvly-1\n# café\nCITEWELL_CONTACT=Zoë\nCITEWELL_CACHE_HOURS=2\n"
TOML = '# café\ncontact = "Zoë"\ncache_hours = 2\n'


def test_the_strongest_place_wins(home, monkeypatch):
    names = ("max_file_mb", "max_page_mb", "cache_hours", "fetch_seconds")
    (home / "citewell.toml").write_text("".join(f"{name} = 1\n" for name in names))
    Path("citewell.toml").write_text("".join(f"{name} = 2\n" for name in names[1:]))
    Path(".env").write_text(
        "CITEWELL_MAX_PAGE_MB=\nCITEWELL_CACHE_HOURS=3\nCITEWELL_FETCH_SECONDS=3"
    )
    monkeypatch.setenv("CITEWELL_FETCH_SECONDS", "4")
    settings = load_settings()
    assert [getattr(settings, name) for name in names] == [1, 2, 3, 4]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("name", "text"), [(".env", DOTENV), ("citewell.toml", TOML)])
def test_a_file_saved_any_way_reads_the_same(name, text, encoding, newline):
    Path(name).write_text(text, encoding=encoding, newline=newline)
    settings = load_settings()
    assert (settings.contact, settings.cache_hours) == ("Zoë", 2)
    assert settings.environment.get("TAVILY_API_KEY") == ("tvly-1" if name == ".env" else None)


@pytest.mark.parametrize(
    "line", ["export {}=a-1", '{}="a-1"', "{}='a-1'", "  {} = a-1  ", "{}=a-1 # mine", "{}=a-1\xa0"]
)
def test_a_key_typed_any_way_reads_the_same(line):
    Path(".env").write_text(line.format("BRAVE_API_KEY"), encoding="utf-8")
    assert load_settings().environment["BRAVE_API_KEY"] == "a-1"


def test_toml_takes_lists_booleans_and_addresses():
    text = 'entailment_languages = ["en", "de"]\nallow_private = true\nsearxng_url = "http://a"'
    Path("citewell.toml").write_text(text)
    settings = load_settings()
    assert (settings.entailment_languages, settings.allow_private) == ("en,de", True)
    assert missing_variable("searxng", settings.environment) is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("model = anthropic", "not valid TOML.*line 1"),
        ('modle = "anthropic"', "Did you mean model"),
        ("fetch_seconds = -1", "CITEWELL_FETCH_SECONDS is '-1'"),
        ('tavily_api_key = "tvly-1"', "put TAVILY_API_KEY in .env"),
    ],
)
def test_a_bad_setting_names_its_cause(text, cause):
    Path("citewell.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_settings()


def test_keys_stay_out_of_what_is_printed():
    Path(".env").write_text(DOTENV, encoding="utf-8")
    settings = load_settings()
    assert "tvly-1" not in f"{settings!r} {settings} {settings.model_dump_json()}"


def test_saving_a_setting_keeps_the_rest(home):
    (home / "citewell.toml").write_text(TOML, encoding="utf-16")
    assert save_setting(home, "model", "openai").read_text(encoding="utf-8").endswith(TOML)
    assert (load_settings().model, load_settings().contact) == ("openai", "Zoë")


def test_the_docs_list_every_setting_with_its_default_and_no_other():
    rows = dict(re.findall(r"^\| `([a-z_]+)` \|(.*?)\|.*\|$", DOCS, re.MULTILINE))
    assert sorted(rows) == sorted(NAMES)
    written = {name: cell.strip(" `") or None for name, cell in rows.items() if name != "home"}
    assert Settings.model_validate(written) == Settings()


def test_the_docs_and_the_example_name_the_variables_that_the_code_reads():
    example = dotenv_values(ROOT / ".env.example")
    assert not any(example.values())
    documented = set(re.findall(r"`([A-Z_]+)`", DOCS.partition("## Keys")[2]))
    needed = {missing_variable(name, {}) for name in provider_names()} - {None}
    assert needed <= set(example) <= documented | {f"CITEWELL_{name.upper()}" for name in NAMES}
    code = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "src").rglob("*.py"))
    # Some names are put together from a service's name and one of these endings.
    composed = {f"{name.upper()}_{end}" for name in provider_names() for end in ("API_KEY", "URL")}
    composed |= {f"{name}_URL" for name in re.findall(r"[\"']([A-Z_]+)[\"']", code)}
    unread = {name for name in documented if name.lower() not in code.lower()}
    assert {name.removeprefix("CITEWELL_") for name in unread} <= composed
