"""What competitors are compared on, and which words belong in which column."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from citewell.errors import InputError
from citewell.evidence.words import terms, words

_CODES = "USD|EUR|GBP|INR|CHF|CAD|AUD|JPY|SEK|NOK|DKK|PLN|BRL|AED|Rs|kr|zł"
_MONEY = (
    rf"[$€£¥₹₩] ?\d|\d ?[$€£₹円元]|\b(?:{_CODES})\.? ?\d"
    rf"|\d ?(?:{_CODES}|dollars?|euros?|pounds?|rupees?|francs?|yen|cents?|pence|kron\w+)\b"
)
_PRICE = (
    rf"{_MONEY}|\b(?:prices?|pricing|costs?|fees?)\b[^:.]{{0,20}}: ?(?:from )?(?:\d|free|[$€£])"
    r"|\bfree (?:plan|tier|of charge|to use|for)\b|\b(?:is|are) free\b|\b(?:custom|on request)\b"
)
_LARGE = r"\d ?(?:m|bn?|[mb]illion|crore|lakh)\b"
_DAY = (
    r"\b(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:days?)?|week(?:day|end)s?)\b"
)
_CLOCK = r"\d ?(?:[ap]\.?m\b|uhr\b|h\b|時)|\b\d\d?[:h]\d\d\b|\b(?:noon|midnight|o.clock)\b"
_ALWAYS = r"\b24(?:/7|[ -]hours?)|\b(?:a?round the clock|(?:seven|7) days a week)"
_SPAN = r"(?<![$€£\d.,])\b\d\d?(?:\.\d\d)? ?(?:[-–]|to|until|till) ?\d\d?\b"
_HOURS = rf"{_CLOCK}|{_ALWAYS}|{_SPAN}|\b(?:open|closed|shut)s? (?:on |every )?(?:{_DAY}|daily|day)"
STREET = (
    r"\b(?:street|st|road|rd|avenue|ave|lane|square|boulevard|blvd|drive|way|quay|row|place|plaza|"
    r"mall|wharf|parade|terrace|highway|district|quarter)\b"
)
_PLACED = r"(?-i: (?:in|at|on|near|off) (?:the )?(?:[A-Z]|\d+\w? [A-Z]))"
_SCORE = r"\b\d(?:[.,]\d)?[ -]?(?:stars?|out of (?:5|10|five|ten)|/ ?(?:5|10)\b)|★"
_INVESTED = r"\b(?:fund(?:ing|ed|raising)|valu(?:ation|ed at)|series [a-f]|seed round|investors?)\b"
_EARNED = r"\b(?:revenues?|turnover|profits?|arr|earnings|sales (?:of|were|rose|fell|reached))\b"
_NUMBER = r"(?:\d[\d,.]*\+?|two|three|four|five|six|seven|eight|nine|ten|twelve|million)"
_COUNTED = (
    r"(?:employees|staff|workers|headcount|locations|branches|stores|shops|sites|outlets|"
    r"customers|members|users|subscribers)"
)


@dataclass(frozen=True)
class Column:
    """Patterns are matched without regard to case.

    Words belong here if they or their heading have the `cue`. They must also have the `shape` of
    a value, such as a price, and lack the `veto`, which tells a price from a firm's revenue.
    """

    name: str
    meaning: str
    cue: str = ""
    shape: str = ""
    veto: str = ""
    # The user's own words, which must all be there: "latte" in the column "latte price".
    needs: frozenset[str] = frozenset()

    def fits(self, said: str, heading: str = "") -> bool:
        if not self.could_hold(said) or self.vetoes(heading):
            return False
        if self.has_cue(said):
            return True
        # A price or a time is no review, whatever heading it stands under.
        shaped = (known for known in _KNOWN.values() if known.shape and not self.shape)
        is_anothers = any(known.fits(said, heading) for known in shaped)
        return self.has_cue(f"{heading}\n{said}") and not is_anothers

    def has_cue(self, text: str) -> bool:
        return _has(self.cue, text) and self.needs <= set(terms(text))

    def could_hold(self, said: str) -> bool:
        return _has(self.shape, said) and not self.vetoes(said)

    def vetoes(self, text: str) -> bool:
        return bool(self.veto) and _has(self.veto, text)

    def is_named_in(self, label: str) -> bool:
        """Whether a heading, or a field's or a table's label, is this column's very name."""
        return any(_ALIASES.get(word) == self.name for word in words(label)) or (
            set(terms(self.name)) <= set(terms(label))
        )


