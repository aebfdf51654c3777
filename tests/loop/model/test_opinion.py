from types import SimpleNamespace

import pytest

from citewell.api.team import open_asker
from citewell.control.budget import Budget
from citewell.evidence.claims import Check, Claim
from citewell.evidence.sources import Quote
from citewell.loop.journal import Journal
from citewell.loop.model.opinion import second_opinion
from tests.fakes.researcher import Researcher, claims

QUOTE = Quote("S1", 0, 32, "The mill grinds wheat and barley")
DOUBT = Check("entailment", "failed", "unclear", "partial", 0.3)
FOREIGN = Check("entailment", "not_run", "unknown language")


def claim(text, *checks, quotes=(QUOTE,)):
    return Claim(text=text, quotes=quotes).with_checks(checks)


@pytest.fixture
def judge(desk, store):
    async def run(found, script=None):
        desk.fake.script, parts = script or Researcher(), desk.parts()
        lease = store.runs.acquire(store.runs.create("audit", "a report", "{}").id)
        journal = Journal(store.runs, store.snapshots, lease, parts.events)
        asker = await open_asker("anthropic", journal, Budget(), parts)
        judged = await second_opinion(found, [], asker)
        return SimpleNamespace(verdicts=[c.verdict for c in judged], notices=parts.events.notices)

    return run


async def test_it_settles_doubts_and_nothing_else(judge, desk):
    sound = "The mill grinds barley"
    result = await judge(
        [
            claim(sound, DOUBT),
            claim(sound, FOREIGN),
            claim("The mill exports flour to three countries", DOUBT),
            claim(f"{sound} 9", DOUBT, Check("figures", "failed", "no 9", "partial")),
            claim(f"{sound}!", Check("quotation", "failed", "missing", "unsupported"), FOREIGN),
            claim(f"{sound}?", FOREIGN, quotes=()),
        ]
    )
    settled = ["supported", "supported", "unsupported"]
    assert result.verdicts == [*settled, "partial", "unsupported", "unchecked"]
    [request] = desk.fake.requests
    assert len(claims(request)) == 3 + 2


@pytest.mark.parametrize("verdict", ["supported", "contradicted"])
async def test_a_model_with_one_answer_to_everything_is_ignored(judge, verdict):
    def same(request):
        return {
            "opinions": [{"claim_id": n, "reason": "", "verdict": verdict} for n in claims(request)]
        }

    result = await judge([claim("The mill grinds barley", DOUBT)], same)
    assert result.verdicts == ["partial"] and "misjudged" in result.notices[0]


async def test_many_claims_go_in_batches_that_fit(judge, desk):
    desk.fake.window = 4096
    result = await judge([claim(f"The mill grinds wheat {'.' * n}", FOREIGN) for n in range(60)])
    assert result.verdicts == ["supported"] * 60 and 1 < len(desk.fake.requests) < 10


async def test_sure_claims_cost_no_call(judge, desk):
    result = await judge([claim("The mill grinds wheat", Check("entailment", "passed"))])
    assert result.verdicts == ["supported"] and not desk.fake.requests
