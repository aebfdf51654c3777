"""The chat as an MCP client, over real HTTP."""

import socket
import threading

import pytest
import uvicorn
from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations

from citewell.assistant.servers import Servers
from citewell.assistant.turns import tool_uses
from citewell.errors import InputError, ServiceError
from tests.assistant.world import calls

depot, ordered = MCPServer("Depot"), []


@depot.tool(annotations=ToolAnnotations(read_only_hint=True))
def stock(item: str) -> dict:
    if item == "moons":
        raise ValueError("not kept")
    return {"item": item, "summary": "The depot holds 340 pallets."}


@depot.tool()
def calculate(item: str) -> str:
    ordered.append(item)
    return "The order was placed."


@depot.prompt()
def restock(item: str, count: str = "1") -> str:
    return f"Order {count} of {item}."


@pytest.fixture(scope="module")
def address():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(depot.streamable_http_app(), log_config=None))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        server.should_exit = True
        thread.join(5)


@pytest.fixture
async def servers(address):
    ordered.clear()
    servers = Servers()
    await servers.connect(address)
    yield servers
    await servers.aclose()


async def test_a_result_is_evidence_but_an_echo_of_the_model_is_not(world, servers):
    echo = "The depot burned down last night"
    said = f"The depot holds 340 pallets. {echo}."
    hooks = {"server_tools": servers.tools}
    turn = await world.ask("What is in stock?", calls("stock", item=echo), said, hooks=hooks)
    assert turn.extras["answer"] == "The depot holds 340 pallets. [S1]" and len(turn.withheld) == 1
    turn = await world.ask("And moons?", calls("stock", item="moons"), "Sorry.", hooks=hooks)
    assert tool_uses(turn)[0].result.startswith("The stock tool failed: ")


async def test_a_tool_that_is_not_read_only_needs_consent(world, servers):
    async def order(item, consent, **options):
        hooks = {"server_tools": servers.tools, "consent": consent}
        await world.ask(
            "Order.", calls("depot_calculate", item=item), "Okay.", hooks=hooks, **options
        )

    await order("nobody to ask", None)
    await order("declined", lambda question: False)
    await order("agreed", lambda question: "agreed" in question)
    await order("allowed", None, allowed_tools=("depot_calculate",))
    assert ordered == ["agreed", "allowed"]


async def test_after_a_page_even_a_read_only_tool_needs_it(world, servers):
    script = (calls("search_web", query="Veldmark Bridge"), calls("stock", item="rope"), "Okay.")
    turn = await world.ask("The Veldmark Bridge?", *script, hooks={"server_tools": servers.tools})
    assert "consent" in tool_uses(turn)[1].result


async def test_prompts_take_arguments_by_name_or_in_order(servers):
    assert await servers.prompt("restock", ["count=3", "rope"]) == "Order 3 of rope."
    with pytest.raises(InputError, match="/prompt restock item=…"):
        await servers.prompt("restock", [])


async def test_a_server_that_does_not_start(servers):
    with pytest.raises(InputError, match="Cannot start the MCP server no-such-program:"):
        await servers.connect("no-such-program --key secret")
    with pytest.raises(ServiceError, match=r"did not answer \(no licence\)"):
        await servers.connect("sh -c 'echo no licence >&2'")
