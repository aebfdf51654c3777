"""Finds or installs the real servers that the live tests start."""

import os
import shutil
import socket
import subprocess
import sys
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
    """While it is held, the port is given to nobody by chance, and refuses every connection.

    A server that asks for it by number can still listen on it, and again after a restart.
    """
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        # BSD lets a server share the port only with a holder of another address.
        holder.bind(("127.0.0.1" if sys.platform == "linux" else "", 0))
        yield holder.getsockname()[1]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    if done.returncode:
        pytest.fail(f"{command[0]} {command[1]} failed:\n{done.stderr[-2000:]}")
    return done.stdout
