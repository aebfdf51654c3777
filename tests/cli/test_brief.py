"""The whole command, on files and against a fake search engine."""

import asyncio
import csv
import json
from collections import defaultdict
from pathlib import Path

import pytest
from starlette.responses import HTMLResponse

from citewell.cli.main import main
from citewell.evidence.words import terms
from tests.fakes.language_models import language_model
from tests.fakes.search import Hit, Search
from tests.fakes.server import serve
from tests.fakes.sites import Sites, article
from tests.recipes.brief.world import CAFES, MODEL, NAMED, Briefer

IN_CAFES = ("coffee shops", "--area", "Kestrup", "--in", str(CAFES))
PAGES = {
    "Prices | Iron Den": ("We keep things simple.", "A month of training costs £45."),
    "Iron Den North": ("Iron Den North charges £19 a month and is open from 5am to 11pm.",),
    "Pulse": ("Pulse is a gym on Mill Street. It charges £30 a month.",),
    "Pulse hours": ("We are open from 6am to 10pm on weekdays.",),
}


def naming(*names):
    return [word for name in names for word in ("--competitor", name)]


def cells(report):
    competitors = report["brief"]["competitors"]
    return {c["name"]: {k: cell["text"] for k, cell in c["cells"].items()} for c in competitors}


@pytest.fixture
def run(monkeypatch, capsys):
    monkeypatch.setenv("CITEWELL_EMBEDDER", "none")

    def run(*arguments, status=0):
        monkeypatch.setattr("sys.argv", ["citewell", *arguments])
        with pytest.raises(SystemExit) as end:
            main()
        printed = capsys.readouterr()
        assert (end.value.code or 0) == status, printed.err
        return printed

    return run


@pytest.fixture
def report(run):
    return lambda *given, status=0: json.loads(run("brief", *given, "--json", status=status).out)


@pytest.fixture(autouse=True)
def web(home, monkeypatch):
    """Finds a page by the start of its title, and the one on hours only by the whole."""
    hits = defaultdict(list)
    engine = Search(lambda q: [hit for key in hits if key <= {*terms(q)} for hit in hits[key]])
    with Sites() as sites, serve(engine) as base:
        for number, (title, text) in enumerate(PAGES.items()):
            key = frozenset(terms(title.removeprefix("Prices").removesuffix("North")))
            hits[key].append(Hit(sites.add(f"/{number}", article(title, *text)), title))
        monkeypatch.setenv("SEARXNG_URL", f"{base}/searxng")
        monkeypatch.setenv("CITEWELL_ALLOW_PRIVATE", "1")
        monkeypatch.setenv("CITEWELL_FETCH_SECONDS", "300")
        yield engine, sites


def test_a_brief_from_files_with_no_model(report, store, web):
    made = report(*IN_CAFES, *naming(*NAMED, "Phantom Beans"))
    assert cells(made)["Tamper"] == {
        "Offering": "It serves filter coffee, soup and sandwiches.",
        "Pricing": "Espresso: £2.20; Flat white: £3.10",
        "Hours": "The doors open at 6:30am and close at 3pm.",
        "Location": "A bright room on Harbour Road with forty seats.",
        "Reviews": "Tamper is rated 4.2 out of 5.",
    }
    assert "£3.40" in cells(made)["Blue Fern"]["Pricing"]
    assert cells(made)["Blue Fern Express"]["Reviews"] == "not found"
    typed = made["brief"]
    assert (made["kind"], made["status"], typed["area"]) == ("brief", "partial", "Kestrup")
    assert typed["data_gaps"] == made["gaps"]
    assert made["gaps"] == [
        "Not found for Blue Fern Express: reviews.",
        "Phantom Beans is left out: no source that was read names it.",
    ]
    assert typed["opportunities"][0]["text"] == "Blue Fern: We are closed on Sundays."
    assert "second shop" in typed["risks"][0]["text"]
    stored = store.runs.report(made["id"])
    for claim in stored.claims():
        assert claim.is_blank or (claim.verdict == "supported" and claim.quotes)
        for quote in claim.quotes:
            text = store.snapshots.reading(stored.source(quote.source)).snapshot.text
            assert text[quote.start : quote.end] == quote.text
    assert not web[0].log


def test_the_audience_sets_the_columns_and_compare_overrides_them(report):
    given = (*IN_CAFES, *naming("Tamper"), "--audience", "location-analysts")
    assert report(*given)["brief"]["columns"][:3] == ["Location", "Hours", "Parking"]
    made = report(*given, "--compare", "hours, espresso price")
    assert cells(made)["Tamper"]["Espresso price"] == "Espresso: £2.20"
    assert (made["brief"]["columns"], made["status"]) == (["Hours", "Espresso price"], "complete")


