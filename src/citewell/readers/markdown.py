"""Markdown, with front matter, tables and footnotes."""

import re
from collections.abc import Sequence
from functools import cache
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from citewell.evidence.sources import Document
from citewell.readers.layout import Layout
from citewell.readers.markup import parse_html, write_html

_FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+)[ \t]*\n([\w\"#].*?)\n(?:\1|\.\.\.)[ \t]*(?:\n|$)", re.S
)
_SETTING = re.compile(r"([\w][\w .-]*?) *[:=](?: +(.*)|$)")
_NOTE = re.compile(r"^\[\^([\w-]+)\]:", re.MULTILINE)
_TAG_NAME = re.compile(r"</?([\w-]+)")
_INLINE_TAGS = frozenset(
    "a abbr b big br center cite code del details div em font i img ins kbd li mark ol p q s "
    "samp small span strike strong sub summary sup table td th tr tt u ul var wbr".split()
)


def read_markdown(text: str) -> Document:
    layout = Layout()
    if (front := _FRONT_MATTER.match(text)) and (fields := _front_matter(front[2])):
        for key, value in fields:
            layout.field(key, value)
        text = text[front.end() :]
    write_markdown(layout, text)
    return layout.document("markdown")


def write_markdown(layout: Layout, text: str) -> None:
    if labels := set(_NOTE.findall(text)):
        text = _NOTE.sub(r'\n<a id="note-\1"></a>\\[\1\\]', text)
        text = re.sub(
            r"\[\^([\w-]+)\]",
            lambda m: f'<a href="#note-{m[1]}">\\[{m[1]}\\]</a>' if m[1] in labels else m[0],
            text,
        )
    write_html(layout, parse_html(f"<body>{_parser().render(text)}"))


@cache
def _parser() -> MarkdownIt:
    # Line breaks are kept, so that the layout can tell wrapped prose from one fact a line.
    parser = MarkdownIt("commonmark", {"breaks": True}).enable("table")
    parser.add_render_rule("html_inline", _inline_html)
    return parser


def _inline_html(_renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    """Keeps `List<String>` and `<your name>`, which only look like tags."""
    source = tokens[index].content
    name = _TAG_NAME.match(source)
    return escape(source) if name and name[1].lower() not in _INLINE_TAGS else source


def _front_matter(block: str) -> list[tuple[str, str]]:
    """Each top-level YAML or TOML key, with all that stands under it on one line."""
    fields: list[tuple[str, str]] = []
    for line in block.split("\n"):
        if setting := _SETTING.match(line):
            value = (setting[2] or "").strip()
            fields.append((setting[1], "" if value in (">", "|", ">-", "|-") else value))
        elif fields:
            key, value = fields.pop()
            separator = ", " if line.lstrip().startswith("- ") else " "
            part = line.strip().removeprefix("- ")
            fields.append((key, separator.join(filter(None, [value, part]))))
        elif line.strip() and not line.startswith("#"):
            return []
    return [(key, _unquoted(value)) for key, value in fields]


def _unquoted(value: str) -> str:
    if value.startswith("[") and value.endswith("]"):
        return ", ".join(part.strip(" \"'") for part in value[1:-1].split(","))
    return value[1:-1] if value[:1] in ("'", '"') and value[-1] == value[0] else value
