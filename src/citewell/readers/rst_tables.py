"""The four ways to write a table in reStructuredText, as rows of cells."""

import csv
import re
from itertools import pairwise

from citewell.readers.inline import join_lines

GRID_BORDER = re.compile(r"\+(?:[-=]+\+)+$")
SIMPLE_BORDER = re.compile(r"=+(?: +=+)+$")


def grid_rows(lines: list[str]) -> list[list[str]]:
    borders = [line for line in lines if GRID_BORDER.match(line)]
    edges = sorted({n for line in borders for n, mark in enumerate(line) if mark == "+"})
    rows: list[list[list[str]]] = []
    for line in lines:
        if line.startswith("+"):
            rows.append([[] for _ in edges[1:]])
            continue
        walls = [edge for edge in edges if line[edge : edge + 1] in ("|", "+")]
        if line.count("|") == len(edges):  # wide characters shift the walls
            walls = [n for n, mark in enumerate(line) if mark == "|"]
        columns = walls if len(walls) == len(edges) else edges
        for left, right in pairwise(walls):
            if (text := line[left + 1 : right]).strip("-=") or not text:
                rows[-1][columns.index(left)].append(text)
    return [[join_lines(cell) for cell in row] for row in rows]


def simple_rows(lines: list[str]) -> list[list[str]]:
    starts = [column.start() for column in re.finditer("=+", lines[0])]
    rows: list[list[str]] = []
    for line in lines:
        if line.strip("-= "):
            cells = [line[left:right].strip() for left, right in pairwise([*starts, len(line)])]
            if cells[0] or not rows:
                rows.append(cells)
            else:
                rows[-1] = [join_lines(pair) for pair in zip(rows[-1], cells, strict=True)]
    return rows


def list_rows(lines: list[str]) -> list[list[str]]:
    rows: list[list[str]] = []
    cell_column = 2
    for line in filter(None, lines):
        if row := re.match(r"[*-](?: +|$)", line):
            rows.append([])
            cell_column = max(2, row.end())
            line = " " * row.end() + line[row.end() :]
        if rows and re.match(r"[*-](?: |$)", line[cell_column:]) and line[:cell_column].isspace():
            rows[-1].append(line[cell_column + 1 :])
        elif rows and rows[-1]:
            rows[-1][-1] = join_lines([rows[-1][-1], line])
    return rows


def csv_rows(lines: list[str]) -> list[list[str]]:
    return list(csv.reader((f"{line}\n" for line in lines), skipinitialspace=True))