def test_markdown_and_csv(run):
    Path("notes.md").write_text("# Tamper\n\n=HYPERLINK(1) costs £2.\n", encoding="utf-8")
    given = ("cafes", "--in", "notes.md", *naming("Tamper"), "--compare", "pricing,hours")
    printed = run("brief", *given, "-o", "table.csv").out
    assert "| Tamper | =HYPERLINK(1) costs £2. [S1] | *not found* |" in printed
    assert "## Data Gaps" in printed and "unchecked" not in printed
    rows = list(csv.reader(Path("table.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert rows[1][:3] == ["Tamper", "'=HYPERLINK(1) costs £2.", "not found"]


def test_two_sources_that_disagree_on_one_firm_are_both_shown(report):
    Path("a.md").write_text("Pulse charges £30 a month. Iron Den charges £45 a month.", "utf-8")
    Path("b.md").write_text("We asked. Pulse charges £35 a month.", "utf-8")
    (conflict,) = report("gyms", "--in", ".", *naming("Pulse", "Iron Den"))["conflicts"]
    assert conflict["reason"].startswith("Pulse, pricing")
    assert all(quote["text"].startswith("Pulse charges") for quote in conflict["quotes"])


def test_on_the_web_an_empty_cell_gets_a_search_of_its_own(report):
    given = ("gyms", *naming("Iron Den", "Pulse"), "--compare", "pricing,hours")
    assert cells(report(*given)) == {
        "Iron Den": {"Pricing": "A month of training costs £45.", "Hours": "not found"},
        "Pulse": {"Pricing": "It charges £30 a month.", "Hours": PAGES["Pulse hours"][0]},
    }
    assert cells(report(*given, "--depth", "quick"))["Pulse"]["Hours"] == "not found"


def test_competitors_are_researched_side_by_side(report, web):
    engine, sites = web
    both = asyncio.Barrier(2)

    def once_both_are_asked_for(name):
        async def page(request):
            await asyncio.wait_for(both.wait(), 120)
            return HTMLResponse(article(name, f"{name} charges £30 a month."))

        return Hit(sites.add(f"/{name}", page), name)

    hits = [*map(once_both_are_asked_for, ("Pulse", "Gritworks"))]
    engine.find = lambda query: [hit for hit in hits if hit.title in query]
    made = report("gyms", *naming("Pulse", "Gritworks"), "--compare", "pricing")
    assert made["status"] == "complete"


def test_with_no_time_nothing_is_searched(report, web):
    made = report("gyms", *naming("Pulse"), "--timeout", "0", status=1)
    assert any("--timeout" in notice for notice in made["notices"]) and not web[0].log


def test_a_name_from_the_users_files_is_never_searched_on_the_web(report, web, monkeypatch):
    with language_model(Briefer()) as fake:
        for name, value in fake.environment("openai").items():
            monkeypatch.setenv(name, value)
        made = report(*IN_CAFES, "--web", "--model", MODEL)
    assert list(cells(made)) == list(NAMED)
    assert web[0].log and not any(name in query for _, query in web[0].log for name in NAMED)


def test_when_no_source_names_anyone_there_is_no_table(report):
    made = report("gyms", *naming("Iron"), status=1)
    assert (made["status"], made["sections"]) == ("no_evidence", [])
    assert made["brief"]["left_out"][0]["name"] == "Iron"


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (["gyms"], "--competitor NAME, or add --model"),
        ([" ", *naming("A")], "The topic is empty"),
        (["gyms", *naming("…")], "--competitor is empty"),
        (["gyms", *naming("A"), "--audience", "board"], "no audience 'board'"),
        (["gyms", *naming("A"), "--compare", "a,,b"], "--compare is empty"),
        (["gyms", *naming(*"ABCDEF")], "6 competitors are named, and --max-competitors is 5"),
        (["gyms", *naming("A"), "--max-competitors", "0"], "must be from 1"),
        (["gyms", *naming("A"), "--budget", "-1"], "--budget"),
        (["gyms", *naming("A"), "--in", "missing"], "missing"),
        (["gyms", *naming("A"), "-o", "brief.xyz"], ".csv"),
        (["gyms", "--model", "anthropic"], "ANTHROPIC_API_KEY"),
    ],
)
def test_bad_usage_gets_one_line_and_leaves_no_run(run, given, cause):
    error = run("brief", *given, "-q", status=2).err
    assert cause in error and error.count("\n") == 1
    assert json.loads(run("runs", "--json").out) == []
