"""Tells copies of one text from independent sources, and which of them to keep."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from citewell.evidence.sources import Reading
from citewell.evidence.words import words
from citewell.web.addresses import host_of, is_on_site

_OFFICIAL = re.compile(r"\.(gov|edu|mil|int)$|\.(gov|gouv|go|gob|gc|ac|edu)\.[a-z]{2}$")
_PRIMARY = """europa.eu un.org worldbank.org imf.org oecd.org w3.org ietf.org rfc-editor.org doi.org
    arxiv.org nature.com science.org ieee.org acm.org reuters.com apnews.com afp.com""".split()
_REPUBLISHERS = """msn.com yahoo.com aol.com newsbreak.com flipboard.com medium.com scribd.com
    pinterest.com quora.com wikiwand.com slideshare.net coursehero.com blogspot.com""".split()
_SHINGLE_WORDS = 5
_COMPARED_CHARACTERS = 20_000
_FEWEST_SHARED = 15
_SHARE_OF_A_COPY = 0.7


def authority(url: str) -> float:
    """1 for official bodies, journals and wire services, 0 for republishers, else 0.5."""
    if _OFFICIAL.search(f".{host_of(url)}") or any(is_on_site(url, site) for site in _PRIMARY):
        return 1.0
    return 0.0 if any(is_on_site(url, site) for site in _REPUBLISHERS) else 0.5


def fold_copies(new: Iterable[Reading], known: Iterable[Reading] = ()) -> list[Reading]:
    """The new readings, in order, less copies of a known one or of a more original new one."""
    readings, kept = list(new), list(known)
    places = []
    for place in sorted(range(len(readings)), key=lambda place: _originality(readings[place])):
        if not _is_copy(readings[place], kept):
            kept.append(readings[place])
            places.append(place)
    return [readings[place] for place in sorted(places)]


def _originality(reading: Reading) -> tuple[bool, float, str]:
    source = reading.source
    return source.kind == "snippet", -authority(source.uri), source.published_at or "9999"


def _is_copy(reading: Reading, others: Sequence[Reading]) -> bool:
    """A long page that merely quotes a short one is no copy, nor is one with other figures."""
    if any(reading.snapshot.sha256 == other.snapshot.sha256 for other in others):
        return True
    shortest = _SHARE_OF_A_COPY * len(reading.snapshot.text) - _COMPARED_CHARACTERS
    originals = [_opening(other) for other in others if len(other.snapshot.text) >= shortest]
    ours = set(_shingles(text := _opening(reading)))
    needed = max(_FEWEST_SHARED, _SHARE_OF_A_COPY * len(ours))
    return any(
        len(theirs := _shingles(original)) >= needed
        and len(ours.intersection(theirs)) >= needed
        and not _figures_differ(text, original)
        for original in originals
    )


def _opening(reading: Reading) -> str:
    return reading.snapshot.text[:_COMPARED_CHARACTERS]


def _figures_differ(text: str, other: str) -> bool:
    """Two versions of a text may disagree, and the report must be able to say so."""
    ours, theirs = _figures_by_context(text), _figures_by_context(other)
    return any(ours[context].isdisjoint(theirs[context]) for context in ours.keys() & theirs.keys())


def _figures_by_context(text: str) -> dict[str, set[str]]:
    found = words(text)
    figures = defaultdict(set)
    for place, word in enumerate(found):
        if word[0].isdigit() and place >= 3:
            context = " ".join(found[place - 3 : place] + found[place + 1 : place + 3])
            figures[context].add(word.replace(",", ""))
    return figures


@lru_cache(maxsize=256)
def _shingles(text: str) -> Sequence[int]:
    """Each once. As sets, the remembered ones would take ten times the memory."""
    found = words(text)
    runs = zip(*(found[n:] for n in range(_SHINGLE_WORDS)), strict=False)
    return array("q", set(map(hash, runs)))
