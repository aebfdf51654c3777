"""The whole command, against a fake search engine and the pages that it leads to."""

import json
import re
from collections import namedtuple
from pathlib import Path
from urllib.parse import unquote

import pytest
from starlette.responses import Response

from citewell.cli.main import main
from citewell.evidence.words import terms
from tests.fakes.search import KEY, Hit, Search, environment
from tests.fakes.server import closed_port, serve
from tests.fakes.sites import Sites, article, never_answers

PAGES = {
    "Veldmark Bridge": (
        "The Veldmark Bridge is a road bridge over the river Oss. It is 412 metres long.",
        "The bridge was designed by Ilse Tarnow and opened in 1962.",
    ),
    "Ilse Tarnow": (
        "Ilse Tarnow was a civil engineer. She was born in Kestrup in 1911.",
        "Tarnow taught statics for thirty years.",
    ),
    "Oss ferry": ("The Oss ferry ran until a road bridge opened. It carried twelve cars.",),
    "Arno Belling": ("Arno Belling was a painter. He was born in Dunmere in 1920.",),
}
LENGTH = "How long is the Veldmark Bridge?"
TWO_HOPS = "Where was the designer of the Veldmark Bridge born?"
TWO_PARTS = f"{LENGTH} Where was Arno Belling born?"

Outcome = namedtuple("Outcome", "status out err")


@pytest.fixture
def sites():
    with Sites() as sites:
        yield sites


@pytest.fixture(autouse=True)
def engine(home, sites, monkeypatch):
    """Finds a page only by its title, so that a second hop needs a second search."""
    hits = [
        Hit(sites.add(f"/{title.split()[0]}", article(title, *text)), title, text[0])
        for title, text in PAGES.items()
    ]
    engine = Search(lambda query: [hit for hit in hits if {*terms(hit.title)} <= {*terms(query)}])
    monkeypatch.setenv("CITEWELL_ALLOW_PRIVATE", "1")
    with serve(engine) as engine.base:
        monkeypatch.setenv("SEARXNG_URL", f"{engine.base}/searxng")
        yield engine


@pytest.fixture
def tavily(engine, monkeypatch):
    for name, value in environment(engine.base, "tavily").items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def run(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["citewell", *arguments])
        with pytest.raises(SystemExit) as end:
            main()
        return Outcome(end.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def report(run):
    def report(*arguments, status=0):
        outcome = run("research", *arguments, "--json")
        assert outcome.status == status, outcome.err
        return json.loads(outcome.out)

    return report


def summary(report):
    return " ".join(claim["text"] for claim in report["sections"][0]["claims"])


def test_a_second_hop_is_found_cited_and_cached(run, report, engine, sites):
    found = report(TWO_HOPS)
    assert found["status"] == "complete" and "Kestrup" in summary(found)
    assert any(one["round"] == 2 and "Tarnow" in one["query"] for one in found["searches"])
    assert {one["provider"] for one in found["searches"]} == {"searxng"}
    for quote in (quote for claim in found["sections"][0]["claims"] for quote in claim["quotes"]):
        snapshot = run("show", found["id"], "--source", quote["source"]).out
        assert snapshot[quote["start"] : quote["end"]] == quote["text"]

    requests = len(engine.log), len(sites.log)
    again = run("research", TWO_HOPS)
    assert (len(engine.log), len(sites.log)) == requests
    assert "Searching the web with searxng" in again.err
    links = re.findall(r"\]\((\S+?)#:~:text=([^)]+)\)", again.out)
    assert len({url for url, _ in links}) == 2
    assert all(unquote(words) in sites.pages[url] for url, words in links)

    run("research", TWO_HOPS, "--fresh")
    assert (len(engine.log), len(sites.log)) == (2 * requests[0], 2 * requests[1])


def test_a_page_that_never_answers_leaves_a_weaker_snippet(run, sites, monkeypatch):
    monkeypatch.setenv("CITEWELL_FETCH_SECONDS", "0.3")
    sites.add("/Veldmark", never_answers)
    outcome = run("research", LENGTH)
    assert outcome.status == 0 and "412 metres" in outcome.out
    assert "weaker evidence" in outcome.out and "did not answer in time" in outcome.out


def test_found_links_do_not_reach_loopback_by_default(report, sites, monkeypatch):
    monkeypatch.delenv("CITEWELL_ALLOW_PRIVATE")
    found = report(LENGTH)
    assert (sites.log, found["sources"][0]["kind"]) == ([], "snippet")
    assert "CITEWELL_ALLOW_PRIVATE" in found["notices"][0]


def test_one_search_that_fails_costs_a_notice(report, engine):
    find = engine.find
    engine.find = lambda query: Response(status_code=400) if "Belling" in query else find(query)
    found = report(TWO_PARTS)
    assert found["status"] == "partial" and "412" in summary(found)
    assert any("Arno Belling" in notice and "failed" in notice for notice in found["notices"])


def test_empty_searches_are_no_evidence(run, report, engine):
    engine.find = lambda query: []
    found = report(LENGTH, status=1)
    assert (found["status"], found["sections"], found["sources"]) == ("no_evidence", [], [])
    assert LENGTH in run("show", found["id"]).out.partition("Searches Tried")[2]


def test_no_network_points_to_files(run, monkeypatch):
    with closed_port() as closed:
        monkeypatch.setenv("SEARXNG_URL", closed)
        outcome = run("research", LENGTH)
    assert (outcome.status, outcome.out) == (3, "")
    assert re.search("cannot be reached.*--in PATH", outcome.err)


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--provider=searx", "Did you mean searxng?"),
        ("--provider=brave", "needs BRAVE_API_KEY"),
        ("--region=Germany", "--region takes"),
        ("--since=yesterday", "--since takes"),
    ],
)
def test_bad_usage_searches_nothing(run, engine, flag, cause):
    outcome = run("research", LENGTH, flag)
    assert (outcome.status, engine.log) == (2, [])
    assert cause in outcome.err


