"""Whom a sentence is about, as far as its own words tell."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from citewell.recipes.brief.cues import STREET
from citewell.recipes.brief.names import Mention, Names
from citewell.recipes.brief.others import others_in, speaks_of_others
from citewell.recipes.brief.passing import is_in_passing
from citewell.recipes.brief.vocabulary import LEGAL

_NAME = r"[A-ZÀ-Þ][\w'’]*(?:(?: & |[ -])[A-ZÀ-Þ][\w'’]*)*"
_JOINT = re.compile(
    r"; (?=[^;]*[A-Z])|,? (?:while|whereas|although|though|but) (?=(?:the |at )?[A-Z])"
    rf"|, (?:and )?(?=(?:at )?{_NAME}:? (?:(?:[a-z]+s|is|has|was) |[$€£]))"
    rf"| and (?={_NAME} (?:(?:charges|opens|closes|costs|asks|offers|is|has) |[$€£]))"
)
_BEFORE_ANOTHER = re.compile(r"(?:;|,? (?:while|whereas|although|though|but|and)| [–—]|,) $")
_ASIDE = re.compile(r"(?:Unlike|Like|Compared (?:with|to)) [^,]{1,60}, ")
_INTRO = re.compile(r"(?:According to|In|On|As of|Since|Founded|Based|Located)\b[^,]{0,60}, ")
_OPENER = re.compile(
    rf"(?:{_INTRO.pattern})?+(?:(?:Meanwhile|However|But|Nearby|Also),? )?(?:[Tt]he )?({_NAME})"
)
_RELATIVE = re.compile(rf" {_NAME}(, (?:which|who|whose|where) )")
# After these, a firm is what something else is measured against or placed by.
_RELATED = re.compile(
    r"\b(?:than|unlike|like|versus|vs\.?|against|compared (?:with|to)|near|nearby|beside|behind|"
    r"opposite|inside|outside|above|below|past|(?:next(?: door)?|close|similar|alternatives?) to|"
    r"(?:across|away|apart|over|street|road|doors?|down|miles?|metres?|minutes?) from|"
    r"instead of|except|after|(?:rivals?|competitors?|neighbou?rs?) (?:of|to)|former(?:ly)?|left|"
    r"replac\w+|beats?|undercuts?|competes? with|not) (?:the |at |that of )?$",
    re.IGNORECASE,
)
# What a firm does, and a product or a plan does not.
_ACTS = re.compile(
    r"(?:,[^,]{1,60},| \([^)]*\))? (?:also |only |now |still )?"
    r"(?:charge[sd]|asks|open(?:s|ed)|closes|sells|offers|serves|runs|employs|raised|has|had|stays|"
    r"scores|advertises|targets|"
    r"(?:is|was) (?:an?|open|closed|rated|located|based|founded|at|on|in|cheaper|dearer))\b"
)
# A name within a sentence, with any that are listed after it.
_INNER = re.compile(rf"(\w+|[^\w\s]) \(?({_NAME})(?:(?:,|,? and|,? or) {_NAME}(?![\w ]* [$€£]))*")
# After these, a name is a place, a person, a platform or a product.
_NO_FIRM_AFTER = frozenset(
    "in on off by from of via a an its our their offers sells serves".split()
)
_NO_FIRM_BEFORE = re.compile(r" (?:reviews|followers|plan|tier|pass|membership|award|station)")
_ROLE = re.compile(
    r"\b(?i:owner|founder|manager|director|partner|chef|executive|ceo)s?(?:,| is| was)? \(?$"
)
_PERSON = re.compile(r"[A-ZÀ-Þ]\S*(?: [A-ZÀ-Þ]\S*){1,3}")
_TRADES = re.compile(r"[,)]? (?:\w+ )?(?:charge[sd]|asks|costs|sells|offers|opens|closes|is an?)\b")
_WE = re.compile(r"\b(?:[Ww]e|[Oo]ur|us)\b")


@dataclass(frozen=True)
class Clause:
    """With no `competitor`, it is about someone else if `is_foreign`, and else does not say.

    `has_stranger` is for a name in it that could be another firm's, and `in_passing` has those
    that only place or describe its subject.
    """

    start: int
    end: int
    competitor: str | None = None
    is_foreign: bool = False
    has_stranger: bool = False
    in_passing: tuple[str, ...] = ()


def clauses_of(sentence: str, names: Names) -> list[Clause]:
    """The whole sentence, unless it speaks of several firms in turn."""
    start = _after_aside(sentence, names)
    parts = [_clause(sentence, *span, names) for span in _spans(sentence, start, names)]
    turns = {(p.competitor, p.is_foreign) for p in parts[1:] if p.competitor or p.is_foreign}
    if turns <= {(parts[0].competitor, parts[0].is_foreign)}:
        return parts if len(parts) == 1 else [_clause(sentence, start, len(sentence), names)]
    # In "A beats B, C and D at $5", the last piece is no statement about D.
    if any(
        len({m.competitor for m in names.mentions(sentence[p.start : p.end])}) > 1 for p in parts
    ):
        return [Clause(0, len(sentence), is_foreign=True)]
    return parts


def opening_name(text: str, names: Names) -> re.Match[str] | None:
    """The capitalised words that a sentence opens with, unless they are everyday ones."""
    opener = _OPENER.match(text)
    return opener if opener and not names.is_common(opener[1]) else None


def is_of_stranger(text: str, names: Names) -> bool:
    """Whether the text opens with a firm that is none of the competitors."""
    opener = opening_name(text, names)
    return bool(opener and _ACTS.match(text, opener.end()) and not names.mentions(opener[0]))


def speaks_as_firm(text: str) -> bool:
    return _WE.search(text) is not None


def _after_aside(sentence: str, names: Names) -> int:
    """Where the sentence goes on after opening words on another firm, such as "Unlike Pulse"."""
    if aside := _ASIDE.match(sentence):
        return aside.end()
    intro = _INTRO.match(sentence)
    later = [mention.start for mention in names.mentions(sentence)[1:]]
    return intro.end() if intro and intro.end() in later else 0


def _spans(sentence: str, start: int, names: Names) -> Iterator[tuple[int, int]]:
    intro, mentions = _INTRO.match(sentence, start), names.mentions(sentence)
    first = intro.end() if intro else start
    unnamed = (_BEFORE_ANOTHER.search(sentence, first, at) for at in others_in(sentence, names))
    joints = [*_JOINT.finditer(sentence, first), *filter(None, unnamed)]
    for joint in sorted(joints, key=lambda joint: joint.start()):
        is_in_name = any(mention.start < joint.start() < mention.end for mention in mentions)
        if joint.start() >= start and not is_in_name:
            yield start, joint.start()
            start = joint.end()
    yield start, len(sentence)


def _clause(sentence: str, start: int, end: int, names: Names) -> Clause:
    text = sentence[start:end]
    mentions = names.mentions(text)
    turn = mentions[0].end if mentions else text.find(" than ")
    if turn >= 0 and (relative := _RELATIVE.search(text, turn)):
        # "…, which charges $5" is about the name just before it.
        text = text[: relative.start(1)]
    unknown = _strangers(names.without(text), names)
    acts = any(_ACTS.match(match.string, match.end(2)) for match in unknown)
    passing = tuple(m[2] for m in unknown if is_in_passing(m, names))
    strangers = len(unknown) > len(passing)
    if not mentions:
        is_foreign = acts or is_of_stranger(text, names) or speaks_of_others(text, names)
        return Clause(start, start + len(text), None, is_foreign, strangers, passing)
    # With two firms in it, nothing tells for sure whose a figure is.
    has_others = strangers or speaks_of_others(text, names, mentions[0].end)
    is_shared = acts or (has_others and re.search(r"\d", names.without(text)))
    if is_shared or not _is_subject(text, mentions[0], names) or not names.sole(text):
        return Clause(start, end, is_foreign=True)
    return Clause(start, start + len(text), names.sole(text), False, strangers, passing)


def _is_subject(text: str, mention: Mention, names: Names) -> bool:
    before, after = text[: mention.start], text[mention.end :]
    # In "Espresso at Pulse costs", the opening word is no firm.
    follows_another = opening_name(before, names) and not before.endswith(" at ")
    is_of_rival = re.match(r"['’]s? (?:\w+ )?(?:rival|competitor|neighbou?r)", after)
    return not (
        follows_another or is_of_stranger(text, names) or is_of_rival or _RELATED.search(before)
    )


def _is_person(name: re.Match[str], names: Names) -> bool:
    """As in "The owner, Tom Lee, bought it". An owner that trades may be another firm."""
    text, (start, end) = name.string, name.span(2)
    is_firm = _TRADES.match(text, end) or any(
        word.lower() in (*LEGAL, "group") or names.is_firm_noun(word) for word in name[2].split()
    )
    return bool(_ROLE.search(text, 0, start) and _PERSON.fullmatch(name[2]) and not is_firm)


def _strangers(text: str, names: Names) -> list[re.Match[str]]:
    """The names within a sentence that nothing shows to be other than a firm's."""

    def is_explained(match: re.Match[str]) -> bool:
        return bool(
            match[1].lower() in _NO_FIRM_AFTER
            or text.endswith("according to ", 0, match.start(2))
            # "8 AM", "5th Block", "Rs 220"
            or re.match(r"\d\w* [A-Z]", match[0])
            or re.match(r"\.? \d[\d,.]*(?![\w:])", text[match.end(2) :])
            or _NO_FIRM_BEFORE.match(text, match.end(2))
            or names.is_common(match[2])
            or _is_person(match, names)
            or re.search(rf"{STREET}|{_NO_FIRM_BEFORE.pattern}", match[2], re.IGNORECASE)
        )

    intro = _INTRO.match(text)
    return [m for m in _INNER.finditer(text, intro.end() if intro else 0) if not is_explained(m)]
