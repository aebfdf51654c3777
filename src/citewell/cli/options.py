"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from citewell.cli.completion import one_of, provider_names, run_ids

# The headings under which a long help text lists its options.
SOURCES, MODEL, LIMITS, OUTPUT = "Sources", "Language model", "Depth and limits", "Output"


def under(heading: str, declaration: str, text: str, **more: Any) -> Any:
    """An option for one of those headings, from its flags and metavar: `--output -o FILE`."""
    flags = [word for word in declaration.split() if word.startswith("-")]
    metavar = next((word for word in declaration.split() if word not in flags), None)
    return Option(*flags, metavar=metavar, help=text, rich_help_panel=heading, **more)


RunId = Annotated[
    str,
    Argument(
        metavar="RUN",
        help="A run's id, or the start of it. `citewell runs` lists them.",
        autocompletion=run_ids,
    ),
]

_SOURCES = under(SOURCES, "--in PATH_OR_URL", "A file, folder or address. Repeatable.")
RequiredSources = Annotated[list[str], _SOURCES]
Sources = Annotated[list[str] | None, _SOURCES]
Web = Annotated[bool, under(SOURCES, "--web", "Search the web as well as --in.")]
Providers = Annotated[
    list[str] | None,
    under(
        SOURCES,
        "--provider NAME",
        "A search provider; `doctor` lists them. Repeatable.",
        autocompletion=provider_names,
    ),
]
Results = Annotated[int, under(SOURCES, "--results N", "Pages to read for each web search.")]
Since = Annotated[
    str | None, under(SOURCES, "--since DATE", "Only pages from this date on: 2026-03-01.")
]
Region = Annotated[
    str | None, under(SOURCES, "--region CODE", "A country, or country-language: de, ch-fr.")
]
Sites = Annotated[list[str] | None, under(SOURCES, "--site DOMAIN", "Only this site. Repeatable.")]
ExcludedSites = Annotated[
    list[str] | None, under(SOURCES, "--exclude-site DOMAIN", "Never this site. Repeatable.")
]
Fresh = Annotated[bool, under(SOURCES, "--fresh", "Ignore cached searches and pages.")]

Model = Annotated[
    str | None,
    under(
        MODEL,
        "--model M",
        "anthropic, openai, ollama, any provider:name, or none.",
        autocompletion=one_of("anthropic", "openai", "ollama", "none"),
    ),
]
FastModel = Annotated[
    str | None, under(MODEL, "--fast-model M", "A cheaper model to plan and read with.")
]
Audience = Annotated[
    str | None, under(MODEL, "--audience TEXT", "Whom the model writes for: 'the board'.")
]
Language = Annotated[
    str | None, under(MODEL, "--language NAME", "The model writes in this, not the question's.")
]
Instructions = Annotated[
    Path | None, under(MODEL, "--instructions FILE", "Your own instructions to the model.")
]

Depth = Annotated[
    str,
    under(
        LIMITS,
        "--depth LEVEL",
        "quick, standard or deep.",
        autocompletion=one_of("quick", "standard", "deep"),
    ),
]
Rounds = Annotated[
    int | None, under(LIMITS, "--rounds N", "At most this many rounds; 1 is a single lookup.")
]
Budget = Annotated[float | None, under(LIMITS, "--budget USD", "Spend at most this many dollars.")]
MaxTokens = Annotated[
    int | None, under(LIMITS, "--max-tokens N", "Use at most this many model tokens, in and out.")
]
Timeout = Annotated[
    float | None, under(LIMITS, "--timeout SECONDS", "Report what is known by then.")
]
Review = Annotated[
    bool, under(LIMITS, "--review", "Stop to review each round's queries, and the sources.")
]

OutputFile = Annotated[
    Path | None,
    under(
        OUTPUT,
        "--output -o FILE",
        "Also save the report: .md, .html, .pdf, .docx, .json, .bib or .zip (a bundle).",
    ),
]
PodcastFile = Annotated[
    Path | None,
    under(OUTPUT, "--podcast FILE", "Then make a podcast: .mp3 or .wav, or its script as .md."),
]
PostFile = Annotated[
    Path | None, under(OUTPUT, "--post FILE", "Then write a post for LinkedIn: .txt or .md.")
]
AsJson = Annotated[bool, under(OUTPUT, "--json", "Print one JSON document.")]
Quiet = Annotated[bool, under(OUTPUT, "--quiet -q", "Show no progress.")]
