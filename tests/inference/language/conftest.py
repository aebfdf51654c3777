import pytest

from citewell.inference.language import client, open_model
from tests.fakes.language_models import language_model

SPECS = {
    "anthropic": "anthropic",
    "chat": "openai",
    "responses": "openai-responses",
    "ollama": "ollama:small",
}


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(client, "BACKOFF_SECONDS", (0.001,) * len(client.BACKOFF_SECONDS))


@pytest.fixture
def servers():
    with language_model(None) as hosted, language_model(None, server="ollama") as ollama:
        yield {"hosted": hosted, "ollama": ollama}


@pytest.fixture
def scripted(servers):
    """Gives a model that speaks `protocol`, and the fake behind it."""

    def start(protocol, script, **settings):
        fake = servers["ollama" if protocol == "ollama" else "hosted"]
        fake.script = script
        spec = settings.pop("spec", SPECS[protocol])
        return open_model(spec, fake.environment(spec.partition(":")[0]), **settings), fake

    return start
