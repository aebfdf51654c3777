"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

RunId = Annotated[str, Argument(metavar="RUN", help="A run's id, or the start of it.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON document.")]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Show no progress.")]
Fresh = Annotated[bool, Option("--fresh", help="Search and fetch again, ignoring the cache.")]
OutputFile = Annotated[
    Path | None,
    Option("--output", "-o", metavar="FILE", help="Also save the report, as .md, .txt or .json."),
]
