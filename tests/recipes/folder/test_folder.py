import asyncio
import json
import re
import shutil
import subprocess
import sys

import pytest
from starlette.responses import Response

from citewell.api.folder import FolderRequest, research_folder
from citewell.api.resume import resume_run
from citewell.control.events import Events
from citewell.errors import InputError, ServiceError
from citewell.evidence.report import SIGNATURE
from citewell.evidence.sources import Quote, Source
from citewell.parts import Parts
from citewell.recipes.folder import pages, rounds
from citewell.recipes.folder.query_file import parse_queries
from citewell.settings import load_settings
from tests.fakes.language_models import language_model
from tests.fakes.search import KEY
from tests.recipes.folder.world import PAGES, SECRET, page, serve_world

QUERIES, RESULTS = "research/next_queries.md", "research/results.md"


@pytest.fixture
def world(home, tmp_path, monkeypatch):
    with serve_world(tmp_path / "article") as world:
        for name, value in world.env.items():
            monkeypatch.setenv(name, value)
        yield world


async def run(world, **options):
    request = FolderRequest(path=str(world.folder), **options)
    return (await research_folder(request, Parts(load_settings(), Events()))).report


def numbers(world):
    return re.findall(r"^### \[(S\d+)\]", world.read(RESULTS), re.MULTILINE)


def id_of(report, ending):
    return next(source.id for source in report.sources if source.uri.endswith(ending))


async def test_the_whole_workflow(world, store):
    report = await run(world)
    assert [section.title for section in report.sections] == ["How it works", "Costs", "Wildlife"]
    costs = world.read("research.md").split("## Costs")[1].split("## Wildlife")[0]
    assert PAGES["cost"] in costs and PAGES["upkeep"] in costs and "seals" not in costs
    assert SECRET in world.read("research.md") and "soup" not in costs
    for claim in report.claims():
        for quote in claim.quotes:
            text = store.snapshots.reading(report.source(quote.source)).snapshot.text
            assert text[quote.start : quote.end] == quote.text

    assert report.metrics.rounds == 3 and len(set(world.asked)) == len(world.asked) == 15
    assert {"turbines", "cost", "seals"} <= set(re.findall(r"\w+", " ".join(world.asked[:5])))
    assert not any(SECRET.lower() in query.lower() for query in world.asked)
    assert len(set(numbers(world))) == len(numbers(world)) == 5
    assert f"<{world.site}/cost>\n- Query: Tidal power" in world.read(RESULTS)
    assert "soup" in world.read("research/selection.md").split("## Left out")[1]
    assert f"{world.site}/gone, which was not read: the link is dead (404)" in " ".join(
        report.notices
    )

    copies = "".join(path.read_text() for path in (world.folder / "research/sources").iterdir())
    assert "RPM = 12" in copies and "[1:15] We dive at dawn." in copies and SECRET in copies
    written = {p: text for p, text in world.files().items() if p.name != "article_guideline.md"}
    assert all(f"{SIGNATURE} {report.id}".encode() in text for text in written.values())
    assert str(world.folder) not in world.read("research.md")
    assert store.runs.report(report.id).sections == report.sections


async def test_a_second_run_does_only_what_is_new(world):
    first = await run(world)
    files, asked, fetched = world.files(), len(world.asked), set(world.sites.log)
    world.sites.log.clear()
    assert (await run(world)).id == first.id
    assert world.files() == files and len(world.asked) == asked
    assert set(world.sites.log) <= {f"{world.site}/gone"} < fetched

    guideline = world.read("article_guideline.md")
    world.write("article_guideline.md", guideline.replace("## Sources", "## Grid\n\n## Sources"))
    earlier = world.read(RESULTS)
    report = await run(world)
    assert all("Grid" in query for query in world.asked[asked:]) and world.asked[asked:]
    assert report.sections[-1].claims[0].quotes[0].text == PAGES["grid"]
    assert world.read(RESULTS).startswith(earlier)
    assert len(set(numbers(world))) == len(numbers(world))


async def test_a_changed_file_keeps_its_number(world):
    before = id_of(await run(world, rounds=0), "notes.txt")
    world.write("field notes.txt", "Tidal power had a marked effect on seals in the third winter.")
    assert id_of(await run(world, rounds=0), "notes.txt") == before
    assert "third winter" in world.read("research.md") and SECRET not in world.read("research.md")
    assert not world.asked


async def test_review_runs_the_queries_as_edited(world):
    waiting = await run(world, review=True, queries=3)
    offered = parse_queries(world.read(QUERIES))
    assert waiting.status == "awaiting_feedback" and not world.asked
    assert [q.topic for q in offered] == ["How it works", "Costs", "Costs"]
    assert all("no source so far covers it" in query.reason for query in offered)
    assert not (world.folder / "research.md").exists()

    edited = f"<!-- my remark -->\n- {offered[0].text}\n- tidal power grid cables\n"
    world.write(QUERIES, edited)
    await run(world, review=True, queries=3)
    assert sorted(world.asked) == sorted([offered[0].text, "tidal power grid cables"])
    assert world.read("research/edited/next_queries-1.md") == edited
    assert not {q.text for q in parse_queries(world.read(QUERIES))} & {q.text for q in offered}

    world.write(QUERIES, "# Next queries\n")
    report = await run(world, review=True)
    assert len(world.asked) == 2 and report.status == "partial"
    assert report.sections[-1].title == "Other Questions"
    await run(world)
    assert len(world.asked) == 2


