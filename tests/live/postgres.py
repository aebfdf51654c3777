"""A real PostgreSQL server on loopback. Any test can ask for `database_url` or `postgres`."""

import itertools
import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.live.programs import LIVE, from_conda_forge, run, unused_port

PASSWORD = "s3cret-pw"
# Unlike SQLite's order, and like that of most servers: case and punctuation count last.
_COLLATION = ["--locale=C", "--locale-provider=icu", "--icu-locale=en-US-u-ka-shifted"]
_numbers = itertools.count(1)


@pytest.fixture(scope="session")
def postgres():
    with serving("fsync=off") as server:
        yield server


@pytest.fixture
def database_url(postgres):
    """An empty store of the test's own. A schema is much quicker to make than a database."""
    schema = f"test{next(_numbers)}"
    postgres.execute(f"CREATE SCHEMA {schema}")
    yield f"{postgres.url}?options=-csearch_path%3D{schema}&application_name={schema}"
    postgres.drop_connections()


class Postgres:
    def __init__(self, folder, port, settings):
        self._folder, self.port = folder, port
        # PostgreSQL refuses to run as root.
        self._as_user = {"user": "nobody", "cwd": folder} if os.geteuid() == 0 else {}
        if self._as_user:
            shutil.chown(folder, "nobody")
        self._programs = _programs(folder)
        fixed = ["listen_addresses=127.0.0.1", "unix_socket_directories=", f"port={port}"]
        self._settings = [word for setting in (*fixed, *settings) for word in ("-c", setting)]
        (folder / "password").write_text(PASSWORD)
        (folder / "password").chmod(0o644)
        login = ["-U", "citewell", "-A", "scram-sha-256", "--pwfile", folder / "password"]
        initdb = [self._programs / "initdb", "-D", folder / "data", "-E", "UTF8", "--no-sync"]
        version = run(self._programs / "postgres", "--version").split()[2]
        collation = _COLLATION if version >= "15" else _COLLATION[:1]
        run(*initdb, *login, *collation, **self._as_user)

    @property
    def url(self):
        return f"postgresql://citewell:{PASSWORD}@127.0.0.1:{self.port}/postgres"

    def execute(self, sql):
        import psycopg

        with psycopg.connect(self.url, autocommit=True) as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else []

    def drop_connections(self):
        sql = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name ~ "
        self.execute(sql + "'^test'")

    def start(self):
        import psycopg

        log = self._folder / "server.log"
        command = [self._programs / "postgres", "-D", self._folder / "data", *self._settings]
        with log.open("a") as output:
            self.process = subprocess.Popen(command, stdout=output, stderr=output, **self._as_user)
        deadline = time.monotonic() + 60
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                return self.execute("SELECT 1")
            except psycopg.OperationalError:
                time.sleep(0.05)
        pytest.fail(f"PostgreSQL did not start:\n{log.read_text()[-2000:]}")

    def stop(self):
        """As in a crash: nothing is written out, and the next start has to recover."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait(60)


@contextmanager
def serving(*settings):
    parent = None if _is_open(Path(tempfile.gettempdir(), "data")) else "/tmp"
    with tempfile.TemporaryDirectory("", "citewell-pg-", parent) as folder, unused_port() as port:
        server = Postgres(Path(folder), port, settings)
        try:
            server.start()
            yield server
        finally:
            server.stop()


def _programs(scratch):
    """The folder of `postgres` and `initdb`."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/postgres"), reverse=True)
    for found in filter(None, [shutil.which("postgres"), *debian]):
        if _is_open(program := Path(found).resolve()):
            return program.parent
    folder = LIVE if _is_open(LIVE / "postgres") else scratch
    return from_conda_forge("postgres", "postgresql", folder).parent


def _is_open(path):
    """Under root, the server's user cannot get into folders such as /root."""
    closed = (folder.exists() and not folder.stat().st_mode & 0o001 for folder in path.parents)
    return os.geteuid() != 0 or not any(closed)
