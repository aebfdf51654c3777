"""Turns checked text into what a host says. It changes how things are written, never what."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache

from citewell.recipes.podcast.amounts import NUMBER, say_amounts
from citewell.recipes.podcast.calendar import say_dates, say_years
from citewell.recipes.podcast.numbers import cardinal, digits, number, ordinal, plural

Rule = tuple[str, str | Callable[[re.Match[str]], str]]

_REST = r"""[^\s<>"”)\]]*(?<![.,;:!?'’])"""
_DOMAIN = r"\b(?:[a-z0-9-]{1,63}\.){1,5}"
_ENDINGS = "com|org|net|edu|gov|io|ai|dev|info|co|uk|de|fr|eu|example"
# "Booking.com" is a company's name. In lower case, it is a place to go.
_WEB = (
    rf"(?:\b[a-z]{{2,8}}://|\bwww\.|\b(?i:doi): ?|\b10\.\d{{4,9}}/|{_DOMAIN}[a-z]{{2,12}}/){_REST}"
    rf"|(?<![\w.-]){_DOMAIN}(?:{_ENDINGS})\b(?!\.\w|\()"
)
_EMAIL = r"\b[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+"
_ASIDE = rf" ?[(<](?:(?i:see|at|source:) )?(?:{_EMAIL}|{_WEB})[)>]"
_ROMAN = "I II III IV V VI VII VIII IX X".split()
_NUMBERED = r"\b((?i:phase|part|type|stage|tier|class|chapter|title|level|volume|war))"
_DOTTED = r"\d{1,4}(?:\.(?:\d{1,4}|x\b))+"
_OPENERS = "In|On|At|By|The|About|Only|Just|Of|Over|Around|Nearly|From|To|Some|With"
_NAMED_VERSIONS = re.compile(
    rf"(?:\b(?i:versions?|releases?|sections?)|\b(?!(?:{_OPENERS})\b)[a-z]*[A-Z][\w+#]*)"
    rf"[ -]{_DOTTED}(?:(?:,? (?:and|or|to|through) |, |[-–]){_DOTTED})*"
)
_TELEPHONE = (
    r"(?<![\w.])\+\d{1,3}(?: ?\(0\) ?\d{1,4})?(?:[ -]\(?\d{1,8}\)?){1,5}\b(?<=[\d() -]{8})"
    r"|(?:\(\d{3}\) ?|\b\d{3}[ .-])\d{3}[ .-]\d{4}\b"
    # No amount opens with a zero, and no date or time has nine digits.
    r"|(?<![\w.,:/-])(?<!\d )(?=(?:[() -]{0,2}\d){9})(?:\(0\d{1,4}\)|0\d{1,4})"
    r"(?:(?: \d{2,8}){1,4}|(?:-\d{3,8}){1,3})\b"
)
_SHOUTED = r"\b(?:MUST|SHALL|SHOULD|MAY|NOT|REQUIRED|RECOMMENDED|OPTIONAL)\b"


def _version(match: re.Match[str]) -> str:
    """Python 3.10 is "three point ten", and comes after 3.9."""
    parts = (part if part == "x" else number(part) for part in match[0].split("."))
    return " point ".join(parts)


def _versions(match: re.Match[str]) -> str:
    return re.sub(_DOTTED, _version, re.sub(r"(?<=\d)[-–](?=\d)", " to ", match[0]))


def _fraction(match: re.Match[str]) -> str:
    top, bottom = int(match[2]), int(match[3])
    if not 0 < top < bottom <= 10 or bottom in (5, 10):
        is_phrase = (top, bottom) in ((24, 7), (50, 50), (9, 11))
        joint = " " if is_phrase else " out of " if top <= bottom else " over "
        return f"{match[1] or ''}{cardinal(top)}{joint}{cardinal(bottom)}"
    part = {2: "half", 4: "quarter"}.get(bottom) or ordinal(bottom)
    whole = f"{match[1]}and " if match[1] else ""
    return f"{whole}{cardinal(top)} {part if top == 1 else plural(part)}"


def _telephone(match: re.Match[str]) -> str:
    """Or any other code of digits in groups."""
    return "plus " * match[0].startswith("+") + ", ".join(map(digits, re.findall(r"\d+", match[0])))


def _number(match: re.Match[str]) -> str:
    before, after = match.string[: match.start()][-1:], match.string[match.end() :][:1]
    return f"{' ' * before.isalpha()}{number(match[0])}{' ' * after.isalpha()}"


_ADDRESSES: list[Rule] = [(_ASIDE, ""), (_EMAIL, "an email address"), (_WEB, "a web address")]
_BEFORE_FIGURES: list[Rule] = [
    (r"\be\.g\.,?", "for example,"),
    (r"\bi\.e\.,?", "that is,"),
    (r"\betc\.(?=$| [A-Z])", "and so on."),
    (r"\betc\b\.?", "and so on"),
    (r"\bvs\b\.?", "versus"),
    # Annual reports give last year's figure like this: "£1.7m (2024: £1.5m)".
    (r"\(((?:FY ?)?(?:19|20)\d\d(?:/\d\d)?): ([$€£]?\d[^()]{0,20})\)", r"(against \2 in \1)"),
    (r"\bapprox\.|\b(?:ca|c)\.(?= ?\d)|[~≈](?= ?[\d$€£])", " about "),
    (r"\bNo\. ?(?=\d)|(?<!\w)#(?=\d)", "number "),
    (r"(?<=\w)\.(?=(?:com|org|net|io|ai|js)\b)", " dot "),
    (_TELEPHONE, _telephone),
    (r"(?<![\w%)^])[-−](?=[$€£]?\.?\d)", "minus "),
    (r"(?<![\w.,])\d{1,3}(?:[ \u202f\u2009]\d{3})+\b", lambda m: ",".join(m[0].split())),
    (r"\b([Bb]etween \d[\d,.]*%?)[-–](?=\d+(?:[^\d-]|$))(?<!\d{4}[-–])", r"\1 and "),
    (r"(?<=\d)[eE]([-−]\d{1,3})\b", r" times 10^\1"),
    (r"\^[-−](?=\d)", " to the power of minus "),
    (r"\b\d+(?:-\d+){3,}\b", _telephone),
    (r"(?<![\d,.])(\d+),(\d\d?)(?= ?[%€])", r"\1.\2"),
    (r"(?<=\d) ?[x×] ?(?=\d(?!\d* ?\^))", " by "),
    (r"\^(?=\d)", " to the power of "),
    (r"[½⅓⅔¼¾⅛]", lambda m: " " + unicodedata.normalize("NFKC", m[0]).replace("⁄", "/")),
    (
        rf"{_NUMBERED} ([IVX]{{1,4}})\b",
        lambda m: f"{m[1]} {_ROMAN.index(m[2]) + 1}" if m[2] in _ROMAN else m[0],
    ),
    (r"(?<!\w)v(?=\d+(?:\.\d+)*\b)", "version "),
]
# Whatever has a unit is spoken by now.
_BEFORE_YEARS: list[Rule] = [
    (r"(?<![\d.])\d{1,4}(?:\.(?:\d{1,4}|x\b)){2,}|\b\d+\.x\b", _version),
    (_NAMED_VERSIONS.pattern, _versions),
    (
        r"\b(\d{1,3}(?:,\d{3}){0,3}|\d{1,9})(?:st|nd|rd|th)\b",
        lambda m: ordinal(int(m[1].replace(",", ""))),
    ),
    (r"(?<![\w./])(\d{1,3} )?(\d{1,3})/(\d{1,3})(?![\w/]|\.\d)", _fraction),
]
_LAST: list[Rule] = [
    (rf"(?<![\w.-])({NUMBER})(?:[-–]| – )(?=\d[\d,.]*(?![\d-]))", r"\1 to "),
    (r"(?<=\d):(?=\d)", " to "),
    (r"(?<=\d) ?/ ?(?=(?:5|10|100)\b)", " out of "),
    (r"(?<=\d) ?/ ?(?=\d)", " slash "),
    (NUMBER, _number),
    (_SHOUTED, lambda match: match[0].lower()),
    (r"\band/or\b", "and or"),
    (r"(?<=\b[A-Z])#", " sharp"),
    (r"\+/-", "±"),
    (r">=", "≥"),
    (r"<=", "≤"),
]
_SYMBOLS = {
    "&": "and",
    "+": "plus",
    "±": "plus or minus",
    "=": "equals",
    "<": "less than",
    ">": "more than",
    "≤": "at most",
    "≥": "at least",
    "×": "times",
    "−": "minus",
    "→": "to",
    "%": "percent",
    "§": "section",
    "@": "at",
    "°": "degrees",
    "²": "squared",
    "³": "cubed",
    "$": "dollars",
    "€": "euros",
    "£": "pounds",
}
_PAUSES: list[Rule] = [
    (r"\(\)|\(s\)|[®™©]", ""),
    (r" [-–/]+ | ?— ?", ", "),
    (r" ?[()\[\]{}] ?", ", "),
    (r"[_*#`|\\/^~•<>\u2600-\u27bf\U0001f300-\U0001faff\ufe0f]", " "),
    (r"\s+", " "),
    (r" (?=[.,;:!?](?:\s|$))", ""),
    (r"(?:, ?)+(?=[.,;:!?](?:\s|$))|(?<=[.;:!?]),|^[, ]+|[, ]+$", ""),
]


def for_the_ear(text: str, context: str = "") -> str:
    """English with its figures and symbols as words, and with no addresses or marks.

    `context` is the text around it. Where that has "Python 3.13", a bare 3.14 is a version too.
    """
    majors = "|".join(_major_versions(context) | _major_versions(text))
    text = say_amounts(say_dates(_apply([*_ADDRESSES, *_BEFORE_FIGURES], text)))
    text = _apply(_BEFORE_YEARS, text)
    if majors:
        text = re.sub(rf"(?<![\d.,])(?:{majors})\.\d\d(?!\d| \w+illion)", _version, text)
    text = _apply(_LAST, say_years(text))
    text = _apply(_PAUSES, text.translate({ord(s): f" {word} " for s, word in _SYMBOLS.items()}))
    return re.sub(r"(?:^|(?<=\w\w[.!?] ))[a-z](?=[a-z]*\b)", lambda match: match[0].upper(), text)


def without_addresses(text: str) -> str:
    """All that can be done for other languages. Their voices read digits in their own way."""
    return _apply([*((pattern, "") for pattern, _ in _ADDRESSES), *_PAUSES], text)


@lru_cache(maxsize=8)
def _major_versions(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"(\d+)\.", named)[0] for named in _NAMED_VERSIONS.findall(text))


def _apply(rules: list[Rule], text: str) -> str:
    for pattern, replacement in rules:
        text = re.sub(pattern, replacement, text)
    return text
