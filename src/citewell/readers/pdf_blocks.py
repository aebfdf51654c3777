"""Gathers the lines of a PDF page into paragraphs and tables."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import median_low

from citewell.readers.inline import Run, joint
from citewell.readers.pdf_lines import Line
from citewell.readers.wrapping import FIELD, ITEM, SENTENCE_END, wrapped

# A page with more is a map or a chart, which has no order to mend.
_MOST_BLOCKS = 300


def blocks_of(lines: list[Line]) -> Iterator[list[Line]]:
    steps = [a.baseline - b.baseline for a, b in pairwise(lines) if a.baseline - b.baseline > 4]
    leading = sorted(steps)[len(steps) // 4] if steps else 0
    groups: list[list[Line]] = []
    for line in lines:
        if groups and _stand_together(groups[-1], line, leading):
            groups[-1].append(line)
        else:
            groups.append([line])
    for group in groups:
        yield from [group] if is_table(group) else _paragraphs(group)


def top_to_bottom(blocks: list[list[Line]]) -> list[list[Line]]:
    """Forms and designed pages draw their parts in any order. Columns keep theirs."""
    if len(blocks) > _MOST_BLOCKS:
        return blocks
    ordered: list[list[Line]] = []
    for block in blocks:
        below = (n for n, other in enumerate(ordered) if _is_above(block, other[0]))
        ordered.insert(next(below, len(ordered)), block)
    return ordered


def _is_above(block: list[Line], line: Line) -> bool:
    first, last = block[0], block[-1]
    overlaps = first.left < line.right and line.left < first.right
    return overlaps and first.baseline >= last.baseline > line.baseline


def _stand_together(group: list[Line], line: Line, leading: float) -> bool:
    last = group[-1]
    step = last.baseline - line.baseline
    if _is_row(line) and _is_row(group[0]):
        return 0 < step < 4 * line.size and line.size < 1.2 * last.size
    if abs(line.size - last.size) > 0.08 * line.size:
        return False
    if _is_row(group[0]) and len(group) > 1 and is_table(group):
        is_wrapped_cell = line.left > group[0].pieces[0].right
        return is_wrapped_cell and 0 < step < 1.5 * line.size
    runs_on = line.text[0].islower() and not SENTENCE_END.search(last.text)
    if _is_row(line) and not runs_on:
        return False
    if step < -line.size:  # the top of the next column
        return runs_on
    usual = min(max(leading, 1.15 * line.size), 2.2 * line.size)
    return step < 1.25 * usual or (runs_on and step < 2.6 * line.size)


def _paragraphs(group: list[Line]) -> Iterator[list[Line]]:
    start = 0
    width = max(line.right - line.left for line in group)
    is_prose = any(wrapped([line.text for line in group])) or len(group) <= 3
    for position, (line, after) in enumerate(pairwise(group), start=1):
        if _ends_paragraph(line, after, width) or not (is_prose or line.text.endswith("-")):
            yield group[start:position]
            start = position
    yield group[start:]


def _ends_paragraph(line: Line, after: Line, width: float) -> bool:
    is_ended = bool(SENTENCE_END.search(line.text))
    if item := ITEM.match(after.text):
        return is_ended or not item[1] or line.right - line.left < 0.85 * width
    if line.is_bold and not after.is_bold and line.right - line.left < 0.85 * width:
        return True
    if FIELD.match(line.text) and FIELD.match(after.text):
        return True
    if after.text[0].islower() and not is_ended:
        return False
    if is_ended and 0.8 * line.size < after.left - line.left < 4 * line.size:
        return True
    next_word = after.text.split()[0] if joint(line.text, after.text) else after.text[0]
    room_needed = (len(next_word) + 1) * (after.right - after.left) / len(after.text)
    return line.right - line.left + room_needed < 0.85 * width or width < 12 * line.size


def _is_row(line: Line) -> bool:
    is_item = len(line.pieces) == 2 and ITEM.match(line.text)
    return len(line.pieces) > 1 and not is_item


def is_table(block: list[Line]) -> bool:
    return _is_row(block[0]) and sum(map(_is_row, block)) >= max(2, len(block) / 3)


def table_rows(block: list[Line]) -> list[list[list[Run]]]:
    """Each piece goes to the column that it overlaps most, so that empty cells keep their place."""
    count = median_low(sorted(len(line.pieces) for line in block)[len(block) // 2 :])
    full = [line.pieces for line in block if len(line.pieces) == count]
    columns = [
        (min(piece.left for piece in column), max(piece.right for piece in column))
        for column in zip(*full, strict=True)
    ]
    rows: list[list[list[Run]]] = []
    for line in block:
        if _is_row(line) or not rows:
            rows.append([[] for _ in columns])
        for piece in line.pieces:
            overlaps = [min(piece.right, right) - max(piece.left, left) for left, right in columns]
            rows[-1][overlaps.index(max(overlaps))] += [Run(" "), *piece.runs]
    return rows
