"""On PostgreSQL transactions run side by side, so each read-then-write has to hold on its own."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from citewell.control.events import Event, Events
from citewell.evidence.report import Report
from citewell.evidence.sources import Document, Reading, Snapshot
from citewell.store.runs import StaleLeaseError

RACERS, ROUNDS = 4, 12


def race(work):
    with ThreadPoolExecutor(RACERS) as pool:
        return list(pool.map(work, range(RACERS)))


def rows(store, table):
    return store.database.execute(f"SELECT COUNT(*) FROM {table}")[0][0]


def begin(store):
    return store.runs.acquire(store.runs.create("research", "Why?", "{}").id)


def test_a_text_that_is_put_as_another_owner_lets_go_stays(store):
    def work(number):
        snapshot = Snapshot("shared", f"reader {number % 2}")
        for _ in range(ROUNDS):
            store.snapshots.put(snapshot, f"owner {number}")
            assert store.snapshots.get(snapshot.id) == snapshot
            store.snapshots.release(f"owner {number}")

    race(work)
    assert rows(store, "texts") == rows(store, "snapshots") == 0


def test_a_run_keeps_the_text_of_a_cached_page_that_is_being_replaced(store):
    def work(number):
        cache = store.cache_for(begin(store), fresh=False)
        for page in map(str, range(ROUNDS)):
            taken = cache.get(page)
            snapshot = Snapshot(f"{page} by {number}")
            store.cache.put(page, snapshot.id, 60 * (number % 2), snapshot)
            assert taken is None or store.snapshots.get(taken)

    race(work)
    cached = store.database.execute("SELECT value FROM cache")
    held = store.database.execute("SELECT snapshot_id FROM holds WHERE owner LIKE 'cache:%'")
    assert sorted(cached) == sorted(held)


def test_one_file_is_recorded_by_many(store):
    def work(number):
        reading = Reading.of(Document(Snapshot(f"by {number}")), "/a", "file")
        for _ in range(ROUNDS):
            store.files.record("/", [("/a", str(number), reading)])

    race(work)
    stamp = store.files.states("/")["/a"].stamp
    assert store.files.reading("/", "/a").snapshot.text == f"by {stamp}"
    assert rows(store, "texts") == 1


def test_events_are_numbered_without_gap_or_loss(store):
    run_id = begin(store).run_id

    def work(number):
        for _ in range(ROUNDS):
            store.event_log.append(run_id, [Event("status", "one"), Event("status", "two")])

    race(work)
    logged = store.event_log.after(run_id, 2)
    assert [number for number, _ in logged] == list(range(3, 2 * RACERS * ROUNDS + 1))
    assert [event.message for _, event in logged] == ["one", "two"] * (RACERS * ROUNDS - 1)


def test_a_deleted_run_has_no_events_and_takes_none(store):
    run = store.runs.create("research", "Why?", "{}")
    store.event_log.append(run.id, [Event("status", "early")])
    store.runs.delete(run.id)
    store.event_log.append(run.id, [Event("status", "late")])
    assert store.event_log.after(run.id, 0) == []


def test_notes_made_side_by_side_all_count(store, either_url, monkeypatch):
    from citewell.api.notebook import note
    from citewell.parts import Parts
    from citewell.settings import load_settings

    monkeypatch.setenv("CITEWELL_DATABASE_URL", either_url or "")
    parts = Parts(load_settings(), Events())

    def add(name, run_id):
        return note(run_id, [Reading.of(Document(Snapshot(name)), name, "file")], None, parts)[0]

    notebook = add("first", None)
    race(lambda number: [add(f"{number}.{n}", notebook) for n in range(3)])
    assert len(store.runs.report(notebook).sources) == 1 + 3 * RACERS


def test_a_run_that_is_taken_away_cannot_be_finished(store):
    lease = begin(store)
    store.runs.take_away(lease.run_id, "failed", "Stopped.")
    with pytest.raises(StaleLeaseError):
        store.runs.finish(lease, Report(id="", question="", status="complete"))


def test_only_the_clock_of_the_database_counts(store, monkeypatch):
    run_id, now = begin(store).run_id, time.time()
    store.cache.put("page", "value", 60)
    monkeypatch.setattr(time, "time", lambda: now + 3600)
    assert store.runs.get(run_id).status == "running" and store.cache.get("page") == "value"
