"""The inline markup of reStructuredText, as the words that it shows."""

import re
from collections.abc import Mapping

from citewell.readers.inline import Run

_MARKUP = re.compile(
    r"""
    \\(?P<escaped>.)
    | ``(?P<literal>.+?)``(?!`)
    | (?<![\w`])(?::(?P<role>[\w:+.-]{1,60}):)?`(?P<phrase>[^`]+)`(?P<link>__?)?
    | (?<![\w*])\*\*(?P<strong>[^\s*](?:.{0,500}?\S)??)\*\*(?!\w)
    | (?<![\w*])\*(?P<emphasis>[^\s*](?:[^*]{0,500}[^\s*])?)\*(?![\w*])
    | (?P<substitution>\|\w[\w .-]{0,60}\|)(?:__?)?
    | [ ]?\[(?P<note>[#*]?[\w.-]*)\]_(?!\w)
    | (?<![^\s(])(?=[^\s_]{1,81}+_)(?P<name>[^\W_][\w.-]{0,80}?)__?(?![^\s.,;:)!?])
    """,
    re.VERBOSE,
)
_MARKUP_SIGN = re.compile(r"[\\`*|_]")
_TITLED = re.compile(r"(.*?)(?:^|\s)<([^<>]+)>")


def inline_runs(text: str, targets: Mapping[str, str]) -> list[Run]:
    """`targets` holds the addresses of named links, "[footnotes]" and "|substitutions|"."""
    if not _MARKUP_SIGN.search(text):
        return [Run(text)]
    runs: list[Run] = []
    position = 0
    for match in _MARKUP.finditer(text):
        runs += [Run(text[position : match.start()]), *_shown(match, targets)]
        position = match.end()
    return [*runs, Run(text[position:])]


def _shown(match: re.Match[str], targets: Mapping[str, str]) -> list[Run]:
    if inner := match["strong"] or match["emphasis"]:
        return inline_runs(inner, targets)
    if match["note"] is not None:
        label = f"[{match['note'].lstrip('#') or '*'}]"
        return [Run(label, targets.get(label), is_footnote=True)]
    if name := match["substitution"]:
        return inline_runs(targets[name], targets) if name in targets else [Run(match[0])]
    if name := match["name"]:
        is_link = name.lower() in targets
        return [Run(name, targets[name.lower()]) if is_link else Run(match[0])]
    if match["phrase"]:
        return [_phrase(match, targets)]
    return [Run(match["literal"] or match["escaped"].strip())]


def _phrase(match: re.Match[str], targets: Mapping[str, str]) -> Run:
    phrase, role = match["phrase"], match["role"]
    titled = _TITLED.fullmatch(phrase)
    if match["link"]:
        if titled:
            address = titled[2].replace(" ", "")
            return Run(titled[1] or address, None if address.endswith("_") else address)
        return Run(phrase, targets.get(phrase.lower()))
    if role and titled and titled[1]:
        return Run(titled[1])
    if role in ("pep", "rfc"):
        return Run(f"{role.upper()} {phrase.partition('#')[0].lstrip('0') or 0}")
    if role == "sup":
        return Run(f"^{phrase}" if phrase[-1].isdigit() else phrase)
    if role and phrase.startswith("~"):
        return Run(phrase.rpartition(".")[2].lstrip("~"))
    return Run(phrase.lstrip("!") if role else phrase)
