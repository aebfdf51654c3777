"""Text as the terms by which it is indexed and compared."""

import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff"
_UNSPACED_START = re.compile(f"[{_UNSPACED}]")
# Numbers keep their inner points ("3.12"), and Indic words their vowel signs.
_WORD = re.compile(
    rf"[{_UNSPACED}]+|\d+(?:[.,]\d+)+|(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+"
)
_ACCENT = re.compile("[\u0300-\u036f]")
_THOUSANDS = re.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?")

STOP_WORDS = frozenset(
    """a about after all also am an and any are as at be because been before being between both
    but by can could d did do does doing during each for from had has have having he her here hers
    him his how i if in into is it its itself ll many me might much must my of on or other our out
    over own re s shall she should so some such t than that the their them then there these they
    this those through to too under until up ve very was we were what when where whether which
    while who whom whose why will with would you your""".split()
)

# Forms of one word that a stemmer cannot bring together, each group led by the one that stays.
_IRREGULAR = {
    form: group.split()[0]
    for group in """birth born, death die dies died dying dead, bury burial, lead led, run ran,
    write wrote written, build built, win won, pay paid, sell sold, buy bought, make made,
    begin began begun, take took taken, give gave given, hold held, keep kept, choose chose chosen,
    teach taught, sing sang sung, speak spoke spoken, know knew known, send sent, spend spent,
    lose lost, meet met, grow grew grown, add added adding, child children, woman women""".split(
        ","
    )
    for form in group.split()
}

_REMEMBERED_LENGTH = 40
_MOST_REMEMBERED = 100_000

# With no cache of its own, which behind that of `stem` would only cost time.
_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()


def words(text: str) -> list[str]:
    """Lower-case words without accents. Scripts written without spaces give character pairs."""
    if text.isascii():
        return _WORD.findall(text.lower())
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text))
    found: list[str] = []
    for word in _WORD.findall(unicodedata.normalize("NFC", bare).casefold()):
        if len(word) > 2 and _UNSPACED_START.match(word):
            found.extend(word[index : index + 2] for index in range(len(word) - 1))
        else:
            found.append(word)
    return found


def terms(text: str) -> list[str]:
    """The stems of the words that carry meaning, in order."""
    return spaced_terms(text).split()


def spaced_terms(text: str) -> str:
    """The same as one string, which is how an index takes them."""
    return "".join(map(_known_terms.__getitem__, text.split()))


class _KnownTerms(dict[str, str]):
    """The terms of what stands between two spaces. Nearly all of a text has been seen before."""

    def __missing__(self, piece: str) -> str:
        spaced = "".join([f"{stem(word)} " for word in words(piece) if word not in STOP_WORDS])
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        if len(piece) <= _REMEMBERED_LENGTH:
            self[piece] = spaced
        return spaced


_known_terms = _KnownTerms()


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    if _THOUSANDS.fullmatch(word):
        return word.replace(",", "")
    with _stemmer_lock:
        return str(_stemmer.stemWord(_IRREGULAR.get(word, word)))


def is_unspaced(text: str) -> bool:
    """Whether the text has Chinese, Japanese, Korean or Thai in it."""
    return _UNSPACED_START.search(text) is not None
