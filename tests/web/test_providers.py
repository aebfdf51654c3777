import threading
from datetime import date, timedelta
from importlib.metadata import EntryPoint, EntryPoints

import pytest
from starlette.responses import JSONResponse, RedirectResponse, Response

from citewell.errors import InputError, ServiceError
from citewell.web import providers
from citewell.web.limits import Pace
from citewell.web.providers import choose_providers
from citewell.web.providers.engines import Ddgs, Tavily
from citewell.web.providers.reference import Arxiv, Wikipedia
from citewell.web.search import SearchOptions, SearchOutcome, SearchResult
from tests.fakes.search import KEY, KEYED, NAMES, QUOTA, Hit, Search, environment
from tests.fakes.server import closed_port, serve
from tests.fakes.sites import never_answers

TEA = Hit("https://a.example/t", "Tea", "tea beats tea", "2025-03-04")


@pytest.fixture
def fake(monkeypatch):
    monkeypatch.setattr(Arxiv, "pace", Pace(at_once=1))
    fake = Search(lambda query: [TEA] if "tea" in query else [])
    with serve(fake) as fake.base:
        yield fake


@pytest.fixture
def env(fake):
    return environment(fake.base, *NAMES)


@pytest.fixture
def search(make, env):
    async def search(names, query="tea", more=None, **options):
        async with make(env | (more or {}), names, options=SearchOptions(**options)) as web:
            return await web.search(query)

    return search


@pytest.fixture
def scraper(monkeypatch):
    class Scraper:
        def text(self, query, **options):
            self.asked = {"query": query, **options}
            return self.answer()

    scraper = Scraper()
    monkeypatch.setattr("ddgs.DDGS", lambda **options: scraper)
    return scraper


def failing(message):
    from ddgs.exceptions import DDGSException

    def answer():
        raise DDGSException(message)

    return answer


@pytest.mark.parametrize("name", NAMES)
async def test_a_long_question_finds_results(search, name):
    question = "What is *tea*, and tea? " + " ".join(f"w{n}" for n in range(150))
    (found,) = (await search([name], question)).results
    assert found.title == "Tea"
    assert (
        found.url.endswith("/wikipedia/wiki/Tea") if name == "wikipedia" else found.url == TEA.url
    )
    assert found.snippet == ("" if name == "openai" else TEA.snippet)
    assert found.published_at == (None if name in ("openai", "wikipedia") else TEA.date)
    assert found.author == ("Ada Reed" if name in ("arxiv", "openalex") else None)


@pytest.mark.parametrize("name", NAMES)
async def test_an_empty_reply_is_no_error(search, name):
    outcome = await search([name], "nothing")
    assert (outcome.results, outcome.provider) == ((), name)


@pytest.mark.parametrize("name", [*KEYED, "openalex"])
async def test_a_wrong_key_is_named_never_shown_and_tried_once(make, fake, env, name):
    variable = f"{name.upper()}_API_KEY"
    async with make(env | {variable: "my-wrong-key"}, [name]) as web:
        for query in ("tea", "more tea"):
            with pytest.raises(InputError, match=variable) as caught:
                await web.search(query)
    assert "my-wrong-key" not in str(caught.value)
    assert len(fake.log) == 1


@pytest.mark.parametrize(
    ("name", "fault"), [*((name, "quota") for name in QUOTA), *((name, "rate") for name in NAMES)]
)
async def test_a_spent_quota_or_a_wait_of_hours_is_not_tried_again(make, fake, env, name, fault):
    fake.faults[name] = fault
    async with make(env, [name]) as web:
        for query in ("tea", "more tea"):
            with pytest.raises(ServiceError, match=f"{name}: its {fault}"):
                await web.search(query)
    assert len(fake.log) == 1


@pytest.mark.parametrize("name", NAMES)
async def test_a_short_rate_limit_is_waited_out(search, fake, name, monkeypatch):
    monkeypatch.setattr("citewell.web.http._BACKOFF_SECONDS", 0.001)
    fake.faults[name] = "busy"
    assert len((await search([name])).results) == 1
    assert len(fake.log) == 2


