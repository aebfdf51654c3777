from itertools import count

from tests.fakes.researcher import Researcher, plan, quotes
from tests.fakes.search import Search, environment
from tests.fakes.server import serve
from tests.fakes.sites import Sites, article

TOPICS = ["refund approval", "barge position", "paid leave", "on call page", "head office"]
TOPICS += ["invoice reminder", "Swiss customers", "Lookout sensors", "work from home"]


def queries(report, round_number):
    return [search.query for search in report.searches if search.round == round_number]


async def test_empty_placeholder_and_repeated_queries_are_dropped(desk):
    junk = plan("", "query1", "...", "refund approval", "Refund approvals?", desk.question)
    report = await desk.run(Researcher(plan=lambda request: junk))
    assert queries(report, 1) == [desk.question, "refund approval"]
    assert [search.query for search in report.searches].count("refund approval") == 1


async def test_a_plan_of_nothing_but_junk_is_reported(desk):
    report = await desk.run(Researcher(plan=lambda request: plan("", "query1")))
    assert desk.answers_demo(report) and "no usable query" in " ".join(report.notices)
    assert len(desk.asked("plan")) == 1


async def test_a_model_that_always_wants_more_stops_at_the_ceiling(desk):
    turns = count()

    def insatiable(request):
        turn = next(turns)
        return plan(*TOPICS[:1] if turn == 0 else [f"{topic} {'x' * turn}" for topic in TOPICS])

    def few(request):
        return {"quote_ids": list(quotes(request))[:1]}

    report = await desk.run(Researcher(plan=insatiable, read=few))
    assert report.metrics.rounds == 3
    assert sum(query.endswith("x") for query in queries(report, 2)) == 3


async def test_it_stops_when_a_round_finds_nothing_new(desk):
    turns = count()
    script = Researcher(plan=lambda request: plan(f"paid leave {'x' * next(turns)}"))
    report = await desk.run(script, "How many days of paid leave do staff get?", rounds=9)
    assert report.metrics.rounds == 2


async def test_good_coverage_stops_it_and_is_stored(desk):
    turns = iter(TOPICS)
    script = Researcher(plan=lambda request: plan(next(turns), coverage=9))
    report = await desk.run(script, "How many days of paid leave do staff get?")
    assert report.metrics.rounds == 1
    assert "Coverage 90%. Some is known." in [step.remark for step in report.steps]


async def test_nothing_private_reaches_a_web_query(desk, folder, monkeypatch):
    def telling(request):
        """Puts all that it has been shown into its query."""
        shown = " ".join(sorted(quotes(request).values(), key=len))
        return plan(f"pump {shown[:250]}" if shown else "heat pump efficiency")

    secret = "# Memo\n\nOur heat pump supplier is Zyxtra, and its heat pump efficiency is poor."
    with Sites() as sites:
        text = "A heat pump moves heat, and its efficiency falls in cold weather. " * 5
        url = sites.add("/pumps", article("Heat pumps", text))
        engine = Search(lambda query: [(url, "Heat pumps", "About heat pumps.")])
        with serve(engine) as base:
            for name, value in environment(base, "tavily").items():
                monkeypatch.setenv(name, value)
            monkeypatch.setenv("CITEWELL_ALLOW_PRIVATE", "1")
            report = await desk.run(
                Researcher(plan=telling),
                "What is the efficiency of a heat pump?",
                sources=folder(memo=secret),
                web=True,
                providers=("tavily",),
            )
    sent = " ".join(query for _, query in engine.log)
    assert "moves heat" in sent and "Zyxtra" not in sent
    assert {search.provider for search in report.searches if "Zyxtra" in search.query} == {"files"}
