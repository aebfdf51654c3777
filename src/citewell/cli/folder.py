"""`citewell folder`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from citewell.cli.options import AsJson, Model, Providers, Quiet
from citewell.cli.running import attend, suggest_model

if TYPE_CHECKING:
    from citewell.evidence.report import Report


def folder(
    directory: Annotated[
        str,
        Argument(metavar="DIR", help="A folder with article_guideline.md: a title and headings."),
    ],
    guideline: Annotated[
        str | None, Option(metavar="FILE", help="The guideline, if not article_guideline.md.")
    ] = None,
    rounds: Annotated[
        int, Option(metavar="N", min=0, help="Rounds of searching in all; 0 searches nothing.")
    ] = 3,
    queries: Annotated[int, Option(metavar="N", min=1, max=50, help="Queries a round.")] = 5,
    review: Annotated[
        bool, Option("--review", help="Stop before each round, to let you edit its queries.")
    ] = False,
    keep: Annotated[
        list[str] | None, Option(metavar="ID", help="Use this source, such as S3. Repeatable.")
    ] = None,
    drop: Annotated[
        list[str] | None, Option(metavar="ID", help="Leave this source out. Repeatable.")
    ] = None,
    provider: Providers = None,
    model: Model = None,
    budget: Annotated[
        float | None, Option(metavar="USD", help="Spend at most this on the folder, in all.")
    ] = None,
    as_json: AsJson = False,
    quiet: Quiet = False,
) -> None:
    """Research an article from its guideline, and write research.md beside it.

    Running it again does only what is new, and never overwrites your edits.

    \b
    citewell folder my-article/
    citewell folder my-article/ --review
    """
    from citewell.api.folder import FolderRequest, research_folder
    from citewell.cli.output import deliver
    from citewell.parts import Parts

    request = FolderRequest(
        path=directory,
        guideline=guideline,
        providers=tuple(provider or ()),
        model=model,
        budget=budget,
        rounds=rounds,
        queries=queries,
        review=review,
        keep=tuple(keep or ()),
        drop=tuple(drop or ()),
    )
    suggest_model(model, quiet)
    paths = []

    async def work(parts: Parts) -> "Report":
        written = await research_folder(request, parts)
        paths.append(written.path)
        return written.report

    report = attend(work, quiet)
    if as_json or report.status == "awaiting_feedback":
        deliver(report, as_json, None)
    else:
        print(f"{paths[0]}\n{_summary(report)}")
    if report.status == "no_evidence":
        raise Exit(1)


def _summary(report: "Report") -> str:
    cited = {source for claim in report.claims() for source in claim.cites}
    covered = sum(bool(section.claims) for section in report.sections)
    if not covered:
        return "No evidence: nothing that was read or found answers the guideline."
    return (
        f"Sections with evidence: {covered} of {len(report.sections)}. "
        f"Sources cited: {len(cited)} of {len(report.sources)}. Open questions: {len(report.gaps)}."
    )
