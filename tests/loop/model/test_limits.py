import asyncio
import random
from itertools import count

import pytest

from citewell.errors import InputError
from citewell.inference.language import client
from tests.fakes.clock import skip_ahead
from tests.fakes.researcher import Researcher, plan, quotes, sentence

WORDS = "barge lock canal cargo crane berth tide pilot dredger quay tariff hull rope anchor".split()
QUESTION = "Explain the harbour"


@pytest.fixture
def long_files(folder, monkeypatch):
    """The local models are off: these tests count calls and tokens."""
    monkeypatch.setenv("CITEWELL_RERANKER", "none")
    monkeypatch.setenv("CITEWELL_ENTAILMENT_MODEL", "none")
    chance = random.Random(1)

    def paragraph():
        # Made-up words keep the sentences unalike, as those of real sources are.
        filler = ["".join(chance.choices("bdgklmnprst", k=5)) for _ in range(60)]
        return f"The harbour {' '.join(chance.sample(WORDS, 2))} has {' '.join(filler)}."

    def write(files, paragraphs):
        texts = ("\n\n".join(paragraph() for _ in range(paragraphs)) for _ in range(files))
        return folder(**{f"f{number}": text for number, text in enumerate(texts)})

    return write


def greedy():
    """Wants every round, quote and section, and writes sentences that need repair or an opinion."""
    turns = count()

    def outline(request):
        names = list(quotes(request))
        return {"sections": [{"heading": w, "quote_ids": names[n:]} for n, w in enumerate(WORDS)]}

    def sentences(request):
        return [
            sentence(f"{text[:70]} and {'999' if n % 2 else 'more'}.", name)
            for n, (name, text) in enumerate(list(quotes(request).items())[:4])
        ]

    return Researcher(
        plan=lambda request: plan(*(f"{w} {WORDS[next(turns) % 13]}" for w in WORDS[:8])),
        outline=outline,
        section=lambda request: {"sentences": sentences(request)},
        summary=lambda request: {"summary": sentences(request)},
    )


@pytest.mark.parametrize("stutters", [False, True])
async def test_a_standard_run_is_bounded_however_much_there_is(desk, long_files, stutters):
    script = greedy()

    def stuttering(request):
        return script(request) if "Your last reply" in request.prompt else "Hm."

    desk.fake.window = 200_000
    report = await desk.run(stuttering if stutters else script, QUESTION, sources=long_files(10, 8))
    assert report.sections and 15 <= len(desk.fake.requests) <= 20
    assert report.metrics.input_tokens <= 100_000


async def test_prompts_fit_a_small_window_even_with_a_long_question(desk, long_files):
    desk.fake.window = 4096
    question = f"{QUESTION}. " + "Consider the harbour with care. " * 290 + "Mind the tariff."
    report = await desk.run(greedy(), question, sources=long_files(5, 4))
    assert desk.asked("section") and "Mind the tariff." in desk.asked("summary")[0].prompt
    assert all(r.tokens + r.max_tokens <= 4096 for r in desk.fake.requests)
    assert not any("does not fit" in notice for notice in report.notices)


async def test_prompts_shrink_when_the_server_refuses_their_size(desk, long_files):
    desk.fake.window = 4096
    report = await desk.run(greedy(), QUESTION, sources=long_files(10, 6), model="openai:model")
    assert any(request.tokens > 4096 for request in desk.asked("read"))
    assert desk.asked("summary") and not report.notices


async def test_a_deep_run_shows_an_estimate_and_reads_and_cites_widely(desk, long_files):
    def outline(request):
        names = list(quotes(request))
        return {"sections": [{"heading": WORDS[n], "quote_ids": names[n::10]} for n in range(10)]}

    script = Researcher(plan=greedy().plan, outline=outline)
    desk.fake.window = 200_000
    report = await desk.run(script, QUESTION, sources=long_files(55, 3), depth="deep")
    shown = [event for event in desk.events if event.kind in ("status", "query", "cost")]
    first_paid = next(n for n, event in enumerate(shown) if event.kind != "status")
    assert any(e.message.startswith("Estimate") and "$" in e.message for e in shown[:first_paid])
    assert len(report.sources) >= 50
    assert sum(claim.verdict == "supported" for claim in report.claims()) >= 100


@pytest.mark.parametrize("limit", [{"budget": 0.0}, {"budget": 0.03}, {"max_tokens": 6000}])
async def test_a_limit_ends_in_a_partial_report_within_it(desk, limit):
    report = await desk.run(**limit)
    metrics = report.metrics
    assert report.status == "partial" and desk.answers_demo(report)
    assert metrics.cost_usd <= limit.get("budget", 1)
    assert metrics.input_tokens + metrics.output_tokens <= limit.get("max_tokens", 10**6)
    assert bool(desk.asked("summary")) == any(limit.values())


async def test_a_model_that_hangs_leaves_time_for_a_report(desk, monkeypatch):
    async def hang(model, prompt, shape):
        while True:
            skip_ahead(10)
            await asyncio.sleep(0)

    monkeypatch.setattr(client.Client, "ask", hang)
    report = await desk.run(timeout=2000)
    assert report.status == "partial" and report.sections
    assert "--timeout" in " ".join(report.notices)


async def test_instructions_that_would_crowd_out_the_evidence_are_refused(desk):
    desk.fake.window = 4096
    with pytest.raises(InputError, match="--instructions has about"):
        await desk.run(instructions="Be very thorough. " * 300)
