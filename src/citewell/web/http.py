"""One HTTP request, with pacing, retries, a deadline, a size limit, proxies and the guard."""

import asyncio
import random
import ssl
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any

import httpx2

from citewell.errors import InputError, ServiceError, UnreadableError
from citewell.web import guard
from citewell.web.addresses import host_of, is_on_site
from citewell.web.limits import Limits, Pace

AGENT = "Citewell"
_ATTEMPTS = 3
_ATTEMPTS_WHEN_THROTTLED = 6
_BACKOFF_SECONDS = 0.25
_MOST_SECONDS_WAITED = 30
_tls: Callable[[], ssl.SSLContext] = cache(httpx2.create_ssl_context)


class UnreachableError(ServiceError):
    """No connection could be made."""


@dataclass(frozen=True)
class Reply:
    url: str
    status: int
    headers: Mapping[str, str]
    body: bytes
    seconds_left: float

    @property
    def redirect(self) -> str | None:
        if self.status in (301, 302, 303, 307, 308) and "location" in self.headers:
            return str(httpx2.URL(self.url).join(self.headers["location"]))
        return None

    @property
    def is_temporary(self) -> bool:
        return self.status in (408, 429) or self.status >= 500


class Http:
    def __init__(self, environment: Mapping[str, str], limits: Limits, page_mb: float) -> None:
        self._environment = environment
        self.limits = limits
        self._page_mb = page_mb
        self._clients: dict[tuple[str | None, bool], httpx2.AsyncClient] = {}

    async def aclose(self) -> None:
        for client in self._clients.values():
            await client.aclose()

    async def request(
        self,
        url: str,
        *,
        seconds: float,
        pace: Pace = Pace(),  # noqa: B008
        guarded: bool = False,
        is_final: Callable[[Reply], bool] = lambda reply: False,
        **message: Any,
    ) -> Reply:
        """A GET, or a POST if the message (`params`, `headers`, `json`) has `json`.

        `seconds` bounds all attempts together; waiting for a turn does not count.
        Redirects are the caller's to follow. `is_final` spots refusals that waiting cannot mend.
        """
        host = _checked(url).netloc.decode()
        attempt, waited = 0, 0.0
        while True:
            attempt += 1
            pause = _BACKOFF_SECONDS * 2 ** (attempt - 1) * random.uniform(0.75, 1.25)
            async with self.limits.turn(host, pace):
                started = time.monotonic()
                try:
                    reply = await self._send(url, seconds, guarded, message)
                except (httpx2.HTTPError, OSError) as error:
                    if attempt > 1:
                        raise _failure(host, error) from None
                else:
                    pause = max(pause, _retry_after(reply))
                    most = _ATTEMPTS_WHEN_THROTTLED if reply.status == 429 else _ATTEMPTS
                    spent = attempt >= most or waited + pause > _MOST_SECONDS_WAITED
                    if not reply.is_temporary or spent or is_final(reply):
                        return reply
                    if reply.status == 429:
                        await self.limits.slow_down(host, pause)
                seconds -= time.monotonic() - started
            waited += pause
            await asyncio.sleep(pause)

    def proxy_for(self, url: str) -> str | None:
        def setting(name: str) -> str:
            return self._environment.get(name) or self._environment.get(name.upper(), "")

        address = httpx2.URL(url)
        for exempt in setting("no_proxy").replace(",", " ").split():
            if exempt in ("*", address.host) or is_on_site(url, exempt):
                return None
        proxy = setting(f"{address.scheme}_proxy") or setting("all_proxy")
        return (proxy if "://" in proxy else f"http://{proxy}") if proxy else None

    async def _send(
        self, url: str, seconds: float, guarded: bool, message: dict[str, Any]
    ) -> Reply:
        proxy = self.proxy_for(url)
        hooks = {"trace": guard.check_connection} if guarded and not proxy else {}
        method = "POST" if "json" in message else "GET"
        client = self._client(proxy, guarded)
        try:
            async with asyncio.timeout(seconds) as deadline:
                if guarded:
                    await guard.check_name(httpx2.URL(url).raw_host.decode())
                async with client.stream(method, url, extensions=hooks, **message) as response:
                    body = await self._body(response)
        except TimeoutError:
            raise ServiceError(f"{host_of(url)} did not answer in time") from None
        left = (deadline.when() or 0) - asyncio.get_running_loop().time()
        return Reply(url, response.status_code, response.headers, body, left)

    async def _body(self, response: httpx2.Response) -> bytes:
        limit = self._page_mb * 1_000_000
        too_large = UnreadableError(f"it is larger than the limit of {self._page_mb:g} MB")
        if int(response.headers.get("content-length", 0)) > limit:
            raise too_large
        body = bytearray()
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > limit:
                raise too_large
        return bytes(body)

    def _client(self, proxy: str | None, guarded: bool) -> httpx2.AsyncClient:
        """Guarded requests have their own pool, so they never reuse an unchecked connection."""
        if (proxy, guarded) not in self._clients:
            contact = self._environment.get("CITEWELL_CONTACT", "research agent")
            try:
                self._clients[proxy, guarded] = httpx2.AsyncClient(
                    proxy=proxy,
                    trust_env=False,
                    verify=_tls(),
                    timeout=httpx2.Timeout(None, connect=4),
                    headers={"User-Agent": f"{AGENT}/1 ({contact}) httpx2/{httpx2.__version__}"},
                )
            except (ImportError, ValueError, httpx2.InvalidURL):
                raise InputError(
                    "The proxy in HTTP_PROXY, HTTPS_PROXY or ALL_PROXY cannot be used: check its "
                    "address (SOCKS needs the socksio package)."
                ) from None
        return self._clients[proxy, guarded]


def _checked(url: str) -> httpx2.URL:
    try:
        address = httpx2.URL(url)
        valid = address.scheme in ("http", "https") and address.host and (address.port or 0) < 65536
    except (httpx2.InvalidURL, ValueError):
        valid = False
    if not valid:
        raise UnreadableError("it is not a valid http or https address")
    return address


def _failure(host: str, error: Exception) -> ServiceError:
    """The library's own message is left out, since it may quote a header with a key."""
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return ServiceError(f"the certificate of {host} is not trusted")
    if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError | OSError):
        return UnreachableError(f"could not connect to {host}")
    return ServiceError(f"the connection to {host} failed ({type(error).__name__})")


def _retry_after(reply: Reply) -> float:
    value = reply.headers.get("retry-after", "0")
    try:
        return float(value)
    except ValueError:
        try:
            return parsedate_to_datetime(value).timestamp() - time.time()
        except ValueError:
            return 0
