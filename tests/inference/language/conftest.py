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


@pytest.fixture(scope="module")
def servers():
    with language_model(None) as hosted, language_model(None, server="ollama") as ollama:
        yield {"hosted": hosted, "ollama": ollama}


@pytest.fixture
def scripted(servers):
    """Gives a model that speaks `protocol`, and the fake behind it."""

    def start(protocol, script, **settings):
        fake = servers["ollama" if protocol == "ollama" else "hosted"]
        fake.script, fake.requests, fake.delay, fake.models = script, [], 0, None
        fake.window = 4096 if protocol == "ollama" else None
        spec = settings.pop("spec", SPECS[protocol])
        return open_model(spec, fake.environment(spec.partition(":")[0]), **settings), fake

    return start
