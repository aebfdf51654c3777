import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from citewell.errors import InputError
from citewell.store import migrations, open_store

WORKER = """
import sys
from pathlib import Path
from citewell.evidence.sources import Snapshot
from citewell.store import open_store

print(flush=True)
sys.stdin.readline()
runs = open_store(Path(sys.argv[1]), *sys.argv[2:]).runs
for number in range(10):
    run = runs.create("research", "Why?", "{}")
    lease = runs.acquire(run.id)
    runs.keep(lease, [Snapshot("shared"), Snapshot(run.id)])
    runs.abandon(lease, "interrupted")
    if number % 2:
        runs.delete(run.id)
"""


def test_many_processes_create_and_share_one_store(tmp_path, either_url):
    command = [sys.executable, "-c", WORKER, str(tmp_path / "new"), *filter(None, [either_url])]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    workers = [subprocess.Popen(command, **pipes) for _ in range(4)]
    for worker in workers:
        worker.stdout.readline()
    for worker in workers:
        worker.stdin.write(b"\n")
        worker.stdin.flush()
    for worker in workers:
        worker.communicate()
    assert [worker.returncode for worker in workers] == [0] * 4
    store = open_store(tmp_path / "new", either_url)
    texts = {text for (text,) in store.database.execute("SELECT text FROM texts")}
    assert texts == {"shared", *(run.id for run in store.runs.newest_first())}
    assert len(texts) == 21


def test_threads_share_connections_but_never_a_transaction(home):
    database = open_store(home).database
    # Only the connection that made it has this table.
    database.execute("CREATE TEMP TABLE mine (x)")
    with ThreadPoolExecutor(1) as other:
        assert other.submit(database.execute, "SELECT * FROM mine").result() == []
        with database.transaction():
            database.execute("INSERT INTO ledgers (name) VALUES ('uncommitted')")
            assert other.submit(database.execute, "SELECT * FROM ledgers").result() == []


def test_a_newer_store_is_refused_untouched(home):
    path = home / "citewell.db"
    with closing(sqlite3.connect(path)) as newer:
        newer.executescript("CREATE TABLE format (version); INSERT INTO format VALUES (99)")
    before = path.read_bytes()
    with pytest.raises(InputError, match=r"format 99.*Upgrade"):
        open_store(home)
    assert path.read_bytes() == before


def test_an_older_store_is_upgraded_with_its_runs(home, either_url, store, monkeypatch):
    run = store.runs.create("research", "Why?", "{}")
    later = [*migrations.MIGRATIONS, "CREATE TABLE later (x TEXT)"]
    monkeypatch.setattr(migrations, "MIGRATIONS", later)
    upgraded = open_store(home, either_url)
    assert upgraded.database.has_table("later")
    assert upgraded.runs.get(run.id) == run


def test_a_failed_upgrade_changes_nothing(home, either_url, store, monkeypatch):
    broken = [*migrations.MIGRATIONS, "CREATE TABLE later (x TEXT); NONSENSE"]
    with monkeypatch.context() as patch, pytest.raises(InputError):
        patch.setattr(migrations, "MIGRATIONS", broken)
        open_store(home, either_url)
    assert not open_store(home, either_url).database.has_table("later")


def test_a_file_that_is_no_store_is_named_and_kept(home):
    (home / "citewell.db").write_text("my notes " * 100)
    with pytest.raises(InputError, match=r"citewell\.db: file is not a database"):
        open_store(home)
    assert (home / "citewell.db").read_text() == "my notes " * 100


def test_a_home_that_is_a_file_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="Cannot use the store"):
        open_store(tmp_path / "file")


def test_a_full_disk_stores_no_half_of_a_write(home):
    store = open_store(home)
    lease = store.runs.acquire(store.runs.create("research", "Why?", "{}").id)
    store.database.execute("PRAGMA max_page_count = 40")
    with pytest.raises(InputError, match="disk is full"):
        store.runs.save_steps(lease, {"small": "1", "large": "x" * 1_000_000})
    store.runs.save_steps(lease, {"later": "2"})
    assert store.runs.steps(lease.run_id) == {"later": "2"}
