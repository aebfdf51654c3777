"""`citewell brief`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from citewell.cli import options
from citewell.cli.completion import one_of
from citewell.cli.ending import conclude
from citewell.cli.options import OUTPUT, under
from citewell.cli.running import attend, suggest_model


def brief(
    context: Context,
    topic: Annotated[str, Argument(metavar="TOPIC", help="The market: 'coffee shops'.")],
    area: Annotated[str | None, Option(metavar="PLACE", help="A town, region or country.")] = None,
    audience: Annotated[
        str,
        Option(
            metavar="WHO",
            help="Sets the columns: owners, marketers, location-analysts or investors.",
            autocompletion=one_of("owners", "marketers", "location-analysts", "investors"),
        ),
    ] = "owners",
    competitor: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="One name; repeat it for each. Or let --model find them."),
    ] = None,
    compare: Annotated[
        list[str] | None, Option(metavar="COLUMNS", help="Your own columns: pricing,hours.")
    ] = None,
    max_competitors: Annotated[int, Option(metavar="N", help="Compare at most this many.")] = 5,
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
    depth: options.Depth = "standard",
    budget: options.Budget = None,
    max_tokens: options.MaxTokens = None,
    timeout: options.Timeout = None,
    output: Annotated[
        Path | None,
        under(OUTPUT, "--output -o FILE", "Also save it: .csv for the table, or as any report."),
    ] = None,
    as_json: options.AsJson = False,
    quiet: options.Quiet = False,
) -> None:
    """Compare competitors in a table whose every cell has a checked quote or says "not found".

    \b
    citewell brief "coffee shops" --area Leeds --model anthropic -o brief.csv
    citewell brief "coffee shops" --in examples/cafes \\
        --competitor "Blue Fern" --competitor Tamper
    """
    from citewell.api.brief import AS_IN_RESEARCH, BriefRequest, start_brief
    from citewell.cli.destination import check_output
    from citewell.cli.request import request_from

    research = request_from(context.params)
    columns = [name for given in compare or () for name in given.strip(" ,").split(",")]
    request = BriefRequest(
        topic=topic,
        area=area,
        audience=audience,
        competitors=tuple(competitor or ()),
        compare=tuple(columns),
        max_competitors=max_competitors,
        **{name: getattr(research, name) for name in AS_IN_RESEARCH},
    )
    check_output(output, research.sources, "brief")
    suggest_model(model, quiet)
    conclude(attend(partial(start_brief, request), quiet), as_json, output, quiet)