def test_a_wrong_key_stops_the_run_and_is_named(run, engine, tavily, monkeypatch):
    monkeypatch.setenv("TAVILY_API_KEY", "my-wrong-key")
    outcome = run("research", TWO_HOPS, "--provider", "tavily")
    assert (outcome.status, len(engine.log)) == (2, 1)
    assert "TAVILY_API_KEY" in outcome.err


def test_no_key_is_stored_or_shown(run, engine, home, monkeypatch):
    env = environment(engine.base, "tavily", "brave") | {"TAVILY_API_KEY": "my-wrong-key"}
    Path(".env").write_text("".join(f"{name}={value}\n" for name, value in env.items()))
    outcomes = [
        run("research", LENGTH, "--json"),
        run("research", TWO_HOPS, "--provider", "tavily"),
        run("runs", "--json"),
    ]
    assert [outcome.status for outcome in outcomes] == [0, 2, 0]
    assert json.loads(outcomes[0].out)["searches"][0]["provider"] == "brave"
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert b"412 metres" in stored
    for key in (KEY, "my-wrong-key"):
        assert key.encode() not in stored and key not in str(outcomes)


def test_an_address_is_the_only_source(run, report, engine, sites, monkeypatch):
    monkeypatch.delenv("CITEWELL_ALLOW_PRIVATE")
    url = f"{sites.hosts[0]}/Veldmark"
    assert "412" in summary(report(LENGTH, "--in", url))
    assert (engine.log, sites.log) == ([], [url])
    dead = run("research", LENGTH, "--in", f"{url}/gone")
    assert dead.status == 2 and "the link is dead" in dead.err


@pytest.fixture
def notes(home):
    text = "Project Zebulon is led by Quorra Vexley, who studies the Veldmark Bridge."
    Path("zebulon.md").write_text(f"# Project Zebulon\n\n{text}")
    Path("vexley.md").write_text("# Quorra Vexley\n\nQuorra Vexley was born in Ximbach in 1980.")
    return "."


def test_no_private_text_reaches_a_query(report, engine, notes):
    question = "Where was the leader of the project on the Veldmark Bridge born?"
    found = report(question, "--in", notes, "--web")
    assert {source["kind"] for source in found["sources"]} == {"file", "web"}
    assert any("Vexley" in one["query"] for one in found["searches"] if one["provider"] == "files")
    assert engine.log and not re.search(
        "zebulon|quorra|vexley|ximbach|studies", str(engine.log), re.I
    )


def test_files_alone_make_no_request(report, engine, sites, notes, tavily):
    Path("links.md").write_text(f"Quorra Vexley wrote [a page]({sites.hosts[0]}/Ilse).")
    assert "Ximbach" in summary(report("Where was Quorra Vexley born?", "--in", notes))
    assert (engine.log, sites.log) == ([], [])


def test_a_story_on_five_sites_is_one_source(report, engine, sites):
    story = PAGES["Veldmark Bridge"]
    copies = [
        sites.add(f"/{n}", article(f"Paper {n}", *story, f"Filed by {'ABCDE'[n]}."))
        for n in range(5)
    ]
    engine.find = lambda query: [Hit(url) for url in copies]
    assert [source["uri"] for source in report(LENGTH)["sources"]] == copies[:1]


def test_filters_narrow_what_is_read(report, engine, sites):
    old = sites.add(
        "/old", article("Plans", "The Veldmark Bridge is 300 metres long.", date="2001-01-01")
    )
    wanted = f"{sites.hosts[0]}/Veldmark"
    engine.find = lambda query: [
        Hit(url) for url in (f"{sites.hosts[0]}/Oss", old, wanted, f"{sites.hosts[0]}/Arno")
    ]
    found = report(LENGTH, "--since", "2020", "--exclude-site", "127.0.0.1/Oss", "--results", "2")
    assert [source["uri"] for source in found["sources"]] == [wanted]


def test_paid_searches_are_counted(report, engine, tavily):
    cost = report(TWO_HOPS)["metrics"]["cost_usd"]
    assert len(engine.log) > 1 and cost == pytest.approx(0.016 * len(engine.log))
    assert report(TWO_HOPS)["metrics"]["cost_usd"] == 0


def test_the_budget_is_kept(report, engine, tavily):
    found = report(TWO_HOPS, "--budget", "0.03")
    assert (found["status"], found["metrics"]["cost_usd"], len(engine.log)) == ("partial", 0.016, 1)
    assert any("--budget" in notice for notice in found["notices"])
