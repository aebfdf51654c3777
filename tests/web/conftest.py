import pytest

from citewell.control.events import Events
from citewell.readers.pool import ReaderPool
from citewell.web.client import Web
from citewell.web.providers import choose_providers
from tests.fakes.sites import Sites


@pytest.fixture(scope="package")
def pool():
    pool = ReaderPool()
    yield pool
    pool.close()


@pytest.fixture
def events():
    return Events()


@pytest.fixture
def make(store, pool, events):
    """Makes a Web. `names=[]` picks the default providers, so `env` must then configure one."""

    def make(env=None, names=None, **options):
        providers = () if names is None else choose_providers(names, env or {})
        parts = {"cache": store.cache, "snapshots": store.snapshots, "pool": pool}
        return Web(providers=providers, events=events, environment=env or {}, **parts, **options)

    return make


@pytest.fixture
def sites():
    with Sites(2) as sites:
        yield sites
