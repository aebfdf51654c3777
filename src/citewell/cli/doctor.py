"""`citewell doctor`."""

import sys
from itertools import groupby
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option, confirm

from citewell.cli.options import AsJson

if TYPE_CHECKING:
    from citewell.api.doctor import Finding
    from citewell.settings import Settings

_STYLES = {"ok": "green", "off": "dim", "untried": "cyan", "warning": "yellow", "failed": "red"}


def doctor(
    spend: Annotated[
        bool, Option("--spend", help="Also try each paid service, with one small call.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show what is configured and what works, and how to mend the rest.

    Exits with 1 if something that you set up does not work.

    \b
    citewell doctor
    citewell doctor --spend
    """
    import asyncio

    from citewell.api.doctor import examine
    from citewell.cli.output import print_json
    from citewell.evidence.codec import to_data
    from citewell.settings import load_settings

    settings = load_settings()
    findings = asyncio.run(examine(settings, spend=spend))
    failed = {finding.name for finding in findings if finding.state == "failed"}
    if as_json:
        print_json({"schema": 1, "ok": not failed, "checks": to_data(findings)})
    else:
        _show(findings)
        if sys.stdin.isatty() and sys.stdout.isatty():
            _offer_model(settings, failed)
    if failed:
        raise Exit(1)


def _show(findings: "list[Finding]") -> None:
    from rich.console import Console
    from rich.text import Text

    console = Console(highlight=False, soft_wrap=True)
    width = max(len(finding.name) for finding in findings)
    given: set[str] = set()
    for area, group in groupby(findings, key=lambda finding: finding.area):
        console.print(Text(area, "bold"))
        for finding in group:
            state = (f"  {finding.state:8}", _STYLES[finding.state])
            console.print(Text.assemble(state, f" {finding.name:{width}}  {finding.detail}"))
            if finding.remedy and finding.remedy not in given:
                given.add(finding.remedy)
                console.print(Text(" " * (width + 13) + finding.remedy, "dim"))


def _offer_model(settings: "Settings", failed: set[str]) -> None:
    from citewell.api.doctor import model_to_offer
    from citewell.settings import save_setting

    model = model_to_offer(settings)
    if model is None or failed & {model, "home"}:
        return
    question = (
        f"\nUse {model} by default? Questions and passages of your sources would be sent to it, "
        "at its prices"
    )
    if confirm(question):
        print(f"Saved to {save_setting(settings.home, 'model', model)}")
