"""The text of one line, with the links in it."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from citewell.evidence.text import normalise

_SPACE = re.compile(r"\s+")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_SUPERSCRIPT = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")


class Run(NamedTuple):
    """A stretch of text. `target` is the address or the footnote that it refers to."""

    text: str
    target: str | None = None
    is_footnote: bool = False


Inline = str | Sequence[Run]


def runs_of(inline: Inline) -> list[Run]:
    return [Run(inline)] if isinstance(inline, str) else list(inline)


def text_of(inline: Inline) -> str:
    text = inline if isinstance(inline, str) else "".join([run.text for run in inline])
    # Most cells of a large table are plain, and normalising them took most of the time.
    is_plain = text.isprintable() and unicodedata.is_normalized("NFKC", text)
    return " ".join((text if is_plain else normalise(text)).split())


def tidy(inline: Inline) -> list[Run]:
    """Normalised runs with single spaces, and none at either end."""
    tidied = tidy_inline(inline)
    return runs_of(tidied) if tidied else []


def tidy_inline(inline: Inline) -> str | list[Run]:
    """The same, but a bare string where there are no links, which is much cheaper."""
    if isinstance(inline, str) or not any(run.target or run.is_footnote for run in inline):
        return text_of(inline)
    merged: list[Run] = []
    for run in inline:
        if merged and merged[-1][1:] == run[1:] and not run.is_footnote:
            merged[-1] = run._replace(text=merged[-1].text + run.text)
        else:
            merged.append(run)
    runs: list[Run] = []
    for run in merged:
        text = _SPACE.sub(" ", normalise(run.text))
        if not runs or runs[-1].text.endswith(" "):
            text = text.lstrip()
        if text:
            runs.append(run._replace(text=text))
    if runs and (last := runs.pop()).text.strip():
        runs.append(last._replace(text=last.text.rstrip()))
    return runs


def raised(runs: list[Run]) -> list[Run]:
    """Superscript, so that ten to the sixth does not read as 106."""
    text = "".join(run.text for run in runs)
    if not re.fullmatch(r"\s*[-+−]?\d[\d,–\s-]*", text):
        return runs
    if any(run.target for run in runs):
        return [
            r._replace(text=f"[{r.text.strip()}]") if r.target and not r.is_footnote else r
            for r in runs
        ]
    return [Run(text.translate(_SUPERSCRIPT))]


def joint(before: str, after: str) -> str:
    """What stands between two lines when they become one."""
    if _UNSPACED.match(before[-1:]) and _UNSPACED.match(after):
        return ""
    is_hyphenated = before.endswith("-") and before[-2:-1].isalnum()
    return "" if is_hyphenated and not after.startswith(("and ", "or ")) else " "


def join_lines(lines: Sequence[str]) -> str:
    parts: list[str] = []
    for line in filter(None, map(str.strip, lines)):
        parts += [joint(parts[-1], line), line] if parts else [line]
    return "".join(parts)


def split_lines(runs: Sequence[Run]) -> list[list[Run]]:
    lines: list[list[Run]] = [[]]
    for run in runs:
        if "\n" not in run.text:
            lines[-1].append(run)
            continue
        first, *rest = run.text.split("\n")
        lines[-1].append(run._replace(text=first))
        lines += [[run._replace(text=text)] for text in rest]
    return lines
