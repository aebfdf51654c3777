"""`citewell research`."""

import sys
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from citewell.cli.options import AsJson, Fresh, OutputFile, Quiet
from citewell.errors import InputError

if TYPE_CHECKING:
    from citewell.api.request import ResearchRequest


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
    fast_model: Annotated[
        str | None, Option(metavar="M", help="A cheaper model to plan and read with.")
    ] = None,
    audience: Annotated[
        str | None, Option(metavar="TEXT", help="Whom the model writes for: 'the board'.")
    ] = None,
    language: Annotated[
        str | None, Option(metavar="NAME", help="The model writes in this, not the question's.")
    ] = None,
    instructions: Annotated[
        Path | None, Option(metavar="FILE", help="Your own instructions to the model.")
    ] = None,
    depth: Annotated[
        str, Option(metavar="quick|standard|deep", help="Rounds, breadth and length.")
    ] = "standard",
    rounds: Annotated[
        int | None, Option(metavar="N", help="At most this many rounds; 1 is a single lookup.")
    ] = None,
    budget: Annotated[float | None, Option(metavar="USD", help="Spend at most this.")] = None,
    max_tokens: Annotated[
        int | None, Option(metavar="N", help="Use at most this many model tokens, in and out.")
    ] = None,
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
    from citewell.api.request import ResearchRequest
    from citewell.api.research import start_research
    from citewell.cli.resume import attend, conclude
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
        fast_model=fast_model,
        audience=audience,
        language=language,
        instructions=_instructions(instructions) if instructions else None,
        depth=depth,
        rounds=rounds,
        budget=budget,
        timeout=timeout,
        max_tokens=max_tokens,
        review=review,
    )
    if output:
        check_destination(output)
    if model is None and not quiet:
        _suggest_model()
    if not (as_json or quiet) and all(s and s.isatty() for s in (sys.stdin, sys.stderr)):
        request = _with_scope(request)
    conclude(attend(partial(start_research, request), quiet), as_json, output, quiet)


def _suggest_model() -> None:
    from citewell.api.team import NO_MODEL, model_name
    from citewell.inference.language import suggest_model_flag
    from citewell.settings import load_settings

    settings = load_settings()
    flag = suggest_model_flag(settings.environment)
    if flag and model_name(None, settings.model) == NO_MODEL:
        print(f"No language model is used. Your key would allow one: add {flag}", file=sys.stderr)


def _with_scope(request: "ResearchRequest") -> "ResearchRequest":
    """A vague question first gets a few questions back. Enter skips one, and Ctrl-D the rest."""
    import asyncio

    from citewell.api.team import questions_on_scope
    from citewell.cli.progress import watched_parts

    with watched_parts() as parts:
        questions, usage = asyncio.run(questions_on_scope(request, parts))
    scope = []
    for question in questions:
        print(f"{question} (Enter skips)\n> ", end="", file=sys.stderr, flush=True)
        if not (answer := sys.stdin.readline()):
            break
        if answer.strip():
            scope.append(f"{question} {answer.strip()}")
    return replace(request, scope=tuple(scope), scoping_usage=usage)


def _instructions(path: Path) -> str:
    from citewell.api.request import MAX_INSTRUCTIONS
    from citewell.readers.text import decode

    try:
        with path.open("rb") as file:
            # Enough to be refused as too long, in any encoding.
            return decode(file.read(4 * MAX_INSTRUCTIONS + 8))
    except OSError as error:
        raise InputError(f"Cannot read --instructions {path}: {error.strerror}.") from error


def _date(text: str | None) -> date | None:
    """A year or a month stands for its first day."""
    if text is None:
        return None
    try:
        return date.fromisoformat(text + {4: "-01-01", 7: "-01"}.get(len(text), ""))
    except ValueError:
        raise InputError(f"--since takes a date such as 2026-03-01, not {text!r}.") from None
