"""The markers that point into a reference list: numbers, footnotes, and authors with years."""

import re
from dataclasses import replace

from citewell.evidence.words import STOP_WORDS, is_unspaced
from citewell.recipes.audit.draft import Citation
from citewell.recipes.audit.references import References

_NUMBER = r"S?[1-9]\d{0,2}"
_NUMBERS = rf"{_NUMBER}(?:\s?[-–—,;，、]\s?\^?{_NUMBER}){{0,30}}+"
_PAGE = r"(?:[,:] ?(?:pp?\.|page|slide|sheet|§) ?[^\[\]()\n;]{1,20})?"
_WIDEST_RANGE = 50
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹˒⁻", "0123456789,-")

BRACKETED = (
    rf"\\?[\[【［](?:(?:cite: ?)?(?P<numbers>{_NUMBERS}){_PAGE}|\^(?P<note>[^\s\[\]\\]{{1,40}}))"
    rf"\\?[\]】］]|<sup>(?P<raised>{_NUMBERS})</sup>"
)
# Not the power of a unit or a number: "m²", "10³".
SUPERSCRIPT = r"(?:(?<=[.,;。，”])|(?<=[^\W\d]{3}))[¹²³⁴-⁹][⁰¹²³⁴-⁹˒⁻]{0,20}+"
# What is left of a raised number when the formatting is lost: "It is long.1 It opened".
FLATTENED = (
    r"(?:(?<=\S[.!?])|(?<=[.!?][”\")*])|(?<=[.!?]\*\*))[1-9]\d{0,2}+(?:,\d{1,3}){0,9}+(?=\s|$)"
    r"|(?<=[。！？])[1-9]\d{0,2}+(?=\s|$)|(?<=[\u4e00-\u9fff]) [1-9]\d{0,2}+(?=。)"
)
_YEAR = r"(?:1[5-9]|20)\d\d[a-z]?"
AUTHOR_YEAR = rf"[(（](?=[^()（）]{{0,200}}?{_YEAR})[^()（）\[\]/]{{4,300}}+[)）]"

_ONE_WORK = re.compile(
    rf"\s*+(?:(?:see also|see|e\.g\.,?|cf\.)\s)?(?P<authors>[^\d;]*?)(?P<comma>[,，]?)\s?"
    rf"(?P<years>{_YEAR}(?:, {_YEAR})*+){_PAGE}\s*+"
)
_NAMED_BEFORE = re.compile(r"([^\W\d][\w'’-]++)(?:\set\sal\.?|\s(?:and|&)\s\w++)?(?:['’]s)?\s?$")
_SURNAMES = re.compile(r"[A-Z][\w'’-]++(?:\s(?:and|&)\s[A-Z][\w'’-]++)?")
_ABBREVIATION = re.compile(r"(?i)\b(?:no|fig|vol|pp?|eq|ch|sec|art|v|ver)\.$")
# Years and numbers in the thousands seldom have decimals.
_WHOLE_BEFORE = re.compile(r"(?:(?<![\d.,$€£])(?:1[5-9]|20)\d\d|\d,\d{3})\.$")
_NEXT_WORD = re.compile(r"\s++([^\W\d]\w*+)")


def numbered(numbers: str, references: References, line: int) -> list[Citation]:
    """The entries of "1, 2" or "1-3", and a citation that leads nowhere for each missing one."""
    labels: list[str] = []
    for part in re.split("[,;，、]", numbers.translate(_SUPERSCRIPTS)):
        ends = re.findall(r"(S?)(\d+)", part)
        if len(ends) == 2 and 0 < int(ends[1][1]) - int(ends[0][1]) <= _WIDEST_RANGE:
            labels += [f"{ends[0][0]}{n}" for n in range(int(ends[0][1]), int(ends[1][1]) + 1)]
        else:
            labels += ["".join(end) for end in ends]
    return [one for label in labels for one in labelled(label, references, line)]


def labelled(label: str, references: References, line: int) -> list[Citation]:
    entries = references.by_label(label, line) or (Citation(),)
    return [replace(entry, marker=f"[{label}]") for entry in entries]


def is_flattened_marker(match: re.Match[str], is_known: bool, ends_with_stop: bool) -> bool:
    """Tells "in 1931.2 It" from "3.5 million". `is_known` says that the number has an entry."""
    before = match.string[max(0, match.start() - 8) : match.start()]
    if _ABBREVIATION.search(before):
        return False
    if match[0].startswith(" "):
        return is_known
    if not (before.endswith(".") and before[-2:-1].isdigit()):
        return True
    is_whole = _WHOLE_BEFORE.search(before) is not None
    if match.end() == len(match.string):
        return is_known and (is_whole or ends_with_stop)
    following = _NEXT_WORD.match(match.string, match.end())
    if not is_known or following is None or not following[1].istitle():
        return False
    return is_whole or following[1].lower() in {*STOP_WORDS, "however"}


def authored(match: re.Match[str], references: References) -> list[Citation]:
    """The works that "(Lee, 2020; Roe 2019)" or "Lee (2020)" cite. "(May 2020)" cites none."""
    found: list[Citation] = []
    for part in re.split("[;；]", match[0][1:-1]):
        work = _ONE_WORK.fullmatch(part)
        if work is None:
            return []
        authors = work["authors"].strip() or _author_before(match)
        for year in work["years"].split(", "):
            entries = references.by_author(authors, year)
            if not entries and not _is_surely_a_work(work, references):
                return []
            marker = f"({authors}, {year})"
            found += [replace(entry, marker=marker) for entry in entries or (Citation(),)]
    return found


def _author_before(match: re.Match[str]) -> str:
    before = match.string[max(0, match.start() - 60) : match.start()]
    named = _NAMED_BEFORE.search(before)
    return named[1] if named and (named[1][0].isupper() or is_unspaced(named[1])) else ""


def _is_surely_a_work(work: re.Match[str], references: References) -> bool:
    authors = work["authors"].strip()
    is_in_style = references.has_authors and bool(work["comma"] and _SURNAMES.fullmatch(authors))
    return is_in_style or authors.endswith("et al.")
