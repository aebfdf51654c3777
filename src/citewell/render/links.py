"""Links that open a web page at the quoted words."""

from urllib.parse import quote as percent_encode

from citewell.evidence.sources import Quote, Source

_EXACT_UP_TO = 300
_RANGE_WORDS = 5


def is_web(source: Source) -> bool:
    return source.uri.lower().startswith(("http://", "https://"))


def link_to(quote: Quote, source: Source) -> str | None:
    """None for a source that is not on the web."""
    if not is_web(source):
        return None
    address = percent_encode(source.uri.partition(":~:")[0], safe=":/?#@!$&'*+,;=%~")
    if quote.locator and quote.locator.startswith("p. "):
        return f"{address.partition('#')[0]}#page={quote.locator.removeprefix('p. ')}"
    return f"{address}{'' if '#' in address else '#'}:~:text={_directive(quote.text)}"


def _directive(text: str) -> str:
    # A term must lie within one block of the page, and a row's column names are not in its cells.
    blocks = [line.removeprefix("- ") for line in text.splitlines() if line.strip()]
    if " | " in text:
        blocks = [cell.partition(": ")[2] or cell for line in blocks for cell in line.split(" | ")]
    if len(blocks) == 1 and (len(text) <= _EXACT_UP_TO or text.count(" ") < 2 * _RANGE_WORDS):
        return _term(blocks[0].split())
    return f"{_term(blocks[0].split()[:_RANGE_WORDS])},{_term(blocks[-1].split()[-_RANGE_WORDS:])}"


def _term(words: list[str]) -> str:
    return percent_encode(" ".join(words), safe="").replace("-", "%2D")
