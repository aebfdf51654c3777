"""`citewell resume`."""

from functools import partial
from typing import Annotated

from typer import Option

from citewell.cli.ending import conclude
from citewell.cli.options import AsJson, OutputFile, PodcastFile, PostFile, Quiet, RunId
from citewell.cli.retelling import Sequel
from citewell.cli.running import attend
from citewell.cli.store import configured_store


def resume(
    run: RunId,
    feedback: Annotated[
        str | None,
        Option(metavar="TEXT", help="The answer to a review, or what to add to a finished run."),
    ] = None,
    output: OutputFile = None,
    podcast: PodcastFile = None,
    post: PostFile = None,
    as_json: AsJson = False,
    quiet: Quiet = False,
) -> None:
    """Go on with a run that stopped or is waiting, or deepen a finished one.

    \b
    citewell resume 3f2a
    citewell resume 3f2a --feedback "drop 2; add price of copper"
    citewell resume 3f2a --feedback "also cover running costs"
    """
    from citewell.api.resume import resume_run
    from citewell.cli.destination import check_output, sources_of

    if output:
        check_output(output, sources_of(run), configured_store().runs.get(run).kind)
    sequel = Sequel(podcast, post)
    sequel.check(sources_of(run), output)
    report = attend(partial(resume_run, run, feedback=feedback), quiet)
    conclude(report, as_json, output, quiet, sequel)
