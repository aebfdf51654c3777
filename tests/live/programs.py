"""Finds or installs the real servers that the live tests start."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from filelock import FileLock

# Read now, because every test runs without the CITEWELL_ variables.
LIVE = Path(os.environ.get("CITEWELL_LIVE_DIR") or Path(__file__).parents[2] / ".live").resolve()


def from_conda_forge(name, package, folder=LIVE):
    """The path of a program, which is installed in the folder the first time."""
    program = folder / name / "bin" / name
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / f"{name}.lock"):
        if not program.exists():
            if not shutil.which("micromamba"):
                pytest.fail(f"The live tests need {name} or micromamba on PATH.")
            channel = ["--override-channels", "-c", "conda-forge"]
            run("micromamba", "create", "-yq", "-p", folder / name, *channel, package)
    return program


@contextmanager
def unused_port():
    """Nothing listens on the port, so while it is held every connection is refused."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    if done.returncode:
        pytest.fail(f"{command[0]} {command[1]} failed:\n{done.stderr[-2000:]}")
    return done.stdout
