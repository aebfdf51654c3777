"""Finds the names in a sentence, and tells whether another text has them."""

import re
from collections.abc import Container
from dataclasses import dataclass
from functools import lru_cache

from citewell.checks.dates import MONTHS, blank
from citewell.checks.figures import find_figures
from citewell.checks.lexicon import is_ordinary
from citewell.evidence.words import STOP_WORDS, stem, words

_TOKEN = re.compile(r"(?:[^\W\d_]\.){2,}|[^\W_]+(?:[&+#]+[^\W_]*)?")
_JOINERS = re.compile(r"[ -]| & |\. |['’]| (?:de|van|von|der|da|del|la|le|bin|al)[ -]")
_ACRONYMS = re.compile(r"\b([A-Z]{2,})s\b")
_OPENING = re.compile(r"(?:^|[.!?:|] |[\"“‘(]|(?:^| )')[\W\d]*$")
_NOT_NAMES = frozenset(
    """fy mr mrs ms dr prof sir inc ltd co corp llc plc jr sr st monday tuesday wednesday thursday
    friday saturday sunday""".split()
) | frozenset(MONTHS)
_SYNONYMS = [
    "us,usa,united states,america,american",
    "uk,united kingdom,britain,british",
    "eu,european union",
    "ai,artificial intelligence",
    "netherlands,dutch,holland",
    "france,french",
    "spain,spanish",
    "denmark,danish",
    "switzerland,swiss",
    "wales,welsh",
    "scotland,scottish,scots",
    "sweden,swedish",
    "ireland,irish",
    "poland,polish",
    "finland,finnish",
    "greece,greek",
    "norway,norwegian",
    "philippines,filipino",
]
_SAME = {name: group.split(",") for group in _SYNONYMS for name in group.split(",")}
_PEOPLE = re.compile(r"(?<=\w{3})(?:ians?|eans?|ans?|ese|ish|ia|[aeioy])$")


@dataclass(frozen=True)
class Name:
    start: int
    end: int
    text: str

    @property
    def words(self) -> list[str]:
        text = _ACRONYMS.sub(r"\1", self.text)
        found = words(text.replace(".", "") if text.isupper() else text)
        return [word for word in found if word not in _NOT_NAMES and word not in STOP_WORDS]


@lru_cache(maxsize=8192)
def find_names(sentence: str, openers: bool = False) -> tuple[Name, ...]:
    """Runs of capitalised words.

    A lone word that opens a sentence has its capital anyway, so it counts only with `openers`.
    """
    text = sentence
    for figure in find_figures(sentence):
        text = blank(text, figure.start, figure.end)
    runs: list[list[re.Match[str]]] = []
    for token in _TOKEN.finditer(text):
        if token[0].islower() or not any(map(str.isupper, token[0])):
            continue
        if runs and _continues(runs[-1][-1], token):
            runs[-1].append(token)
        elif token[0].lower() not in STOP_WORDS or (token[0].isupper() and len(token[0]) > 1):
            runs.append([token])
    names = (
        Name(run[0].start(), run[-1].end(), text[run[0].start() : run[-1].end()])
        for run in runs
        if (openers or not _merely_opens(run, sentence)) and not _abbreviates(run[0], sentence)
    )
    return tuple(name for name in names if name.words)


def likely_names(sentence: str) -> tuple[Name, ...]:
    """A word that has its capital anyway is a name, unless it is an ordinary English word."""
    sure = find_names(sentence)
    found = find_names(sentence, openers=True)
    return tuple(name for name in found if name in sure or not is_ordinary(name.text))


def name_keys(text: str) -> set[str]:
    """Every form under which `is_named` looks for a name in this text."""
    found = words(_ACRONYMS.sub(r"\1", text))
    keys = {form for word in set(found) for form in (stem(word), _root(word))}
    keys |= {_initials(run[0]) for run in _CAPITALS.finditer(text)}
    keys |= {_initials(run[0])[skip:] for run in _CAPITALS.finditer(text) for skip in (1, 2)}
    keys |= {dotted.replace(".", "").lower() for dotted in re.findall(r"(?:[A-Z]\.){2,}", text)}
    line = f" {' '.join(found)} "
    return keys | {
        f"={group[0]}" for name, group in _SAME.items() if f" {name} " in line or name in keys
    }


_CAPITALS = re.compile(r"\b[A-Z][\w'’]*(?:[ -](?:(?:of|and|for|the|&) ){0,2}[A-Z][\w'’]*){1,7}")


def unnamed_words(name: Name, keys: Container[str]) -> list[str]:
    """The words of a name that a text lacks in every spelling. `keys` are its `name_keys`."""
    found = name.words
    group = _SAME.get(" ".join(found))
    if (group and f"={group[0]}" in keys) or (len(found) > 1 and "".join(found) in keys):
        return []
    if len(found) > 2 and _initials(name.text) in keys:
        return []
    return [
        word
        for word in found
        if stem(word) not in keys
        and _root(word) not in keys
        and not (word in _SAME and f"={_SAME[word][0]}" in keys)
    ]


def _continues(last: re.Match[str], token: re.Match[str]) -> bool:
    gap = token.string[last.end() : token.start()]
    abbreviated = len(last[0]) == 1 or last[0].lower() in _NOT_NAMES
    return _JOINERS.fullmatch(gap) is not None and (gap != ". " or abbreviated)


def _merely_opens(run: list[re.Match[str]], sentence: str) -> bool:
    first = run[0]
    if len(run) > 1 or not first[0][1:].islower() or not first[0].isalpha():
        return False
    return _OPENING.search(sentence[max(0, first.start() - 12) : first.start()]) is not None


def _abbreviates(token: re.Match[str], sentence: str) -> bool:
    """Whether it only shortens the words before it: "click-through rate (CTR)"."""
    if not sentence.endswith("(", 0, token.start()):
        return False
    before = [word for word in words(sentence[: token.start()]) if word not in ("of", "and", "the")]
    return "".join(word[0] for word in before).endswith(token[0].removesuffix("s").lower())


def _root(word: str) -> str:
    """What a country shares with its people: "Italy" and "Italian" give "ital"."""
    return _PEOPLE.sub("", word) if len(word) > 4 else word


def _initials(text: str) -> str:
    return "".join(word[0] for word in re.split(r"[ -]", text) if word[:1].isupper()).lower()
