"""The tools' behaviour, with the official client on a server in this process."""

import asyncio
import json

import pytest
from mcp import Client, MCPError

import citewell
from citewell.api.access import Access
from citewell.errors import InputError
from citewell.mcp.http import serve_http
from citewell.mcp.jobs import Jobs
from citewell.mcp.replies import PAGE_CHARACTERS
from citewell.mcp.server import build_server
from citewell.mcp.service import Service
from citewell.settings import load_settings
from tests.mcp.hosts import call, refusal
from tests.recipes.folder.world import PAGES, SECRET

QUESTION = "What is the installation cost of tidal power?"


@pytest.fixture
def connect(world, env, monkeypatch):
    for name, value in env.items():
        monkeypatch.setenv(name, value)

    def connect(wait=600, roots=(world.folder,)):
        settings = load_settings()
        service = Service(settings, Access(roots, settings.home), Jobs(wait), (), None)
        return Client(build_server(service))

    return connect


async def until(condition):
    while not condition():
        await asyncio.sleep(0.01)


async def test_every_tool_is_described_and_typed(connect):
    async with connect() as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
    assert all(tool.description and tool.output_schema for tool in tools.values())
    assert not any("context" in tool.input_schema["properties"] for tool in tools.values())
    assert tools["generate_next_queries"].input_schema["properties"]["n_queries"]["default"] == 5


async def test_research_with_review_then_resources(connect):
    async with connect() as client:
        waiting = await call(client, "research", question=QUESTION, review=True)
        run_id = waiting["run_id"]
        assert waiting["status"] == "awaiting_feedback" and QUESTION in waiting["text"]
        assert "not understood" in await refusal(
            client, "continue_run", run_id=run_id, feedback="edit 1"
        )
        while waiting["status"] == "awaiting_feedback":
            waiting = await call(client, "continue_run", run_id=run_id, feedback="accept")
        assert "4,100" in waiting["text"] and waiting["verdicts"]["supported"]
        assert (await call(client, "get_run", run_id=run_id[:6]))["text"] == waiting["text"]
        assert [run["id"] for run in (await call(client, "list_runs"))["runs"]] == [run_id]

        async def resource(path):
            return (await client.read_resource(f"citewell://{path}")).contents[0].text

        assert json.loads(await resource(f"runs/{run_id}/status"))["status"] == waiting["status"]
        assert json.loads(await resource("status"))["model"] == "none"
        source = await call(client, "read", source="S1", run_id=run_id)
        assert await resource(f"runs/{run_id}/sources/S1") == source["text"] != ""
        with pytest.raises(MCPError, match="no source S9"):
            await resource(f"runs/{run_id}/sources/S9")


async def test_a_long_job_gives_a_handle_and_can_be_cancelled(connect, world):
    world.engine.delay = 600
    async with connect(wait=0.1) as client:
        handle = (await client.call_tool("research", {"question": QUESTION})).structured_content
        await until(lambda: world.asked)
        later = (await client.call_tool("wait_for_job", {"job": handle["job"]})).structured_content
        assert later["status"] == "running" and later["run_id"]
        assert (await call(client, "cancel_job", job=handle["job"]))["status"] == "cancelled"
        assert (await call(client, "get_run", run_id=later["run_id"]))["status"] == "interrupted"
        world.engine.delay = 0
        assert "4,100" in (await call(client, "continue_run", run_id=later["run_id"]))["text"]
    async with connect() as client:
        assert "continue_run" in await refusal(client, "wait_for_job", job=handle["job"])


async def test_cancelling_a_call_stops_its_run(connect, world, store):
    world.engine.delay = 600
    async with connect() as client:
        calling = asyncio.create_task(client.call_tool("research", {"question": QUESTION}))
        await until(lambda: world.asked)
        calling.cancel()
        await until(lambda: store.runs.newest_first()[0].status != "running")
    assert store.runs.newest_first()[0].status == "interrupted"


async def test_the_host_as_the_researcher(connect, world, store):
    async with connect() as client:
        found = await call(client, "search", query="tidal power installation cost", top=1)
        run_id = found["run_id"]
        assert [(p["source"], p["text"]) for p in found["passages"]] == [("S1", PAGES["cost"])]
        reads = await asyncio.gather(
            *(
                call(client, "read", source=source, run_id=run_id)
                for source in ("field notes.txt", f"{world.site}/seals", f"{world.site}/cost")
            )
        )
        notes, seals, cost = (read["source"]["id"] for read in reads)
        assert cost == "S1" and {notes, seals} == {"S2", "S3"}

    wrong = PAGES["cost"].replace("4,100", "9,900")
    async with connect() as client:
        claims = [{"text": PAGES["seals"]}, {"text": wrong, "sources": ["s1"]}]
        right, false = (await call(client, "check_claims", run_id=run_id, claims=claims))["claims"]
        assert right["verdict"] == "supported" and right["quotes"][0].startswith(f"[{seals}]")
        assert false["verdict"] in ("contradicted", "unsupported") and "4,100" in false["quotes"][0]

        draft = (
            f"# Tides\n\n## Cost\n\n{PAGES['cost']} [S1] {wrong} [S1] The moon is made of rock "
            f"[S9]. Many people like the sea.\n\n## Seals\n\n{PAGES['seals']} [1]\n\n"
            f"## References\n\n[1] {world.site}/seals"
        )
        saved = await call(client, "submit_draft", run_id=run_id, draft=draft)
        assert "cites nothing" in await refusal(
            client, "submit_draft", run_id=run_id, draft="The sea is very wide."
        )
    assert saved["status"] == "partial" and len(saved["problems"]) == 3
    store.runs.delete(run_id)
    report = store.runs.report(saved["run_id"])
    assert report.question == "Tides" and "never read" in report.withheld[1].reason
    assert [(c.verdict, c.cites) for c in report.claims()] == [
        ("supported", ("S1",)),
        ("uncited", ()),
        ("supported", (seals,)),
    ]
    assert PAGES["cost"] in store.snapshots.reading(report.source("S1")).snapshot.text


