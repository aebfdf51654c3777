"""Takes the markup and the citations out of one block, and remembers where each stood."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from citewell.recipes.audit import markers
from citewell.recipes.audit.blocks import Block
from citewell.recipes.audit.draft import CHAT_TOKEN, Citation
from citewell.recipes.audit.links import ADDRESS, LINK, cite, is_sentence, unescape
from citewell.recipes.audit.lists import SOURCE_WORDS
from citewell.recipes.audit.references import References

_TAGS = (
    "a b br center cite details div em font i img li mark p small span strong sub summary sup u ul"
)
_TOKEN = re.compile(
    "|".join(
        f"(?P<{name}>{pattern})"
        for name, pattern in {
            "code": r"(?<!`)`{1,2}+[^`]++`{1,2}+",
            "chat": r"\ue200[^\ue200\ue201]*+\ue201|(?:file)?cite(?:\ue202?turn\d++[a-z]++\d++)++"
            r"|【[\d:]++†[^【】]*+】|:?contentReference\[oaicite:\d++\](?:\{index=\d++\})?",
            "hidden": r'<span style="display: ?none">[^<]*+</span>|[\ue200-\ue206]',
            "link": rf"!?{LINK}",
            "anchor": r'<a\s[^<>]*?href="(?P<href>[^"<>]*+)"[^<>]*+>(?P<shown>[^<]*+)</a>',
            "bracketed": markers.BRACKETED,
            "named": r"\[(?P<words>[^\[\]]++)\](?:\[(?P<name>[^\[\]]*+)\])?",
            "bare": rf"<?(?P<address>{ADDRESS})>?",
            "authors": markers.AUTHOR_YEAR,
            "superscript": markers.SUPERSCRIPT,
            "flattened": markers.FLATTENED,
            "tag": rf"</?(?:{_TAGS.replace(' ', '|')})(?:\s[^<>=]*+=[^<>]*+|\s?/)?>",
            "escape": r"\\[!-/:-@\[-`{-~]|&#?\w{1,10};",
            "emphasis": r"\*{2,}+|~~|(?<![\w*])\*(?=\S)|(?<=\S)\*(?!\w)"
            r"|(?<!\w)_{1,2}+(?=[^\W_]++[ _.,])|(?<=[^\s_])_{1,2}+(?!\w)",
        }.items()
    )
)
_EMPHASIS = re.compile(r"\*++|`")
# A link that is shown as a number, a site's name or a word like "source" is no part of a sentence.
_MARKER_LABEL = re.compile(
    rf"(?i)\W*+(?:S?\d{{1,3}}|{SOURCE_WORDS}(?: \d{{1,3}})?|ref|)\W*+|\S*://\S*+"
    r"|[\w-]++(?:\.[\w-]++)*\.(?:com|org|net|gov|edu|io|cn|uk|de|int|info)(?:/\S*+)?"
)
_INTRODUCTION = rf"(?:{SOURCE_WORDS}[*_]*+ ?[:：][*_]*+|see(?: also)?:?|via|cf\.)"
_OPENING = re.compile(rf"(?i)(?:[(（]|\\?\[)\s?(?:{_INTRODUCTION}\s?)?$")
_CLOSING = re.compile(r"(?:,\s?(?:\d{4}|pp?\. ?[\d–-]++))?\s?(?:[)）]|\\?\])")
_BETWEEN = re.compile(r"[\s,;，；、]{0,4}+(?:and\s)?")
_ANNOUNCED = re.compile(rf"(?i)(?:^|(?<=[.!?。|\n]))[\s*_]*+{_INTRODUCTION}\s?$")
_ATTRIBUTED = re.compile(r"(?i)\baccording to\s$")
_AFTER_STOP = re.compile(r"""[.!?。！？][*_"'”’)]*+\s*+$""")
_NEW_SENTENCE = re.compile(r"[*_]*+\.?(?:\s*+$|\s++[A-Z|])")
_LOOKBACK = 40


@dataclass(frozen=True)
class _Edit:
    """Puts `shown` in the place of a span."""

    start: int
    end: int
    shown: str = ""
    citations: Sequence[Citation] = ()


@dataclass(frozen=True)
class PlainText:
    text: str
    # The offsets in `text` at which citations stood, in order.
    marks: list[tuple[int, Sequence[Citation]]]
    # The offsets in `text` at which each further line of the block starts.
    breaks: list[int]

    def lines_before(self, offset: int) -> int:
        return bisect_right(self.breaks, offset)


def plain_text(block: Block, references: References, flattened: bool = False) -> PlainText:
    """`flattened` says that the report's raised numbers have become ordinary digits."""
    edits: list[_Edit] = []
    position = 0
    while match := _TOKEN.search(block.text, position):
        edit = _edit(match, block, references, flattened)
        edits.extend([edit] if edit else [])
        position = edit.end if edit else match.start() + 1
    return _apply(block.text, _group(block.text, edits))


def _edit(
    match: re.Match[str], block: Block, references: References, flattened: bool
) -> _Edit | None:
    """None if the match turns out to be ordinary text."""
    kind, (start, end) = match.lastgroup, match.span()
    if kind in ("link", "anchor", "bare"):
        return _link(match)
    if kind == "named":
        return _named_link(match, references, block.line)
    if kind in ("bracketed", "superscript", "authors", "flattened"):
        wanted = kind != "flattened" or flattened
        citations = _marker(match, block, references) if wanted else []
        return _Edit(start, end, "", citations) if citations else None
    if kind == "chat":
        return _Edit(start, end, "", [Citation(CHAT_TOKEN)] if _is_citation_token(match[0]) else [])
    shown = {"code": match[0].strip("`"), "escape": unescape(match[0])}.get(kind or "", "")
    return _Edit(start, end, " " if match[0].startswith("<br") else shown)


