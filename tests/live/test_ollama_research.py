from pathlib import Path

import pytest

import citewell
from tests.live.ollama import ollama  # noqa: F401

# ruff: noqa: F811
pytestmark = pytest.mark.live

LARKSPUR = Path(__file__).parents[2] / "examples" / "larkspur"


def test_a_useless_model_still_ends_in_a_correct_report(ollama, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", ollama.url)
    # Room to choose quotes, but none for a summary that is true by luck and beside the point.
    monkeypatch.setenv("CITEWELL_REPLY_TOKENS", "16")
    # One step, since the model may call the research done after the first round.
    report = citewell.research("Who leads the Tollgate team?", LARKSPUR, model=ollama.spec)
    summary = report.sections[0].claims
    assert any("Ingrid Vasko" in claim.text and claim.verdict == "supported" for claim in summary)
    assert all(claim.quotes for claim in report.claims())
    assert 0 < report.metrics.llm_calls <= 20 and report.metrics.rounds <= 3
