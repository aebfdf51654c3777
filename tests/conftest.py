import os
import signal

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

from citewell.store import open_store
from tests.live.postgres import database_url, postgres  # noqa: F401 (fixtures)

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=100,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
# Hypothesis also draws on the constants of whichever modules earlier tests happened to import.
providers._get_local_constants = lambda: providers.Constants()
# Run in the background of a shell, the tests would hand an ignored Ctrl-C on to their processes.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Gives each test an empty home and working folder, and none of the developer's keys."""
    for name in list(os.environ):
        if name.startswith(("CITEWELL_", "SEARXNG_", "OLLAMA_")) or name.endswith(
            ("_API_KEY", "_BASE_URL", "GITHUB_TOKEN")
        ):
            monkeypatch.delenv(name)
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("CITEWELL_HOME", str(folder))
    monkeypatch.chdir(tmp_path_factory.mktemp("cwd"))
    return folder


@pytest.fixture
def store(home):
    return open_store(home)


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.live)])
def either_url(request):
    """Runs a test twice: with None, which means SQLite, and with an empty PostgreSQL database."""
    return request.getfixturevalue("database_url") if request.param == "postgres" else None
