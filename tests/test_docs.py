"""The manual's examples run, its commands parse and its links resolve."""

import inspect
import json
import re
import shlex
import shutil
import tomllib
from itertools import pairwise
from pathlib import Path

import docx
import pytest
import xlsxwriter
from markdown_it import MarkdownIt
from typer import TyperException
from typer.main import get_command
from typer.testing import CliRunner

from citewell.cli.main import app
from tests.fakes import search
from tests.fakes.language_models import language_model
from tests.fakes.researcher import Researcher
from tests.fakes.server import serve
from tests.fakes.sites import Sites, article
from tests.fakes.speech import speech_service
from tests.fakes.weather import weather_service

ROOT = Path(__file__).parents[1]
PAGES = {
    path.relative_to(ROOT).as_posix(): MarkdownIt("commonmark")
    .enable("table")
    .parse(path.read_text(encoding="utf-8"))
    for path in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))
}
CITEWELL = get_command(app)
# What the manual writes for the id of a run.
RUN_IDS = ("3f2a", "RUN")
# These serve until they are stopped, change the user's shell, or need what is not on loopback.
ONLY_PARSED = re.compile(r"citewell (serve|worker|doctor|--install)|--mcp|--http|://")
NOT_OURS = (
    "make",
    "pip",
    "python3",
    "python",
    ".",
    "curl",
    "export",
    "createdb",
    "pg_dump",
    "pg_restore",
)
# These pages also name the flags of other programs.
OF_OTHER_PROGRAMS = ("docs/benchmarks.md", "docs/checker.md")
WEB = {
    "How heat pumps work in cold climates": "In cold climates, heat pumps work by drawing heat "
    "from air below freezing with a refrigerant that boils at -48 °C. A compressor then raises "
    "the temperature of the refrigerant, and a coil gives its heat to the house.",
    "Heat pumps and gas boilers": "Heat pumps cost less to run than gas boilers in most homes.",
    "Defrost cycles of heat pumps": "Defrost cycles cut the output of heat pumps by a tenth.",
    "Ledgerly CRM software": "Ledgerly sells CRM software. Ledgerly was founded in 2015.",
}
QUESTION = "Who leads the Lookout team?"
SENTENCE = "Heat pumps cost less to run than gas boilers in most homes."


def blocks(page, language):
    return [t.content for t in PAGES[page] if t.type == "fence" and t.info == language]


def inline(page, kind):
    return [child for token in PAGES[page] for child in token.children or () if child.type == kind]


def lines(script):
    """Each command, with any here-document that follows it."""
    joined = script.replace("\\\n", " ")
    return re.findall(r"^(\S.*<<'END')\n((?s:.*?))^END$|^ *(\S.*)$", joined, re.MULTILINE)


def citewell(*arguments, status=0, stdin=None):
    result = CliRunner().invoke(app, arguments, input=stdin, catch_exceptions=False)
    assert result.exit_code == status, f"citewell {shlex.join(arguments)}\n{result.output}"
    return result.stdout


class Terminal:
    """Does what a shell would with the few kinds of line that the manual has."""

    def __init__(self, store):
        self.store, self.printed = store, ""

    def type(self, line, here_document):
        assert "://" not in here_document, "This address would be fetched."
        match shlex.split(line, comments=True):
            case [program, *_] if program in NOT_OURS or ONLY_PARSED.search(line):
                pass
            case ["mkdir", folder]:
                Path(folder).mkdir()
            case ["cat", ">", file, "<<END"]:
                Path(file).write_text(here_document, encoding="utf-8")
            case ["echo", text, ">", file]:
                Path(file).write_text(text, encoding="utf-8")
            case ["echo", text, "|", "citewell", *arguments]:
                self._run(line, arguments, text)
            case ["citewell", *arguments]:
                self._run(line, arguments)
            case _:
                pytest.fail(f"This test cannot run: {line}")

    def _run(self, line, arguments, stdin=QUESTION):
        if "bundle.zip" in arguments and not Path("bundle.zip").exists():
            citewell("show", self._latest_research(), "-o", "bundle.zip")
        arguments = [self._latest_research() if word in RUN_IDS else word for word in arguments]
        status = re.search(r"exits with (\d)", line)
        self.printed += citewell(*arguments, status=int(status[1]) if status else 0, stdin=stdin)
        for flag, file in pairwise(arguments):
            assert flag not in ("-o", "--podcast", "--post") or Path(file).exists(), line

    def _latest_research(self):
        for run in self.store.runs.newest_first():
            if run.kind == "research":
                return run.id
        asked = ("research", QUESTION, "--in", "examples/larkspur", "--json")
        return json.loads(citewell(*asked))["id"]


def _model(request):
    """Researches by copying quotes, and names one competitor."""
    if "competitors" in (request.schema or {}).get("properties", {}):
        return {"competitors": ["Ledgerly"]}
    return Researcher()(request)


