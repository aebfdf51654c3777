"""`citewell podcast`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from citewell.cli.options import OUTPUT, AsJson, Model, Quiet, RunId, under
from citewell.cli.retelling import Sequel, deliver_retold
from citewell.cli.running import attend

if TYPE_CHECKING:
    from citewell.evidence.report import Report
    from citewell.parts import Parts


def podcast(
    run: RunId,
    minutes: Annotated[
        float | None, Option(metavar="N", help="At most this long; 5 unless given.")
    ] = None,
    model: Model = None,
    output: Annotated[
        Path | None,
        under(OUTPUT, "--output -o FILE", "Audio (.mp3, .wav), or the script (.md, .txt, .json)."),
    ] = None,
    as_json: AsJson = False,
    quiet: Quiet = False,
) -> None:
    """Turn a run's checked claims into a podcast for two hosts, with show notes.

    Given a podcast's own run, it prints or records that same script.

    \b
    citewell podcast 3f2a
    citewell podcast 3f2a --minutes 3 -o episode.mp3
    """
    from citewell.cli.destination import sources_of

    Sequel(podcast=output).check(sources_of(run))
    deliver_retold(attend(partial(_episode, run, minutes, model), quiet), as_json, output, quiet)


async def _episode(
    run_id: str, minutes: float | None, model: str | None, parts: "Parts"
) -> "Report":
    from citewell.api.podcast import create_podcast, do_podcast

    stored = parts.store.runs.report(run_id)
    if "podcast" in stored.extras and minutes is None and model is None:
        return stored
    return await do_podcast(
        await create_podcast(run_id, parts, minutes=minutes, model=model), parts
    )
