import pytest

from citewell.assistant.chat import ChatOptions, reply
from citewell.control.events import Events
from citewell.parts import Parts
from citewell.settings import load_settings
from tests.fakes.weather import weather_service
from tests.live.ollama import ollama  # noqa: F401

# ruff: noqa: F811
pytestmark = pytest.mark.live


async def test_a_model_that_takes_no_tools_still_gives_a_checked_answer(ollama, monkeypatch):
    with weather_service() as weather:
        settings = ollama.environment | weather.environment() | {"CITEWELL_REPLY_TOKENS": "64"}
        for name, value in settings.items():
            monkeypatch.setenv(name, value)
        options, parts = ChatOptions("live", model=ollama.spec), Parts(load_settings(), Events())
        turn = await reply("How is the weather in Dubai?", options, parts)
    assert any("cannot call tools" in notice for notice in turn.notices)
    facts = [claim for claim in turn.claims() if claim.quotes]
    assert facts and all(claim.verdict == "supported" for claim in facts), turn.to_dict()
    assert turn.metrics.llm_calls == 1 and any("Dubai" in one.title for one in turn.sources)
