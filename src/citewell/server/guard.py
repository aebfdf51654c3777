"""What every request passes first: its Host, its Origin, its token and its size."""

import hmac
from collections.abc import Collection
from dataclasses import dataclass, field
from ipaddress import ip_address

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from citewell.api.listening import LOOPBACK, bears, is_secret
from citewell.server.limits import SizeLimit, body_limit
from citewell.server.refusals import Refusal, response_to
from citewell.server.replies import Limits

TOKEN_VARIABLE = "CITEWELL_SERVE_TOKEN"
SESSION = "/api/session"

_POLICY = (
    "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    # A source's site has no need to learn the address of the report that cites it.
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


@dataclass(frozen=True)
class Gate:
    """Who may come in. `names` are those that the server goes by, besides loopback's."""

    token: str | None = field(default=None, repr=False)
    names: Collection[str] = ()

    @property
    def cookie(self) -> tuple[str, str]:
        """Its name and value. A host's ports share cookies, so neither may give the token away."""
        digest = hmac.digest((self.token or "").encode(errors="replace"), b"session", "sha256")
        return f"citewell-{digest[:3].hex()}", digest[3:].hex()

    def check(self, request: HTTPConnection) -> None:
        host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
        if not self._goes_by(host):
            detail = f"This server does not go by the name {host!r}. --allow-host adds a name."
            raise Refusal(400, detail, "Host")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            raise Refusal(403, "Pages of other sites may not use this server.", "Origin")
        path = request.scope["path"]
        if path.startswith("/api/") and path != SESSION and not self._admits(request):
            raise unauthorised(f"Sign in, or send the value of {TOKEN_VARIABLE} as a bearer token.")

    def _goes_by(self, host: str) -> bool:
        """Another site can point its own name at this machine, but no number is its name."""
        name, colon, port = host.rpartition(":")
        name = (name if colon and port.isdecimal() else host).removeprefix("[").removesuffix("]")
        if name in LOOPBACK or name in self.names:
            return True
        try:
            return ip_address(name).is_loopback or self.token is not None
        except ValueError:
            return False

    def _admits(self, request: HTTPConnection) -> bool:
        if self.token is None or bears(request.headers.get("authorization", ""), self.token):
            return True
        name, value = self.cookie
        return is_secret(request.cookies.get(name, ""), value)


def unauthorised(detail: str, field: str | None = None) -> Refusal:
    return Refusal(401, detail, field, {"WWW-Authenticate": "Bearer"})


@dataclass(frozen=True)
class Guard:
    """Middleware, which also gives every answer the headers that keep a browser strict."""

    app: ASGIApp
    gate: Gate
    limits: Limits

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        request, limit = HTTPConnection(scope), body_limit(scope["path"], self.limits)
        try:
            self.gate.check(request)
            limit.check(int(request.headers.get("content-length", 0)))
        except Refusal as refusal:
            await response_to(refusal)(scope, receive, send_with_headers)
        else:
            await self.app(scope, _counting(receive, limit), send_with_headers)


def _counting(receive: Receive, limit: SizeLimit) -> Receive:
    """A chunked body does not say how long it is."""
    size = 0

    async def counted() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        limit.check(size)
        return message

    return counted