@pytest.mark.parametrize("name", NAMES)
async def test_a_reply_that_is_not_the_protocol_is_an_error(search, fake, name):
    fake.find = lambda query: Response("<html>Sign in to the hotel's network")
    with pytest.raises(ServiceError, match="could not be understood"):
        await search([name])


@pytest.mark.parametrize(
    ("name", "reply", "kind", "cause"),
    [
        ("searxng", Response("Forbidden", 403), InputError, "search.formats"),
        ("searxng", RedirectResponse("/elsewhere"), InputError, "check CITEWELL_SEARXNG_URL"),
        (
            "searxng",
            JSONResponse({"results": [], "unresponsive_engines": [["a", "b"]]}),
            ServiceError,
            "possibly blocked",
        ),
        ("wikipedia", JSONResponse({"error": {"code": "x"}}), ServiceError, "reported an error"),
        (
            "arxiv",
            Response("<feed><entry><id>/api/errors</id></entry></feed>"),
            ServiceError,
            "refused",
        ),
        ("openalex", Response(status_code=403), ServiceError, "rate limit"),
        ("tavily", Response(status_code=433), ServiceError, "quota"),
    ],
)
async def test_refusals_of_one_provider(search, fake, name, reply, kind, cause):
    fake.find = lambda query: reply
    with pytest.raises(kind, match=cause):
        await search([name])


async def test_by_default_only_the_first_provider_is_paid(make, fake, env):
    async with make(env, []) as web:
        outcome = await web.search("tea")
        assert (outcome.provider, outcome.cost_usd, web.search_price) == ("tavily", 0.016, 0.016)
    assert fake.log == [("tavily", "tea")]


async def test_failing_providers_give_way_with_a_notice(make, fake, env, events):
    fake.faults["tavily"] = "rate"
    async with make(env | {"PERPLEXITY_API_KEY": "wrong"}, []) as web:
        outcomes = [await web.search(query) for query in ("tea", "more tea")]
    assert {(outcome.provider, outcome.cost_usd) for outcome in outcomes} == {("brave", 0.005)}
    assert [name for name, _ in fake.log] == ["tavily", "perplexity", "brave", "brave"]
    rate, key = events.notices
    assert "tavily: its rate limit" in rate and "PERPLEXITY_API_KEY" in key


async def test_named_providers_are_merged_and_all_paid(search, fake, events):
    fake.faults["perplexity"] = "quota"
    own_pages = iter([Hit("https://one.example"), Hit("https://other.example")])
    fake.find = lambda query: [next(own_pages), TEA]
    outcome = await search(["tavily", "brave,perplexity"])
    assert (outcome.provider, outcome.cost_usd) == ("tavily,brave", pytest.approx(0.021))
    assert outcome.results[0].url == TEA.url and len(outcome.results) == 3
    assert "perplexity: its quota" in events.notices[0]


async def test_a_repeated_search_is_free_unless_fresh(make, fake, env):
    costs = []
    for fresh in (False, False, True):
        async with make(env, ["tavily"], fresh=fresh) as web:
            costs.append((await web.search("tea")).cost_usd)
    assert (costs, len(fake.log)) == ([0.016, 0, 0.016], 2)


@pytest.mark.parametrize("name", ["anthropic", "openai"])
async def test_a_vendors_search_costs_its_tokens_too(search, name):
    assert 0.01 < (await search([name])).cost_usd < 0.03
    unknown = {f"CITEWELL_{name.upper()}_SEARCH_MODEL": "unheard-of"}
    assert (await search([name], "more tea", unknown)).cost_usd is None