def _is_citation_token(token: str) -> bool:
    return not token.startswith("\ue200") or "cite" in token


def _marker(match: re.Match[str], block: Block, references: References) -> list[Citation]:
    if match.lastgroup == "authors":
        return markers.authored(match, references)
    if match["note"]:
        return markers.labelled(match["note"], references, block.line)
    numbers = match["numbers"] or match["raised"] or match[0]
    citations = markers.numbered(numbers, references, block.line)
    is_known = not any(citation.leads_nowhere for citation in citations)
    if match.lastgroup == "flattened":
        is_marker = markers.is_flattened_marker(match, is_known, block.kind == "paragraph")
        return citations if is_marker else []
    return citations if is_known or match["numbers"] else []


def _link(match: re.Match[str]) -> _Edit:
    after_word = match.string[max(0, match.start() - 1) : match.start()].isalnum()
    if match[0].startswith("![") and not after_word:
        return _Edit(*match.span())
    start = match.start() + match[0].startswith("!")
    shown = _words(match["label"] or match["shown"] or "")
    citation = cite(match["address"] or match["target"] or match["href"] or "", shown)
    return _Edit(start, match.end(), shown, [citation] if citation else [])


def _named_link(match: re.Match[str], references: References, line: int) -> _Edit | None:
    citations = references.by_label(match["name"] or match["words"], line)
    return _Edit(*match.span(), _words(match["words"]), citations) if citations else None


def _words(label: str) -> str:
    label = _EMPHASIS.sub("", unescape(label))
    return "" if len(label) < 300 and _MARKER_LABEL.fullmatch(label) else label


def _group(text: str, edits: list[_Edit]) -> list[_Edit]:
    """Joins neighbouring citations, and drops the brackets and words that only present them."""
    runs: list[list[_Edit]] = []
    for edit in edits:
        last = runs[-1][-1] if runs else None
        joins = last and last.citations and edit.citations
        if last and joins and _BETWEEN.fullmatch(text, last.end, edit.start):
            runs[-1].append(edit)
        else:
            runs.append([edit])
    grouped: list[_Edit] = []
    for run in runs:
        for edit in _as_aside(text, run) if run[0].citations else run:
            while grouped and grouped[-1].end > edit.start and not grouped[-1].citations:
                grouped.pop()
            grouped.append(edit)
    return grouped


def _as_aside(text: str, run: list[_Edit]) -> list[_Edit]:
    """One edit for a run of citations that stands outside the sentence's grammar."""
    start, end = run[0].start, run[-1].end
    window = max(0, start - _LOOKBACK)
    citations = [citation for edit in run for citation in edit.citations]
    has_words = any(edit.shown for edit in run)
    opening, closing = _OPENING.search(text, window, start), _CLOSING.match(text, end)
    if opening and closing:
        return [_Edit(opening.start(), closing.end(), "", citations)]
    stands_alone = _NEW_SENTENCE.match(text, end) is not None
    if stands_alone and (announced := _ANNOUNCED.search(text, window, start)):
        return [_Edit(announced.start(), end + text.startswith(".", end), "", citations)]
    if not has_words and text.startswith(", ", end):
        attributed = _ATTRIBUTED.search(text, window, start)
        if attributed:
            return [_Edit(attributed.start(), end + 2, " ", citations)]
    follows_sentence = stands_alone and _AFTER_STOP.search(text, window, start)
    if follows_sentence and not is_sentence(run[-1].shown + text[end : end + 1]):
        return [_Edit(start, end + text.startswith(".", end), "", citations)]
    return run if has_words else [_Edit(start, end, "", citations)]


def _apply(raw: str, edits: list[_Edit]) -> PlainText:
    pieces: list[str] = []
    marks: list[tuple[int, Sequence[Citation]]] = []
    breaks: list[int] = []
    length = position = 0
    for edit in [*edits, _Edit(len(raw), len(raw))]:
        start = max(position, edit.start)
        kept, shown = raw[position:start], edit.shown
        breaks += [length + index + 1 for index, letter in enumerate(kept) if letter == "\n"]
        if edit.citations and not shown:
            kept = kept.rstrip()
            shown = " " if _joins_words(kept, raw[edit.end : edit.end + 1]) else ""
        end = length + len(kept)
        _clamp(breaks, end)
        breaks += [end + len(shown)] * raw.count("\n", start, edit.end)
        if edit.citations:
            marks.append((end + len(edit.shown), edit.citations))
        pieces += [kept, shown]
        length, position = end + len(shown), edit.end
    return PlainText("".join(pieces), marks, breaks)


def _joins_words(before: str, after: str) -> bool:
    return after.isalnum() and after.isascii() and before[-1:].isascii()


def _clamp(breaks: list[int], end: int) -> None:
    """Line breaks in space that was trimmed now stand at the end of the text."""
    for index in range(len(breaks) - 1, -1, -1):
        if breaks[index] <= end:
            return
        breaks[index] = end
