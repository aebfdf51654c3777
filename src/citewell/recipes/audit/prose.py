"""Divides one block into statements, and gives each the citations that stand in or after it."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace

from citewell.evidence.sentences import split_prose
from citewell.evidence.words import is_unspaced, words
from citewell.recipes.audit.blocks import Block
from citewell.recipes.audit.draft import Citation, Statement
from citewell.recipes.audit.inline import PlainText

_STOPPED = re.compile(r"(?<! al)(?<!e\.g)(?<!i\.e)[.!?]$")
_CAPITAL = re.compile(r"(\s++)[A-Z]")
_WRAPPED_UNSPACED = re.compile(r"(?<=[\u3000-\u9fff\uff00-\uffef])\n(?=[\u3000-\u9fff])")
_EMPTY_CELL = re.compile(r"[^:]*+:")
_CONTEXT = 700


def statements(block: Block, plain: PlainText, number: int, context: str) -> list[Statement]:
    """Every sentence of the block, claim or not. `number` is the block's place in the report."""
    spans = list(_spans(block, plain))
    starts = [start for start, _ in spans]
    cited: list[list[Citation]] = [[] for _ in spans]
    for position, citations in plain.marks if spans else ():
        cited[max(0, bisect_left(starts, position) - 1)].extend(citations)
    marker = {"item": f"{block.number}." if block.number else "-", "row": "|"}.get(block.kind, "")
    found = []
    for (start, end), own in zip(spans, cited, strict=True):
        text = _tidy(plain.text[start:end], block)
        line = block.line + plain.lines_before(start)
        found.append(
            Statement(text, line, number, tuple(dict.fromkeys(own)), context, marker=marker)
        )
        context = followed_by(context, text)
    return _covered(found)


def followed_by(context: str, sentence: str) -> str:
    """The context of the next sentence. What "it" means can lie several sentences back."""
    stop = "." if context[-1:].isalnum() else ""
    joined = f"{context}{stop} {sentence}".lstrip()
    return joined if len(joined) <= _CONTEXT else joined[-_CONTEXT:].split(". ", 1)[-1]


def is_claim(statement: Statement) -> bool:
    """Questions, lone words and the words that only lead into a list assert nothing."""
    text = statement.text
    if text.endswith(("?", "？")):
        return False
    if text.endswith((":", "：")):
        return len(words(text)) > 4 and bool(statement.citations or re.search(r"\d", text))
    fewest = 1 if statement.citations else 3 if is_unspaced(text) else 2
    return len(words(text)) >= fewest


def _spans(block: Block, plain: PlainText) -> Iterator[tuple[int, int]]:
    text = plain.text
    if block.kind == "row":
        yield from [(0, len(text))] if text.strip() else []
        return
    start = 0
    for position, _ in plain.marks:
        # A marker settles what a full stop alone leaves open: "in the U.S.[1] Prices rose".
        capital = _CAPITAL.match(text, position)
        is_stopped = _STOPPED.search(text, max(0, position - 1), position)
        if capital and (is_stopped or "\n" in capital[1]):
            yield from split_prose(text, start, position)
            start = position
    yield from split_prose(text, start)


def _tidy(text: str, block: Block) -> str:
    if block.kind == "row":
        cells = (cell.strip() for cell in text.split("|"))
        text = " | ".join(cell for cell in cells if cell and not _EMPTY_CELL.fullmatch(cell))
    return " ".join(_WRAPPED_UNSPACED.sub("", text).split())


def _covered(found: list[Statement]) -> list[Statement]:
    """A marker at the end of a paragraph covers its uncited sentences, with the next one on."""
    if not found or not (last := found[-1].citations):
        return found
    covering = last
    for index in range(len(found) - 2, -1, -1):
        if own := found[index].citations:
            covering = own if own == last or len(last) > 20 else tuple(dict.fromkeys(own + last))
        else:
            found[index] = replace(found[index], citations=covering)
    return found
