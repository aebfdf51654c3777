"""`citewell research`."""

import sys
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context

from citewell.cli import options
from citewell.cli.ending import conclude
from citewell.cli.retelling import Sequel
from citewell.cli.running import attend, suggest_model

if TYPE_CHECKING:
    from citewell.api.request import ResearchRequest


def research(
    context: Context,
    question: Annotated[
        str, Argument(metavar="QUESTION", help="A question or a topic, in quotation marks.")
    ],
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
    review: options.Review = False,
    output: options.OutputFile = None,
    podcast: options.PodcastFile = None,
    post: options.PostFile = None,
    as_json: options.AsJson = False,
    quiet: options.Quiet = False,
) -> None:
    """Research a question in your files or on the web, and print a cited report.

    With --in it uses only those sources, and without it the web. It needs no key. Exits with 1 if
    nothing answers the question.

    \b
    citewell research "Who runs the billing service?" --in examples/larkspur
    citewell research "How do heat pumps work in cold climates?" -o report.html
    citewell research "Compare heat pumps and boilers" --model anthropic
    """
    from citewell.api.research import start_research
    from citewell.cli.destination import check_output
    from citewell.cli.request import request_from

    request = replace(request_from(context.params), question=question, review=review)
    read = [*request.sources, str(instructions or "")]
    check_output(output, read)
    sequel = Sequel(podcast, post)
    sequel.check(read, output)
    suggest_model(model, quiet)
    if not (as_json or quiet) and all(s and s.isatty() for s in (sys.stdin, sys.stderr)):
        request = _with_scope(request)
    conclude(attend(partial(start_research, request), quiet), as_json, output, quiet, sequel)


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
