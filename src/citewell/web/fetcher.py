"""Downloads a page, checking the guard and robots.txt at every redirect."""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass

from protego import Protego

from citewell.errors import ServiceError, UnreadableError
from citewell.web.addresses import host_of, origin_of
from citewell.web.deadline import Deadline
from citewell.web.http import AGENT, Http, Reply
from citewell.web.memory import Memory

_MOST_REDIRECTS = 10
_ROBOTS_BYTES = 512_000


@dataclass(frozen=True)
class Fetcher:
    http: Http
    memory: Memory
    seconds: float
    allow_private: bool

    async def fetch(self, url: str, typed: bool) -> Reply:
        """What the user typed is exempt from the guard and robots.txt, on its own origin."""
        origin = origin_of(url)
        trusted = (origin, origin.replace("http://", "https://")) if typed else ()
        reply = await self._follow(url, trusted)
        if reply.is_temporary:
            raise ServiceError(f"the server answered {reply.status}")
        if reply.status in (404, 410):
            raise UnreadableError(f"the link is dead ({reply.status})")
        if reply.status >= 300:
            raise UnreadableError(f"the server refused it ({reply.status})")
        return reply

    async def _follow(self, url: str, trusted: Collection[str]) -> Reply:
        deadline = Deadline(self.seconds)
        for _ in range(_MOST_REDIRECTS):
            found = origin_of(url) not in trusted
            if found:
                await self._obey_robots(url, deadline)
            reply = await self.http.request(url, deadline, guarded=found and not self.allow_private)
            if reply.redirect is None:
                return reply
            url = reply.redirect
        raise UnreadableError("it redirects without end")

    async def _obey_robots(self, url: str, deadline: Deadline) -> None:
        address = f"{origin_of(url)}/robots.txt"
        async with deadline.running(host_of(url)):
            rules = await self.memory.once(f"robots {address}", lambda: self._rules(address))
        if not rules.can_fetch(url, AGENT):
            raise UnreadableError("the site's robots.txt forbids fetching it")

    async def _rules(self, address: str) -> Protego:
        key = f"robots/1 {address}"
        rules = await self.memory.get(key)
        if rules is None:
            reply = await self._robots_reply(address)
            if reply.status >= 500:
                raise ServiceError(f"the site's robots.txt answered {reply.status}")
            body = reply.body[:_ROBOTS_BYTES] if reply.status < 300 else b""
            rules = body.decode("utf-8-sig", "replace").replace("\0", "")
            if not reply.is_temporary:
                await self.memory.put(key, rules)
        return await asyncio.to_thread(Protego.parse, rules)

    async def _robots_reply(self, url: str) -> Reply:
        """By RFC 9309, a 429 or a redirect too many means that there are no rules."""
        deadline = Deadline(self.seconds)
        for _ in range(_MOST_REDIRECTS):
            reply = await self.http.request(
                url, deadline, guarded=not self.allow_private, is_final=lambda r: r.status < 500
            )
            if reply.redirect is None:
                break
            url = reply.redirect
        return reply
