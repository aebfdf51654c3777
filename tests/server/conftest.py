import shutil

import pytest

from tests.fakes.server import serve
from tests.jobs.kills import MODEL
from tests.server.serving import Server
from tests.server.world import BILLING, LARKSPUR, GatedWorld, silent_voice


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
    with serve(silent_voice) as speech:
        voices = {"CITEWELL_SPEECH_MODEL": "openai:tts", "CITEWELL_SPEECH_URL": f"{speech}/v1"}
        with Server(root / "home", *options, env=world.environment | voices) as server:
            server.folder = folder
            yield server
            assert "Traceback" not in server.log


@pytest.fixture(scope="session")
def report(server):
    return server.finish(server.start_run(question=BILLING))
