"""Finds the characters that no font can draw. Typst would leave them out without a word."""

import unicodedata
from collections.abc import Iterable, Iterator
from itertools import islice

import typst

from citewell.errors import InputError

# With more stand-ins than this, the PDF would not be worth reading.
_MOST_MISSING = 100
_NAMED = 3
_JOINER = "\u200d"
_ADVICE = "Install a font that has them, such as one of the Noto fonts, or save as .docx or .html."


def missing_glyphs(texts: Iterable[str], fonts: typst.Fonts) -> list[str]:
    """Each is a character with its accents. Raises InputError if there are too many."""
    used = dict.fromkeys(one for text in texts if not text.isascii() for one in _clusters(text))
    found = _missing([one for one in used if not one.isascii()], typst.Compiler(font_paths=fonts))
    missing = list(islice(found, _MOST_MISSING + 1))
    if len(missing) > _MOST_MISSING:
        raise InputError(
            f"Cannot make a PDF: no font on this machine has over {_MOST_MISSING} of the report's "
            f"characters, such as {_examples(missing)}. {_ADVICE}"
        )
    return missing


def with_stand_ins(text: str, missing: list[str]) -> str:
    if not missing:
        return text
    return "".join(f"[{_code(one)}]" if one in missing else one for one in _clusters(text))


def warning(missing: list[str]) -> str:
    return (
        f"No font was found for {len(missing)} of the report's characters, so the PDF shows their "
        f"Unicode numbers in brackets: {_examples(missing)}. {_ADVICE}"
    )


def _examples(missing: list[str]) -> str:
    named = [f"{_code(one)} {unicodedata.name(one[0], '').lower()}" for one in missing[:_NAMED]]
    return ", ".join(map(str.strip, named))


def _code(cluster: str) -> str:
    return " ".join(f"U+{ord(character):04X}" for character in cluster)


def _clusters(text: str) -> list[str]:
    """A letter and its accents, or joined emoji, must come from one font."""
    clusters: list[str] = []
    for character in text:
        attaches = character == _JOINER or unicodedata.category(character).startswith("M")
        if clusters and (attaches or clusters[-1].endswith(_JOINER)):
            clusters[-1] += character
        else:
            clusters.append(character)
    return clusters


def _missing(clusters: list[str], compiler: typst.Compiler) -> Iterator[str]:
    """Halves the list until each fault stands alone."""
    if not clusters or not (fault := _fault(clusters, compiler)):
        return
    if middle := len(clusters) // 2:
        yield from _missing(clusters[:middle], compiler)
        yield from _missing(clusters[middle:], compiler)
    elif "could not be displayed" in fault:
        yield clusters[0]


def _fault(clusters: list[str], compiler: typst.Compiler) -> str | None:
    """PDF/A forbids a missing glyph, so in that mode Typst does say when it lacks one."""
    try:
        text = " ".join(clusters)
        compiler.compile(b"#sys.inputs.text", sys_inputs={"text": text}, pdf_standards="a-2b")
    except typst.TypstError as error:
        return error.message
    return None
