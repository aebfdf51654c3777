"""`citewell search`, `index` and `read`."""

import sys
from typing import Annotated

from typer import Argument, Exit, Option

from citewell.cli.options import AsJson, Fresh, Quiet, RequiredSources


def search(
    query: Annotated[
        str, Argument(metavar="QUERY", help="Words or a question, in quotation marks.")
    ],
    sources: RequiredSources,
    top: Annotated[int, Option(metavar="K", min=1, help="How many passages to show.")] = 10,
    as_json: AsJson = False,
    quiet: Quiet = False,
) -> None:
    """Show the passages that best match a query.

    \b
    citewell search "refund policy" --in examples/larkspur --top 3
    """
    import asyncio
    import textwrap

    from citewell.api.sources import search_sources
    from citewell.cli.output import print_json
    from citewell.cli.progress import watched_parts

    with watched_parts(quiet) as parts:
        hits = asyncio.run(search_sources(query, sources, top, parts))
    if as_json:
        print_json([vars(hit) for hit in hits])
    for rank, hit in enumerate([] if as_json else hits, 1):
        place = ", ".join(filter(None, (hit.uri, hit.locator)))
        print(f"{rank}. {hit.title} ({place}), score {hit.score:.1f}")
        print(textwrap.indent(hit.text, "   "), end="\n\n")
    if not hits:
        print("No passage matches.", file=sys.stderr)
        raise Exit(1)


def index(
    paths: Annotated[list[str], Argument(metavar="PATH...", help="Files or folders.")],
    as_json: AsJson = False,
    quiet: Quiet = False,
) -> None:
    """Build the whole index of a file or folder ahead of time.

    Questions work without it, but search a large folder mostly by words until it is done.

    \b
    citewell index examples/larkspur
    """
    import asyncio

    from citewell.cli.output import print_json
    from citewell.cli.progress import watched_parts

    with watched_parts(quiet) as parts:
        corpus = asyncio.run(parts.corpus(paths, complete=True))
    if as_json:
        notices = parts.events.notices
        print_json({"files": corpus.file_count, "passages": corpus.size, "notices": notices})
    else:
        print(f"Indexed. Files: {corpus.file_count:,}. Passages: {corpus.size:,}.")


def read(
    source: Annotated[str, Argument(metavar="PATH_OR_URL", help="One file or address.")],
    fresh: Fresh = False,
    as_json: AsJson = False,
) -> None:
    """Print the text of a file or page as Citewell sees it.

    \b
    citewell read examples/larkspur/handbook.txt
    citewell read https://example.org/paper.pdf
    """
    import asyncio

    from citewell.api.sources import read_source
    from citewell.cli.output import print_json
    from citewell.cli.progress import watched_parts
    from citewell.evidence.codec import to_data

    with watched_parts() as parts:
        reading = asyncio.run(read_source(source, parts, fresh=fresh))
    if as_json:
        described = ("uri", "title", "kind", "sha256", "published_at", "author")
        print_json({k: getattr(reading.source, k) for k in described} | to_data(reading.snapshot))
    else:
        print(reading.snapshot.text)