@pytest.fixture(scope="module")
def services():
    """The environment that puts every outside service on loopback, and a page to cite."""
    hits = []
    with (
        Sites() as sites,
        serve(search.Search(lambda query: hits)) as engine,
        language_model(_model) as model,
        weather_service() as weather,
        speech_service() as speech,
    ):
        for number, (title, text) in enumerate(WEB.items()):
            hits.append((sites.add(f"/{number}", article(title, text)), title, text))
        environment = search.environment(engine, "searxng") | weather.environment()
        environment |= model.environment("anthropic") | speech.environment
        yield environment | {"CITEWELL_ALLOW_PRIVATE": "1"}, hits[1][0]


@pytest.fixture
def terminal(services, store, monkeypatch):
    """In a folder with examples/, and with the files of a user's own that the manual names."""
    environment, address = services
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    shutil.copytree(ROOT / "examples", "examples")
    Path("papers").mkdir()
    Path("papers/costs.md").write_text(SENTENCE)
    Path("report.md").write_text(f"{SENTENCE} [1]\n\n## Sources\n\n[1] {address}\n")
    Path("questions.txt").write_text(f"When do invoices go out?\n{QUESTION}\n")
    draft = docx.Document()
    draft.add_paragraph(SENTENCE)
    draft.save("draft.docx")
    with xlsxwriter.Workbook("topics.xlsx") as topics:
        topics.add_worksheet().write_column("A1", ["Topic", "Heat pumps and gas boilers"])
    return Terminal(store)


def _runs_here(page):
    script = "".join(blocks(page, "sh"))
    return "citewell" in script and "CITEWELL_DATABASE_URL" not in script


@pytest.mark.parametrize("page", [page for page in PAGES if _runs_here(page)])
def test_the_commands_run_and_print_what_is_shown(page, terminal):
    for opening, here_document, line in lines("".join(blocks(page, "sh"))):
        terminal.type(opening or line, here_document)
    if page == "README.md":
        assert " ".join(blocks(page, "text")[0].split()) in " ".join(terminal.printed.split())


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")])
def test_the_python_runs(page, terminal):
    for code in blocks(page, "python"):
        exec(compile(code, page, "exec"), {})


def check_parses(text, is_whole):
    """A command that a sentence only mentions may leave out its argument, or a flag's value."""
    words = shlex.split(text, comments=True)
    name, *arguments = words[words.index("citewell") + 1 :] or ["--help"]
    if name.startswith("-"):
        assert name in ["--help", *(flag for p in CITEWELL.params for flag in p.opts)], text
        return
    assert name in CITEWELL.commands, text
    try:
        CITEWELL.commands[name].make_context(name, arguments)
    except TyperException as error:
        message = error.format_message()
        assert not is_whole and re.search("Missing|requires an", message), f"{text}: {message}"


def commands_in(script):
    found = [line for _, _, line in lines(script)]
    return [line for line in found if re.match(r"(\w+=\S+ |echo .*\| )?citewell ", line)]


@pytest.mark.parametrize("page", PAGES)
def test_every_command_of_a_page_parses(page):
    for script in (token.content for token in PAGES[page] if token.type == "fence"):
        for command in commands_in(script):
            check_parses(command, is_whole=True)
    for code in inline(page, "code_inline"):
        if code.content.startswith("citewell "):
            check_parses(re.sub(r"[][]", "", code.content), is_whole=False)


@pytest.mark.parametrize("command", [CITEWELL, *CITEWELL.commands.values()], ids=lambda c: c.name)
def test_every_example_of_a_help_text_parses(command):
    examples = commands_in(inspect.cleandoc(command.help))
    assert examples
    for example in examples:
        check_parses(example, is_whole=True)


@pytest.mark.parametrize("page", [page for page in PAGES if page not in OF_OTHER_PROGRAMS])
def test_every_flag_that_a_page_names_exists(page):
    commands = (CITEWELL, *CITEWELL.commands.values())
    flags = {flag for command in commands for param in command.params for flag in param.opts}
    named = {
        code.content.split()[0] for code in inline(page, "code_inline") if code.content.strip()
    }
    assert {name for name in named if re.match(r"--\w", name)} <= flags | {"--help", "--debug"}


@pytest.mark.parametrize("page", PAGES)
def test_links_resolve(page):
    links = [link.attrs["href"] for link in inline(page, "link_open")]
    links += [image.attrs["src"] for image in inline(page, "image")]
    for link in (link for link in links if "://" not in link):
        file, _, anchor = link.partition("#")
        target = ((ROOT / page).parent / file).resolve() if file else ROOT / page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target.relative_to(ROOT).as_posix()), link


def anchors(page):
    tokens = PAGES[page]
    titles = [tokens[n + 1].content for n, t in enumerate(tokens) if t.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_the_readme_links_every_page():
    assert set(PAGES) - {"README.md"} <= {a.attrs["href"] for a in inline("README.md", "link_open")}


def test_the_architecture_lists_the_layers_that_are_enforced():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    layers = project["tool"]["importlinter"]["contracts"][0]["layers"]
    text = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    listed = re.findall(r"^\| (`.*?`) \|", text, re.MULTILINE)
    assert [re.findall(r"\w+", cell) for cell in listed] == [n.split(" | ") for n in layers[::-1]]
