"""`citewell serve`."""

import sys
from typing import Annotated

from typer import Option

from citewell.errors import InputError

_SHORTEST_TOKEN = 16


def serve(
    sources: Annotated[
        list[str] | None,
        Option("--in", metavar="PATH", help="A folder that runs read by default. Repeatable."),
    ] = None,
    port: Annotated[
        int, Option(metavar="N", min=0, max=65535, help="The port; 0 picks a free one.")
    ] = 8000,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Beyond loopback, set CITEWELL_SERVE_TOKEN.")
    ] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A name by which others reach this server. Repeatable."),
    ] = None,
    model: Annotated[
        list[str] | None,
        Option(metavar="M", help="A model to offer. Repeatable; the first is the default."),
    ] = None,
    jobs: Annotated[
        int, Option(metavar="N", min=1, help="How many runs are worked on at once.")
    ] = 8,
) -> None:
    """Serve the web page and the HTTP API.

    Runs may read the --in folders, uploads and the public web, and nothing else.

    \b
    citewell serve --in examples/larkspur
    citewell serve --model anthropic --port 8080
    """
    from citewell.api.listening import LOOPBACK, listen, origin
    from citewell.corpus.folder import existing_path
    from citewell.server.guard import TOKEN_VARIABLE, Gate
    from citewell.server.hosting import run_server
    from citewell.server.service import Service
    from citewell.settings import load_settings

    settings = load_settings()
    folders = list(dict.fromkeys(map(existing_path, sources or ())))
    token = settings.environment.get(TOKEN_VARIABLE)
    names = [name.lower() for name in (host, *(allow_host or ())) if name not in LOOPBACK]
    if names and len(token or "") < _SHORTEST_TOKEN:
        raise InputError(
            f"Others could reach {names[0] or 'this server'}. Set {TOKEN_VARIABLE} to a secret "
            f"of at least {_SHORTEST_TOKEN} characters first."
        )
    service = Service(settings, folders, model or (), jobs, Gate(token, names))
    listener = listen(host, port, token, TOKEN_VARIABLE)

    def announce() -> None:
        address = origin(host, listener.getsockname()[1])
        reads = ", ".join(map(str, folders)) or "the web (--in PATH adds your files)"
        print(f"Serving Citewell at {address}", file=sys.stderr)
        print(f"Runs search {reads}. Ctrl-C stops the server.", file=sys.stderr)
        if settings.database_url:
            print("The store is shared, so runs wait for a `citewell worker`.", file=sys.stderr)

    run_server(service, listener, announce, debug="--debug" in sys.argv)
