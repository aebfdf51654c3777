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
from citewell.mcp.http import requiring
from tests.assistant.world import calls

TOKEN = "open-sesame"
depot, ordered, sent = MCPServer("Depot"), [], set()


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


@depot.resource("depot://caller")
def caller() -> str:
    return f"You sent {TOKEN}."


@pytest.fixture(scope="module")
def address():
    """With `?locked` after it, the server wants the token."""
    unlocked = depot.streamable_http_app()

    async def app(scope, receive, send):
        sent.update(value for name, value in scope.get("headers", ()) if name == b"authorization")
        chosen = requiring(TOKEN, unlocked) if scope.get("query_string") else unlocked
        await chosen(scope, receive, send)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_config=None))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        server.should_exit = True
        thread.join(5)


@pytest.fixture
async def servers(address):
    ordered.clear()
    servers = Servers()
    await servers.connect(address, {})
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


async def test_a_server_that_does_not_start(servers, address):
    with pytest.raises(InputError, match="Cannot start the MCP server no-such-program:"):
        await servers.connect("no-such-program --key secret", {})
    with pytest.raises(InputError, match="not valid"):
        await servers.connect("http://", {})
    with pytest.raises(ServiceError, match=r"did not answer \(Not Found\)"):
        await servers.connect(f"{address}/wrong", {})
    with pytest.raises(ServiceError, match=r"did not answer \(no licence\)"):
        await servers.connect("sh -c 'echo no licence >&2'", {})


async def test_a_token_goes_to_its_own_server_alone(servers, address, monkeypatch):
    monkeypatch.setenv("DEPOT_TOKEN", TOKEN)
    environment = {"DEPOT_TOKEN": TOKEN, "CITEWELL_MCP_TOKEN": TOKEN}
    sent.clear()
    await servers.connect(address, environment)
    assert not sent
    await servers.connect(f"{address}?locked token_from=DEPOT_TOKEN", environment)
    locked = servers.connected[-1]
    said = await locked.client.read_resource("depot://caller")
    assert locked.text_of(said.contents) == "You sent (token)."
    with pytest.raises(ServiceError, match=r"\(inherited: none\)"):
        await servers.connect("sh -c 'echo inherited: ${DEPOT_TOKEN:-none} >&2'", environment)


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ("", "wants a bearer token"),
        ("token_from=OLD_TOKEN", "does not take the token in OLD_TOKEN"),
        ("token_from=NO_TOKEN", "NO_TOKEN is not set"),
        ("token_from=hush", "takes no token itself"),
        ("Bearer hush", "takes no token itself"),
    ],
)
async def test_a_token_that_is_lacking_or_wrong(servers, address, rest, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        await servers.connect(f"{address}?locked {rest}", {"OLD_TOKEN": "hush"})
    assert "hush" not in str(refusal.value)
