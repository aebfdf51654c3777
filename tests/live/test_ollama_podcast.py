import pytest

from tests.live.ollama import ollama  # noqa: F401
from tests.recipes.retelling.runs import FACTS, podcast_of, quoting, script

# ruff: noqa: F811
pytestmark = pytest.mark.live


async def test_a_useless_model_still_gives_a_correct_podcast(ollama, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", ollama.url)
    # Too short for any script, so that no luck can put the model's words in place of the fact.
    monkeypatch.setenv("CITEWELL_REPLY_TOKENS", "24")
    monkeypatch.setenv("CITEWELL_ENTAILMENT_MODEL", "none")
    podcast = await podcast_of(quoting(FACTS[0]), model=ollama.spec)
    assert "four hundred twelve" in script(podcast) and podcast.metrics.llm_calls
    assert all(claim.verdict == "supported" for claim in podcast.claims())
