"""Whom a sentence is about, as far as its own words tell."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from citewell.recipes.brief.columns import STREET
from citewell.recipes.brief.names import Mention, Names

_NAME = r"[A-ZÀ-Þ][\w'’]*(?:(?: & | )[A-ZÀ-Þ][\w'’]*)*"
_JOINT = re.compile(
    r"; (?=[^;]*[A-Z])|,? (?:while|whereas|although|though|but) (?=(?:the |at )?[A-Z])"
    r"|, (?:and )?(?=(?:at )?[A-Z][\w'’& ]{1,40}? (?:[a-z]+s|is|has|was) )"
    r"| and (?=[A-Z][\w'’& ]{1,40}? (?:charges|opens|closes|costs|asks|offers|is|has) )"
)
_ASIDE = re.compile(r"(?:Unlike|Like|Compared (?:with|to)) [^,]{1,60}, ")
_RELATIVE = re.compile(r"(?<=\w), (?:which|who|whose|where) ")
# After these, a name is what something else is measured against or placed by.
_RELATION = (
    r"(?:than|unlike|like|versus|vs\.?|against|compared (?:with|to)|near|nearby|beside|behind|"
    r"opposite|(?:next(?: door)?|close|similar|alternatives?) to|(?:across|away|apart|\w+ \w+ "
    r"(?:street|road)|doors?(?: down)?|miles?|metres?|minutes?) from|instead of|except|after|"
    r"(?:rivals?|competitors?|neighbou?rs?)(?: of| to|,)?|former(?:ly)?|replac\w+|beats?|"
    r"undercuts?|competes? with|not)"
)
_RELATED = re.compile(rf"\b{_RELATION} (?:the |at |that of )?$", re.IGNORECASE)
_COMPARED = re.compile(
    r"\b(?:than|unlike|versus|vs\.?|against|compared (?:with|to)|beats?|undercuts?|"
    rf"(?:rival|competitor|neighbou?r|sister \w+|parent)s?,?) (?:the |at |\S*\d\S* at )?({_NAME})"
)
_PRICED = re.compile(rf"(?:\d (?:\w+ ){{0,2}}at (?:the )?|\((?={_NAME}:? [$€£\d]))({_NAME})")
_INNER_NAME = re.compile(rf"(?:\b(?!(?:in|on|of|by|from)\b)[a-z]+|\d|[,;:]) \(?({_NAME})")
_OTHERS = re.compile(
    r"\b(?:rivals?|competitors?|competition|neighbou?rs?|elsewhere|next door|others|another|"
    r"other (?!than)\w+s|(?:market|industry|national|town|city) average|(?:most|many) \w+s "
    r"(?:in|charge)|across the (?:street|road)|(?:average|typical) \w+ charges)\b",
    re.IGNORECASE,
)
_INTRO = re.compile(r"(?:(?:According to|In|On|As of|Since|Founded|Based|Located)\b[^,]{0,60}, )?")
_OPENER = re.compile(rf"(?:(?:Meanwhile|However|But|Nearby|Also),? )?(?:[Tt]he )?({_NAME})")
# What a firm does, and a product or a plan does not.
_ACTS = re.compile(
    r"(?:,[^,]{1,60},| \([^)]*\))? (?:also |only |now |still )?"
    r"(?:charge[sd]|asks|open(?:s|ed)|closes|sells|"
    r"offers|serves|runs|employs|raised|has|had|stays|scores|advertises|targets|"
    r"(?:is|was) (?:an?|open|closed|rated|located|based|founded|at|on|in|cheaper|dearer))\b"
)
_AT = re.compile(rf"\b[Aa]t (?:the )?({_NAME})")
_WE = re.compile(r"\b(?:[Ww]e|[Oo]ur|us)\b")


@dataclass(frozen=True)
class Clause:
    """With no `competitor`, it is about someone else if `is_foreign`, and else does not say."""

    start: int
    end: int
    competitor: str | None = None
    is_foreign: bool = False


def clauses_of(sentence: str, names: Names) -> list[Clause]:
    """The whole sentence, unless it speaks of several firms in turn."""
    start = _after_aside(sentence, names)
    parts = [_clause(sentence, *span, names) for span in _spans(sentence, start, names)]
    subjects = {(part.competitor, part.is_foreign) for part in parts}
    if len(subjects - {(None, False)}) < 2 and (parts[0].competitor or len(subjects) == 1):
        return [_clause(sentence, start, len(sentence), names)]
    # In "A beats B, C and D at $5", the last piece is no statement about C.
    if any(
        len({m.competitor for m in names.mentions(sentence[p.start : p.end])}) > 1 for p in parts
    ):
        return [Clause(0, len(sentence), is_foreign=True)]
    if not any(part.competitor or part.is_foreign for part in parts[1:]):
        return [_clause(sentence, start, len(sentence), names)]
    return parts


def opening_name(text: str, names: Names) -> re.Match[str] | None:
    """The capitalised words that a sentence opens with, unless they are everyday ones."""
    intro = _INTRO.match(text)
    opener = _OPENER.match(text, intro.end() if intro else 0)
    return opener if opener and not names.is_common(opener[1]) else None


def is_of_stranger(text: str, names: Names) -> bool:
    """Whether the text opens with a firm that is none of the competitors."""
    opener = opening_name(text, names)
    return bool(opener and _ACTS.match(text, opener.end()) and not names.mentions(opener[0]))


def speaks_as_firm(text: str) -> bool:
    return _WE.search(text) is not None


def _after_aside(sentence: str, names: Names) -> int:
    """Where the sentence goes on after opening words on another firm, as in "Unlike Pulse, "."""
    if aside := _ASIDE.match(sentence):
        return aside.end()
    intro = _INTRO.match(sentence)
    named = [mention.start for mention in names.mentions(sentence)]
    return intro.end() if intro and intro.end() in named[1:] else 0


def _spans(sentence: str, start: int, names: Names) -> Iterator[tuple[int, int]]:
    intro, mentions = _INTRO.match(sentence, start), names.mentions(sentence)
    for joint in _JOINT.finditer(sentence, intro.end() if intro else start):
        if not any(mention.start < joint.start() < mention.end for mention in mentions):
            yield start, joint.start()
            start = joint.end()
    yield start, len(sentence)


def _clause(sentence: str, start: int, end: int, names: Names) -> Clause:
    text = sentence[start:end]
    mentions = names.mentions(text)
    if not mentions:
        return Clause(start, end, is_foreign=_is_of_another(text, names))
    relative = _RELATIVE.search(text, mentions[0].end + 1)
    if relative and re.search(rf"{_NAME}$", text[mentions[0].end : relative.start()]):
        # "…, which charges $5" is about the name just before it.
        text, end = text[: relative.start()], start + relative.start()
    competitor = names.sole(text)
    if competitor and _is_subject(text, mentions[0], names):
        return Clause(start, end, competitor)
    return Clause(start, end, is_foreign=True)


def _is_subject(text: str, mention: Mention, names: Names) -> bool:
    before, after = text[: mention.start], text[mention.end :]
    is_anothers = is_of_stranger(text, names) or _names_another(before, names)
    is_of_rival = re.match(r"['’]s? (?:\w+ )?(?:rival|competitor|neighbou?r)", after)
    is_related = _RELATED.search(before) and not re.fullmatch(r"(?:Its )?[Rr]ival ", before)
    return not (is_anothers or is_of_rival or is_related or _compares(after, names))


def _names_another(before: str, names: Names) -> bool:
    """Whether the words before a name have their own subject. "A Flat White at" has none."""
    opener = opening_name(before, names)
    intro = _INTRO.match(before)
    inner = [m[1] for m in _INNER_NAME.finditer(before, intro.end() if intro else 0)]
    others = [*inner, *([opener[1]] if opener and " " in opener[1] else [])]
    return not before.endswith(" at ") and not all(map(names.is_common, others))


def _is_of_another(text: str, names: Names) -> bool:
    if is_of_stranger(text, names) or _OTHERS.search(text):
        return True
    places = (m[1] for m in _AT.finditer(text) if not _is_street(m[1]))
    is_elsewhere = not speaks_as_firm(text) and not all(map(names.is_common, places))
    return is_elsewhere or _compares(text, names)


def _compares(text: str, names: Names) -> bool:
    """Whether another firm is set beside the subject, or given a figure or an act of its own."""
    others = [match[1] for pattern in (_COMPARED, _PRICED) for match in pattern.finditer(text)]
    others += [m[1] for m in _INNER_NAME.finditer(text) if _ACTS.match(text, m.end())]
    return not all(names.is_common(other) or _is_street(other) for other in others)


def _is_street(name: str) -> bool:
    return re.search(STREET, name, re.IGNORECASE) is not None
