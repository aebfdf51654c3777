"""The whole command, against a fake provider that charges for each search."""

import asyncio
import csv
import io
import json
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest
from starlette.responses import Response

from citewell.api import batch_runs
from citewell.api.batch_folder import file_name
from citewell.jobs.queue import LocalQueue
from citewell.readers.questions_list import Question
from citewell.web.providers.engines import Tavily
from tests.fakes.language_models import language_model
from tests.fakes.researcher import Researcher
from tests.fakes.search import environment

NAMES = (
    "Aldmark Berwick Corvane Dunmere Elstow Farrow Galt Harrow Ickle Jarrow Kestrup Lund".split()
)
MANY = [f"How long is the {name} Bridge?" for name in NAMES]
THREE = MANY[:3]
FOLDER = Path("q-reports")


def column(rows, name):
    return [row[name] for row in rows]


def summary(folder=FOLDER):
    return list(csv.DictReader(io.StringIO((folder / "summary.csv").read_text("utf-8-sig"))))


def asked(engine):
    return sorted(query for _, query in engine.log)


def test_each_question_gets_a_report_and_a_row(batch, engine):
    outcome = batch(["id;question", f"=7;{MANY[0]}", f"b;{MANY[1]}", "c;", f"d;{MANY[0]}"])
    rows = summary()
    assert (outcome.status, asked(engine)) == (0, MANY[:2])
    assert column(rows, "id") == ["'=7", "b", "d"]
    assert column(rows, "cost_usd") == [str(Tavily.price), str(Tavily.price), ""]
    assert all("412 m" in (FOLDER / row["report"]).read_text() for row in rows)
    assert "Berwick Bridge is 412 m long" in rows[1]["answer"]
    assert "Berwick Bridge is 412 m long" in outcome.out
    assert "Passed over row 4" in outcome.err
    assert "[2/2] complete" in outcome.err


def test_only_a_batchs_own_summary_is_replaced(batch, engine):
    FOLDER.mkdir()
    (path := FOLDER / "summary.csv").write_text("Month,Sales\n")
    outcome = batch(THREE)
    assert (outcome.status, asked(engine), path.read_text()) == (2, [], "Month,Sales\n")
    assert "not a batch's summary" in outcome.err
    path.unlink()
    batch(THREE[:1])
    path.write_text(path.read_text("utf-8-sig").replace(",", ";"), "utf-8")
    assert (batch(THREE).status, column(summary(), "question")) == (0, THREE)


def test_standard_input_and_another_format(batch, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(MANY[0].encode("utf-16"))))
    assert batch(None, "--format", "json", file="-").status == 0
    [row] = summary(Path("reports"))
    assert json.loads(Path("reports", row["report"]).read_text())["question"] == MANY[0]


def test_a_rerun_does_only_what_is_left_and_restores_files(reports, engine):
    first = reports(THREE)
    edited, lost = (FOLDER / row["report"] for row in summary()[:2])
    edited.write_text("My own edits")
    lost.unlink()
    second = reports([MANY[3], *reversed(THREE)])
    assert second[:0:-1] == first
    assert (asked(engine), second[0]["question"]) == (MANY[:4], MANY[3])
    assert (edited.read_text(), lost.exists()) == ("My own edits", True)


def test_other_options_or_fresh_mean_new_runs_and_new_files(reports):
    ids = []
    for options in ([], ["--depth", "quick"], [], ["--fresh"], ["--budget", "9", "--jobs", "2"]):
        [report] = reports(MANY[:1], *options)
        ids.append(report["id"])
        assert report["id"] in (FOLDER / summary()[0]["report"]).read_text()
    assert [ids.index(one) for one in ids] == [0, 1, 0, 3, 3]


def test_failing_questions_stop_no_others_and_are_tried_again(reports, engine, store):
    find = engine.find
    engine.find = lambda query: Response(status_code=418) if "Aldmark" in query else find(query)
    lines = [MANY[0], "Why? " * 3000, MANY[1], "hello"]
    first = reports(lines, status=1)
    assert column(first, "status") == ["failed", "failed", "complete", "no_evidence"]
    assert ("418" in first[0]["notices"][0], "limit" in first[1]["notices"][0]) == (True, True)
    engine.find = find
    store.runs.delete(first[2]["id"])
    second = reports([MANY[0], MANY[1]])
    assert (second[0]["id"], column(second, "status")) == (first[0]["id"], ["complete"] * 2)


