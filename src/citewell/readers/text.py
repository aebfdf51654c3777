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
_WESTERN_ALPHABETS = (
    "àâæçéèêëîïôœùûüÿ äöüßé áéíñóúü áàâãçéêíóôõúü àèéìíòóù æøåéäö áðéíóúýþæö àçèéíïòóúü".split()
)
# Another code page read as Windows-1252 gives long runs of accents, or symbols inside words.
_NOT_WESTERN = re.compile(r"[À-ÿ]{4}|[^\W\d][¡-¬¯-³¶¸¹¼-¿ƒ†‡ˆ‰‹›˜]+[^\W\d]|[^\x00-\x7f]{6}")
_SAMPLE = 65536


def decode(data: bytes, encoding: str | None = None) -> str:
    """The text of `data`. `encoding` is what a header declared, which is often wrong."""
    if certain := unicode_encoding(data):
        return data.decode(certain, "replace")
    if not (encoding and data.isascii() and b"\x1b" in data):  # ISO-2022 looks like ASCII
        with suppress(UnicodeDecodeError):
            return data.decode()
    if encoding:
        with suppress(LookupError, ValueError):
            name = codecs.lookup(encoding).name
            if not name.startswith("utf"):
                return data.decode("cp1252" if name in ("ascii", "iso8859-1") else name)
    return data.decode(_guess(data), "replace")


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
    sample = b"\n".join(line for line in data.splitlines() if not line.isascii())[:_SAMPLE]
    # Statistics need more text than a short note has, so the commonest case is tested outright.
    if _is_western(sample.decode("cp1252", "replace")):
        return "cp1252"
    from charset_normalizer import from_bytes

    best = from_bytes(data).best()
    return best.encoding if best else "cp1252"


def _is_western(text: str) -> bool:
    if "\ufffd" in text or _NOT_WESTERN.search(text):
        return False
    accented = [c for c in text.lower() if c.isalpha() and not c.isascii() and c not in "ªºµ"]
    if len(accented) > max(3, len(re.findall("[a-zA-Z]", text))):
        return False
    # Rare accents are names from several languages; frequent ones must fit a single alphabet.
    if set(accented) <= set("àáâãäåæçèéêëíîïñóôöøúüß") and len(accented) <= 12:
        return True
    return any(
        sum(letter in alphabet for letter in accented) >= 0.9 * len(accented)
        for alphabet in _WESTERN_ALPHABETS
    )
