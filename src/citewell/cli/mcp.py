"""`citewell mcp`."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from citewell.cli.options import Model, Providers
from citewell.errors import InputError

if TYPE_CHECKING:
    from citewell.settings import Settings

_WAIT_SECONDS = 25.0


def mcp(
    allow: Annotated[
        list[str] | None, Option(metavar="DIR", help="A folder that tools may use. Repeatable.")
    ] = None,
    print_config: Annotated[
        bool, Option("--print-config", help="Print the lines to paste into your assistant.")
    ] = False,
    as_json: Annotated[bool, Option("--json", help="With --print-config: only the JSON.")] = False,
    http: Annotated[bool, Option("--http", help="Serve streamable HTTP, not stdio.")] = False,
    host: Annotated[str, Option(metavar="ADDRESS", help="With --http: listen here.")] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="With --http.")] = 8765,
    provider: Providers = None,
    model: Model = None,
    budget: Annotated[
        float | None, Option(metavar="USD", min=0, help="Spend at most this on a run or folder.")
    ] = None,
    wait: Annotated[
        float, Option(metavar="SECONDS", min=0.01, help="A longer call returns a job to wait for.")
    ] = _WAIT_SECONDS,
    workdir: Annotated[
        str | None, Option(metavar="DIR", help="Where .env and citewell.toml are read.")
    ] = None,
) -> None:
    """Serve Citewell to Claude Code, Claude Desktop, Cursor or any other MCP host.

    \b
    citewell mcp --allow ~/articles --print-config
    citewell mcp --allow ~/articles --http
    """
    from citewell.settings import load_settings

    roots = [_folder(name, "--allow") for name in allow or ()]
    if workdir:
        os.chdir(_folder(workdir, "--workdir"))
    settings = load_settings()
    if print_config:
        options = [
            *(("--allow", root) for root in roots),
            *(("--provider", name) for name in provider or ()),
            ("--model", model),
            ("--budget", budget),
            ("--wait", None if wait == _WAIT_SECONDS else wait),
            ("--workdir", Path.cwd()),
        ]
        arguments = [str(word) for option in options if option[1] is not None for word in option]
        _print_config(arguments, (host, port) if http else None, settings, as_json)
        return

    from citewell.api.access import Access
    from citewell.mcp.http import TOKEN_VARIABLE, serve_http
    from citewell.mcp.jobs import Jobs
    from citewell.mcp.server import build_server
    from citewell.mcp.service import Service

    settings = settings.model_copy(update={"model": model or settings.model})
    access = Access(roots, settings.home.resolve())
    server = build_server(Service(settings, access, Jobs(wait), tuple(provider or ()), budget))
    if http:
        serve_http(server, host, port, settings.environment.get(TOKEN_VARIABLE))
    else:
        if sys.stdin.isatty():
            print("Waiting for an MCP host. To set one up, add --print-config.", file=sys.stderr)
        server.run("stdio")


def _folder(name: str, flag: str) -> Path:
    path = Path(name).expanduser()
    if not name.strip() or not path.is_dir():
        raise InputError(f"{flag} takes a folder, and there is none at {name!r}.")
    return path.resolve()


def _print_config(
    arguments: Sequence[str], listens: tuple[str, int] | None, settings: "Settings", as_json: bool
) -> None:
    from citewell.mcp import config

    if listens:
        from citewell.mcp.http import TOKEN_VARIABLE, address

        variable = TOKEN_VARIABLE if TOKEN_VARIABLE in settings.environment else None
        entry = config.http_entry(address(*listens), variable)
    else:
        entry = config.stdio_entry(arguments, os.environ, settings.home)
    print(config.as_json(entry) if as_json else config.as_text(entry))
    if not listens and (names := config.withheld(os.environ)):
        print(
            f"\nKeys are never printed. For the server to have {', '.join(names)}, "
            f"set them in {Path.cwd() / '.env'}.",
            file=sys.stderr,
        )
