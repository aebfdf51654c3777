"""Links that open a source at the quoted words."""

import re
from urllib.parse import quote as percent_encode

from citewell.evidence.sources import Quote, Source, is_address

_EXACT_UP_TO = 300
_RANGE_WORDS = 5
# What a reader adds to a line, and so is not on the page.
_MARKER = re.compile(r"^ *(?:[-*•]|\d{1,3}[.)]|#{1,6}) +|^```.*")
_FIELD = re.compile(r"((?:\S+ ){0,3}?\S+): (.+)")
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):(\d\d)")
_REPOSITORY = re.compile(r"(https?://(?:www\.)?github\.com/[^/]+/[^/?#]+)(?:/tree/([^/?#]+).*|/?)")


def address_of(source: Source) -> str | None:
    """None for a source that is not on the web."""
    if not is_address(source.uri):
        return None
    return percent_encode(source.uri.partition(":~:")[0], safe=":/?#@!$&'*+,;=%~")


def link_to(quote: Quote, source: Source) -> str | None:
    """None for a source that is not on the web."""
    if (address := address_of(source)) is None:
        return None
    if quote.locator:
        return _at_locator(address.partition("#")[0], quote.locator)
    if directive := _directive(quote.text):
        return f"{address}{'' if '#' in address else '#'}:~:text={directive}"
    return address


def _at_locator(address: str, locator: str) -> str:
    """Text fragments work only on plain pages, and those have no locators."""
    if page := re.fullmatch(r"p\. (\d+)", locator):
        return f"{address}#page={page[1]}"
    if clock := _CLOCK.fullmatch(locator):
        hours, minutes, seconds = (int(part or 0) for part in clock.groups())
        base, _, query = address.partition("?")
        kept = [part for part in query.split("&") if part and not part.startswith("t=")]
        return f"{base}?{'&'.join([*kept, f't={hours * 3600 + minutes * 60 + seconds}'])}"
    if (place := _REPOSITORY.fullmatch(address)) and locator != "Layout":
        name = place[1].removesuffix(".git")
        return f"{name}/blob/{place[2] or 'HEAD'}/{percent_encode(locator)}"
    return address


def _directive(text: str) -> str:
    blocks = _blocks(text)
    if not blocks:
        return ""
    first, last = blocks[0], blocks[-1]
    if len(blocks) == 1 and (len(text) <= _EXACT_UP_TO or len(first) <= 2 * _RANGE_WORDS):
        return _term(first)
    return f"{_term(first[:_RANGE_WORDS])},{_term(last[-_RANGE_WORDS:])}"


def _blocks(text: str) -> list[list[str]]:
    """The runs of words that stand unbroken on the page, since a term must lie within one."""
    runs: list[str] = []
    for line in (_MARKER.sub("", line) for line in text.splitlines()):
        # A row's column names are not in its cells, and a field's colon may not be on the page.
        cells = [cell.partition(": ")[2] or cell for cell in line.split(" | ")]
        field = _FIELD.fullmatch(line)
        runs += cells if len(cells) > 1 else field.groups() if field else [line]
    return [run.split() for run in runs if any(map(str.isalnum, run))]


def _term(words: list[str]) -> str:
    return percent_encode(" ".join(words), safe="").replace("-", "%2D")
