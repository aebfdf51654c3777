import asyncio
import gzip
import time
from contextlib import asynccontextmanager
from datetime import date
from email.utils import formatdate

import pytest
from starlette.responses import HTMLResponse, RedirectResponse, Response, StreamingResponse

from citewell.errors import InputError, ServiceError, UnreadableError
from citewell.web import guard
from citewell.web.deadline import Deadline
from citewell.web.http import Http, Reply
from citewell.web.limits import LocalLimits, Pace
from citewell.web.search import SearchOptions, SearchResult
from tests.fakes.clock import skip_ahead
from tests.fakes.sites import article, never_answers

FACT = "The Harbour Bridge is 412 metres long."
PAGE = article("Bridge", FACT)
PDF = (
    b"%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
    b"2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
    b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources"
    b"<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj\n"
    b"4 0 obj<</Length 68>>stream\n"
    b"BT /F 12 Tf 72 400 Td (The Harbour Bridge is 412 metres long.) Tj ET"
    b"\nendstream endobj\ntrailer<</Root 1 0 R>>"
)


@pytest.fixture(autouse=True)
def _short_pauses(monkeypatch):
    monkeypatch.setattr("citewell.web.http._BACKOFF_SECONDS", 0.01)


@pytest.fixture
def read(make):
    async def read(url, typed=False, env=None, **options):
        async with make(env, **{"allow_private": True} | options) as web:
            return await web.read(url, typed=typed)

    return read


def in_turn(*responses):
    waiting = list(responses)

    async def page(request):
        return waiting.pop(0)

    return page


async def test_a_second_run_asks_for_nothing_unless_fresh(make, sites):
    sites.add("/robots.txt", Response("User-agent: citewell\nDisallow: /no"))
    pages = {
        "/a": PAGE,
        "/no": PAGE,
        "/wall": article("Just a moment...", "Wait."),
        "/dead": Response(status_code=404),
    }
    results = [SearchResult(sites.add(*page), snippet="Long.") for page in pages.items()] * 2
    for fresh, requests in [(False, 4), (False, 4), (True, 8)]:
        async with make(allow_private=True, fresh=fresh) as web:
            readings = await asyncio.gather(*map(web.read_result, results))
        assert [reading.source.kind for reading in readings] == ["web", *["snippet"] * 3] * 2
        assert len(sites.log) == requests
    for reading, cause in zip(readings[1:4], ("robots.txt", "bot challenge", "dead"), strict=True):
        assert cause in reading.source.note


async def test_the_cache_expires(read, sites):
    url = sites.add("/a", PAGE)
    await read(url, cache_seconds=0)
    sites.add("/a", article("Bridge", "It fell."))
    assert (await read(url)).snapshot.text == "It fell."


async def test_a_typed_address_that_was_mended_is_read_and_robots_is_not_asked(read, sites):
    with pytest.raises(UnreadableError, match="dead"):
        await read(f"{sites.hosts[0]}/a", typed=True)
    url = sites.add("/a", PAGE)
    assert (await read(f"{url}?utm_source=x#top", typed=True)).source.uri == url
    assert sites.log == [url, url]


@pytest.mark.parametrize("status", [401, 403, 404, 429, 302])
async def test_robots_that_is_refused_or_loops_allows_all(read, sites, status):
    sites.add("/robots.txt", Response("Disallow: /", status, {"Location": "/robots.txt"}))
    assert (await read(sites.add("/a", PAGE))).snapshot.text == FACT


async def test_robots_that_fails_forbids_all_for_this_run(read, sites):
    sites.add("/robots.txt", Response(status_code=503))
    url = sites.add("/a", PAGE)
    with pytest.raises(ServiceError, match=r"robots\.txt answered 503"):
        await read(url)
    assert url not in sites.log
    sites.add("/robots.txt", Response(""))
    assert (await read(url)).snapshot.text == FACT


async def test_robots_holds_after_a_redirect(read, sites):
    sites.add("/robots.txt", Response("\ufeffUser-agent: *\nDisallow: /"), host=1)
    with pytest.raises(UnreadableError, match="forbids"):
        await read(sites.add("/go", RedirectResponse(sites.add("/a", PAGE, host=1))))


@pytest.mark.parametrize(
    "target", ["/go", "http://[bad", "ftp://127.0.0.1/a", "http://127.0.0.1:99999/"]
)
async def test_a_bad_redirect_costs_only_that_page(make, sites, target, events):
    url = sites.add("/go", Response(status_code=302, headers={"Location": target}))
    async with make(allow_private=True) as web:
        assert await web.read_result(SearchResult(url)) is None
    assert events.notices[0].startswith(f"Skipped {url}")


async def test_content_decides_the_format(read, sites):
    paper = await read(sites.add("/paper/1", HTMLResponse(PDF)))
    assert (paper.snapshot.text, paper.snapshot.locate(0)) == (FACT, "p. 1")
    error = Response(article("404 Not Found", "Nothing is here."), media_type="application/pdf")
    with pytest.raises(UnreadableError, match="error page"):
        await read(sites.add("/paper.pdf", error))


