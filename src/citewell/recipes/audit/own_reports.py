"""Citewell's own Markdown and Word files say things about the run that are no claims."""

import re

from citewell.evidence.claims import NOT_FOUND
from citewell.evidence.report import SIGNATURE
from citewell.render.audit import GROUPS
from citewell.render.layout import SCORE_LEAD

_SIGNED = re.compile(rf"{SIGNATURE} ([0-9a-f]{{12}})")
_ASIDES = "Open Questions|Data Gaps|Withheld Claims|Searches Tried|Notices|Sources Disagree"
_STATUS = r"(?:Partial\.|No evidence\.|This run (?:is |failed\.))"
_REMARK = r"(?:computed as|\d++ independent|one source)"
_ABOUT_THE_RUN = re.compile(
    rf"^## (?:{_ASIDES})\s*?$(?:\n(?:- .*+| .*+|\r?$))*+"
    rf"|^\*\*{_STATUS}.*+|^(?:Also consulted, not cited:|A competitor brief for) .*+"
    rf"|^\*\d++ search(?:es)? · .*+|^\*{SIGNATURE} .*+|^  - “.*+"
    rf"| \*\((?:partial|contradicted|unsupported|uncited|unchecked|inference|{_REMARK})"
    r"(?:\\.|[^*\n])*+\*",
    re.MULTILINE,
)
# A claim that is its source's own words is shown in quotation marks, which are no part of it.
_VERBATIM = re.compile(r"“((?:[^“”\n]|“[^“”\n]*+”)*+)”(?= ?\[\[?S\d)")

_LAID_OUT = re.compile(rf"^[# ]*+{SCORE_LEAD} \d", re.MULTILINE)
# The line under the title of an audit or a recheck.
_SCORED = re.compile(
    r"^[#* ]*+(?:The bundle [a-z ]++\. )?Supported(?: claims that still stand)?: \d++ of \d",
    re.MULTILINE,
)
_FLAGS = "|".join(title.upper() for title, _ in GROUPS.values())
_BRACKETS = r"\((?:[^()\n]|\((?:[^()\n]|\([^()\n]*+\))*+\))*+\)"
_BLANK_CELL = rf"(?<= )\| [^|:\n]++: (?:{NOT_FOUND}|–)(?: (?=\|)|$)"
_ABOUT_THE_RUN_IN_WORD = re.compile(
    rf"^# (?:{_ASIDES})$(?:\n(?!# |\[\^note-).*+)*+"
    rf"|^(?:{SCORE_LEAD}|The whole question: ).*+"
    rf"|^(?:{_STATUS}|\d++ search(?:es)? · |{SIGNATURE}).*+"
    rf"| (?:{_FLAGS})\b(?: {_BRACKETS})?| (?=\({_REMARK}){_BRACKETS}"
    rf"|^[^|\n]++(?:{_BLANK_CELL})++$|{_BLANK_CELL}",
    re.MULTILINE,
)
_NOTE = re.compile(r"^(\[\^note-\d++\]): (?:“.*” )?(\[S\d++\]) .*+", re.MULTILINE)
_NOTE_MARK = re.compile(r"\u202f?,?(\[\^note-\d++\])")


def without_run_details(text: str) -> str:
    """Every line stays where it was."""
    if _is_laid_out(text):
        text = _blanked(_ABOUT_THE_RUN_IN_WORD, _with_source_marks(text))
    elif _SIGNED.search(text):
        text = _blanked(_ABOUT_THE_RUN, text)
    else:
        return text
    return _VERBATIM.sub(r"\1", text)


def unreadable_run(text: str, reader: str, html: str) -> tuple[str, str] | None:
    """What kind of file it is and its run's id, if Citewell made it and it gives no claims back."""
    if not (signed := _SIGNED.findall(text)):
        return None
    kinds = {
        "an audit": _SCORED.search(text),
        "a PDF": reader == "pdf" and _is_laid_out(text),
        "a web page": "<citewell-report " in html,
    }
    return next(((kind, signed[-1]) for kind, is_it in kinds.items() if is_it), None)


def _is_laid_out(text: str) -> bool:
    """Whether this is the text of a Word file or PDF that Citewell made of a report."""
    return bool(_SIGNED.search(text) and _LAID_OUT.search(text))


def _with_source_marks(text: str) -> str:
    """Each footnote stands for a source of the list. An address in its quote is no citation."""
    sources = dict(_NOTE.findall(text))
    return _NOTE_MARK.sub(lambda mark: sources.get(mark[1], mark[0]), _NOTE.sub("", text))


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda match: "\n" * match[0].count("\n"), text)
