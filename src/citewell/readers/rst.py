"""reStructuredText. Docutils is too slow for a folder, and rejects the markup of Sphinx."""

import re
import textwrap

from citewell.evidence.sources import Document
from citewell.readers import rst_tables
from citewell.readers.inline import Run, join_lines
from citewell.readers.layout import Layout
from citewell.readers.plain import header_fields
from citewell.readers.rst_inline import inline_runs

_ADORNMENT = re.compile(r"""([-=~^"'`#*+_.:<>])\1{2,}$""")
_ITEM = re.compile(r"(?:[-*+•]|\(?(?:(\d{1,3})|#|[a-z])[.)])(?: +|$)")
_FIELD = re.compile(r":([^:`]+):(?: +|$)")
_DIRECTIVE = re.compile(r"\.\. +([\w:-]+?) ?::(?: +|$)")
_NOTE = re.compile(r"\.\. +\[#?([\w.*-]*)\](?: +|$)")
_NOTES = re.compile(r"^\.\. +\[#?([\w.-]+)\]((?:.*)(?:\n +\S.*)*)", re.MULTILINE)
_TARGETS = re.compile(r"^ *\.\. +_`?([^:`\n]+)`?:(?:\s+(\w+://\S+))?", re.MULTILINE)
_SUBSTITUTIONS = re.compile(r"^ *\.\. +\|([^|\n]+)\| +replace:: +([^|\n]+)", re.MULTILINE)
_CODE = frozenset("code code-block sourcecode doctest parsed-literal math productionlist".split())
_REFERENCE = re.compile(r"(?::[\w+.:-]+:`[^`<]+`(?:,? and |, )?)+")
_UNSEEN = frozenset(
    "contents highlight image include index literalinclude meta raw toctree sectnum role "
    "currentmodule default-role".split()
)
_CONTAINERS = frozenset("figure container only class tab-set".split())
_TITLED = frozenset("admonition topic sidebar rubric table list-table csv-table tab".split())


def read_rst(text: str) -> Document:
    lines = [line.rstrip() for line in text.expandtabs().strip("\n").split("\n")]
    writer = _Writer(text)
    head = lines[: _paragraph_end(lines, 0)]
    if fields := header_fields(head):
        for key, value in fields:
            writer.layout.field(key, writer.inline(value.rstrip(",")))
        lines = lines[len(head) :]
    writer.write(lines)
    return writer.layout.document("rst")


