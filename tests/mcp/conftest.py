import pytest

from tests.recipes.folder.world import serve_world


@pytest.fixture
def world(tmp_path):
    with serve_world(tmp_path / "article") as world:
        yield world


@pytest.fixture
def env(world, home):
    return world.env | {"CITEWELL_HOME": str(home)}
