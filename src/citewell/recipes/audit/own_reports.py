"""Citewell's own Markdown says things about the run that are no claims of the report."""

import re

from citewell.evidence.report import SIGNATURE

_SIGNED = re.compile(rf"{SIGNATURE} [0-9a-f]{{12}}")
_ABOUT_THE_RUN = re.compile(
    r"^## (?:Open Questions|Withheld Claims|Searches Tried|Notices|Sources Disagree)\s*?$"
    r"(?:\n(?:- .*+| .*+|\r?$))*+"
    r"|^\*\*(?:Partial\.|No evidence\.|This run is ).*+|^Also consulted, not cited: .*+"
    rf"|^\*\d++ search(?:es)? · .*+|^\*{SIGNATURE} .*+|^  - “.*+"
    r"| \*\((?:partial|contradicted|unsupported|uncited|unchecked|inference|computed as"
    r"|\d++ independent)(?:\\.|[^*\n])*+\*",
    re.MULTILINE,
)
# A claim that is its source's own words is shown in quotation marks, which are no part of it.
_VERBATIM = re.compile(r"“((?:[^“”\n]|“[^“”\n]*+”)*+)”(?= \[\[?S\d)")


def without_run_details(text: str) -> str:
    """Every line stays where it was."""
    if not _SIGNED.search(text):
        return text
    text = _ABOUT_THE_RUN.sub(lambda match: "\n" * match[0].count("\n"), text)
    return _VERBATIM.sub(r"\1", text)
