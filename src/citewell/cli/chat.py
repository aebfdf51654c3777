"""`citewell chat`."""

import secrets
import sys
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from citewell.cli import options
from citewell.cli.completion import run_ids
from citewell.cli.store import configured_store
from citewell.errors import InputError

if TYPE_CHECKING:
    from citewell.store.threads import Threads


def chat(
    message: Annotated[
        str | None, Argument(metavar="[MESSAGE]", help="One message, in quotation marks.")
    ] = None,
    thread: Annotated[
        str | None, Option(metavar="NAME", help="Start or go on with this thread.")
    ] = None,
    run: Annotated[
        str | None,
        Option(
            "--run",
            metavar="RUN",
            help="Chat with this report and its sources.",
            autocompletion=run_ids,
        ),
    ] = None,
    sources: options.Sources = None,
    web: options.Web = False,
    provider: options.Providers = None,
    results: options.Results = 3,
    characters: Annotated[
        int, Option(metavar="N", help="How much of each page the model reads.")
    ] = 4000,
    model: options.Model = None,
    mcp: Annotated[
        list[str] | None,
        Option(metavar="COMMAND_OR_URL", help="Add an MCP server's tools. Repeatable."),
    ] = None,
    allow_tool: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Let a server's tool run without asking. Repeatable."),
    ] = None,
    list_threads: Annotated[bool, Option("--list", help="List the threads.")] = False,
    delete: Annotated[str | None, Option(metavar="NAME", help="Delete a thread.")] = None,
    as_json: options.AsJson = False,
    quiet: options.Quiet = False,
) -> None:
    """Talk with an assistant whose every fact is checked before it is shown.

    With no MESSAGE it holds a conversation, a message a line, in which /help lists the commands.

    \b
    citewell chat --in examples/larkspur --model anthropic
    citewell chat "How is the weather in Bangalore?" --thread trip
    citewell chat "Which source says so?" --run 3f2a
    """
    if list_threads + (delete is not None) + (message is not None) > 1:
        raise InputError("Give only one of a message, --list and --delete.")
    if list_threads:
        return _list(as_json)
    if delete is not None:
        return _delete(delete, as_json)

    from citewell.assistant.options import ChatOptions
    from citewell.cli.chat_session import converse

    chosen = ChatOptions(
        secrets.token_hex(4) if thread is None else thread,
        run,
        tuple(sources or ()),
        web,
        model,
        tuple(provider or ()),
        results,
        characters,
        tuple(allow_tool or ()),
    )
    raise Exit(converse(message, chosen.checked(), mcp or [], as_json, quiet, thread is None))


def _threads() -> "Threads":
    from citewell.store.threads import Threads

    store = configured_store()
    return Threads(store.database, store.snapshots)


def _list(as_json: bool) -> None:
    from citewell.cli.output import print_json
    from citewell.evidence.codec import to_data
    from citewell.evidence.text import shorten

    threads = _threads().newest_first()
    if as_json:
        return print_json(to_data(threads))
    width = max((len(thread.name) for thread in threads), default=0)
    for thread in threads:
        updated = datetime.fromisoformat(thread.updated_at).astimezone()
        turns = f"{thread.turns} turn{'s' * (thread.turns != 1)}"
        opening = shorten(thread.first_message, 60)
        print(f"{thread.name:{width}}  {updated:%Y-%m-%d %H:%M}  {turns:9}  {opening}")
    if not threads:
        print("No threads yet. Start one with `citewell chat`.", file=sys.stderr)
    return None


def _delete(given: str, as_json: bool) -> None:
    from citewell.assistant.options import thread_name
    from citewell.cli.output import print_json

    name = thread_name(given)
    _threads().delete(name)
    configured_store().cache.remove_expired()
    if as_json:
        print_json({"deleted": name})
    else:
        print(f"Deleted thread {name}.")
