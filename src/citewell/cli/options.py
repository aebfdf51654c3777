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
    Option(
        "--output",
        "-o",
        metavar="FILE",
        help="Also save the report: .md, .html, .pdf, .docx, .json, .bib or .zip (a bundle).",
    ),
]

Sources = Annotated[
    list[str] | None,
    Option("--in", metavar="PATH_OR_URL", help="A file, folder or address. Repeatable."),
]
Web = Annotated[bool, Option("--web", help="Search the web as well as --in.")]
Providers = Annotated[
    list[str] | None,
    Option(
        "--provider", metavar="NAME", help="A search provider; `doctor` lists them. Repeatable."
    ),
]
Results = Annotated[int, Option(metavar="N", help="Pages to read for each web search.")]
Since = Annotated[
    str | None, Option(metavar="DATE", help="Only pages from this date on: 2026-03-01.")
]
Region = Annotated[
    str | None, Option(metavar="CODE", help="A country, or country-language: de, ch-fr.")
]
Sites = Annotated[
    list[str] | None, Option("--site", metavar="DOMAIN", help="Only this site. Repeatable.")
]
ExcludedSites = Annotated[
    list[str] | None,
    Option("--exclude-site", metavar="DOMAIN", help="Never this site. Repeatable."),
]
Model = Annotated[
    str | None, Option(metavar="M", help="A language model, as provider:name, or none.")
]
FastModel = Annotated[
    str | None, Option(metavar="M", help="A cheaper model to plan and read with.")
]
Audience = Annotated[
    str | None, Option(metavar="TEXT", help="Whom the model writes for: 'the board'.")
]
Language = Annotated[
    str | None, Option(metavar="NAME", help="The model writes in this, not the question's.")
]
Instructions = Annotated[
    Path | None, Option(metavar="FILE", help="Your own instructions to the model.")
]
Depth = Annotated[str, Option(metavar="quick|standard|deep", help="Rounds, breadth and length.")]
Rounds = Annotated[
    int | None, Option(metavar="N", help="At most this many rounds; 1 is a single lookup.")
]
Budget = Annotated[float | None, Option(metavar="USD", help="Spend at most this.")]
MaxTokens = Annotated[
    int | None, Option(metavar="N", help="Use at most this many model tokens, in and out.")
]
Timeout = Annotated[float | None, Option(metavar="SECONDS", help="Report what is known by then.")]
