"""Downloads a page, checking the guard and robots.txt at every redirect."""

import asyncio
import re
from urllib.parse import urljoin

from protego import Protego

from citewell.errors import ServiceError, UnreadableError
from citewell.evidence.sources import Document
from citewell.web.http import AGENT, Http, Reply
from citewell.web.memory import Memory

_MOST_REDIRECTS = 10
_ROBOTS_BYTES = 512_000
_WALL_CHARACTERS = 1500
_WALL = re.compile(
    r"just a moment\.\.\.|checking (if|your) (the site|browser)|pardon our interruption"
    r"|(verify(ing)?|confirm|prove) (that )?you(.re| are) (a )?(human|not a (ro)?bot)"
    r"|are you a (ro)?bot|unusual traffic from your|attention required!|^\W*access denied\W*$"
    r"|(please|need to|must) (enable|turn on) (javascript|js|cookies)|enable javascript and cookies"
    r"|complete the (security check|captcha)|before you continue to|accept (all )?cookies"
    r"|\bwe (and our partners )?use cookies|we value your privacy|(wir verwenden|utilisons des"
    r"|utilizamos) cookies|(subscribe|sign in|log in) to (continue|keep) reading",
    re.IGNORECASE | re.MULTILINE,
)


class Fetcher:
    def __init__(self, http: Http, memory: Memory, seconds: float, allow_private: bool) -> None:
        self._http = http
        self._memory = memory
        self._seconds = seconds
        self._allow_private = allow_private

    async def fetch(self, url: str, typed: bool) -> Reply:
        """What the user typed is exempt from the guard and robots.txt, on its own origin."""
        reply = await self._follow(url, _origin(url) if typed else None, polite=True)
        if reply.is_temporary:
            raise ServiceError(f"the server answered {reply.status}")
        if reply.status in (404, 410):
            raise UnreadableError(f"the link is dead ({reply.status})")
        if reply.status >= 300:
            raise UnreadableError(f"the server refused it ({reply.status})")
        return reply

    async def _follow(self, url: str, trusted: str | None, polite: bool) -> Reply:
        seconds = self._seconds
        for _ in range(_MOST_REDIRECTS):
            found = _origin(url) != trusted
            if polite and found and not (await self._robots(url)).can_fetch(url, AGENT):
                raise UnreadableError("the site's robots.txt forbids fetching it")
            guarded = found and not self._allow_private
            reply = await self._http.request(url, seconds=seconds, guarded=guarded)
            if reply.redirect is None:
                return reply
            url, seconds = reply.redirect, reply.seconds_left
        raise UnreadableError("it redirects without end")

    async def _robots(self, url: str) -> Protego:
        address = f"{_origin(url)}/robots.txt"
        return await self._memory.once(f"robots {address}", lambda: self._load_robots(address))

    async def _load_robots(self, address: str) -> Protego:
        key = f"robots/1 {address}"
        rules = await self._memory.get(key)
        if rules is None:
            reply = await self._follow(address, None, polite=False)
            if reply.status >= 500:
                raise ServiceError(f"the site's robots.txt answered {reply.status}")
            body = reply.body[:_ROBOTS_BYTES] if reply.status < 300 else b""
            rules = body.decode("utf-8-sig", "replace").replace("\0", "")
            await self._memory.put(key, rules)
        return await asyncio.to_thread(Protego.parse, rules)


def is_wall(document: Document) -> bool:
    """Whether a page is little more than a cookie wall, a paywall or a bot challenge."""
    text = document.snapshot.text
    if len(text) > _WALL_CHARACTERS:
        return False
    lines = [line for line in text.splitlines() if line.strip()]
    rest = sum(len(line) for line in lines if not _WALL.search(line))
    return bool(_WALL.search(f"{document.title or ''}\n{text}")) and rest < 400


def _origin(url: str) -> str:
    try:
        return urljoin(url, "/").rstrip("/")
    except ValueError:
        raise UnreadableError("it is not a valid http or https address") from None
