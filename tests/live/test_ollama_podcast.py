import pytest

from tests.live.ollama import ollama  # noqa: F401
from tests.recipes.retelling.runs import FACTS, podcast_of, post_of, quoting, script, text

# ruff: noqa: F811
pytestmark = pytest.mark.live


async def test_a_useless_model_still_gives_a_correct_podcast_and_post(ollama, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", ollama.url)
    # It rambles until it is cut off, which takes minutes at the usual length.
    monkeypatch.setenv("CITEWELL_REPLY_TOKENS", "48")
    monkeypatch.setenv("CITEWELL_ENTAILMENT_MODEL", "none")
    parent = quoting(FACTS[0])
    podcast = await podcast_of(parent, model=ollama.spec)
    post = await post_of(parent, platform="x", model=ollama.spec)
    assert "four hundred twelve" in script(podcast) and "412" in text(post)
    for made in (podcast, post):
        assert made.metrics.llm_calls and all(c.verdict == "supported" for c in made.claims())