@pytest.mark.parametrize(
    ("name", "sent"),
    [
        (
            "tavily",
            {
                "start_date": "2024-03-05",
                "include_domains": ["a.example"],
                "exclude_domains": ["b.example"],
                "search_depth": "advanced",
                "include_raw_content": "markdown",
            },
        ),
        (
            "perplexity",
            {
                "search_after_date_filter": "03/05/2024",
                "search_domain_filter": ["a.example"],
                "country": "CH",
            },
        ),
        (
            "brave",
            {"q": "tea site:a.example -site:b.example", "country": "CH"},
        ),
        (
            "searxng",
            {"q": "tea site:a.example -site:b.example", "language": "fr-CH", "format": "json"},
        ),
        ("arxiv", {"search_query": "(all:tea) AND submittedDate:[202403050000 TO 299912312359]"}),
        ("openalex", {"filter": "from_publication_date:2024-03-05"}),
    ],
)
async def test_filters_reach_the_provider(search, fake, name, sent):
    sites = {"sites": ("https://a.example/",), "exclude_sites": ("b.example",)}
    await search([name], since=date(2024, 3, 5), region="ch-fr", **sites)
    assert sent.items() <= fake.fields[name].items()


async def test_brave_is_asked_for_the_days_up_to_today(search, fake):
    before = date.today()
    await search(["brave"], since=date(2024, 3, 5))
    assert fake.fields["brave"]["freshness"] in (f"2024-03-05to{d}" for d in (before, date.today()))


async def test_filters_hold_even_if_the_provider_ignores_them(search, fake):
    fake.find = lambda query: [
        Hit(None),
        Hit("javascript://a.example/"),
        Hit("https://nota.example/"),
        Hit("https://ads.a.example/"),
        Hit("https://a.example/old", date="Mon, 04 Mar 2024 10:00:00 GMT"),
        Hit("https://a.example/that-year", date="2024"),
        Hit("https://www.a.example/undated"),
        Hit("https://a.example/undated?utm_source=x"),
        Hit("https://a.example/one-too-many"),
    ]
    sites = {"sites": ("a.example",), "exclude_sites": ("ads.a.example",)}
    outcome = await search(["searxng"], since=date(2024, 3, 5), results=2, **sites)
    assert [found.url.rpartition("/")[2] for found in outcome.results] == ["that-year", "undated"]


async def test_authority_is_worth_a_few_places(search, fake):
    hosts = ["msn.com", "blog.example", "census.gov"]
    fake.find = lambda query: [Hit(f"https://{host}") for host in hosts]
    assert [found.url[8:] for found in (await search(["searxng"])).results] == hosts[::-1]


async def test_a_query_is_never_a_command_to_searxng(search, fake):
    await search(["searxng"], "!g :fr tea")
    assert fake.log == [("searxng", "g fr tea")]


@pytest.mark.parametrize("name", ["wikipedia", "openalex"])
async def test_a_natural_question_is_loosened_if_no_page_has_all_its_words(search, fake, name):
    fake.find = lambda query: [TEA] if " OR " in query else []
    assert (await search([name], 'Who first brewed "tea" -NOT coffee?')).results
    assert [query for _, query in fake.log] == [
        "first brewed tea not coffee",
        "first OR brewed OR tea OR not OR coffee",
    ]


@pytest.mark.parametrize(("region", "edition"), [(None, "en"), ("at", "de"), ("ch-fr", "fr")])
def test_wikipedia_follows_the_region(region, edition):
    request = Wikipedia({}).request("tea", SearchOptions(region=region))
    assert request["url"] == f"https://{edition}.wikipedia.org/w/api.php"


async def test_arxiv_leads_to_the_paper_itself(search, fake):
    fake.find = lambda query: [Hit("http://arxiv.org/abs/2401.00001v2")]
    assert (await search(["arxiv"])).results[0].url == "https://arxiv.org/pdf/2401.00001v2"


async def test_ddgs(search, scraper):
    scraper.answer = lambda: [
        {"href": "https://grokipedia.com/page/Tea", "title": "By a model"},
        {"title": "No address"},
        {"href": TEA.url, "title": "<b>Tea</b> &amp; cake", "body": "Hot."},
    ]
    outcome = await search(["ddgs"], region="en-GB", since=date.today() - timedelta(3))
    assert outcome.results == (SearchResult(TEA.url, "Tea & cake", "Hot."),)
    assert (scraper.asked["region"], scraper.asked["timelimit"]) == ("uk-en", "w")