_KNOWN = {
    column.name: column
    for column in (
        Column(
            "Pricing",
            "what it charges, and for what",
            cue=rf"{_MONEY}|\b(?:pric|costs?\b|fees?\b|free (?:plan|tier|to use))",
            shape=_PRICE,
            veto=rf"{_LARGE}|{_INVESTED}|{_EARNED}|\braised [$€£\d]|\b(?:parking|car park|salar|"
            r"wages?\b|fined\b|donat|grant\b|loan\b|rent of|pays? (?:its )?staff|"
            r"invest(?:ed|ment)|spent|earn|bought|acquired|owe[sd]|debt|prize|cost \S+ to (?:b|re))",
        ),
        Column(
            "Hours",
            "when it is open",
            cue=rf"\b(?:open(?:s|ing)?|clos(?:es?|ed|ing)|shuts?|hours|daily)\b"
            rf"|^{_DAY}|{_DAY} ?[-–:]|(?:{_CLOCK}) (?:to|until) \d.*(?:every day|{_DAY})",
            shape=_HOURS,
            veto=r"\b(?:happy hour|class(?:es)? (?:at|run|start)|within \d+ hours|car park|age[sd]|"
            r"kitchen|delivery hours)\b",
        ),
        Column(
            "Location",
            "where it is",
            cue=rf"\b(?:address|locations?|neighbou?rhood|city|headquarters):|^(?:address|location|"
            rf"find us)$|\b(?:located|based|situated|headquartered|find us|visit us){_PLACED}|"
            rf"\b(?:at|on|in|off) (?:\d+\w? )?(?-i:(?:[A-Z]\w+ ){{1,3}}){STREET}|"
            rf"^\d+\w? (?-i:(?:[A-Z]\w+ ){{1,3}}){STREET}|\bheadquarters\b",
            veto=r"\b(?:e-?mail|web) address|\b(?:parking|car park|plans? to|will open)\b",
        ),
        Column(
            "Offering",
            "what it sells or provides",
            cue=r"\b(?:offers?|sells?|serves?|provides?|speciali[sz]\w+|features|services|products|"
            r"menu|facilities|amenities|offerings?|roasts?|bakes?)\b|"
            r"\b(?:has|have|includes?) (?:[\w-]+ ){0,3}[\w-]+, [^.]+ and ",
            veto=rf"{_MONEY}|{_CLOCK}|\b(?:parking|discount|loyalty|\d+% off|serves? (?:\w+ )?\d)",
        ),
        Column(
            "Reviews",
            "its rating, and what customers say of it",
            cue=rf"{_SCORE}|\b(?:rated|ratings?|reviewers?|\d reviews|reviews(?::|$)|"
            r"(?:customers|guests|users|members|reviews) (?:\w+ )?(?:say|praise|complain|love))",
            veto=r"\b(?:leave|write) (?:us )?a review|\b(?:credit|hygiene|energy) rating",
        ),
        Column(
            "Positioning",
            "how it presents itself, and what it says sets it apart",
            cue=r"\b(?:(?:positions?|describes?|bills?|markets?|calls?|brands?|presents?) "
            r"(?:itself|ourselves|themselves)|slogan|tagline|motto|mission|known for|positioning|"
            r"prides? (?:itself|ourselves))\b",
        ),
        Column(
            "Customers",
            "whom it is for",
            cue=r"\b(?:aimed at|aims at|targets?|caters? (?:to|for)|popular (?:with|among)|"
            r"(?:designed|built|made|best|ideal) for|clientele|audience|customers:|"
            r"(?:customers|members|regulars|clients|users) (?:are|include))",
            veto=r"\btargets? (?:of|a|an|\d)",
        ),
        Column(
            "Channels",
            "where it advertises and sells",
            cue=r"\b(?:instagram|tiktok|facebook|youtube|linkedin|newsletter|advertis\w+|ads|"
            r"social media|followers|influencers?|sponsors?|billboards?|channels)\b",
        ),
        Column(
            "Promotions",
            "its discounts, trials and loyalty schemes",
            cue=r"\d ?% off\b|\b(?:discounts?|promotions?|loyalty|vouchers?|coupons?|free trial|"
            r"referral|happy hour|half[ -]price|(?:first|tenth) \w+ (?:is )?free|"
            r"special offers?)\b",
        ),
        Column("Parking", "parking at or near it", cue=r"\b(?:parking|car parks?|park for)\b"),
        Column(
            "Transit",
            "public transport near it",
            cue=r"\b(?:(?:bus|tram) (?:stops?|routes?|lines?)|buses|trams?|metro|subway|transit|"
            r"public transport|(?:train|railway|tube|the) station)\b",
        ),
        Column(
            "Foot traffic",
            "how many people visit or pass it, and when it is busy",
            cue=r"\b(?:foot ?(?:fall|traffic)|busiest|peak (?:hours|times)|passers-by|"
            r"(?:visit(?:or)?s|customers|pedestrians) (?:a|per|each) (?:day|week|month|year))\b",
        ),
        Column(
            "Funding",
            "the money that it has raised, and from whom",
            cue=rf"\braised (?:\w+ ){{0,2}}(?:[$€£\d]|{_CODES})|(?=.*(?:{_MONEY})).*{_INVESTED}|"
            r"\b(?:backed by|bootstrapped|self-funded|series [a-f]\b|investors include)|"
            r"\b(?:funding|investors)(?::|$)",
            veto=r"\b(?:charity|rais\w+ (?:its |the |their )?(?:\w+ )?(?:prices?|fees?))",
        ),
        Column("Revenue", "its revenue or profit", _EARNED, r"\d", r"\bstaff turnover"),
        Column(
            "Size",
            "its staff, outlets or customers in numbers",
            cue=rf"\b(?:employs|staff of|team of) (?:\w+ ){{0,2}}{_NUMBER}|"
            rf"\b(?:{_COUNTED}|size): ?\d|\b{_NUMBER} (?:[a-z-]+ )?{_COUNTED}\b",
            veto=r"\b(?:up to|per|for|includes) \d+ (?:users|members)|\b(?:a|per) day\b|"
            r"\b(?:la(?:id|ys?) off|cuts?|clos(?:e|ed|ing)|former)\b",
        ),
        Column(
            "Founded",
            "when and by whom it was founded",
            cue=r"\b(?:founded|established)(?::| in\b| by\b| \d)|\bfounded (?:it|the \w+)\b|"
            r"\bfounders?(?::| is| are)|\b(?:trading|business|serving[\w ]*) since \d{4}|"
            r"^(?:it|we) (?:first )?(?:opened|launched|started)(?: \w+){0,2} in (?:\w+ )?\d{4}",
        ),
    )
}

