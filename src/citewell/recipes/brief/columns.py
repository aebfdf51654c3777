"""What competitors are compared on, and which words belong in which column."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from citewell.checks.language import language_of
from citewell.errors import InputError
from citewell.evidence.words import terms, words
from citewell.recipes.brief.cues import ALIASES, CUES, NOT_NOW, OTHER_TIME, Cues

# A source gives a "dog policy" without calling it a policy.
_FILLER = frozenset(terms("policy options availability details terms number type range"))
_SHORT_STEM = 4

AUDIENCES = {
    "owners": ("Offering", "Pricing", "Hours", "Location", "Reviews"),
    "marketers": ("Positioning", "Customers", "Pricing", "Promotions", "Channels"),
    "location-analysts": ("Location", "Hours", "Parking", "Transit", "Foot traffic"),
    "investors": ("Founded", "Funding", "Revenue", "Size", "Pricing"),
}


@dataclass(frozen=True)
class Column:
    name: str
    cues: Cues
    # The user's own words, which must all be there: "latte" in the column "latte price".
    needs: frozenset[str] = frozenset()

    def fits(self, said: str, heading: str = "") -> bool:
        if not self.could_hold(said) or self.vetoes(heading):
            return False
        if self.has_cue(said):
            return True
        # A price or a time is no review, whatever heading it stands under.
        shaped = (known for known in _KNOWN.values() if known.cues.shape and not self.cues.shape)
        is_anothers = any(known.fits(said, heading) for known in shaped)
        return self.has_cue(f"{heading}\n{said}") and not is_anothers

    def has_cue(self, text: str) -> bool:
        return _has(self.cues.cue, text) and self.needs <= set(terms(text))

    def could_hold(self, said: str) -> bool:
        return _has(self.cues.shape, said) and not self.vetoes(said)

    def vetoes(self, text: str) -> bool:
        return bool(self.cues.veto) and _has(self.cues.veto, text)

    def may_be_outdated(self, said: str, heading: str) -> bool:
        """Whether a value in these words may be a former or a future one."""
        return bool((NOT_NOW if self.cues.is_history else OTHER_TIME).search(f"{heading}\n{said}"))

    def is_named_in(self, label: str) -> bool:
        """Whether a heading, or a field's or a table's label, is this column's very name."""
        return any(ALIASES.get(word) == self.name for word in words(label)) or (
            set(terms(self.name)) <= set(terms(label))
        )


_KNOWN = {name: Column(name, cues) for name, cues in CUES.items()}


def columns_for(audience: str, compare: Sequence[str] = ()) -> tuple[Column, ...]:
    if audience not in AUDIENCES:
        raise InputError(
            f"There is no audience {audience!r} for a brief. Choose one of: {', '.join(AUDIENCES)}."
        )
    columns = map(_column, compare or AUDIENCES[audience])
    return tuple({column.name.casefold(): column for column in columns}.values())


def may_fill(column: Column, said: str, heading: str, table: Sequence[Column]) -> bool:
    """For a model's choice, which needs no cue, but must not plainly be another column's."""
    if column.fits(said, heading):
        return True
    if language_of(said) in (None, "en") and not _has(column.cues.hint, said):
        return False
    others = (*table, *(known for known in _KNOWN.values() if known.cues.shape))
    rivals = (other for other in others if other.cues.cue != column.cues.cue or other.needs)
    return column.could_hold(said) and not any(other.fits(said, heading) for other in rivals)


def _column(name: str) -> Column:
    title = name[0].upper() + name[1:] if name.islower() else name
    if known := ALIASES.get(name.lower()):
        return replace(_KNOWN[known], name=title)
    *rest, last = name.lower().split()
    if rest and (kind := _KNOWN.get(ALIASES.get(last, ""))) and kind.cues.shape:
        # "Parking fees" asks for the very thing that the usual prices leave out.
        cues = replace(kind.cues, meaning=name, veto="" if kind.vetoes(name) else kind.cues.veto)
        return Column(title, cues, frozenset(terms(" ".join(rest))))
    wanted = [term for term in terms(name) if term not in _FILLER] or terms(name) or [name]
    if len(wanted) == 1 and wanted[0].isascii() and wanted[0].isalpha():
        return Column(title, Cues(name, _any_form(wanted[0])))
    return Column(title, Cues(name), frozenset(wanted))


def _any_form(stem: str) -> str:
    """ "Wi-Fi" for "wifi" and "delivers" for "delivery", but not "petrol" for "pets"."""
    if len(stem) > _SHORT_STEM:
        return r"\b" + "-?".join(stem.removesuffix("i"))
    return rf"\b{'-?'.join(stem)}(?:s|es|ed|ing)?\b"


def _has(pattern: str, text: str) -> bool:
    return re.search(pattern, text, re.IGNORECASE | re.MULTILINE) is not None
