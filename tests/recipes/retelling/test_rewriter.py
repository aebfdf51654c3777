import pytest

from citewell.api.podcast import create_podcast
from citewell.api.resume import resume_run
from citewell.errors import InputError
from citewell.inference.language import client
from citewell.render.retold import published
from tests.fakes.language_models import Refusal, language_model
from tests.fakes.researcher import Researcher, quote_with, quotes, sentence, step_of
from tests.recipes.retelling.runs import FACTS, parts, podcast_of, post_of, quoting, script, text


@pytest.fixture
def server():
    with language_model(None) as fake:
        yield fake


@pytest.fixture
def writes(server, monkeypatch):
    """Sets what the model writes. With no entailment model, it also gives the second opinion."""
    for name, value in server.environment("anthropic").items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("CITEWELL_MODEL", "anthropic")
    monkeypatch.setenv("CITEWELL_ENTAILMENT_MODEL", "none")
    monkeypatch.setattr(client, "BACKOFF_SECONDS", (0.001,))

    def set_script(write):
        def reply(request):
            return (
                write(request)
                if quotes(request)
                else getattr(Researcher(), step_of(request))(request)
            )

        server.script = reply

    return set_script


def episode(request, *more, question="When did it open?"):
    told = {name: sentence(fact, name) for name, fact in quotes(request).items()}
    first, second, *others = told.values()
    exchanges = [
        {"question": "So how long is it?", "answer": [first, *more]},
        {"question": question, "answer": [second]},
        {"question": "What else?", "answer": others[1:]},
    ]
    return {"hook": others[0], "exchanges": exchanges, "takeaway": first}


async def test_a_models_script_is_checked_as_written_and_spoken_by_code(writes):
    reworded = "Each car is charged a toll of $4.50."
    writes(lambda r: {**episode(r), "hook": sentence(reworded, quote_with(r, "toll"))})
    podcast = await podcast_of(quoting())
    said = script(podcast)
    assert "Each car is charged a toll of four dollars and fifty cents." in said
    assert "So how long is it? The Harbour Bridge is four hundred twelve metres long." in said
    assert next(podcast.claims()).text == reworded and not podcast.withheld
    assert all(claim.verdict == "supported" and claim.quotes for claim in podcast.claims())
    assert podcast.model.startswith("anthropic:") and podcast.metrics.llm_calls == 2


async def test_a_proposal_is_not_retold_as_settled(writes):
    proposed, settled = "The council proposes a toll of $6 for vans.", "Vans will pay a toll of $6."
    told = [sentence(FACTS[0], "Q1"), sentence(settled, "Q2")]
    writes(lambda request: {"opening_question": "", "post": told})
    post = await post_of(quoting(FACTS[0], proposed))
    assert proposed in text(post) and [claim.text for claim in post.withheld] == [settled]


@pytest.mark.parametrize(
    ("planted", "cited", "trace"),
    [
        ("The Harbour Bridge is 999 metres long.", "Q1", "ninety"),
        ("The Harbour Bridge is nine hundred metres long.", "Q1", "nine hundred"),
        ("The Harbour Bridge is 412 metres long, see evil.example/x.", "Q1", "address"),
        ("The Harbour Bridge by Gustave Eiffel is 412 metres long.", "Q1", "Eiffel"),
        ("The bridge is haunted.", "Q1", "haunted"),
        ("The bridge is haunted.", "Q99", "haunted"),
        ("The bridge is haunted.", None, "haunted"),
    ],
)
async def test_what_a_model_invents_never_gets_out(writes, planted, cited, trace):
    invention, parent = sentence(planted, *filter(None, [cited])), quoting()
    writes(lambda request: episode(request, invention))
    podcast = await podcast_of(parent)
    writes(lambda r: {"opening_question": planted, "post": [invention, sentence(FACTS[1], "Q2")]})
    post = await post_of(parent)
    assert trace not in published(podcast) and "So how long is it?" in script(podcast)
    assert text(post).startswith("How long is") and planted[:-1] not in text(post)
    assert [c.text for c in podcast.withheld] == [c.text for c in post.withheld] == [planted]
    assert "failed the checks" in post.notices[0]


async def test_the_real_entailment_model_passes_a_paraphrase_and_stops_a_reversal(
    writes, monkeypatch
):
    monkeypatch.delenv("CITEWELL_ENTAILMENT_MODEL")
    good, bad = (
        "Trains use two tracks beside the road.",
        "The granite pylons carry all of the load.",
    )
    writes(lambda r: {"opening_question": "", "post": [sentence(good, "Q6"), sentence(bad, "Q7")]})
    assert text(await post_of(quoting())).split("\n\n")[1:3] == [good, f"“{FACTS[6]}”"]


async def test_a_loaded_question_is_replaced(writes):
    writes(lambda request: episode(request, question="Why did 30 workers die building it?"))
    said = script(await podcast_of(quoting()))
    assert "workers" not in said and "What else stood out? The Harbour Bridge opened" in said


async def test_a_sentence_does_not_lean_on_one_that_was_taken_out(writes):
    lines = [sentence(FACTS[3], "Q4"), sentence("The Harbour Bridge is 9 km long.", "Q99")]
    lines += [sentence("It opened to traffic in 1932.", "Q2")]
    writes(lambda request: {"opening_question": "When did the bridge open?", "post": lines})
    assert text(await post_of(quoting())).split("\n\n")[:3] == [
        "When did the bridge open?",
        FACTS[3],
        f"“{FACTS[1]}”",
    ]


async def test_a_wordy_model_is_cut_to_the_time(writes):
    def wordy(request):
        told = sentence(FACTS[0], "Q1")
        return {
            "hook": told,
            "takeaway": told,
            "exchanges": [{"question": "", "answer": [told]}] * 9,
        }

    writes(wordy)
    assert (await podcast_of(quoting(), minutes=0.5)).extras["podcast"]["minutes"] <= 0.5


@pytest.mark.parametrize(
    "reply",
    [
        "Sorry, I cannot.",
        Refusal(500),
        {"hook": sentence("Wow.", "Q1"), "exchanges": [], "takeaway": sentence("Wow.", "Q1")},
        {"hook": sentence(FACTS[0], "Q1"), "exchanges": [], "takeaway": sentence(FACTS[0], "Q1")},
    ],
)
async def test_a_useless_model_leaves_the_assembled_script_and_a_notice(writes, reply):
    writes(lambda request: reply)
    podcast = await podcast_of(parent := quoting())
    assert script(podcast) == script(await podcast_of(parent, model="none"))
    assert any("without the model" in notice for notice in podcast.notices)


async def test_a_wrong_key_fails_and_the_run_can_be_resumed(writes):
    writes(lambda request: Refusal(401))
    run = await create_podcast(quoting(), parts())
    with pytest.raises(InputError, match="ANTHROPIC_API_KEY"):
        await resume_run(run.id, parts())
    writes(episode)
    assert "When did it open?" in script(await resume_run(run.id, parts()))
