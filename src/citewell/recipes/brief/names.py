"""Finds competitors' names in a text, and tells them from names that only look like them."""

import re
import unicodedata
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import cache

from citewell.evidence.words import is_unspaced, stem, terms
from citewell.recipes.brief.cues import STREET
from citewell.recipes.brief.vocabulary import BESIDE, COMMON, FIRMS, LEGAL, TIERS

MAX_NAME = 100

_TIER = re.compile(r"(?: [A-Z]\w*){1,2} (?:plan|tier|edition|subscription|membership)s?\b")
_WORD = r"[A-ZÀ-Þ][\w'’]*"
_AFTER = re.compile(rf"(?:(?: & | of |[ -]){_WORD})+|\+|-\w+| \d{{1,3}}(?=$| is\b| [a-z]+[^r ]s\b)")
_BEFORE = re.compile(rf"(?:(?<![\w'’]){_WORD}(?: & |[ -]))+$")
_HOUSE_NUMBER = re.compile(r"(?:\b[Aa]t|:) \d{1,4}[a-z]?,? $")
_BEFORE_STREET = re.compile(r"(?:\b(?i:on|in|off|at|to|of)|\d[a-z]?,?|:) $")
_STREET = re.compile(rf"{STREET}$", re.IGNORECASE)
_LOWER_CASE = re.compile(r"(?<= )[a-z]+(?=[ ,;]|\.\s)")
_PROPER = re.compile(r"(?<=[a-z,] )[A-Z]\w+")
_PIECES = re.compile(r"[^\W_]+[+#]*|&")
_HOST_AFFIXES = ("the", "get", "try", "use", "hq", "app", "online")
_LONGEST_RUN = 60
_ROOT = 4


@dataclass(frozen=True)
class Mention:
    """With `is_lookalike`, the span is a longer name that has the competitor's in it."""

    competitor: str
    start: int
    end: int
    is_lookalike: bool = False


