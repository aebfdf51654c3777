"""Procrastinate, on the store's own connections, so that it too outlasts a restart."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from procrastinate.connector import BaseAsyncConnector
from procrastinate.schema import SchemaManager
from psycopg.types.json import Jsonb

from citewell.errors import InputError
from citewell.store.postgres import PostgresDatabase

T = TypeVar("T")

# Threads of its own, since a heartbeat must not wait behind the work of the models.
_THREADS = ThreadPoolExecutor(4, "queue")


async def in_thread(function: Callable[..., T], *arguments: object) -> T:
    return await asyncio.get_running_loop().run_in_executor(_THREADS, function, *arguments)


class Connector(BaseAsyncConnector):
    """A blocking call is part of the transaction that its thread is in."""

    def __init__(self, database: PostgresDatabase) -> None:
        self._database = database

    def get_sync_connector(self) -> "Connector":
        return self

    def execute_query_all(self, query: str, **arguments: Any) -> list[dict[str, Any]]:
        answer = self._database.run(query, {k: _with_json(v) for k, v in arguments.items()})
        return [dict(zip(answer.columns, row, strict=True)) for row in answer.rows]

    async def execute_query_all_async(self, query: str, **arguments: Any) -> list[dict[str, Any]]:
        return await in_thread(lambda: self.execute_query_all(query, **arguments))

    async def execute_query_one_async(self, query: str, **arguments: Any) -> dict[str, Any]:
        return (await self.execute_query_all_async(query, **arguments))[0]

    async def execute_query_async(self, query: str, **arguments: Any) -> None:
        await self.execute_query_all_async(query, **arguments)


def migrate_queue(database: PostgresDatabase) -> None:
    """Procrastinate keeps no record of its schema's version, so `queue_format` does."""
    scripts = sorted(Path(SchemaManager.get_migrations_path()).glob("*.sql"))
    newest = scripts[-1].stem
    if _version(database, newest) == newest:
        return
    with database.transaction():
        database.lock("queue_format")
        if version := _version(database, newest):
            for script in (script for script in scripts if script.stem > version):
                database.run(script.read_text("utf-8"))
            database.execute("UPDATE queue_format SET version = ?", newest)
        elif database.has_table("procrastinate_jobs"):
            raise InputError(
                f"Another program has its Procrastinate queue in {database.name}. "
                "Give Citewell a database of its own."
            )
        else:
            database.run(SchemaManager.get_schema())
            database.execute("CREATE TABLE queue_format (version TEXT NOT NULL)")
            database.execute("INSERT INTO queue_format VALUES (?)", newest)


def _version(database: PostgresDatabase, newest: str) -> str | None:
    if not database.has_table("queue_format"):
        return None
    version: str = database.execute("SELECT version FROM queue_format")[0][0]
    if version > newest:
        raise InputError(
            f"The queue in {database.name} has Procrastinate's schema {version}, and this machine "
            f"has {newest}. Upgrade Citewell and Procrastinate to use it."
        )
    return version


def _with_json(value: Any) -> Any:
    if isinstance(value, dict):
        return Jsonb(value)
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(_with_json, value))
    return value