async def test_a_query_added_after_the_end_is_run(world):
    await run(world, rounds=1)
    world.write(QUERIES, world.read(QUERIES) + "\ntidal power grid cables\n")
    await run(world, rounds=1)
    assert world.asked[5:] == ["tidal power grid cables"]
    assert PAGES["grid"] in world.read("research.md")


async def test_edits_are_never_overwritten(world):
    report = await run(world, rounds=1)
    [copy] = (world.folder / "research/sources").glob("S1-*")
    edits = {n: world.read(n) + "\nMine.\n" for n in ("research.md", RESULTS, copy)}
    for name, text in edits.items():
        world.write(name, text)
    await run(world, rounds=1)
    assert not list(world.folder.rglob("*.new.md"))
    await run(world, rounds=2, drop=(id_of(report, "/cost"),))
    assert world.read("research.md") == edits["research.md"] and world.read(copy) == edits[copy]
    assert world.read(RESULTS).startswith(edits[RESULTS]) and "Round 2" in world.read(RESULTS)
    assert "4,100" not in world.read("research.new.md")


async def test_other_line_ends_are_no_edit(world):
    report = await run(world, rounds=1)
    path = world.folder / "research.md"
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    await run(world, rounds=1, drop=(id_of(report, "/cost").lower(),))
    assert "4,100" not in world.read("research.md")
    await run(world, rounds=1)
    assert "4,100" not in world.read("research.md")
    with pytest.raises(InputError, match="no source S99"):
        await run(world, keep=("S99",))


async def test_numbers_are_not_reused_when_the_state_is_lost(world):
    await run(world, rounds=1)
    (world.folder / "research/.state.json").write_text("{")
    with pytest.raises(InputError, match="damaged"):
        await run(world)
    (world.folder / "research/.state.json").unlink()
    await run(world, rounds=1)
    assert len(set(numbers(world))) == len(numbers(world)) == 10


async def test_a_folder_moves_to_another_machine(world, tmp_path, monkeypatch):
    first = await run(world, rounds=1)
    world.folder = shutil.move(world.folder, tmp_path / "moved")
    monkeypatch.setenv("CITEWELL_HOME", str(tmp_path / "other home"))
    second = await run(world, rounds=1)
    assert second.id != first.id and second.sections == first.sections
    assert len(world.asked) == 5 and second.source(id_of(first, "notes.txt")).uri.count("moved")


async def test_an_interrupted_round_is_neither_lost_nor_repeated(world, monkeypatch, store):
    def interrupt(*_):
        raise asyncio.CancelledError

    for step in ("_close_round", "append_results"):
        with monkeypatch.context() as patch, pytest.raises(asyncio.CancelledError):
            patch.setattr(rounds, step, interrupt)
            await run(world, rounds=1)
    [stored] = store.runs.newest_first()
    assert stored.status == "interrupted"
    await resume_run(stored.id, Parts(load_settings(), Events()))
    assert len(world.asked) == 5 and world.read(RESULTS).count("## Round") == 1


async def test_a_failing_search_is_made_up_for(world):
    world.engine.faults = {"searxng": "rate"}
    report = await run(world, rounds=1)
    assert report.status == "partial" and any("search failed" in n for n in report.notices)
    world.write("article_guideline.md", "# Tidal power\n## Installation cost")
    with pytest.raises(ServiceError):
        await run(world, rounds=1)


async def test_a_budget_too_small_to_search_still_writes(world, monkeypatch):
    monkeypatch.setenv("TAVILY_API_KEY", KEY)
    monkeypatch.setenv(
        "CITEWELL_TAVILY_URL", world.env["CITEWELL_SEARXNG_URL"].replace("searxng", "tavily")
    )
    report = await run(world, providers=("tavily",), budget=0)
    assert report.status == "partial" and not world.asked and "--budget" in " ".join(report.notices)
    assert SECRET in world.read("research.md")


async def test_the_best_snippet_is_read_in_full(world):
    url = f"{world.site}/cost"
    world.sites.pages[url] = Response(status_code=503)
    await run(world, rounds=1, review=True)
    report = await run(world, rounds=1)
    assert report.source(id_of(report, "/cost")).kind == "snippet"
    more = "The installation cost of tidal power has fallen by a third since the first farms."
    world.sites.pages[url] = page("cost", f"{PAGES['cost']} {more}")
    report = await run(world, rounds=1)
    assert report.source(id_of(report, "/cost")).kind == "web"
    assert more in world.read("research.md")


async def test_a_republisher_is_left_out_unless_kept(world, monkeypatch):
    authority = lambda uri: 0 if uri.endswith("/cost") else 0.5  # noqa: E731
    monkeypatch.setattr("citewell.recipes.folder.selection.authority", authority)
    report = await run(world, rounds=1)
    assert "4,100" not in world.read("research.md")
    await run(world, rounds=1, keep=(id_of(report, "/cost"),))
    assert "4,100" in world.read("research.md")


