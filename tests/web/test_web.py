import asyncio
import io
import tarfile

import pytest
from starlette.responses import RedirectResponse, Response

from citewell.control.events import Events
from citewell.errors import InputError, ServiceError, UnreadableError
from citewell.evidence.sources import Document, Reading, Snapshot
from citewell.web import guard, youtube
from citewell.web.client import Web
from citewell.web.copies import fold_copies
from citewell.web.providers import choose_providers
from citewell.web.search import SearchResult
from tests.fakes.search import KEYED, NAMES, QUOTA, Search, environment
from tests.fakes.server import serve
from tests.fakes.sites import Sites


class PlainText:
    async def read_bytes(self, data, name, content_type=None):
        return Document(Snapshot(data.decode()))


@pytest.fixture
def make(store):
    def make(env=None, names=(), **options):
        parts = {"cache": store.cache, "snapshots": store.snapshots, "pool": PlainText()}
        providers = choose_providers(names, env) if names else ()
        return Web(providers=providers, events=Events(), environment=env or {}, **parts, **options)

    return make


@pytest.fixture(scope="module")
def engine():
    fake = Search(lambda query: [("https://a.example/t", "Tea", "Hot")] if "tea" in query else [])
    with serve(fake) as base:
        yield fake, environment(base, *NAMES)


@pytest.fixture
def sites():
    with Sites(2) as sites:
        yield sites


@pytest.mark.parametrize("name", NAMES)
async def test_provider(make, engine, name):
    fake, env = engine
    async with make(env, [name]) as web:
        assert [hit.title for hit in (await web.search("tea " * 130)).results] == ["Tea"]
    for query, fault in [("nothing", None), ("rate", "rate"), ("quota", "quota")]:
        fake.faults = {name: fault}
        async with make(env, [name]) as web:
            if fault is None:
                assert not (await web.search(query)).results
            elif fault == "rate" or name in QUOTA:
                with pytest.raises(ServiceError, match=fault):
                    await web.search(query)


@pytest.mark.parametrize("name", KEYED)
async def test_a_wrong_key_is_named_or_gives_way(make, engine, name):
    env = engine[1] | {f"{name.upper()}_API_KEY": "wrong"}
    async with make(env, [name]) as web:
        with pytest.raises(InputError, match=f"{name.upper()}_API_KEY"):
            await web.search("tea")
    async with make(env, [name, "searxng"]) as web:
        assert (await web.search("tea")).provider == "searxng"


def test_choice():
    assert [p.name for p in choose_providers([], {"OPENAI_API_KEY": "k"})] == ["ddgs", "wikipedia"]
    with pytest.raises(InputError, match="Did you mean tavily"):
        choose_providers(["tavly"], {})


async def test_a_second_run_asks_for_nothing(make, sites):
    sites.add("/robots.txt", "User-agent: *\nDisallow: /no")
    urls = [sites.add("/a", "Tea."), sites.add("/no", "x"), sites.add("/wall", "Just a moment...")]
    results = [SearchResult(url, snippet="Hot.") for url in urls * 2]
    for _ in range(2):
        async with make(allow_private=True) as web:
            readings = await asyncio.gather(*map(web.read_result, results))
        assert [reading.source.kind for reading in readings] == ["web", "snippet", "snippet"] * 2
        assert len(sites.log) == 3


async def test_guard_checks_redirects_and_the_real_peer(make, sites, monkeypatch):
    hidden = sites.add("/x", "Hidden.", host=1)
    url = sites.add("/go", RedirectResponse(hidden))
    async with make() as web:
        with pytest.raises(UnreadableError, match="private"):
            await web.read(url, typed=True)
    monkeypatch.setattr(guard, "check_name", lambda host: asyncio.sleep(0))
    async with make() as web:
        with pytest.raises(UnreadableError, match="private"):
            await web.read(hidden, typed=False)
    assert sites.log == [url]


def test_public_addresses():
    private = "10.0.0.1 100.64.0.1 224.0.0.1 ::1 ::ffff:127.0.0.1 64:ff9b::a00:1 2002:a00:1::"
    assert not any(map(guard.is_public, private.split()))
    assert guard.is_public("8.8.8.8") and guard.is_public("2606:4700::1")


async def test_throttling_loses_no_page(make, sites):
    busy = asyncio.Semaphore(2)

    async def page(request):
        if busy.locked():
            return Response(status_code=429)
        async with busy:
            return await asyncio.sleep(0.05, Response("Tea."))

    async with make() as web:
        reads = (web.read(sites.add(f"/{n}", page), typed=True) for n in range(8))
        assert {reading.snapshot.text for reading in await asyncio.gather(*reads)} == {"Tea."}


async def test_deadline(make, sites):
    async with make(fetch_seconds=0.1) as web:
        with pytest.raises(ServiceError, match="in time"):
            await web.read(sites.add("/slow", lambda _: asyncio.sleep(9)), typed=True)


async def test_repository(make, sites):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as tar:
        member = tarfile.TarInfo("top/src/a.py")
        member.size = 5
        tar.addfile(member, io.BytesIO(b"x = 1"))
    sites.add("/repos/o/r/tarball", Response(archive.getvalue()))
    async with make({"CITEWELL_GITHUB_URL": sites.hosts[0]}) as web:
        snapshot = (await web.read("https://github.com/o/r", typed=True)).snapshot
    assert snapshot.locate(snapshot.text.index("x = 1")) == "src/a.py"


def test_timestamps():
    snapshot = youtube.lay_out([(0, "Hello."), (3725, "Bye.")])
    assert snapshot.locate(snapshot.text.index("Bye")) == "1:02:05"


def test_copies_fold_into_the_original():
    story = " ".join(f"word{n}" for n in range(200))
    copy, wire = (
        Reading.of(Document(Snapshot(f"From {host}. {story}")), f"https://{host}/a", "web")
        for host in ("msn.com", "reuters.com")
    )
    assert fold_copies([copy, wire]) == [wire]
    assert fold_copies([copy], known=[wire]) == []


async def test_ddgs_may_be_blocked(make, monkeypatch):
    from ddgs.exceptions import DDGSException

    class Scraper:
        def text(self, query, **options):
            if query != "tea":
                raise DDGSException("No results found.")
            return [{"href": "https://a.example", "title": "Tea"}, {"title": "No address"}]

    monkeypatch.setattr("ddgs.DDGS", lambda **options: Scraper())
    async with make({}, ["ddgs"]) as web:
        assert [hit.title for hit in (await web.search("tea")).results] == ["Tea"]
        with pytest.raises(ServiceError, match="possibly blocked"):
            await web.search("coffee")


async def test_no_network_points_to_files(make):
    with serve(Search(list)) as closed:
        env = environment(closed, "searxng")
    async with make(env, ["searxng"]) as web:
        with pytest.raises(ServiceError, match=r"cannot be reached.*--in"):
            await web.search("tea")
