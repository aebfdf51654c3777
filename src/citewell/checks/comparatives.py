"""Finds words such as "hotter" and "fewer engineers", and what each of them measures."""

import re
from dataclasses import dataclass

from citewell.checks.grammar import keywords
from citewell.checks.mentions import Mention

# Each line is the kind of unit, the words that name the measure, and the adjectives for more and
# for less of it. Where the unit alone could mean many things, a "!" makes the name required.
_MEASURES = """
temperature | temperature | hot warm | cold cool chilly
share | ! humidity | humid | dry
speed | ! wind | windy | calm
speed | speed | fast quick | slow
length | ! long length | long | short
length | ! tall high height elevation | tall high | short low
length | ! deep depth | deep | shallow
length | ! wide width | wide | narrow
time | long last take duration | long | short
mass | weigh weight | heavy | light
area | area cover | large big | small
money | ! cost price fee charge | expensive costly pricey | cheap
 | ! population inhabitants residents | populous |
"""
_OF_ANYTHING = dict.fromkeys("more most higher highest greater greatest larger largest".split(), 1)
_OF_ANYTHING |= dict.fromkeys("bigger biggest stronger strongest".split(), 1)
_OF_ANYTHING |= dict.fromkeys("less least fewer fewest lower lowest smaller smallest".split(), -1)
_WORD = re.compile(r"\b(?:(more|most|less|least) )?([a-z]+)\b", re.IGNORECASE)
_NOUN_AFTER = re.compile(r" ((?:(?!than\b|in\b|at\b|is\b|of\b|with\b|by\b)[a-z]+ ?){1,2})")
_NOUN_BEFORE = re.compile(
    r"(?:['’]s|\b[Tt]he|^) ?((?:[A-Za-z][a-z]+ ){1,2}?)(?:in|of|is|was|are)\b"
)
_VERB_BEFORE = re.compile(r" (?!has |was )([a-z]{2,}(?:ed|s)) $")
# "More than 100" is a bound, and "at least" no comparison at all.
_BOUND = re.compile(r" than (?:about |around )?[$€£]?\d")
_COMPARES = re.compile(
    r"(?<!rather)(?<!other) than (?![$€£]?\d)|\b(?:twice|half|times|not|just) as\b|"
    r"\b(?:is|are|was|were) (?:the |much |far )?(?:\w{2,}(?:er|est)|more|most|less|better|worse)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Measure:
    """With no `kind`, any unit will do."""

    kind: str
    keys: frozenset[str]
    needs_name: bool


@dataclass(frozen=True)
class Comparative:
    """`direction` is 1 if it says that its subject has the larger figure, and else -1."""

    start: int
    text: str
    direction: int
    measures: tuple[Measure, ...]

    @property
    def is_superlative(self) -> bool:
        return self.text.split()[0].lower().endswith("st")

    @property
    def words(self) -> frozenset[str]:
        return keywords(self.text).union(*(measure.keys for measure in self.measures))

    def fit(self, mention: Mention) -> int:
        """0 for a figure of something else, and higher the surer it is the one that is meant."""
        figure = mention.figure
        if figure.kind != "amount" or figure.incidental or figure.qualifiers.role:
            return 0
        return max(
            2 + named + _counts(measure, figure.qualifiers.counted)
            if measure.kind in ("", figure.unit.kind) and (named or not measure.needs_name)
            else 0
            for measure in self.measures
            for named in [_names(measure, mention)]
        )


def _counts(measure: Measure, counted: frozenset[str]) -> int:
    """In "rated 4.7 from 310 reviews", the reviews are no rating."""
    return len(measure.keys & counted) or -bool(counted and not measure.kind)


def _names(measure: Measure, mention: Mention) -> bool:
    """The keys of a kind are its synonyms. Any others are the words of one name."""
    is_listed = any(measure is known for known, _ in _ADJECTIVES)
    return bool(measure.keys & mention.about) if is_listed else measure.keys <= mention.about


def _adjectives() -> list[tuple[Measure, dict[str, int]]]:
    found = []
    for line in _MEASURES.strip("\n").splitlines():
        kind, names, more, less = (part.strip() for part in line.split("|"))
        directions = dict.fromkeys(more.split(), 1) | dict.fromkeys(less.split(), -1)
        found.append((Measure(kind, keywords(names), names.startswith("!")), directions))
    return found


_ADJECTIVES = _adjectives()


def compares(text: str) -> bool:
    """Whether it ranks one thing against another, by figures or not."""
    return bool(_COMPARES.search(text) or find_comparatives(text))


def find_comparatives(text: str) -> list[Comparative]:
    found = (_comparative(match, text) for match in _WORD.finditer(text))
    return [comparative for comparative in found if comparative]


def _comparative(match: re.Match[str], text: str) -> Comparative | None:
    degree, word = (match[1] or "").lower(), match[2].lower()
    first = degree or word
    end = match.end(1 if degree else 2)
    if _BOUND.match(text, end) or text[: match.start()].lower().endswith("at "):
        return None
    graded = [
        (measure, direction * _OF_ANYTHING.get(degree, 1))
        for measure, adjectives in _ADJECTIVES
        for adjective, direction in adjectives.items()
        if (word == adjective if degree else word in _grades(adjective))
    ]
    noun = _noun(text, match.start(), end) if first in _OF_ANYTHING else frozenset()
    if noun and not (degree and graded):
        return Comparative(match.start(), first, _OF_ANYTHING[first], (Measure("", noun, True),))
    if graded:
        return Comparative(match.start(), match[0], graded[0][1], tuple(m for m, _ in graded))
    return None


def _grades(adjective: str) -> list[str]:
    stem = re.sub("e?y$", "i", adjective).removesuffix("e")
    stem += stem[-1] * (adjective in ("hot", "big"))
    return [f"{stem}er", f"{stem}est"]


def _noun(text: str, start: int, end: int) -> frozenset[str]:
    """What "higher" is said of: "a higher price", "rated higher", "the price of tin is higher"."""
    match = (
        _NOUN_AFTER.match(text, end)
        or _VERB_BEFORE.search(text, 0, start)
        or _NOUN_BEFORE.search(text, 0, start)
    )
    return keywords(match[1]) - keywords("right now currently today") if match else frozenset()
