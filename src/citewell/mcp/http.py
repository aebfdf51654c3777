"""Serves MCP over streamable HTTP. Beyond this machine, it takes a token."""

import sys

import uvicorn
from mcp.server.mcpserver import MCPServer
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from citewell.api.listening import bears, listen, origin

TOKEN_VARIABLE = "CITEWELL_MCP_TOKEN"


def serve_http(server: MCPServer[None], host: str, port: int, token: str | None) -> None:
    listener = listen(host, port, token, TOKEN_VARIABLE)
    # On loopback the SDK also checks each request's Host and Origin, which keeps web pages out.
    app: ASGIApp = server.streamable_http_app(host=host)
    print(f"Serving MCP at {address(host, listener.getsockname()[1])}", file=sys.stderr, flush=True)
    config = uvicorn.Config(
        requiring(token, app) if token else app, log_config=None, timeout_graceful_shutdown=2
    )
    uvicorn.Server(config).run([listener])


def address(host: str, port: int) -> str:
    return f"{origin(host, port)}/mcp"


def requiring(token: str, app: ASGIApp) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        target = app
        if scope["type"] != "lifespan":
            sent = Headers(scope=scope).get("authorization", "")
            if not bears(sent, token):
                advice = f"Send the value of {TOKEN_VARIABLE} as a bearer token."
                target = PlainTextResponse(advice, 401, {"WWW-Authenticate": "Bearer"})
        await target(scope, receive, send)

    return guarded
