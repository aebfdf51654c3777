"""Serves MCP over streamable HTTP. Beyond this machine, it takes a token."""

import secrets
import socket
import sys

import uvicorn
from mcp.server.mcpserver import MCPServer
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from citewell.errors import InputError

TOKEN_VARIABLE = "CITEWELL_MCP_TOKEN"

# On these the SDK also checks each request's Host and Origin, which keeps web pages out.
_LOOPBACK = ("127.0.0.1", "localhost", "::1")


def serve_http(server: MCPServer[None], host: str, port: int, token: str | None) -> None:
    if host not in _LOOPBACK and not token:
        raise InputError(f"Others could reach {host}. Set {TOKEN_VARIABLE} to a long secret first.")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error
    app: ASGIApp = server.streamable_http_app(host=host)
    print(f"Serving MCP at {address(host, listener.getsockname()[1])}", file=sys.stderr, flush=True)
    config = uvicorn.Config(
        _requiring(token, app) if token else app, log_config=None, timeout_graceful_shutdown=2
    )
    uvicorn.Server(config).run([listener])


def address(host: str, port: int) -> str:
    return f"http://[{host}]:{port}/mcp" if ":" in host else f"http://{host}:{port}/mcp"


def _requiring(token: str, app: ASGIApp) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        target = app
        if scope["type"] != "lifespan":
            sent = Headers(scope=scope).get("authorization", "")
            if not secrets.compare_digest(sent.encode(), f"Bearer {token}".encode()):
                advice = f"Send the value of {TOKEN_VARIABLE} as a bearer token."
                target = PlainTextResponse(advice, 401, {"WWW-Authenticate": "Bearer"})
        await target(scope, receive, send)

    return guarded
