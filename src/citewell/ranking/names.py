"""The names that a text mentions: people, places, titles, versions, identifiers."""

import re
from dataclasses import dataclass

from citewell.evidence.words import STOP_WORDS

_TOKEN = re.compile(
    r"\d+(?:\.\d+)+|(?:St|Mt|Ft)\.(?= [A-Z])|[^\W\d_]\.(?![^\W\d_]{2})|\w+(?:[-'’&/]\w+)*|\S"
)
_QUOTED = re.compile(r'(?<![\w"])["“] ?([^\s"“”][^"“”\n]{1,70}?)[,.]? ?["”]|[《「](.{1,30}?)[》」]')
_IDENTIFIER = re.compile(r"\d+(?:\.\d+)+|[a-z]\w*[_\dA-Z][\w-]*|[a-z][\w-]*-\d[\w-]*")
_POSSESSIVE = re.compile(r"['’]s$")
_PARTICLES = frozenset(
    "of the de del della der den des di da do dos du la le van von zu al el bin ibn y &".split()
)


@dataclass(frozen=True)
class Name:
    text: str
    start: int
    end: int


def find_names(text: str) -> list[Name]:
    """In order of appearance. A capitalised word that opens a sentence may be no name at all."""
    names = [Name(m[1] or m[2], m.start(), m.end()) for m in _QUOTED.finditer(text)]
    run: list[re.Match[str]] = []
    for token in [*_TOKEN.finditer(text), None]:
        if token and _continues(text, run, token):
            run.append(token)
            continue
        names.extend(_trimmed(text, run))
        run = [token] if token and _is_capitalised(token[0]) else []
        if token and _IDENTIFIER.fullmatch(token[0]):
            names.append(Name(token[0], *token.span()))
    return sorted(names, key=lambda name: name.start)


def _continues(text: str, run: list[re.Match[str]], token: re.Match[str]) -> bool:
    if not run or "\n" in text[run[-1].end() : token.start()]:
        return False
    is_number = token[0][0].isdigit() and _is_capitalised(run[-1][0])
    return _is_capitalised(token[0]) or token[0] in _PARTICLES or is_number


def _trimmed(text: str, run: list[re.Match[str]]) -> list[Name]:
    while run and (run[0][0] in _PARTICLES or _is_small_word(run[0][0])):
        run = run[1:]
    while run and run[-1][0] in _PARTICLES:
        run = run[:-1]
    if not run:
        return []
    name = _POSSESSIVE.sub("", text[run[0].start() : run[-1].end()])
    return [Name(name, run[0].start(), run[0].start() + len(name))]


def _is_small_word(word: str) -> bool:
    return word.istitle() and _POSSESSIVE.sub("", word.lower()) in STOP_WORDS


def _is_capitalised(word: str) -> bool:
    return word[0].isupper()