class Names:
    """`market` is the topic and the area, whose words a firm may add: "Blue Fern Coffee"."""

    def __init__(self, competitors: Sequence[str], market: str) -> None:
        self.competitors = tuple(competitors)
        self._market = frozenset(terms(market))
        # In "coffee shops", the firms are shops, and coffee is what they sell.
        self._trades = terms(" ".join(re.findall(r"\w+s\b", market)))
        self._firm_nouns = FIRMS.union(self._trades)
        self._maker: str | None = None
        # How a page writes a word within a sentence tells whether it is a name.
        self._proper: frozenset[str] = frozenset()
        self._lower_case: frozenset[str] = frozenset()
        self._spellings = [(name, _pattern(_core(name)), True) for name in competitors]

    def on_page(self, text: str) -> "Names":
        """A page that gives a name in full may go on to call "Blue Fern Coffee" "Blue Fern"."""
        names = copy(self)
        names._spellings = list(self._spellings)
        names._proper = frozenset(terms(" ".join(_PROPER.findall(text))))
        names._lower_case = frozenset(terms(" ".join(_LOWER_CASE.findall(text)))) - names._proper
        shortened = [self._shortened(name) for name in self.competitors]
        for (name, pattern, _), short in zip(self._spellings, shortened, strict=True):
            is_new = short != _core(name) and shortened.count(short) == 1
            if is_new and short and pattern.search(_folded(text)):
                names._spellings.append((name, _pattern(short), False))
        return names

    def of_maker(self, competitor: str | None) -> "Names":
        """On a firm's own page, "Pulse Pro" is its product and no other firm."""
        names = copy(self)
        names._maker = competitor
        return names

    def mentions(self, text: str) -> list[Mention]:
        """In order. Where two names overlap, the longer one is meant."""
        folded = _folded(text)
        found = [
            (match, name, is_full)
            for name, pattern, is_full in self._spellings
            for match in pattern.finditer(folded)
            if not match[0].islower() or (is_full and match[0] == _folded(name))
        ]
        kept: list[Mention] = []
        for match, name, is_full in sorted(found, key=lambda item: -len(item[0][0])):
            if all(match.end() <= other.start or other.end <= match.start() for other in kept):
                kept.append(self._mention(text, name, *match.span(), is_full))
        firms = (mention for mention in kept if not _is_address(text, mention))
        return sorted(firms, key=lambda mention: mention.start)

    def sole(self, text: str) -> str | None:
        """The competitor that the text names, if it names no other and no look-alike."""
        named = {None if m.is_lookalike else m.competitor for m in self.mentions(text)}
        return named.pop() if len(named) == 1 else None

    def without(self, text: str) -> str:
        """A firm called "Price Cutters" must not make a price of every sentence."""
        for mention in reversed(self.mentions(text)):
            text = f"{text[: mention.start]}it{text[mention.end :]}"
        return text

    def of_host(self, host: str) -> str | None:
        """The competitor whose name a site has: `blue-fern.example`, `getbluefern.example`."""
        labels = {label.replace("-", "") for label in host.split(".")[:-1]}
        whole = {name: "".join(_core(name)).replace("&", "and") for name in self.competitors}
        if exact := [name for name, joined in whole.items() if joined in labels]:
            return exact[0]
        extras = (*_HOST_AFFIXES, *self._market)
        near = [
            name
            for name, joined in whole.items()
            for label in labels
            if joined in label and stem(label.replace(joined, "", 1)) in extras
        ]
        return near[0] if len(near) == 1 else None

    def is_kind(self, label: str) -> bool:
        """Whether a label is the market's own word for a firm, such as "Gym"."""
        return bool(terms(label)) and self._market.issuperset(terms(label))

    def is_firm_noun(self, word: str) -> bool:
        """Whether a firm can be called this: "gym" in a brief on gyms, and "chain" in any."""
        return stem(word.lower()) in self._firm_nouns

    def is_proper(self, text: str) -> bool:
        """Whether the page gives these words a capital even where they open no sentence."""
        return self._proper.issuperset(terms(text))

    def is_common(self, text: str) -> bool:
        """Whether these words name no firm, whatever their capitals."""
        found = terms(text)
        is_word = len(found) == 1 and found[0] in self._lower_case
        return is_word or all(t in COMMON or t in self._market or t[0].isdigit() for t in found)

    def _mention(self, text: str, name: str, start: int, end: int, is_full: bool) -> Mention:
        before = _BEFORE.search(text, max(0, start - _LONGEST_RUN), start)
        after = None if _TIER.match(text, end) else _AFTER.match(text, end)
        added = [*terms(before[0] if before else ""), *terms(after[0] if after else "")]
        allowed = BESIDE | self._market if is_full else BESIDE
        allowed |= TIERS if name == self._maker else frozenset()
        if is_full and self._names_trade(name):
            allowed |= FIRMS
        if allowed.issuperset(added) and not (after and not terms(after[0])):
            return Mention(name, start, end)
        return Mention(
            name, before.start() if before else start, after.end() if after else end, True
        )

    def _names_trade(self, name: str) -> bool:
        """Among dentists, "Elm Dental Practice" is "Elm Dental". "Elm Clinic" may not be "Elm"."""
        *first, last = _core(name) or ("",)
        return bool(first) and any(term[:_ROOT] == last[:_ROOT] for term in self._trades)

    def _shortened(self, name: str) -> tuple[str, ...]:
        pieces = _core(name)
        while pieces and stem(pieces[-1]) in self._market:
            pieces = pieces[:-1]
        return () if self.is_common(" ".join(pieces)) else pieces


def same_name(name: str) -> str:
    """Equal for the spellings of one name."""
    return "".join(_core(name))


def _is_address(text: str, mention: Mention) -> bool:
    """In "Elm Vets is at 2 Elm Road", the longer name is a street's and no other firm's."""
    if not mention.is_lookalike:
        return False
    lead = _BEFORE_STREET if _STREET.search(text, mention.start, mention.end) else _HOUSE_NUMBER
    return lead.search(text, max(0, mention.start - _LONGEST_RUN), mention.start) is not None


def _core(name: str) -> tuple[str, ...]:
    """The name's words, less a leading "The" and a closing "Ltd"."""
    pieces = ["&" if p == "and" else p for p in _PIECES.findall(_folded(name).lower())]
    if len(pieces) > 1 and pieces[0] == "the":
        del pieces[0]
    while len(pieces) > 1 and pieces[-1] in (*LEGAL, "&"):
        del pieces[-1]
    return tuple(pieces)


def _pattern(pieces: Sequence[str]) -> re.Pattern[str]:
    spelled = r"[ .'’_-]{0,2}".join("(?:&|and)" if p == "&" else re.escape(p) for p in pieces)
    # Scripts without spaces have no edges of words to look for.
    bounded = spelled if is_unspaced(spelled) else rf"(?<![^\W_]){spelled}(?![^\W_])"
    return re.compile(bounded, re.IGNORECASE)


def _folded(text: str) -> str:
    """Without accents, and with every character still in its place."""
    return text if text.isascii() else "".join(map(_bare, text))


@cache
def _bare(character: str) -> str:
    base = unicodedata.normalize("NFD", character)[0]
    return base if base.isascii() else character