async def test_a_scraper_that_finds_nothing_gives_way(make, fake, scraper, events):
    scraper.answer = failing("No results found.")
    async with make(environment(fake.base, "wikipedia"), []) as web:
        assert (await web.search("tea")).provider == "wikipedia"
    assert "possibly blocked" in events.notices[0]


async def test_a_scraper_that_hangs_is_left_behind(search, scraper, monkeypatch):
    monkeypatch.setattr(Ddgs, "seconds", 0.05)
    # The test ends only once the scraper has been reached, so the real one never is.
    scraper.answer = released = threading.Barrier(2, timeout=60).wait
    with pytest.raises(ServiceError, match="did not answer in time"):
        await search(["ddgs"])
    released()


async def test_no_network_points_to_files(make, scraper):
    scraper.answer = failing("ConnectError: dns error")
    with closed_port() as closed:
        for names in (["ddgs"], []):
            async with make(environment(closed, "wikipedia"), names) as web:
                with pytest.raises(ServiceError, match=r"cannot be reached.*--in PATH"):
                    await web.search("tea")


async def test_a_provider_that_never_answers_gives_way(make, env, sites, events, monkeypatch):
    monkeypatch.setattr(Tavily, "seconds", 0.2)
    sites.add("/search", never_answers)
    async with make(env | {"CITEWELL_TAVILY_URL": sites.hosts[0]}, []) as web:
        assert (await web.search("tea")).provider == "perplexity"
    assert "did not answer in time" in events.notices[0]


def test_a_models_key_alone_chooses_no_provider():
    assert choose_providers([], {"OPENAI_API_KEY": "k"})[0].name == "ddgs, else wikipedia"


@pytest.mark.parametrize(
    ("name", "env", "cause"),
    [
        ("tavly", {}, "Did you mean tavily"),
        ("zzz", {}, "Choose from tavily"),
        ("brave", {"TAVILY_API_KEY": KEY}, "needs BRAVE_API_KEY"),
        ("brave", {"BRAVE_API_KEY": "“pasted”"}, "BRAVE_API_KEY holds a character"),
        ("searxng", {"SEARXNG_URL": "localhost:8888"}, "SEARXNG_URL must look like"),
    ],
)
def test_a_bad_choice_names_its_cause(name, env, cause):
    with pytest.raises(InputError, match=cause):
        choose_providers([name], env)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"results": 0}, "--results"),
        ({"region": "Germany"}, "--region"),
        ({"since": date(2999, 1, 1)}, "in the future"),
        ({"sites": ("",)}, "one domain"),
        ({"exclude_sites": ("a.example,b.example",)}, "one domain"),
    ],
)
def test_bad_options_name_their_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        SearchOptions(**options)


class Library:
    name, address, price, variable = "library", "", 0.25, "LIBRARY_KEY"

    def __init__(self, environment):
        self.key = environment[self.variable]

    async def search(self, query, options, http):
        if query == "crash":
            raise KeyError(self.key)
        return SearchOutcome((SearchResult(TEA.url),), self.name, self.price)


async def test_plugins(search, monkeypatch):
    targets = {"library": f"{__name__}:Library", "broken": "no_such_module:Provider"}
    targets["misfit"] = "builtins:int"
    installed = EntryPoints(EntryPoint(*one, "citewell.providers") for one in targets.items())
    monkeypatch.setattr(providers, "entry_points", installed.select)
    key = {"LIBRARY_KEY": KEY}
    assert await search(["library"], more=key) == SearchOutcome(
        (SearchResult(TEA.url),), "library", 0.25
    )
    with pytest.raises(ServiceError, match=r"library: it failed unexpectedly \(KeyError\)\)"):
        await search(["library"], "crash", key)
    with pytest.raises(InputError, match="needs LIBRARY_KEY"):
        await search(["library"])
    with pytest.raises(InputError, match="plugin broken cannot be loaded"):
        await search(["broken"])
    with pytest.raises(InputError, match=r"plugin misfit cannot be loaded \(TypeError\)"):
        await search(["misfit"])
