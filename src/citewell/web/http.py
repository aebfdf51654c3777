"""One HTTP request, with pacing, retries, a deadline, a size limit, proxies and the guard."""

import asyncio
import random
import time
import urllib.request
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

import httpx2

from citewell.control.tls import tls_context
from citewell.errors import InputError, ServiceError, UnreadableError
from citewell.evidence.sources import is_valid_address
from citewell.web import guard
from citewell.web.deadline import Deadline, TimedOutError
from citewell.web.limits import Limits, Pace

AGENT = "Citewell"
_ATTEMPTS = 3
_ATTEMPTS_WHEN_THROTTLED = 6
_BACKOFF_SECONDS = 0.25
_CONNECT_SECONDS = 5
_MOST_AT_ONCE = 64


class UnreachableError(ServiceError):
    """No connection could be made."""


class TooLargeError(UnreadableError):
    """A reply is past the size limit."""


@dataclass(frozen=True)
class Reply:
    url: str
    status: int
    headers: Mapping[str, str]
    body: bytes
    redirect: str | None = None

    @property
    def is_temporary(self) -> bool:
        return self.status in (408, 429) or self.status >= 500

    @property
    def retry_after(self) -> float:
        """In seconds, and 0 if the server did not say."""
        value = self.headers.get("retry-after", "")
        try:
            if value.replace(".", "", 1).isdecimal():
                return float(value)
            return parsedate_to_datetime(value).timestamp() - time.time()
        except ValueError:
            return 0


class Http:
    def __init__(self, environment: Mapping[str, str], limits: Limits, page_mb: float) -> None:
        self.limits = limits
        self._environment = environment
        self._page_mb = page_mb
        self._clients: dict[tuple[str | None, bool], httpx2.AsyncClient] = {}
        self._in_flight = asyncio.Semaphore(_MOST_AT_ONCE)
        self._answered_at: dict[str, float] = {}
        # Hosts that answered nothing for a whole deadline. Only for them does queueing count.
        self._stalled: set[str] = set()

    async def aclose(self) -> None:
        for client in self._clients.values():
            await client.aclose()

    async def request(
        self,
        url: str,
        deadline: Deadline,
        *,
        pace: Pace = Pace(),  # noqa: B008 (frozen)
        guarded: bool = False,
        is_final: Callable[[Reply], bool] = lambda reply: False,
        **message: Any,
    ) -> Reply:
        """A GET, or a POST if the message (`params`, `headers`, `json`) has `json`.

        Redirects are the caller's to follow. `is_final` spots refusals that waiting cannot mend.
        """
        host = _checked(url).netloc.decode()
        attempt = 0
        while True:
            attempt += 1
            pause = _BACKOFF_SECONDS * 2 ** (attempt - 1) * random.uniform(0.75, 1.25)
            queued_at = time.monotonic()
            async with self.limits.turn(host, pace), self._in_flight:
                if host in self._stalled:
                    waited = time.monotonic() - queued_at
                    # A silent host will not answer in what little is left after a long wait.
                    deadline.left = deadline.left - waited if waited < deadline.left / 2 else 0
                try:
                    reply = await self._attempt(url, host, deadline, guarded, message)
                except (httpx2.HTTPError, httpx2.InvalidURL, OSError, UnicodeError) as error:
                    if attempt > 1 or isinstance(error, httpx2.ConnectTimeout):
                        raise _failure(host, error) from None
                else:
                    pause = max(pause, reply.retry_after)
                    most = _ATTEMPTS_WHEN_THROTTLED if reply.status == 429 else _ATTEMPTS
                    spent = attempt >= most or pause >= deadline.left
                    if not reply.is_temporary or spent or is_final(reply):
                        return reply
                    if reply.status == 429:
                        await self.limits.slow_down(host, pause)
            async with deadline.running(host):
                await asyncio.sleep(pause)

    def proxy_for(self, url: str) -> str | None:
        def setting(name: str) -> str:
            return self._environment.get(name) or self._environment.get(name.upper(), "")

        address = httpx2.URL(url)
        exempt = {"no": setting("no_proxy")}
        if urllib.request.proxy_bypass_environment(address.netloc.decode(), exempt):  # type: ignore[attr-defined]
            return None
        proxy = setting(f"{address.scheme}_proxy") or setting("all_proxy")
        return (proxy if "://" in proxy else f"http://{proxy}") if proxy else None

    async def _attempt(
        self, url: str, host: str, deadline: Deadline, guarded: bool, message: dict[str, Any]
    ) -> Reply:
        started = time.monotonic()
        try:
            async with deadline.running(host):
                reply = await self._send(url, guarded, message)
        except TimedOutError:
            if self._answered_at.get(host, 0) < started:
                self._stalled.add(host)
            raise
        self._answered_at[host] = time.monotonic()
        self._stalled.discard(host)
        return reply

    async def _send(self, url: str, guarded: bool, message: dict[str, Any]) -> Reply:
        proxy = self.proxy_for(url)
        if guarded:
            await guard.check_name(httpx2.URL(url).raw_host.decode())
        hooks = {"trace": guard.check_connection} if guarded and not proxy else {}
        method = "POST" if "json" in message else "GET"
        client = self._client(proxy, guarded)
        async with client.stream(method, url, extensions=hooks, **message) as response:
            body = await self._body(response)
        redirect = str(response.next_request.url) if response.next_request else None
        return Reply(url, response.status_code, response.headers, body, redirect)

    async def _body(self, response: httpx2.Response) -> bytes:
        """The limit holds for the unpacked size too, since httpx2 unpacks a megabyte at a time."""
        limit = self._page_mb * 1_000_000
        too_large = f"it is larger than the limit of {self._page_mb:g} MB (CITEWELL_MAX_PAGE_MB)"
        if int(response.headers.get("content-length", 0)) > limit:
            raise TooLargeError(too_large)
        body = bytearray()
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > limit:
                body.clear()  # or the error's traceback would keep it for the rest of the run
                raise TooLargeError(too_large)
        return bytes(body)

    def _client(self, proxy: str | None, guarded: bool) -> httpx2.AsyncClient:
        """Guarded requests have their own pool, so they never reuse an unchecked connection."""
        if (proxy, guarded) not in self._clients:
            contact = " ".join(self._environment.get("CITEWELL_CONTACT", "research agent").split())
            agent = f"{AGENT}/1 ({contact}) httpx2/{httpx2.__version__}"
            try:
                self._clients[proxy, guarded] = httpx2.AsyncClient(
                    proxy=proxy,
                    trust_env=False,
                    verify=tls_context(),
                    timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
                    headers={"User-Agent": agent.encode("ascii", "ignore").decode()},
                )
            except (ImportError, ValueError, httpx2.InvalidURL):
                raise InputError(
                    "The proxy in HTTP_PROXY, HTTPS_PROXY or ALL_PROXY cannot be used: check its "
                    "address (SOCKS needs the socksio package)."
                ) from None
        return self._clients[proxy, guarded]


def _checked(url: str) -> httpx2.URL:
    try:
        if is_valid_address(url) and (address := httpx2.URL(url)).host:
            return address
    except (httpx2.InvalidURL, ValueError):
        pass
    raise UnreadableError("it is not a valid http or https address")


def _failure(host: str, error: Exception) -> ServiceError:
    """The library's own message is left out, since it may quote a header with a key."""
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return ServiceError(f"the certificate of {host} is not trusted")
    if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError | OSError):
        return UnreachableError(f"could not connect to {host}")
    return ServiceError(f"the connection to {host} failed ({type(error).__name__})")
