import pytest

from tests.assistant.world import World, running


@pytest.fixture(scope="session")
def _servers():
    with running() as servers:
        yield servers


@pytest.fixture
def world(home, _servers, monkeypatch):
    return World(_servers, monkeypatch)
