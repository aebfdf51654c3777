"""`citewell post`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from citewell.cli.completion import one_of
from citewell.cli.options import OUTPUT, AsJson, Model, Quiet, RunId, under
from citewell.cli.retelling import Sequel, deliver_retold
from citewell.cli.running import attend

if TYPE_CHECKING:
    from citewell.evidence.report import Report
    from citewell.parts import Parts


def post(
    run: RunId,
    platform: Annotated[
        str,
        Option(
            "--for",
            metavar="linkedin|x",
            help="The platform whose length it fits.",
            autocompletion=one_of("linkedin", "x"),
        ),
    ] = "linkedin",
    model: Model = None,
    output: Annotated[
        Path | None,
        under(OUTPUT, "--output -o FILE", "Also save the post: .txt, .md or .json."),
    ] = None,
    as_json: AsJson = False,
    quiet: Quiet = False,
) -> None:
    """Turn a run's checked claims into a post that is ready to paste, with its sources.

    \b
    citewell post 3f2a
    citewell post 3f2a --for x -o post.txt
    """
    from citewell.cli.destination import sources_of

    Sequel(post=output).check(sources_of(run))
    deliver_retold(attend(partial(_post, run, platform, model), quiet), as_json, output, quiet)


async def _post(run_id: str, platform: str, model: str | None, parts: "Parts") -> "Report":
    from citewell.api.post import create_post, do_post

    return await do_post(await create_post(run_id, parts, platform=platform, model=model), parts)