async def test_a_providers_copy_saves_the_fetch_unless_it_is_a_wall(make, sites):
    url = sites.add("/a", PAGE)
    async with make(allow_private=True) as web:
        copy = await web.read_result(SearchResult(url, "Bridge", content="It is [**long**](/x)."))
        assert (copy.snapshot.text, copy.source.kind, sites.log) == ("It is long.", "web", [])
        for useless in ("Please enable JavaScript to continue.", "![](logo.png)"):
            assert (await web.read_result(SearchResult(url, content=useless))).snapshot.text == FACT


async def test_a_page_whose_own_date_is_too_old_is_skipped(make, sites, events):
    url = sites.add("/a", article("Bridge", FACT, date="2019-05-01"))
    async with make(allow_private=True, options=SearchOptions(since=date(2020, 1, 1))) as web:
        assert await web.read_result(SearchResult(url)) is None
    assert "before 2020-01-01" in events.notices[0]


async def test_a_passing_failure_is_retried(read, sites):
    page = in_turn(Response(status_code=503), Response(status_code=502), HTMLResponse(PAGE))
    assert (await read(sites.add("/a", page))).snapshot.text == FACT


async def test_a_wait_longer_than_the_deadline_is_not_begun(read, sites):
    url = sites.add("/a", Response(status_code=429, headers={"Retry-After": "20"}))
    with pytest.raises(ServiceError, match="429"):
        await read(url, typed=True)
    assert sites.log == [url]


def test_retry_after_in_every_form():
    def seconds(value):
        return Reply("", 429, {"retry-after": value}, b"").retry_after

    assert list(map(seconds, ["3", "0.5", "nan", "soon", ""])) == [3, 0.5, 0, 0, 0]
    assert seconds(formatdate(time.time() + 7200, usegmt=True)) > 3600


async def test_throttling_slows_down_obeys_retry_after_and_loses_no_page(make, sites):
    busy, refused_at, early = asyncio.Semaphore(2), {}, []

    async def page(request):
        early.append(time.monotonic() - refused_at.get(request.url.path, -1) < 0.1)
        if busy.locked():
            refused_at[request.url.path] = time.monotonic()
            return Response(status_code=429, headers={"Retry-After": "0.1"})
        async with busy:
            return await asyncio.sleep(0.05, HTMLResponse(PAGE))

    async with make() as web:
        reads = (web.read(sites.add(f"/{n}", page), typed=True) for n in range(12))
        assert {reading.snapshot.text for reading in await asyncio.gather(*reads)} == {FACT}
    assert len(sites.log) < 18 and not any(early)


async def drips(request):
    async def body():
        while True:
            yield await asyncio.sleep(0.02, b" ")

    return StreamingResponse(body())


@pytest.mark.parametrize(
    ("path", "page"), [("/a", never_answers), ("/a", drips), ("/robots.txt", never_answers)]
)
async def test_past_the_deadline_the_snippet_is_used(make, sites, events, path, page):
    sites.add(path, page)
    async with make(allow_private=True, fetch_seconds=0.2) as web:
        reading = await web.read_result(SearchResult(f"{sites.hosts[0]}/a", "Bridge", FACT))
    assert (reading.source.kind, reading.snapshot.text) == ("snippet", FACT)
    assert "did not answer in time" in events.notices[0]


async def test_one_deadline_covers_robots_redirects_and_retries(read, sites):
    def slowly(*responses):
        page = in_turn(*responses)
        return lambda request: _after(0.15, page(request))

    sites.add("/robots.txt", slowly(Response("")))
    sites.add("/a", slowly(Response(status_code=503), HTMLResponse(PAGE)))
    with pytest.raises(ServiceError):
        await read(sites.add("/go", slowly(RedirectResponse("/a"))), fetch_seconds=0.55)


async def _after(seconds, response):
    return await asyncio.sleep(seconds, await response)


async def test_the_queue_for_a_host_that_hangs_fails_with_it(sites):
    http, url = Http({}, LocalLimits(), 1), sites.add("/a", never_answers)
    requests = (http.request(url, Deadline(600)) for _ in range(40))
    failures = asyncio.gather(*requests, return_exceptions=True)
    while len(sites.log) < Pace().at_once:
        await asyncio.sleep(0.01)
    skip_ahead(600)
    assert all("in time" in str(failure) for failure in await failures)
    await http.aclose()
    assert len(sites.log) == Pace().at_once


async def test_the_queue_for_a_host_that_answers_is_off_the_clock(sites):
    class LongQueue:
        @asynccontextmanager
        async def turn(self, host, pace):
            yield skip_ahead(700)

    http, deadline = Http({}, LongQueue(), 1), Deadline(600)
    replies = [await http.request(sites.add("/a", PAGE), deadline) for _ in range(2)]
    await http.aclose()
    assert [reply.status for reply in replies] == [200, 200] and deadline.left > 0


async def endless(request):
    async def body():
        while True:
            yield await asyncio.sleep(0, b"a" * 100_000)

    return StreamingResponse(body())


