import pytest

from tests.assistant.world import World, running


@pytest.fixture
def world(home, monkeypatch):
    with running() as servers:
        yield World(servers, monkeypatch)
