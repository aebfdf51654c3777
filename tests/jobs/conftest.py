import pytest

from citewell.settings import load_settings
from citewell.store import open_store
from tests.jobs import scripted


@pytest.fixture
def scripts(monkeypatch):
    scripted.register(monkeypatch.setattr)


@pytest.fixture
def shared(database_url, monkeypatch, home):
    """A store in PostgreSQL, which the settings name."""
    monkeypatch.setenv("CITEWELL_DATABASE_URL", database_url)
    return open_store(home, database_url)


@pytest.fixture
def settings():
    """Ask for it after `shared`."""
    return load_settings()
