import asyncio

import pytest

from citewell.control.budget import Budget, LimitReachedError
from citewell.control.events import Events
from citewell.errors import InputError, ServiceError
from citewell.evidence.sources import Document, Reading, Snapshot
from citewell.loop.findings import Findings, Query, Result
from citewell.loop.gather import Gatherer
from citewell.loop.journal import Journal
from citewell.ranking.passages import split_passages

A, B = Query("a", ""), Query("b", "")
NOTHING = Findings("Why?")


def page(uri, text="The barrage opened on Monday.", kind="web"):
    return Reading.of(Document(Snapshot(text)), uri, kind)


class Place:
    """`answers` maps a query's text to a reading or an error. The `slow` query ends last."""

    def __init__(self, answers, slow=None, private=False):
        self.name, self.private = f"place {private}", private
        self.answers, self.slow, self.asked = answers, slow, []

    async def search(self, query):
        self.asked.append(query.text)
        await asyncio.sleep(0.03 * (query.text == self.slow))
        if isinstance(answer := self.answers[query.text], Exception):
            raise answer
        return Result(query, self.name, tuple(split_passages(answer)), self.private), [answer]


@pytest.fixture
def events():
    return Events()


@pytest.fixture
def gatherer(store, events):
    def make(*places, seconds=None):
        lease = store.runs.acquire(store.runs.create("research", "Why?", "{}").id)
        journal = Journal(store.runs, store.snapshots, lease, events)
        return Gatherer(places, journal, Budget(seconds=seconds), events)

    return make


def uris(gathered):
    return [passage.source.uri for result in gathered.results for passage in result.passages]


@pytest.mark.parametrize("slow", ["a", "b"])
@pytest.mark.parametrize(("other", "kept"), [("b.example", "a.example"), ("b.gov", "b.gov")])
async def test_the_copy_that_stays_does_not_depend_on_speed(gatherer, slow, other, kept):
    web = Place({"a": page("https://a.example/"), "b": page(f"https://{other}/")}, slow)
    assert uris(await gatherer(web).gather_round([A, B], NOTHING)) == [f"https://{kept}/"]


async def test_a_copy_of_an_earlier_rounds_page_is_left_out(gatherer):
    rounds = gatherer(Place({"a": page("https://a.example/"), "b": page("https://b.gov/")}))
    findings, _ = NOTHING.with_results((await rounds.gather_round([A], NOTHING)).results)
    assert uris(await rounds.gather_round([A, B], findings)) == ["https://a.example/"]


async def test_a_private_query_never_reaches_the_web(gatherer):
    web, files = Place({}), Place({"a": page("/a.md", kind="file")}, private=True)
    await gatherer(web, files).gather_round([Query("a", "", private=True)], NOTHING)
    assert (web.asked, files.asked) == ([], ["a"])


@pytest.mark.parametrize(
    ("error", "missed", "hit_limit"),
    [(ServiceError("Down."), (B,), False), (LimitReachedError("Spent."), (), True)],
)
async def test_one_failed_search_costs_a_notice(gatherer, events, error, missed, hit_limit):
    web = Place({"a": page("https://a.example/"), "b": error})
    gathered = await gatherer(web).gather_round([A, B], NOTHING)
    assert (len(gathered.results), gathered.missed, gathered.hit_limit) == (1, missed, hit_limit)
    assert events.notices == (f'The search for "b" failed. {error}',)


async def test_a_round_with_no_answer_fails_only_a_run_that_has_nothing(gatherer):
    web = Place({"b": ServiceError("Down.")})
    with pytest.raises(ServiceError):
        await gatherer(web).gather_round([B], NOTHING)
    searched, _ = NOTHING.with_results([Result(A, "web")])
    assert (await gatherer(web).gather_round([B], searched)).missed == (B,)


async def test_a_search_that_hangs_does_not_cost_a_timed_run_the_others(gatherer):
    class Hangs:
        name, private = "web", False

        async def search(self, query):
            await asyncio.Event().wait()

    files = Place({"a": page("/a.md", kind="file")}, private=True)
    gathered = await gatherer(Hangs(), files, seconds=0.05).gather_round([A], NOTHING)
    assert (uris(gathered), gathered.hit_limit) == (["/a.md"], True)


async def test_a_wrong_key_fails_the_run(gatherer):
    web = Place({"a": page("https://a.example/"), "b": InputError("Check the key.")})
    with pytest.raises(InputError):
        await gatherer(web).gather_round([A, B], NOTHING)
