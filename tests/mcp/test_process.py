"""The official client against a real server process."""

import asyncio
import json
import os
import subprocess
import sys
import threading

import httpx2
import pytest
from starlette.responses import Response

from tests.fakes.server import serve
from tests.mcp.hosts import COMMAND, call, connected, http_server, over_stdio
from tests.recipes.folder.world import PAGES, SECRET

HEAVY = ("onnxruntime", "tokenizers", "huggingface_hub", "pydantic_ai", "safetensors")
INITIALIZE = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    },
}


@pytest.mark.parametrize(("transport", "mode"), [("stdio", "legacy"), ("http", "auto")])
async def test_the_folder_workflow_with_feedback(world, env, transport, mode):
    flags = ["--allow", world.folder.parent, "--wait", 600]
    async with connected(transport, flags, env, mode=mode) as client:

        async def step(tool, **arguments):
            return await call(client, tool, research_directory=str(world.folder), **arguments)

        prompt = await client.get_prompt("research_folder", {"research_directory": "article"})
        workflow = prompt.messages[0].content.text
        assert workflow.count("STOP") == 3 and "article" in workflow

        taken = await step("take_in_sources")
        assert (taken["links_count"], taken["files_count"], taken["failed_count"]) == (4, 1, 1)
        assert "/gone" in taken["notices"][0]

        planned = await step("generate_next_queries")
        offered = [line["query"] for line in planned["queries"]]
        assert planned["queries_count"] == len(set(offered)) == 5 and not world.asked
        assert [s["section"] for s in planned["uncovered_sections"]] == ["How it works", "Costs"]
        assert planned["output_path"] == str(world.folder / "research/next_queries.md")

        nothing = await step("run_research_queries", queries=[])
        assert (nothing["status"], nothing["queries_run_count"]) == ("success", 0)
        assert not (world.folder / "research/results.md").exists()

        # The user keeps one query and adds one, in the chat.
        progress = []

        async def heard(done, total, message):
            progress.append(message)

        arguments = {"research_directory": "article", "queries": [offered[0], "tidal power grid"]}
        first = await client.call_tool("run_research_queries", arguments, progress_callback=heard)
        assert first.structured_content["queries_run_count"] == 2 and progress

        # In the next round, they edit the file.
        again = await step("generate_next_queries", n_queries=2)
        assert not {line["query"] for line in again["queries"]} & set(offered)
        world.write("research/next_queries.md", "- tidal power installation cost\n")
        theirs = await step("generate_next_queries")
        assert [line["query"] for line in theirs["queries"]] == ["tidal power installation cost"]
        second = await step("run_research_queries")
        assert (second["queries_run_count"], second["new_sources_count"]) == (1, 2)
        assert len(world.asked) == 3

        selected = await step("select_sources")
        [grid] = [source["id"] for source in selected["kept"] if source["title"] == "grid"]
        changed = await step("select_sources", drop=[grid])
        assert changed["kept_count"] == selected["kept_count"] - 1

        written = await step("write_research_file")
        report = world.read("research.md")
        assert written["output_path"] == str(world.folder / "research.md")
        assert PAGES["cost"] in report and SECRET in report and PAGES["grid"] not in report
        stored = await client.read_resource(f"citewell://runs/{written['run_id']}/report")
        assert PAGES["cost"] in stored.contents[0].text


def test_initialize_imports_no_model_and_prints_only_protocol(home):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:]]
    env = {"CITEWELL_HOME": str(home)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        (home / "log").open("w") as log,
        subprocess.Popen(command, cwd="/", env=env, stderr=log, **pipes) as server,
    ):
        print(json.dumps(INITIALIZE), file=server.stdin, flush=True)
        answer = json.loads(server.stdout.readline())
        assert server.communicate()[0] == "" and server.returncode == 0
    assert answer["result"]["serverInfo"]["name"] == "citewell"
    imported = {line.rpartition("|")[2].strip() for line in (home / "log").read_text().splitlines()}
    assert "citewell.mcp.server" in imported and not imported & set(HEAVY)


async def test_the_printed_config_works_from_an_empty_environment(world, env, tmp_path):
    secrets = {"ANTHROPIC_API_KEY": "hush-2", "CITEWELL_TAVILY_URL": "http://u:hush-3@127.0.0.1"}
    shell = {"PATH": os.environ["PATH"]} | env | secrets
    shell.pop("CITEWELL_SEARXNG_URL")
    (tmp_path / ".env").write_text(f"SEARXNG_URL={env['CITEWELL_SEARXNG_URL']}\nX_API_KEY=hush-1")
    command = [*COMMAND, "--allow", "article", "--provider", "searxng", "--print-config"]
    printed = subprocess.run(command, cwd=tmp_path, env=shell, capture_output=True, text=True)
    assert "hush" not in printed.stdout + printed.stderr and "ANTHROPIC_API_KEY" in printed.stderr
    assert "claude mcp add-json citewell" in printed.stdout
    entry = json.loads(printed.stdout.partition("add this.\n")[2])["mcpServers"]["citewell"]
    async with over_stdio([entry["command"], *entry["args"]], entry["env"]) as client:
        found = await call(client, "search", query="effect on seals", sources=["."], web=True)
    texts = " ".join(passage["text"] for passage in found["passages"])
    assert SECRET in texts and PAGES["seals"] in texts


async def test_a_first_model_download_does_not_time_a_call_out(world, env, tmp_path):
    asked, released = threading.Event(), threading.Event()

    async def hub(scope, receive, send):
        asked.set()
        await asyncio.to_thread(released.wait, 300)
        await Response(status_code=403)(scope, receive, send)

    with serve(hub) as url:
        del env["CITEWELL_RERANKER"]
        env |= {"HF_ENDPOINT": url, "XDG_CACHE_HOME": str(tmp_path), "HF_HOME": str(tmp_path)}
        env |= {"HF_HUB_ETAG_TIMEOUT": "300"}
        async with connected("stdio", ["--allow", world.folder, "--wait", "0.2"], env) as client:
            arguments = {"query": "seals", "sources": ["field notes.txt"]}
            handle = (await client.call_tool("search", arguments)).structured_content
            assert await asyncio.to_thread(asked.wait, 300)
            waiting = await client.call_tool("wait_for_job", {"job": handle["job"]})
            assert handle["status"] == waiting.structured_content["status"] == "running"
            released.set()
            found = await call(client, "wait_for_job", job=handle["job"])
    assert SECRET in found["passages"][0]["text"] and "downloaded" in found["notices"][0]


def test_http_takes_a_token_and_keeps_web_pages_out(env):
    accept = {"Accept": "application/json, text/event-stream"}
    token = accept | {"Authorization": "Bearer sesame"}
    with (
        http_server([], env | {"CITEWELL_MCP_TOKEN": "sesame"}) as url,
        # The first request waits for the server to finish starting.
        httpx2.Client(trust_env=False, timeout=None) as client,
    ):
        assert url.startswith("http://127.0.0.1:")
        statuses = [
            client.post(url, json=INITIALIZE, headers=headers).status_code
            for headers in (accept, token, token | {"Origin": "https://page.example"})
        ]
    assert statuses == [401, 200, 403]
