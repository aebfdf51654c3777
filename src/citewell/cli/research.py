"""`citewell research`."""

import sys
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option

from citewell.cli import options
from citewell.cli.retelling import PodcastFile, PostFile, Sequel

if TYPE_CHECKING:
    from citewell.api.request import ResearchRequest


def research(
    context: Context,
    question: Annotated[str, Argument(metavar="QUESTION")],
    sources: options.Sources = None,
    web: options.Web = False,
    provider: options.Providers = None,
    results: options.Results = 5,
    since: options.Since = None,
    region: options.Region = None,
    site: options.Sites = None,
    exclude_site: options.ExcludedSites = None,
    fresh: options.Fresh = False,
    model: options.Model = None,
    fast_model: options.FastModel = None,
    audience: options.Audience = None,
    language: options.Language = None,
    instructions: options.Instructions = None,
    depth: options.Depth = "standard",
    rounds: options.Rounds = None,
    budget: options.Budget = None,
    max_tokens: options.MaxTokens = None,
    timeout: options.Timeout = None,
    review: Annotated[
        bool, Option("--review", help="Stop to review each round's queries, and the sources.")
    ] = False,
    output: options.OutputFile = None,
    podcast: PodcastFile = None,
    post: PostFile = None,
    as_json: options.AsJson = False,
    quiet: options.Quiet = False,
) -> None:
    """Research a question in your files or on the web, and print a cited report.

    \b
    citewell research "Who leads the team that runs the billing service?" --in examples/
    citewell research "How do heat pumps work in cold climates?" -o report.md
    citewell research "Give an overview of Larkspur" --in examples/ --podcast episode.mp3
    """
    from citewell.api.research import start_research
    from citewell.cli.request import request_from
    from citewell.cli.resume import attend, conclude
    from citewell.render.export import check_destination

    request = replace(request_from(context.params), question=question, review=review)
    if output:
        check_destination(output)
    sequel = Sequel(podcast, post)
    sequel.check(output)
    if model is None and not quiet:
        _suggest_model()
    if not (as_json or quiet) and all(s and s.isatty() for s in (sys.stdin, sys.stderr)):
        request = _with_scope(request)
    conclude(attend(partial(start_research, request), quiet), as_json, output, quiet, sequel)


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