_ALIASES = {
    alias: name
    for name, more in {
        "Pricing": "price,prices,cost,costs,fee,fees,rates",
        "Hours": "opening hours,opening times,business hours",
        "Location": "locations,address,headquarters",
        "Offering": "offerings,products,services,features,menu",
        "Reviews": "review,rating,ratings,reputation",
        "Customers": "audience,target audience,target customers",
        "Channels": "marketing,advertising",
        "Promotions": "discounts,deals",
        "Transit": "transport,public transport",
        "Foot traffic": "footfall",
        "Funding": "investors",
        "Revenue": "turnover",
        **dict.fromkeys(("Positioning", "Parking", "Size", "Founded"), ""),
    }.items()
    for alias in filter(None, (name.lower(), *more.split(",")))
}

# A source gives a "dog policy" without calling it a policy.
_FILLER = frozenset(terms("policy options availability details terms number type range"))

AUDIENCES = {
    "owners": ("Offering", "Pricing", "Hours", "Location", "Reviews"),
    "marketers": ("Positioning", "Customers", "Pricing", "Promotions", "Channels"),
    "location-analysts": ("Location", "Hours", "Parking", "Transit", "Foot traffic"),
    "investors": ("Founded", "Funding", "Revenue", "Size", "Pricing"),
}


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
    others = (*table, *(known for known in _KNOWN.values() if known.shape))
    rivals = (other for other in others if other.cue != column.cue or other.needs)
    return column.could_hold(said) and not any(other.fits(said, heading) for other in rivals)


def _column(name: str) -> Column:
    title = name[0].upper() + name[1:] if name.islower() else name
    if known := _ALIASES.get(name.lower()):
        return replace(_KNOWN[known], name=title)
    *rest, last = name.lower().split()
    if rest and (kind := _KNOWN.get(_ALIASES.get(last, ""))) and kind.shape:
        # "Parking fees" asks for the very thing that the usual prices leave out.
        veto = "" if kind.vetoes(name) else kind.veto
        return Column(title, name, kind.cue, kind.shape, veto, frozenset(terms(" ".join(rest))))
    if " " not in name and name.isascii() and name.isalpha():
        # One word may be written with a hyphen: "wifi", "Wi-Fi".
        return Column(title, name, cue=r"\b" + "-?".join((terms(name) or [name])[0].rstrip("i")))
    return Column(title, name, needs=frozenset(set(terms(name)) - _FILLER or terms(name) or [name]))


def _has(pattern: str, text: str) -> bool:
    return re.search(pattern, text, re.IGNORECASE | re.MULTILINE) is not None
