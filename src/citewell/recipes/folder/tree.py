"""A guideline as a tree of headings, list items and sentences, in plain words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(\w[\w -]*:.*?)\n---[ \t]*$", re.DOTALL | re.MULTILINE)
_TITLE_FIELD = re.compile(r"""^title: *["']?(.+?)["']? *$""", re.IGNORECASE | re.MULTILINE)
_TIGHT_HEADING = re.compile(r"^ *(#{1,6})(?=[^\W\d_]\S* |[^\W\d_a-z])", re.MULTILINE)
_BULLET = re.compile(r"^([ \t]*)(?:[•◦▪‣·●][ \t]*|[–—][ \t]+)", re.MULTILINE)
_BOLD_LINE = re.compile(r"^(\*\*|__)[^*_\n]+\1:?$")
_CHECKBOX = re.compile(r"^\[[ xX]\] ")
_FIELD = re.compile(r"\w[\w ]{1,24}: ")
_LABEL_WORDS = 4
# A label ("Outline:", or a bold line) ranks below every heading, and a list item below both.
_LABEL_LEVEL = 7


@dataclass
class Node:
    text: str
    kind: Literal["heading", "label", "item", "text"]
    level: int
    children: list["Node"] = field(default_factory=list)

    def descendants(self) -> Iterator["Node"]:
        for child in self.children:
            yield child
            yield from child.descendants()

    def of_kind(self, kind: str) -> list["Node"]:
        return [child for child in self.children if child.kind == kind]


def parse_tree(markdown: str) -> Node:
    path = [Node("", "heading", 0)]
    for node in _nodes(_tidied(markdown)):
        while path[-1].level >= node.level:
            path.pop()
        path[-1].children.append(node)
        if node.kind != "text":
            path.append(node)
    return path[0]


def _tidied(markdown: str) -> str:
    """Mends what people type and Markdown does not allow."""
    text = _BULLET.sub(r"\1- ", _TIGHT_HEADING.sub(r"\1 ", markdown))
    if front := _FRONT_MATTER.match(text):
        title = _TITLE_FIELD.search(front[1])
        return (f"Title: {title[1]}\n" if title else "") + text[front.end() :]
    return text


def _nodes(markdown: str) -> Iterator[Node]:
    # Indented text is an outline far more often than it is code.
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("code")
    tokens = parser.parse(markdown)
    depth = 0
    for position, token in enumerate(tokens):
        depth += {"list_item_open": 1, "list_item_close": -1}.get(token.type, 0)
        if token.type != "inline" or not (lines := _lines(token)):
            continue
        opener = tokens[position - 1]
        if opener.type == "heading_open":
            yield Node(" ".join(lines), "heading", int(opener.tag[1]))
        elif tokens[position - 2].type == "list_item_open":
            yield Node(_CHECKBOX.sub("", " ".join(lines)), "item", _LABEL_LEVEL + depth)
        elif opener.type != "th_open":
            yield from _paragraph(lines, token.content.split("\n")[0].strip(), depth)


def _paragraph(lines: list[str], first_as_typed: str, depth: int) -> Iterator[Node]:
    """Wrapped lines are joined, but a label or a "Key: value" line stands alone."""
    nodes: list[Node] = []
    for line in lines:
        is_label = line.endswith(":") and len(line.split()) <= _LABEL_WORDS and line[0].isupper()
        if not depth and (is_label or (not nodes and _BOLD_LINE.match(first_as_typed))):
            nodes.append(Node(line.rstrip(":"), "label", _LABEL_LEVEL))
        elif nodes and nodes[-1].kind == "text" and not _FIELD.match(line):
            nodes[-1].text += f" {line}"
        else:
            nodes.append(Node(line, "text", _LABEL_LEVEL + depth + 1))
    yield from nodes


def _lines(inline: Token) -> list[str]:
    """A link is followed by its target in angle brackets. What is struck out is left out."""
    text, target, struck = "", "", False
    for token in inline.children or ():
        if token.type in ("s_open", "s_close"):
            struck = token.type == "s_open"
        elif token.type in ("text", "code_inline") and not struck:
            text += token.content
        elif token.type in ("softbreak", "hardbreak"):
            text += "\n"
        elif token.type == "link_open":
            target = str(token.attrs["href"])
        elif token.type == "link_close":
            text += f" <{target}>"
    return [" ".join(line.split()) for line in text.split("\n") if line.strip()]
