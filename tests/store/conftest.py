import pytest

from citewell.store import open_store


@pytest.fixture
def store(home, either_url):
    """The tests of the store run on both databases."""
    return open_store(home, either_url)
