import pytest

from tests.recipes.folder.world import serve_world


@pytest.fixture(scope="module")
def served():
    with serve_world() as world:
        yield world


@pytest.fixture
def world(served, tmp_path):
    served.engine.delay = 0
    return served.reset(tmp_path / "article")


@pytest.fixture
def env(world, home):
    return world.env | {"CITEWELL_HOME": str(home)}
