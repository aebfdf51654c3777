"""The SQL of the tables whose behaviour is tested through their commands, on both databases."""

from concurrent.futures import ThreadPoolExecutor

from citewell.evidence.report import Report
from citewell.evidence.sources import Document, Reading, Snapshot
from citewell.store.batches import Batches
from citewell.store.run_search import RunSearch
from citewell.store.threads import Threads


def test_a_thread_numbers_what_is_added_side_by_side(store):
    threads = Threads(store.database, store.snapshots)

    def add(name):
        threads.add_turn("main", Report(id="", question="Why?", status="complete"))
        return threads.keep("main", [Reading.of(Document(Snapshot(name)), name, "file")], True)[0]

    with ThreadPoolExecutor(4) as pool:
        assert {source.id for source in pool.map(add, "abcd")} == {"S1", "S2", "S3", "S4"}
    [thread] = threads.newest_first()
    assert (thread.turns, thread.first_message, len(threads.turns("main"))) == (4, "Why?", 4)
    assert all(kept.private is True for kept in threads.sources("main"))
    threads.delete("main")
    assert not threads.newest_first() and not store.database.execute("SELECT 1 FROM texts")


def test_a_question_of_a_batch_gets_one_run(store, tmp_path):
    batches = Batches(store.database)
    batch = batches.open("options", fresh=False)

    def assign(question):
        return batches.assign(batch, question, lambda: store.runs.create("research", "", "{}").id)

    with ThreadPoolExecutor(4) as pool:
        assigned = set(pool.map(assign, ["Why?"] * 4))
    assert assigned == {batches.run_of(batch, "Why?")} == {r.id for r in store.runs.newest_first()}
    assert batches.open("options", fresh=False) == batch != batches.open("options", fresh=True)
    batches.mark_written(tmp_path, "old")
    batches.mark_written(tmp_path, "new")
    assert batches.is_written(tmp_path, "new") and not batches.is_written(tmp_path, "old")


def test_runs_are_searched(store):
    search = RunSearch(store.database)
    first = store.runs.create("research", "Ökonomie?", '{"file": "abc123"}', origin="server")
    second = store.runs.create("audit", "Why?", "{}", first.id, "server")
    assert search.matching("ökonomie", None, None) == [first.id]
    assert search.matching("", "audit", first.id) == [second.id]
    assert search.unfinished("server") == [first.id, second.id]
    assert search.any_mentions("abc123") and not search.any_mentions("xyz")
