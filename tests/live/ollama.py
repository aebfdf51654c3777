"""A real Ollama server on loopback, with a real and nearly useless model.

Import the `ollama` fixture into a test module to use it. The model samples freely, so a test
asserts only what holds for any reply of the length that it allows.
"""

import os
import re
import shutil
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

import httpx2
import pytest
from filelock import FileLock

from tests.fakes.server import closed_port
from tests.live.programs import LIVE, from_conda_forge, run

WEIGHTS = "HuggingFaceTB/SmolLM2-135M-Instruct"
MODEL = "smollm2-small"
WINDOW = 4096
# With one thread, since two that wait for each other crawl on a busy machine.
CHATML = '''
TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
PARAMETER num_thread 1
'''


@dataclass(frozen=True)
class Ollama:
    url: str
    spec: str = f"ollama:{MODEL}"

    @property
    def environment(self):
        return {"OLLAMA_HOST": self.url}


@pytest.fixture(scope="session")
def ollama(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ollama")
    with closed_port() as nowhere, _serving(folder, nowhere) as environment:
        # Test processes each have a server, and share the folder of models.
        with FileLock(LIVE / "ollama-models.lock"):
            _import_model(folder, environment)
        yield Ollama(environment["OLLAMA_HOST"])


@cache
def _program():
    return shutil.which("ollama") or from_conda_forge("ollama", "ollama=*=cpu*")


@contextmanager
def _serving(folder, nowhere):
    # Cloud features are off, and any other outside request ends at a proxy that is not there.
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        # The server takes a free port itself, so that nobody else can take it first.
        "OLLAMA_HOST": "127.0.0.1:0",
        "OLLAMA_MODELS": str(LIVE / "ollama-models"),
        "OLLAMA_CONTEXT_LENGTH": str(WINDOW),
        "OLLAMA_NOPRUNE": "1",
        "OLLAMA_NO_CLOUD": "1",
        "HTTP_PROXY": nowhere,
        "HTTPS_PROXY": nowhere,
    }
    log = folder / "server.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            [_program(), "serve"], env=environment, stdout=output, stderr=output
        )
    try:
        while not (listening := re.search(r"Listening on (\S+) ", log.read_text())):
            if server.poll() is not None:
                pytest.fail(f"Ollama did not start:\n{log.read_text()}")
            time.sleep(0.1)
        url = f"http://{listening[1]}"
        # It listens before it has looked at the hardware, and answers only after that.
        httpx2.get(f"{url}/api/version", trust_env=False, timeout=None).raise_for_status()
        yield environment | {"OLLAMA_HOST": url}
    finally:
        server.terminate()
        try:
            server.wait(20)
        except subprocess.TimeoutExpired:
            server.kill()


def _import_model(folder, environment):
    from huggingface_hub import snapshot_download

    if MODEL in run(_program(), "list", env=environment):
        return
    downloaded = snapshot_download(
        WEIGHTS, allow_patterns=["*.json", "model.safetensors"], ignore_patterns=["*/*"]
    )
    # Ollama refuses the links that the hub's cache is made of.
    weights = shutil.copytree(downloaded, folder / "weights")
    (folder / "Modelfile").write_text(f"FROM {weights}{CHATML}")
    run(_program(), "create", MODEL, "-f", folder / "Modelfile", env=environment)
    shutil.rmtree(weights)