def test_results_hold_300_words_of_whole_quotes():
    quotes = tuple(Quote("S1", 0, 1, f"{'word ' * 69}end.") for _ in range(9))
    source = Source(id="S1", uri="https://a.example", title="A", kind="web")
    assert pages.round_log(1, [pages.Entry(source, ("q",), quotes)], {}).count("end.") == 4


async def test_two_runs_never_share_a_folder(world):
    outcomes = await asyncio.gather(run(world), run(world), return_exceptions=True)
    assert sum("already at work" in str(outcome) for outcome in outcomes) == 1
    assert len(world.asked) == 15


async def test_a_link_cannot_lead_its_files_out(world, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (world.folder / "research").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(InputError, match="out of the folder"):
        await run(world)
    assert not list((tmp_path / "elsewhere").iterdir())


@pytest.mark.parametrize(
    ("text", "problem"),
    [(None, "There is no article_guideline.md"), ("", "names nothing"), ("\x89PNG\0\0\0\1\2", "")],
)
async def test_a_bad_guideline_is_named(world, store, text, problem):
    path = world.folder / "article_guideline.md"
    path.unlink() if text is None else path.write_bytes(text.encode("latin-1"))
    with pytest.raises(InputError, match=problem or "Cannot read the guideline"):
        await run(world)
    assert not store.runs.newest_first() and not (world.folder / "research").exists()


async def test_a_point_gets_its_own_sentence_however_short(world):
    world.write("lake.txt", "Lake Orrin is a reservoir in the Tessel Hills. Swimming is banned.")
    guideline = "# Walks\n\n## Lake Orrin\n- Can you swim?\n\n## Ferries\n\n## Sources\n- lake.txt"
    world.write("article_guideline.md", guideline)
    report = await run(world, rounds=0)
    assert [quote.text for quote in report.quotes()] == ["Swimming is banned."]
    assert report.gaps == ("No source covers “Ferries”.",)


async def test_a_word_guideline(world):
    import docx

    document = docx.Document()
    document.add_heading("Tidal power", 1)
    document.add_heading("Wildlife", 2)
    document.add_paragraph("Explain the effect on seals. See field notes.txt.")
    document.save(world.folder / "brief.docx")
    report = await run(world, guideline="brief.docx", rounds=0)
    assert [(s.title, SECRET in s.claims[0].text) for s in report.sections] == [("Wildlife", True)]


def scripted(request):
    fields = json.dumps(request.schema or request.tools or request.system)
    quotes = re.findall(r"^\[(Q\d+)\] (.+)", request.prompt, re.MULTILINE)
    if "sub_question" in fields:
        texts = {"Costs": "tidal installation cost", "Wildlife": "seals near tidal rotors"}
        searches = [{"sub_question": s, "query": q, "reason": "Lacking."} for s, q in texts.items()]
        return {"assessment": "Little is known.", "coverage": 0.2, "searches": searches}
    if "key_findings" in fields:
        sentences = [{"text": text, "quote_ids": [name]} for name, text in quotes[:2]]
        invented = {"text": "Tidal power costs 999 euros.", "quote_ids": ["Q77"]}
        return {"summary": sentences, "key_findings": [invented]}
    return {"quote_ids": [name for name, _ in quotes]}


async def test_a_language_model_plans_and_writes(world, monkeypatch):
    with language_model(scripted) as model:
        for name, value in model.environment("openai").items():
            monkeypatch.setenv(name, value)
        report = await run(world, model="openai:fake", rounds=2, queries=2)
        calls, files = sum(bool(r.system) for r in model.requests), world.files()
        await run(world, model="openai:fake", rounds=2, queries=2)
        assert sum(bool(r.system) for r in model.requests) == calls and world.files() == files
    assert sorted(world.asked[:2]) == ["seals near tidal rotors", "tidal installation cost"]
    plans = [r.prompt for r in model.requests if "plan the searches" in r.system]
    assert PAGES["cost"] in plans[-1] and not any(SECRET in prompt for prompt in plans)
    assert report.model == "openai:fake" and report.metrics.llm_calls >= calls > 0
    assert PAGES["cost"] in [claim.text for claim in report.sections[1].claims]
    assert {claim.text for claim in report.withheld} == {"Tidal power costs 999 euros."}


def test_the_command(world):
    def citewell(*arguments):
        command = [sys.executable, "-m", "citewell", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True)

    waiting = citewell("folder", world.folder, "--review", "--rounds", 1, "--json")
    assert waiting.returncode == 0 and "/gone" in waiting.stderr
    assert len(json.loads(waiting.stdout)["review"]["queries"]) == 5
    done = citewell("folder", world.folder, "--review", "--rounds", 1)
    assert done.returncode == 0 and done.stdout.startswith(str(world.folder / "research.md"))
    missing = citewell("folder", world.folder / "research")
    assert missing.returncode == 2 and "no article_guideline.md" in missing.stderr
