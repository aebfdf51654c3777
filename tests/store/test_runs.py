import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from citewell.errors import InputError
from citewell.evidence.report import Report
from citewell.evidence.sources import Document, Mark, Reading, Snapshot
from citewell.store.holders import this_machine
from citewell.store.runs import StaleLeaseError


def begin(store, *snapshots):
    lease = store.runs.acquire(store.runs.create("research", "Why?", "{}").id)
    store.runs.keep(lease, list(snapshots))
    return lease


def stopped(store, *snapshots):
    lease = begin(store, *snapshots)
    store.runs.abandon(lease, "interrupted")
    return store.runs.get(lease.run_id)


def held_by(store, holder, seconds_ago):
    sql = "UPDATE runs SET holder = ?, heartbeat = ?"
    store.database.execute(sql, holder, time.time() - seconds_ago)


def texts(store):
    return {text for (text,) in store.database.execute("SELECT text FROM texts")}


def test_a_run_is_found_by_the_start_of_its_id(store):
    runs = [store.runs.create("research", "Why?", "{}") for _ in range(17)]
    assert store.runs.get(runs[0].id[:9]) == runs[0]
    assert store.runs.newest_first() == runs[::-1]
    starts = [run.id[0] for run in runs]
    with pytest.raises(InputError, match="More than one"):
        store.runs.get(max(starts, key=starts.count))


@pytest.mark.parametrize("name", ["", " ", "%", "zz", "\udcff", "\0"])
def test_an_unknown_run_is_refused(store, name):
    store.runs.create("research", "Why?", "{}")
    with pytest.raises(InputError, match="There is no run"):
        store.runs.get(name)


def test_a_live_run_is_told_from_a_dead_one(store):
    run_id = begin(store).run_id
    assert store.runs.get(run_id).status == "running"
    dead = subprocess.Popen([sys.executable, "-S", "-c", ""])
    dead.wait()
    for holder, silence, status in [
        (f"{this_machine()}:{dead.pid}", 0, "interrupted"),
        # Another container, with this host name.
        (f"{socket.gethostname()}/other/1:{dead.pid}", 0, "running"),
        ("elsewhere:1", 0, "running"),
        ("elsewhere:1", 60, "interrupted"),
    ]:
        held_by(store, holder, silence)
        assert store.runs.get(run_id).status == status


def test_a_live_run_can_be_neither_taken_nor_deleted(store):
    run_id = begin(store).run_id
    for attempt in (store.runs.acquire, store.runs.delete):
        with pytest.raises(InputError, match="still running"):
            attempt(run_id)


def test_one_of_many_racers_gets_the_lease(store):
    run = stopped(store)
    with ThreadPoolExecutor(8) as pool:
        attempts = [pool.submit(store.runs.acquire, run.id) for _ in range(8)]
    assert [attempt.exception() for attempt in attempts].count(None) == 1


def test_a_process_that_wakes_after_a_takeover_can_write_nothing(store):
    old = begin(store)
    held_by(store, "elsewhere:1", 60)
    store.runs.acquire(old.run_id)
    for write in (
        lambda: store.runs.save_steps(old, {"step": "1"}),
        lambda: store.runs.forget_steps(old, ["step"]),
        lambda: store.runs.keep(old, [Snapshot("late")]),
        lambda: store.cache_for(old, fresh=False).put("page", "late", 60, Snapshot("late")),
        lambda: store.runs.abandon(old, "failed"),
        lambda: store.runs.finish(old, Report(id="", question="", status="complete")),
    ):
        with pytest.raises(StaleLeaseError):
            write()
    assert store.runs.get(old.run_id).status == "running"
    assert not store.runs.steps(old.run_id) and not texts(store)


@pytest.mark.parametrize(("status", "gaps"), [("partial", ("old",)), ("awaiting_feedback", ())])
def test_a_report_outlasts_a_failed_retry_but_a_review_does_not(store, status, gaps):
    lease = begin(store)
    store.runs.finish(lease, Report(id=lease.run_id, question="", status=status, gaps=("old",)))
    store.runs.abandon(store.runs.acquire(lease.run_id), "failed", "No credit.")
    report = store.runs.report(lease.run_id)
    assert (report.status, report.gaps) == ("failed", gaps)


def test_delete_removes_only_text_that_nothing_else_uses(store):
    own, shared, cached, filed, paged = map(Snapshot, ["own", "shared", "cached", "filed", "paged"])
    doomed = stopped(store, own, shared, cached, filed, paged)
    other = stopped(store, shared, Snapshot("paged", "pdf", (Mark(0, "p. 1"),)))
    store.cache.put("page", "value", 60, cached)
    store.files.record("/", [("a", "stamp", Reading.of(Document(filed), "/a", "file"))])
    store.runs.delete(doomed.id)
    assert texts(store) == {"shared", "cached", "filed", "paged"}
    store.runs.delete(other.id)
    assert texts(store) == {"cached", "filed"}


def test_a_branch_outlives_its_parent(store):
    lease = begin(store, Snapshot("read"))
    store.cache_for(lease, fresh=True).put("page", "value", 0, Snapshot("fetched"))
    store.runs.save_steps(lease, {"plan:1": "the parent's own"})
    store.runs.abandon(lease, "interrupted")
    child = store.runs.branch(store.runs.get(lease.run_id), "{}")
    store.runs.delete(lease.run_id)
    store.cache.remove_expired()
    assert child.parent == lease.run_id and texts(store) == {"read", "fetched"}
    assert store.cache_for(store.runs.acquire(child.id), fresh=True).get("page") == "value"
    assert "plan:1" not in store.runs.steps(child.id)


def test_what_a_run_took_from_the_cache_stays_its_own(store):
    store.cache.put("page", "old", 60, Snapshot("old"))
    cache = store.cache_for(begin(store), fresh=False)
    assert (cache.get("page"), cache.get("other")) == ("old", None)
    store.cache.put("page", "new", 60, Snapshot("new"))
    assert cache.get("page") == "old" and texts(store) == {"old", "new"}


def test_a_fresh_run_fills_the_cache_but_reads_only_its_own_part(store):
    store.cache.put("page", "old", 60)
    cache = store.cache_for(begin(store), fresh=True)
    assert cache.get("page") is None
    cache.put("page", "new", 60)
    assert cache.get("page") == store.cache.get("page") == "new"
