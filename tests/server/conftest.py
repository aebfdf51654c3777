import shutil

import pytest

from tests.fakes.speech import speech_service
from tests.jobs.kills import MODEL
from tests.server.serving import Server
from tests.server.world import BILLING, LARKSPUR, GatedWorld


@pytest.fixture(scope="session")
def world():
    with GatedWorld() as world:
        yield world


@pytest.fixture(scope="session")
def server(world, tmp_path_factory):
    """It reads a copy of the example folder, and its web, model and voices are fakes."""
    root = tmp_path_factory.mktemp("served")
    folder = shutil.copytree(LARKSPUR, root / "larkspur")
    options = "--in", folder, "--model", "none", "--model", MODEL
    with (
        speech_service() as voices,
        Server(root / "home", *options, env=world.environment | voices.environment) as server,
    ):
        server.folder = folder
        yield server
        assert "Traceback" not in server.log and "unexpectedly" not in server.log


@pytest.fixture(scope="session")
def report(server):
    return server.finish(server.start_run(question=BILLING))
