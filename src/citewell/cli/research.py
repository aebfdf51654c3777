"""`citewell research`."""

from datetime import date
from typing import Annotated

from typer import Argument, Option

from citewell.cli.options import AsJson, Fresh, OutputFile, Quiet
from citewell.errors import InputError


def research(
    question: Annotated[str, Argument(metavar="QUESTION")],
    sources: Annotated[
        list[str] | None,
        Option("--in", metavar="PATH_OR_URL", help="A file, folder or address. Repeatable."),
    ] = None,
    web: Annotated[bool, Option("--web", help="Search the web as well as --in.")] = False,
    provider: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A search provider; `doctor` lists them. Repeatable."),
    ] = None,
    results: Annotated[int, Option(metavar="N", help="Pages to read for each web search.")] = 5,
    since: Annotated[
        str | None, Option(metavar="DATE", help="Only pages from this date on: 2026-03-01.")
    ] = None,
    region: Annotated[
        str | None, Option(metavar="CODE", help="A country, or country-language: de, ch-fr.")
    ] = None,
    site: Annotated[
        list[str] | None, Option(metavar="DOMAIN", help="Only this site. Repeatable.")
    ] = None,
    exclude_site: Annotated[
        list[str] | None, Option(metavar="DOMAIN", help="Never this site. Repeatable.")
    ] = None,
    fresh: Fresh = False,
    model: Annotated[
        str | None, Option(metavar="M", help="A language model, as provider:name, or none.")
    ] = None,
    depth: Annotated[
        str, Option(metavar="quick|standard|deep", help="Rounds, breadth and length.")
    ] = "standard",
    rounds: Annotated[
        int | None, Option(metavar="N", help="At most this many rounds; 1 is a single lookup.")
    ] = None,
    budget: Annotated[float | None, Option(metavar="USD", help="Spend at most this.")] = None,
    timeout: Annotated[
        float | None, Option(metavar="SECONDS", help="Report what is known by then.")
    ] = None,
    review: Annotated[
        bool, Option("--review", help="Stop to review each round's queries, and the sources.")
    ] = False,
    output: OutputFile = None,
    as_json: AsJson = False,
    quiet: Quiet = False,
) -> None:
    """Research a question in your files or on the web, and print a cited report.

    \b
    citewell research "Who leads the team that runs the billing service?" --in examples/
    citewell research "How do heat pumps work in cold climates?" -o report.md
    """
    import asyncio

    from citewell.api.request import ResearchRequest
    from citewell.api.research import start_research
    from citewell.cli.progress import watched_parts
    from citewell.cli.resume import conclude
    from citewell.render.export import check_destination
    from citewell.web.search import SearchOptions

    request = ResearchRequest(
        question=question,
        sources=tuple(sources or ()),
        web=web,
        providers=tuple(provider or ()),
        search=SearchOptions(
            results, _date(since), region, tuple(site or ()), tuple(exclude_site or ())
        ),
        fresh=fresh,
        model=model,
        depth=depth,
        rounds=rounds,
        budget=budget,
        timeout=timeout,
        review=review,
    )
    if output:
        check_destination(output)
    with watched_parts(quiet) as parts:
        report = asyncio.run(start_research(request, parts))
    conclude(report, as_json, output, quiet)


def _date(text: str | None) -> date | None:
    """A year or a month stands for its first day."""
    if text is None:
        return None
    try:
        return date.fromisoformat(text + {4: "-01-01", 7: "-01"}.get(len(text), ""))
    except ValueError:
        raise InputError(f"--since takes a date such as 2026-03-01, not {text!r}.") from None
