"""Bytes to characters, in any common encoding."""

import codecs
import re
from contextlib import suppress

# UTF-32 comes first, because its little-endian mark begins with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
# Without the code pages of mainframes and the like, which win on short texts by chance.
_COMMON = (
    "cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 cp1258 cp874 cp932 cp949 gb18030 big5 "
    "euc-jp iso-2022-jp koi8-r iso-8859-2 iso-8859-5 mac-roman mac-cyrillic cp850 cp866 utf-16-le "
    "utf-16-be"
).split()
_DOUBLE_BYTE = ("cp932", "gb18030", "big5", "euc-jp", "cp949")
_NOT_WESTERN = re.compile(
    # What other code pages look like when read as Windows-1252:
    r"""
    \ufffd | [ðþý].*[ðþý] | [a-z][À-ÖØ-ÞŽ]        # gaps, rare letters, capitals inside words
    | [À-ÿ]{4} | [¡-¿]{3} | [^\x00-\x7f]{6}       # long runs of accents or signs
    | [^\W\d][¡-¬¯-³¶¸¹¼-¿ƒ†‡ˆ‰‹›˜]+[^\W\d]       # signs inside words
    | [‘’“”][\w‘’“”–—]?[‘’“”–—][^\x00-\x7f] | [‘’“”]\w[‘’“”][†‡ˆ‰‹›˜ƒ]
    """,
    re.VERBOSE,
)
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_SAMPLE = 65536
_SURE = 0.2


def decode(data: bytes, encoding: str | None = None) -> str:
    """The text of `data`. `encoding` is what a header declared, which is often wrong."""
    if certain := unicode_encoding(data):
        return data.decode(certain, "replace")
    if not (data.isascii() and b"\x1b$" in data):  # ISO-2022 looks like ASCII
        with suppress(UnicodeDecodeError):
            return data.decode()
    if encoding:
        with suppress(LookupError, ValueError):
            name = codecs.lookup(encoding).name
            if not name.startswith("utf"):
                return data.decode("cp1252" if name in ("ascii", "iso8859-1") else name)
    return data.decode(_guess(data), "replace")


def without_colours(text: str) -> str:
    """A log as a terminal showed it."""
    return _COLOUR_CODE.sub("", text)


def unicode_encoding(data: bytes) -> str | None:
    """The encoding that a byte order mark, or the zero bytes of UTF-16, give away."""
    for mark, name in _MARKS:
        if data.startswith(mark):
            return name
    even, odd = data[0:4096:2].count(0), data[1:4096:2].count(0)
    if max(even, odd) > max(1, min(len(data), 4096) // 50, 4 * min(even, odd)):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _guess(data: bytes) -> str:
    damaged = data.decode("utf-8", "replace")
    if len(damaged) - len(damaged.encode("ascii", "ignore")) > 4 * damaged.count("\ufffd"):
        return "utf-8"
    import chardet

    # Only the lines that differ between encodings, however late in the file they come.
    lines = b"\n".join(line for line in data.splitlines() if not line.isascii())
    sample = (data if b"\0" in data or not lines else lines)[:_SAMPLE]
    guesses = chardet.detect_all(
        sample, ignore_threshold=True, include_encodings=_COMMON, prefer_superset=True
    )
    names = [guess["encoding"].lower() for guess in guesses if guess["encoding"]]
    if names and guesses[0]["confidence"] >= _SURE:
        return names[0]
    # Statistics need more text than a short note has, so the commonest cases win a close call.
    if not _NOT_WESTERN.search(sample.decode("cp1252", "replace")):
        return "cp1252"
    if not names:
        return "utf-16-le" if b"\0" in sample else "cp1252"
    if names[0] == "windows-1252":
        return next((name for name in names if name in _DOUBLE_BYTE), names[0])
    return names[0]