def test_a_wrong_key_stops_early_with_one_line(batch, engine, monkeypatch):
    monkeypatch.setenv("TAVILY_API_KEY", "wrong")
    outcome = batch(MANY, "--jobs", "2", "--quiet", "--json")
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert "TAVILY_API_KEY" in outcome.err
    assert len(engine.log) <= 4


def test_an_outage_that_leaves_nothing_exits_with_3(batch, engine):
    engine.faults["tavily"] = "quota"
    outcome = batch(THREE)
    assert (outcome.status, "quota" in outcome.err) == (3, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--in", "nowhere"], "no file or folder nowhere"),
        (["--format", "xls"], "--format takes"),
        (["-o", "q.txt"], "is a file"),
        (["--budget", "-1"], "--budget"),
        (["--model", "anthropic"], "ANTHROPIC_API_KEY"),
        (["--column", "Z"], "no column 'Z'"),
    ],
)
def test_bad_input_is_refused_before_any_run(batch, store, arguments, message):
    outcome = batch(THREE, *arguments, "--quiet")
    assert (outcome.status, outcome.err.count("\n"), store.runs.newest_first()) == (2, 1, [])
    assert message in outcome.err


def test_one_budget_is_for_all_questions_and_all_reruns(batch, reports, engine):
    for _ in range(2):
        found = reports(MANY[:6], "--budget", str(3.5 * Tavily.price))
        assert column(found, "status") == ["complete"] * 3 + ["interrupted"] * 3
        assert all("did not reach" in report["notices"][0] for report in found[3:])
        assert asked(engine) == THREE
    outcome = batch(MANY[:6], "--budget", str(6 * Tavily.price))
    assert (column(summary(), "status"), asked(engine)) == (["complete"] * 6, MANY[:6])
    assert f"${3 * Tavily.price:g} spent before" in outcome.err


def test_a_question_that_gets_a_second_turn_has_one_line(batch, monkeypatch):
    turns = iter([True])
    monkeypatch.setattr("citewell.api.batch.lacked_money", lambda _: next(turns, False))
    finish = batch_runs.BatchRuns.finish

    async def cut_short_once(self, question, queue):
        report = await finish(self, question, queue)
        return replace(report, status=next(statuses))

    statuses = iter(["partial", "complete"])
    monkeypatch.setattr(batch_runs.BatchRuns, "finish", cut_short_once)
    lines = [line for line in batch(MANY[:1]).err.splitlines() if line.startswith("[")]
    assert [line.split()[:2] for line in lines] == [["[1/1]", "complete"]]


def test_a_larger_budget_finishes_a_report_that_was_cut_short(reports, engine, monkeypatch):
    with language_model(Researcher()) as fake:
        for name, value in fake.environment("anthropic").items():
            monkeypatch.setenv(name, value)
        short = reports(THREE, "--model", "anthropic", "--budget", "0.06")
        assert "--budget" in str(short[0]["notices"] + short[0]["gaps"])
        assert sum(report["metrics"]["cost_usd"] for report in short) <= 0.06
        whole = reports(THREE, "--model", "anthropic", "--budget", "9")
    assert (column(whole, "status"), whole[0]["id"]) == (["complete"] * 3, short[0]["id"])
    assert "--budget" not in str(whole)
    assert len(engine.log) == len(set(engine.log))


@pytest.mark.live
def test_workers_share_the_budget_but_no_keys(batch, reports, engine, database_url, monkeypatch):
    monkeypatch.setenv("CITEWELL_DATABASE_URL", database_url)
    workers = [subprocess.Popen([sys.executable, "-m", "citewell", "worker"]) for _ in range(2)]
    try:
        short = reports(MANY[:8], "--budget", str(5 * Tavily.price))
        whole = reports(MANY[:8], "--budget", "1")
        for name, value in environment(engine.base, "brave").items():
            monkeypatch.setenv(name, value)
        refused = batch(MANY[:1], "--provider", "brave", "--quiet")
    finally:
        for worker in workers:
            worker.kill()
            worker.wait()
    assert column(short, "status") == ["complete"] * 5 + ["interrupted"] * 3
    assert (column(whole, "status"), asked(engine)) == (["complete"] * 8, MANY[:8])
    assert refused.status == 2 and "BRAVE_API_KEY" in refused.err and "on a worker" in refused.err


