"""The numbers that Word works out for list items and headings, and does not store."""

import re

from lxml.etree import _Element as Element

from citewell.readers.package import attribute, setting

_ROMAN = list(zip((100, 90, 50, 40, 10, 9, 5, 4, 1), "c xc l xl x ix v iv i".split(), strict=True))


class Numbering:
    def __init__(self, definitions: Element) -> None:
        self._levels = {
            attribute(scheme, "abstractNumId"): _by_level(scheme, "lvl")
            for scheme in definitions.iterfind("{*}abstractNum")
        }
        self._lists = {attribute(each, "numId"): each for each in definitions.iterfind("{*}num")}
        # Lists of one scheme count on from each other, unless one says where it starts.
        self._counts: dict[str, dict[int, int]] = {}
        self._started: set[tuple[str, int]] = set()

    def next_label(self, list_id: str, depth: int) -> str:
        """Such as "2.", "(b)" or "1.4"; empty for a bullet."""
        definition = self._lists.get(list_id)
        scheme = setting(definition, "abstractNumId")
        levels = self._levels.get(scheme, {})
        if definition is None or setting(levels.get(depth), "numFmt") in ("", "bullet", "none"):
            return ""
        counts = {n: count for n, count in self._counts.get(scheme, {}).items() if n <= depth}
        restart = setting(_by_level(definition, "lvlOverride").get(depth), "startOverride")
        if restart.isdecimal() and (list_id, depth) not in self._started:
            counts[depth] = int(restart)
        else:
            counts[depth] = counts[depth] + 1 if depth in counts else _start(levels[depth])
        self._started.add((list_id, depth))
        self._counts[scheme] = counts

        def number(place: re.Match[str]) -> str:
            level = levels.get(int(place[1]) - 1)
            return _written(counts.get(int(place[1]) - 1, _start(level)), setting(level, "numFmt"))

        return re.sub(r"%(\d)", number, attribute(levels[depth].find("{*}lvlText"), "val"))


def _by_level(parent: Element, tag: str) -> dict[int, Element]:
    return {int(attribute(level, "ilvl") or 0): level for level in parent.iterfind("{*}" + tag)}


def _start(level: Element | None) -> int:
    start = setting(level, "start")
    return int(start) if start.isdecimal() else 1


def _written(number: int, form: str) -> str:
    text = str(number)
    if form.endswith("Letter") and 0 < number <= 26:
        text = chr(ord("a") + number - 1)
    elif form.endswith("Roman") and 0 < number < 400:
        text = ""
        for value, letters in _ROMAN:
            times, number = divmod(number, value)
            text += letters * times
    return text.upper() if form.startswith("upper") else text
