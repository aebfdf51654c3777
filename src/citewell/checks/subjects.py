"""Whether sentences of two sources speak of the same thing."""

import re
from pathlib import PurePath

from citewell.checks.agreement import agrees
from citewell.checks.figures import Figure, find_figures
from citewell.checks.grammar import keywords, opening_pronoun, subject_of
from citewell.checks.names import find_names
from citewell.checks.pages import page_of
from citewell.checks.selection import Excerpt
from citewell.evidence.sources import Quote, Reading

# Words of a title or heading that tell what kind of text it is, not what it is about.
_GENERIC = keywords(
    """report survey guide note overview summary history background introduction memo update news
    fact sheet detail information document page article review annual official press release brief
    minutes meeting internal draft final new old first second source general key figure result
    visitor handbook manual policy faq wiki wikipedia study analysis profile abstract"""
)
_YEAR = re.compile(r"\b[12]\d{3}(?:[–-]\d{2,4})?\b")
_QUALIFIER = re.compile(r"\(([^()]+)\)$")


def excerpts_of(quote: Quote, reading: Reading) -> list[Excerpt]:
    page = page_of(reading)
    lines = page.within(quote.start, quote.end)
    return [Excerpt(reading, page, line) for line in lines if line.kind not in ("heading", "code")]


def name_words(text: str) -> frozenset[str]:
    return frozenset().union(*(keywords(name.text) for name in find_names(text, openers=True)))


def same_subject(first: Excerpt, second: Excerpt) -> bool:
    if _tells_apart(first, second):
        return False
    ours, theirs = _named_subject(first), _named_subject(second)
    inferred = _is_vague(first, second) and "row" not in (first.line.kind, second.line.kind)
    if inferred and not (ours == theirs and ours) and not _fit(_topic(first), _topic(second)):
        return False
    if ours and theirs:
        return _one_name(ours, first, theirs, second) or _one_name(theirs, second, ours, first)
    if ours or theirs:
        name, other = (ours, second) if ours else (theirs, first)
        return name <= _topic(other) | other.line.keys
    ours, theirs = _topic(first), _topic(second)
    if "field" in (first.line.kind, second.line.kind):
        return bool(ours) and ours == theirs
    if _is_vague(first, second):
        return bool(ours and theirs) and _fit(ours, theirs)
    said = first.line.keys | second.line.keys
    return _fit(ours - said, theirs - said)


def _fit(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    return ours <= theirs or theirs <= ours


def _one_name(short: frozenset[str], at: Excerpt, full: frozenset[str], other: Excerpt) -> bool:
    """ "Smith" is "Jane Smith" only where the page has a Jane."""
    return short <= full and (full <= keywords(at.page.text[:5000]) | at.implied | at.line.keys)


def _named_subject(excerpt: Excerpt) -> frozenset[str]:
    """The words of the sentence's subject, if that is a name or a table's row."""
    line = excerpt.line
    if line.kind == "row":
        return name_words(line.row_label)
    if line.kind == "field":
        return frozenset()
    pronoun = opening_pronoun(line.text)
    subject = subject_of(line.antecedent.text if pronoun and line.antecedent else line.text)
    # "Revenue" has its capital only because it comes first.
    is_common = " " not in subject and subject.lower() in _lower_case_words(excerpt)
    return frozenset() if is_common else name_words(subject)


def _lower_case_words(excerpt: Excerpt) -> set[str]:
    common = "revenue sales profit population turnout unemployment inflation construction"
    more = "production attendance membership admission tickets prices costs work support"
    return set(re.findall(r"\b[a-z]+\b", f"{common} {more} {excerpt.page.text[:5000]}"))


def _topic(excerpt: Excerpt) -> frozenset[str]:
    """What the title and headings name, or else what the text opens with."""
    titled = keywords(" ".join(_titles(excerpt))) - _GENERIC
    opening = subject_of(excerpt.page.lines[0].text)
    is_name = bool(find_names(opening)) or (" " not in opening and opening[:1].isupper())
    return titled or (name_words(opening) if is_name else frozenset())


def _titles(excerpt: Excerpt) -> list[str]:
    source = excerpt.reading.source
    path = PurePath(source.uri)
    is_file_name = source.title in (source.uri, path.name, path.stem)
    own = [] if is_file_name else [re.split(r" [|–—-] ", source.title)[0]]
    return own + [heading.text for heading in excerpt.line.headings]


def _tells_apart(first: Excerpt, second: Excerpt) -> bool:
    """Whether the titles name two versions, or two namesakes such as "Ash (poet)", "Ash (film)"."""
    ours, theirs = _labels(first), _labels(second)
    if ours and theirs and not any(agrees(a, b) for a in ours for b in theirs):
        return True
    if _are_editions(first.reading.source.title, second.reading.source.title):
        return True
    kinds = [[m[1] for t in _titles(e) if (m := _QUALIFIER.search(t))] for e in (first, second)]
    return all(kinds) and not set(kinds[0]) & set(kinds[1]) and not kinds[0][0][0].isdigit()


def _are_editions(ours: str, theirs: str) -> bool:
    """The 2014 and 2016 cups are two things; a firm's reports of those years are about one."""
    years = [set(_YEAR.findall(title)) for title in (ours, theirs)]
    rest = [keywords(_YEAR.sub("", title)) for title in (ours, theirs)]
    is_one_series = bool(rest[0]) and rest[0] == rest[1] and not rest[0] & _GENERIC
    return is_one_series and all(years) and years[0] != years[1]


def _labels(excerpt: Excerpt) -> list[Figure]:
    return [f for title in _titles(excerpt) for f in find_figures(title) if f.kind == "label"]


def _is_vague(*excerpts: Excerpt) -> bool:
    return any(e.line.kind != "prose" or opening_pronoun(e.text) for e in excerpts)
