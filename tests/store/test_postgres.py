import sys
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest

from citewell.errors import CitewellError, InputError
from citewell.store import open_store, postgres
from citewell.store.database import StoreUnavailableError
from citewell.store.postgres import PostgresDatabase
from tests.live.postgres import PASSWORD
from tests.live.programs import unused_port

live = pytest.mark.live
ADD = "UPDATE counters SET n = n + 1 WHERE name = ?"


@pytest.fixture
def database(database_url):
    database = PostgresDatabase(database_url)
    database.execute("CREATE TABLE counters (name TEXT PRIMARY KEY, n BIGINT)")
    database.execute_many("INSERT INTO counters VALUES (?, 0)", [("a",), ("b",)])
    return database


def counts(database):
    return [n for (n,) in database.execute("SELECT n FROM counters ORDER BY name")]


def lose_connection(database):
    database._local.transaction.connection.close()


def refusal(home, url):
    """All that even --debug would show."""
    with pytest.raises(CitewellError) as caught:
        open_store(home, url)
    assert "\n" not in str(caught.value)
    return "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(
    ("url", "said"),
    [
        ("postgresql://me:hush@HOST/db", "nothing is listening"),
        ("postgres://me:hush%40hush@HOST/db", "nothing is listening"),
        ("postgresql+psycopg://me:hush@HOST/db", "nothing is listening"),
        ("postgresql://HOST/db?password=hush", "nothing is listening"),
        ("postgresql://HOST/db&password=hush", "nothing is listening"),
        ("postgresql://me:hush@HOST/db?sslmode=hush", "option is not valid"),
        ("postgresql://me:hush@hush@HOST/db", "must look like"),
        ("postgresql://me:12/hush@HOST/db", "must look like"),
        ("postgresql://me:hush%zz@HOST/db", "must look like"),
        ("postgresql://me:hush hush@HOST/db", "must look like"),
        ("postgresql://HOST?password=hush@hush", "must look like"),
        ("postgresql://HOST/db?hush", "must look like"),
        ("postgresql://me:hush", "must look like"),
        ("postgresql://me:hush@[::1/db", "must look like"),
        ("postgresql://me:hush\udcff@HOST/db", "must look like"),
        ("mysql://me:hush@HOST/db", "must look like"),
        ("password=hush", "must look like"),
    ],
)
def test_a_url_that_does_not_work_is_named_without_its_password(home, url, said):
    with unused_port() as port:
        shown = refusal(home, url.replace("HOST", f"127.0.0.1:{port}"))
    assert said in shown and "hush" not in shown


def test_the_missing_extra_is_named(home, monkeypatch):
    monkeypatch.setitem(sys.modules, "citewell.store.postgres", None)
    assert "`postgres` extra" in refusal(home, "postgresql://")


@live
def test_a_wrong_password_or_database_is_named(home, database_url):
    shown = refusal(home, database_url.replace(PASSWORD, "hu" + "sh"))
    assert "password is wrong" in shown and "hush" not in shown
    shown = refusal(home, database_url.replace("/postgres?", "/absent?"))
    assert "no such database" in shown and PASSWORD not in shown


@live
def test_a_newer_store_is_refused_untouched(home, database, database_url):
    database.execute("CREATE TABLE format AS SELECT 99 AS version")
    before = database.execute("SELECT * FROM receipts")
    assert "format 99" in refusal(home, database_url)
    assert database.execute("SELECT * FROM receipts") == before and not database.has_table("runs")


def test_values_come_back_alike_from_both_databases(store):
    text = "it's 100% \\ ? %s β"
    sql = "SELECT ?, '?%', ? IS NULL, ? + 1, 1 -?, ?, SUM(CAST(2 AS BIGINT))"
    [row] = store.database.execute(sql, text, None, True, -2, 0.1)
    assert row == (text, "?%", True, 2, 3, 0.1, 2) and type(row[-1]) is int
    assert store.runs.step("no\0run", "key") is None


@live
def test_a_transaction_that_is_cut_off_happens_once(database, postgres):
    with database.transaction():
        database.execute(ADD, "a")
        postgres.drop_connections()
        database.execute(ADD, "b")
        lose_connection(database)
    assert counts(database) == [1, 1]


@live
def test_a_commit_whose_answer_is_lost_is_not_repeated(database, monkeypatch):
    ask = postgres._ask

    def lose_answer(connection, sql, parameters):
        answer = ask(connection, sql, parameters)
        if sql != "COMMIT":
            return answer
        monkeypatch.setattr(postgres, "_ask", ask)
        connection.close()
        return ask(connection, sql, parameters)

    monkeypatch.setattr(postgres, "_ask", lose_answer)
    database.execute(ADD, "a")
    assert counts(database) == [1, 0] and postgres._ask is ask


@live
def test_a_transaction_whose_reads_no_longer_hold_is_refused(database, database_url):
    with pytest.raises(StoreUnavailableError, match="out of date"), database.transaction():
        database.execute("UPDATE counters SET n = ? WHERE name = 'b'", counts(database)[0] + 7)
        lose_connection(database)
        PostgresDatabase(database_url).execute(ADD, "a")
    assert counts(database) == [1, 0]


@live
def test_a_refused_statement_is_never_followed_by_a_silent_rollback(database):
    with pytest.raises(InputError, match="was refused"), database.transaction():
        database.execute(ADD, "a")
        with pytest.raises(InputError, match="syntax"):
            database.execute("NONSENSE")
    assert counts(database) == [0, 0]


@live
def test_the_loser_of_a_deadlock_tries_again(database):
    halfway = threading.Barrier(2)

    def add(names):
        with database.transaction():
            database.execute("SET LOCAL deadlock_timeout = 50")
            database.execute(ADD, names[0])
            halfway.wait()
            database.execute(ADD, names[1])

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(add, ["ab", "ba"]))
    assert counts(database) == [2, 2]


@live
def test_a_paused_process_keeps_no_lock(database, database_url, monkeypatch):
    monkeypatch.setattr(postgres, "IDLE_SECONDS", 0.2)
    with database.transaction():
        database.execute(ADD, "a")
        PostgresDatabase(database_url).execute(ADD, "a")
    assert counts(database) == [2, 0]


@live
def test_writers_share_a_few_connections_through_a_crash(database, postgres):
    def add(number):
        if number == 100:
            postgres.stop()
            postgres.start()
        database.execute(ADD, "ab"[number % 2])

    with ThreadPoolExecutor(24) as pool:
        list(pool.map(add, range(300)))
    assert counts(database) == [150, 150]
    sql = "SELECT 1 FROM pg_stat_activity WHERE application_name = current_schema()"
    assert 1 <= len(database.execute(sql)) <= 8


@live
def test_a_server_that_stays_away_is_given_up_on(database, postgres, monkeypatch):
    monkeypatch.setattr("citewell.store.postgres.PATIENCE_SECONDS", 0.1)
    postgres.stop()
    try:
        with pytest.raises(StoreUnavailableError, match="Cannot reach the store"):
            database.execute(ADD, "a")
    finally:
        postgres.start()
    assert counts(database) == [0, 0]