@pytest.mark.parametrize("output", [".", "out"])
def test_its_own_files_in_the_researched_folder_are_not_evidence(reports, output):
    Path("bridges.md").write_text("The Aldmark Bridge is 412 m long.")
    for fresh in ([], ["--fresh"]):
        [report] = reports(MANY[:1], "--in", ".", "-o", output, *fresh)
        assert [Path(source["uri"]).name for source in report["sources"]] == ["bridges.md"]
    assert output == "." or not report["notices"]


def test_it_says_each_time_that_no_worker_is_alive(batch, monkeypatch):
    answers, submit = [False, False, True, False, True], LocalQueue.submit

    async def has_workers(self):
        return answers.pop(0) if answers else True

    async def submit_late(self, run_id):
        while answers:
            await asyncio.sleep(0)
        await submit(self, run_id)

    monkeypatch.setattr(batch_runs, "WORKER_SECONDS", 0.001)
    monkeypatch.setattr(LocalQueue, "has_workers", has_workers)
    monkeypatch.setattr(LocalQueue, "submit", submit_late)
    assert batch(MANY[:1], "--quiet").err.count("No worker is alive") == 2


def start(engine):
    """The command in a process of its own, once it has a search under way."""
    Path("q.txt").write_text("\n".join(MANY[:6]))
    command = [sys.executable, "-m", "citewell", "batch", "q.txt", "--provider", "tavily"]
    command += ["--rounds", "1", "--jobs", "2", "--budget", str(6 * Tavily.price)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    while len(engine.log) < 2 and process.poll() is None:
        time.sleep(0.01)
    return process


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_batch_goes_on_within_the_same_budget(reports, engine, store, stop):
    find = engine.find
    engine.find = lambda query: setattr(engine, "delay", 60) or find(query)
    with start(engine) as process:
        process.send_signal(stop)
        assert process.wait() == (-stop if stop == signal.SIGKILL else 130)
    assert stop == signal.SIGKILL or column(summary(), "status")[-1] == "interrupted"
    engine.find, engine.delay = find, 0
    found = reports(MANY[:6], "--budget", str(6 * Tavily.price))
    assert column(found, "status") == ["complete"] * 6
    assert (asked(engine).count(MANY[0]), len(store.runs.newest_first())) == (1, 6)


def test_two_at_once_do_not_double_the_work(reports, engine, store):
    engine.delay = 0.2
    with start(engine) as process:
        found = reports(MANY[:6], "--budget", str(6 * Tavily.price))
        assert process.wait() == 0
    assert column(found, "status") == ["complete"] * 6
    assert (asked(engine), len(store.runs.newest_first())) == (MANY[:6], 6)


@pytest.mark.parametrize(
    ("question", "start"),
    [
        (Question("Who is ../../Al?", "line 1", "a/7"), "a-7-who-is-al-"),
        (Question("-rf: CON*", "line 1"), "rf-con-"),
        (Question("東京の人口は？" * 50, "line 1"), "東京の人口は-"),
        (Question("???", "line 1"), ""),
    ],
)
def test_file_names_are_safe(question, start):
    name = file_name(question, ".md")
    assert name.startswith(start)
    assert len(name.encode()) < 120
    assert name != file_name(Question(question.text + "!", question.place, question.id), ".md")


def test_a_file_name_has_only_letters_that_the_locale_has(monkeypatch):
    monkeypatch.setattr(sys, "getfilesystemencoding", lambda: "latin-1")
    assert file_name(Question("Zürich or 東京?", "line 1"), ".md").startswith("zürich-or-")
    assert "東" not in file_name(Question("東京?", "line 1"), ".md")