class _Writer:
    """Each method for a kind of block writes the one at `at`, and returns where it ends."""

    def __init__(self, text: str) -> None:
        self.layout = Layout()
        self._targets = {name.lower(): address for name, address in _TARGETS.findall(text)}
        self._targets |= {f"[{label}]": note.strip() for label, note in _NOTES.findall(text)}
        self._targets |= {f"|{name}|": shown for name, shown in _SUBSTITUTIONS.findall(text)}
        self._heading_styles: list[tuple[str, bool]] = []
        self._item: tuple[int | None, int] | None = None
        self._depth = 0

    def inline(self, text: str) -> list[Run]:
        return inline_runs(text, self._targets)

    def write(self, lines: list[str]) -> None:
        at = 0
        while at < len(lines):
            at = self._block(lines, at) if lines[at] else at + 1

    def _block(self, lines: list[str], at: int) -> int:
        line = lines[at]
        if line[0] == " ":
            body, end = _indented(lines, at)
            self.write(body)
            return end
        if line == ".." or line.startswith((".. ", "__ ")):
            return self._explicit(lines, at)
        if after := self._heading(lines, at) or self._table(lines, at):
            return after
        if item := _ITEM.match(line):
            return self._list_item(lines, at, item)
        if field := _FIELD.match(line):
            body, end = _indented(lines, at + 1)
            self.layout.field(field[1], self.inline(join_lines([line[field.end() :], *body])))
            return end
        return self._paragraph(lines, at)

    def _heading(self, lines: list[str], at: int) -> int | None:
        first, second, third = [*lines[at : at + 3], "", ""][:3]
        has_overline = bool(_ADORNMENT.match(first))
        if has_overline and not (second and third == first):
            return at + 1  # a rule between sections
        if not has_overline and not _ADORNMENT.match(second):
            return None
        style = ((first if has_overline else second)[0], has_overline)
        if style not in self._heading_styles:
            self._heading_styles.append(style)
        level = self._heading_styles.index(style) + 1
        self.layout.heading(self.inline(second if has_overline else first), level)
        return at + 2 + has_overline

    def _table(self, lines: list[str], at: int) -> int | None:
        if rst_tables.GRID_BORDER.match(lines[at]):
            end = _paragraph_end(lines, at)
            self._rows(rst_tables.grid_rows(lines[at:end]))
            return end
        if rst_tables.SIMPLE_BORDER.match(lines[at]):
            for end in range(at + 2, len(lines) + 1):
                if rst_tables.SIMPLE_BORDER.match(lines[end - 1]) and not any(lines[end : end + 1]):
                    self._rows(rst_tables.simple_rows(lines[at:end]))
                    return end
        return None

    def _rows(self, rows: list[list[str]], heads: int | None = None) -> None:
        self.layout.table(([self.inline(cell) for cell in row] for row in rows), heads)

    def _list_item(self, lines: list[str], at: int, item: re.Match[str]) -> int:
        end = _indented(lines, at + 1)[1]
        rest = lines[at + 1 : end]
        indent = min([item.end(), *(len(line) - len(line.lstrip()) for line in rest if line)])
        self._item = (int(item[1]) if item[1] else None, self._depth)
        self._depth += 1
        self.write([lines[at][item.end() :], *(line[indent:] for line in rest)])
        self._depth -= 1
        self._item = None
        return end

    def _paragraph(self, lines: list[str], at: int) -> int:
        end = _paragraph_end(lines, at)
        if lines[at].startswith(">>>"):
            self.layout.code("\n".join(lines[at:end]))
            return end
        if end > at + 1 and lines[at + 1][0] == " " and not self._item:
            end = at + 1  # a term, with its definition below
        text = join_lines([line.removeprefix("| ") for line in lines[at:end]])
        opens_code = text.endswith("::")
        shown = self.inline(re.sub(r"(?:^|\s)::$|:$", "", text) if opens_code else text)
        if self._item:
            self.layout.item(shown, *self._item)
            self._item = None
        else:
            self.layout.paragraph(shown)
        if opens_code:
            code, end = _indented(lines, end)
            self.layout.code("\n".join(code))
        return end

    def _explicit(self, lines: list[str], at: int) -> int:
        """A directive or a footnote. Comments and link targets show nothing."""
        body, end = _indented(lines, at + 1)
        if note := _NOTE.match(lines[at]):
            self.write([f"[{note[1] or '*'}] {lines[at][note.end() :]}", *body])
        elif (directive := _DIRECTIVE.match(lines[at])) and directive[1] not in _UNSEEN:
            self._directive(directive[1].lower(), lines[at][directive.end() :], body)
        return end

    def _directive(self, name: str, argument: str, body: list[str]) -> None:
        options: dict[str, str] = {}
        while body and (option := _FIELD.match(body[0])):
            more, end = _indented(body, 1)
            options[option[1]] = join_lines([body[0][option.end() :], *more])
            body = body[end:]
        if name in _CODE:
            self.layout.code("\n".join([argument, *body] if name == "math" else body))
            return
        if name not in _TITLED and not any(body) and _REFERENCE.fullmatch(argument):
            return  # it only points into other documentation, by a label that readers never see
        if name in _TITLED:
            self.layout.paragraph(self.inline(argument))
        elif name not in _CONTAINERS:
            body = [f"{name.rpartition(':')[2].capitalize()}: {argument}", *body]
        if name == "list-table":
            rows = rst_tables.list_rows(textwrap.dedent("\n".join(body)).split("\n"))
            count = options.get("header-rows", "")
            is_bold = rows[:1] and all(cell.strip().startswith("**") for cell in rows[0])
            self._rows(rows, int(count) if count.isdecimal() else int(bool(is_bold)))
        elif name == "csv-table":
            self._rows(rst_tables.csv_rows([options.get("header", ""), *body]))
        else:
            self.write(body)


def _paragraph_end(lines: list[str], at: int) -> int:
    return next((n for n in range(at, len(lines)) if not lines[n]), len(lines))


def _indented(lines: list[str], at: int) -> tuple[list[str], int]:
    """The indented lines from `at` on, moved to the margin, and where they end."""
    end = next((n for n in range(at, len(lines)) if lines[n][:1].strip()), len(lines))
    block = lines[at:end]
    indent = min((len(line) - len(line.lstrip(" ")) for line in block if line), default=0)
    return [line[indent:] for line in block], end