async def test_verify_report(connect, world):
    world.write("draft.md", f"{PAGES['cost']} ([source]({world.site}/cost))")
    async with connect() as client:
        audit = await call(client, "verify_report", path="draft.md")
        assert audit["verdicts"] == {"supported": 1}
        text = f"At our {SECRET} site, tidal power had no effect on seals over 7 whole winters."
        audit = await call(client, "verify_report", text=text, sources=["field notes.txt"])
        assert "supported" not in audit["verdicts"] and "two whole winters" in audit["text"]
        assert "either" in await refusal(client, "verify_report")


async def test_a_long_text_comes_in_pages(connect, world):
    world.write("long.txt", "\n\n".join(f"This is line {n} of many." for n in range(1000)))
    async with connect() as client:
        first = await call(client, "read", source="long.txt")
        rest = await call(
            client, "read", source="S1", run_id=first["run_id"], offset=first["next_offset"]
        )
    assert len(first["text"]) == PAGE_CHARACTERS and rest["next_offset"] is None
    assert len(first["text"] + rest["text"]) == first["total_characters"]


async def test_files_only_under_the_allowed_folders(connect, world, tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("The code of the safe is 1234.")
    world.write(".env", "KEY=1234")
    earlier = await citewell.aresearch("What is the code of the safe?", secret)
    async with connect() as client:
        (world.folder / "link.txt").symlink_to(secret)
        for name in (str(secret), "../secret.txt", "../absent.txt", "link.txt", ".env"):
            assert "--allow" in await refusal(client, "read", source=name)
        for tool, arguments in {
            "search": {"query": "safe", "sources": ["."]},
            "research": {"question": "safe", "sources": [str(tmp_path)]},
            "verify_report": {"path": "link.txt"},
            "take_in_sources": {"research_directory": ".", "guideline": "link.txt"},
            "generate_next_queries": {"research_directory": str(tmp_path)},
            "get_run": {"run_id": earlier.id},
            "continue_run": {"run_id": earlier.id},
            "read": {"source": "S1", "run_id": earlier.id},
            "check_claims": {"run_id": earlier.id, "claims": [{"text": "The code is 1."}]},
        }.items():
            assert "allowed folders" in await refusal(client, tool, **arguments)
        assert (await call(client, "list_runs"))["total"] == 0
        with pytest.raises(MCPError, match="allowed folders"):
            await client.read_resource(f"citewell://runs/{earlier.id}/sources/S1")
        assert "no file" in await refusal(client, "read", source="absent.txt")
        assert "usable" in await refusal(client, "read", source="a\0b")
    async with connect(roots=()) as client:
        assert "--allow" in await refusal(client, "read", source=str(secret))


async def test_the_hosts_addresses_are_guarded_and_the_guidelines_are_not(
    connect, world, monkeypatch, store
):
    monkeypatch.delenv("CITEWELL_ALLOW_PRIVATE")
    url = f"{world.site}/cost"
    async with connect() as client:
        for tool, arguments in {
            "read": {"source": url},
            "search": {"query": "cost", "sources": [url]},
            "research": {"question": QUESTION, "sources": [url]},
            "verify_report": {"text": PAGES["cost"], "sources": [url]},
        }.items():
            assert "private address" in await refusal(client, tool, **arguments)
        assert not world.sites.log and not store.runs.newest_first()
        await call(client, "take_in_sources", research_directory=".")
    assert f"{world.site}/overview" in world.sites.log


async def test_an_unforeseen_error_is_not_repeated_to_the_host(connect, monkeypatch):
    def fail(*_):
        raise RuntimeError("sk-a-key")

    monkeypatch.setattr("citewell.mcp.notebook_tools.read_source", fail)
    async with connect() as client:
        told = await refusal(client, "read", source="field notes.txt")
    assert "RuntimeError" in told and "sk-a-key" not in told


def test_other_machines_are_served_only_with_a_token():
    with pytest.raises(InputError, match="CITEWELL_MCP_TOKEN"):
        serve_http(None, "0.0.0.0", 0, None)