BOMB = gzip.compress(gzip.compress(b"a" * 10_000_000) * 1000)


@pytest.mark.parametrize(
    "page",
    [
        Response(b"a" * 1_000_001),
        endless,
        Response(BOMB, headers={"Content-Encoding": "gzip, gzip"}),
    ],
    ids=["declared", "endless", "ten gigabytes packed"],
)
async def test_a_page_past_the_limit_is_refused(read, sites, page):
    with pytest.raises(UnreadableError, match=r"limit of 1 MB \(CITEWELL_MAX_PAGE_MB\)"):
        await read(sites.add("/a", page), page_mb=1)


async def test_the_contact_is_in_the_user_agent(read, sites):
    async def echo(request):
        return Response(request.headers["user-agent"])

    reading = await read(sites.add("/a", echo), env={"CITEWELL_CONTACT": "Zoë\nz@a.example"})
    assert reading.snapshot.text.startswith("Citewell/1 (Zo z@a.example) httpx2/")


@pytest.mark.parametrize("variable", ["HTTP_PROXY", "http_proxy", "ALL_PROXY"])
async def test_a_proxy_is_used_unless_the_host_is_exempt(read, sites, variable):
    origin, proxy = sites.hosts

    async def tell(request):
        return Response(
            "Proxied." if proxy.endswith(str(request.scope["server"][1])) else "Direct."
        )

    url, env = sites.add("/a", tell), {variable: proxy.removeprefix("http://")}
    for exempt, way in [
        ("", "Proxied."),
        ("127.0.0.1:1", "Proxied."),
        ("a.example, 127.0.0.1", "Direct."),
        (origin[7:], "Direct."),
        ("*", "Direct."),
    ]:
        reading = await read(url, env=env | {"NO_PROXY": exempt}, fresh=True)
        assert reading.snapshot.text == way


async def test_https_goes_through_its_own_proxy(read, sites):
    asked = []

    async def refuse(reader, writer):
        asked.append((await reader.readuntil(b"\r\n\r\n")).decode().split()[:2])
        writer.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")
        writer.close()

    host = sites.hosts[0].removeprefix("http://")
    async with await asyncio.start_server(refuse, "127.0.0.1") as proxy:
        env = {"HTTPS_PROXY": f"127.0.0.1:{proxy.sockets[0].getsockname()[1]}"}
        with pytest.raises(ServiceError, match="could not connect"):
            await read(f"https://{host}/a", typed=True, env=env)
        await read(sites.add("/a", PAGE), typed=True, env=env)
    assert asked == [["CONNECT", host]] * 2


async def test_a_bad_proxy_is_named_without_its_password(read, sites):
    with pytest.raises(InputError, match="HTTP_PROXY") as caught:
        await read(sites.add("/a", PAGE), env={"HTTP_PROXY": "gopher://me:hunter2@127.0.0.1"})
    assert "hunter2" not in str(caught.value)


def test_public_addresses():
    private = """0.0.0.0 10.0.0.1 100.64.0.1 127.0.0.1 169.254.1.1 192.168.0.1 224.0.0.1 :: ::1
        fe80::1 fd00::1 fec0::1 ::ffff:127.0.0.1 64:ff9b::a00:1 2002:a00:1::"""
    assert not any(map(guard.is_public, private.split()))
    assert all(map(guard.is_public, ["8.8.8.8", "2606:4700::1", "64:ff9b::808:808"]))


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433"])
@pytest.mark.parametrize("proxied", [False, True])
async def test_a_found_link_reaches_no_private_address(read, sites, host, proxied):
    url = sites.add("/a", PAGE).replace("127.0.0.1", host)
    with pytest.raises(UnreadableError, match="CITEWELL_ALLOW_PRIVATE"):
        await read(url, allow_private=False, env={"HTTP_PROXY": sites.hosts[1] * proxied})
    assert sites.log == []


async def test_a_typed_address_is_trusted_only_on_its_own_origin(read, sites):
    home = sites.add("/home", RedirectResponse(sites.add("/a", PAGE)))
    assert (await read(home, typed=True, allow_private=False)).snapshot.text == FACT
    away = sites.add("/away", RedirectResponse(sites.add("/a", PAGE, host=1)))
    for url, typed in [(away, True), (home, False)]:
        with pytest.raises(UnreadableError, match="private"):
            await read(url, typed, allow_private=False)
    assert sites.log[2:] == [away]


async def test_the_guard_checks_the_peer_in_case_a_name_resolves_anew(read, sites, monkeypatch):
    monkeypatch.setattr(guard, "check_name", lambda host: asyncio.sleep(0))
    with pytest.raises(UnreadableError, match="private"):
        await read(sites.add("/a", PAGE), allow_private=False)
    assert sites.log == []


async def test_a_refusal_by_the_guard_is_not_cached(read, sites, monkeypatch):
    url = sites.add("/a", PAGE)
    with pytest.raises(UnreadableError, match="private"):
        await read(url, allow_private=False)
    monkeypatch.setattr(guard, "is_public", lambda address: True)
    assert (await read(url, allow_private=False)).snapshot.text == FACT
