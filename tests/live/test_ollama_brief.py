import pytest

from tests.live.ollama import ollama  # noqa: F401
from tests.recipes.brief.world import brief, table

# ruff: noqa: F811
pytestmark = pytest.mark.live


def test_a_useless_model_still_ends_in_a_correct_table(ollama, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", ollama.url)
    # It rambles until it is cut off, which takes minutes at the usual length.
    monkeypatch.setenv("CITEWELL_REPLY_TOKENS", "64")
    report = brief(competitors=("Tamper",), compare=("pricing", "parking"), model=ollama.spec)
    cells = table(report)
    assert cells["Tamper", "Pricing"].verdict == "supported"
    quoted = {quote.text for quote in cells["Tamper", "Pricing"].quotes}
    assert quoted & {"Espresso: £2.20", "Flat white: £3.10"}
    assert cells["Tamper", "Parking"].is_blank
    assert report.metrics.llm_calls > 0
