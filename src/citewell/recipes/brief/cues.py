"""The English words and shapes by which a sentence shows which column it belongs in."""

import re
from dataclasses import dataclass

_CODES = "USD|EUR|GBP|INR|CHF|CAD|AUD|JPY|SEK|NOK|DKK|PLN|BRL|AED|Rs|kr|zł"
MONEY = (
    rf"[$€£¥₹₩] ?\d|\d ?[$€£₹円元]|\b(?:{_CODES})\.? ?\d"
    rf"|\d ?(?:{_CODES}|dollars?|euros?|pounds?|rupees?|francs?|yen|cents?|pence|kron\w+)\b"
)
_PRICE = (
    rf"{MONEY}|\b(?:prices?|pricing|costs?|fees?)\b[^:.]{{0,20}}: ?(?:from )?(?:\d|free|[$€£])"
    r"|\bfree (?:plan|tier|of charge|to use|for)\b|\b(?:is|are) free\b|\b(?:custom|on request)\b"
    # A menu may leave out the currency.
    r"|^[a-z ]+ \d+\.\d\d$"
)
_LARGE = r"\d ?(?:m|bn?|[mb]illion|crore|lakh)\b"
_DAY = (
    r"\b(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:days?)?|week(?:day|end)s?)\b"
)
_CLOCK = r"\d ?(?:[ap]\.?m\b|uhr\b|h\b|時)|\b\d\d?[:h]\d\d\b|\b(?:noon|midnight|o.clock)\b"
_ALWAYS = r"\b24(?:/7|[ -]hours?)|\b(?:a?round the clock|(?:seven|7) days a week)"
_SPAN = r"(?<![$€£\d.,])\b\d\d?(?:\.\d\d)? ?(?:[-–]|to|until|till) ?\d\d?\b"
_HOURS = (
    rf"{_CLOCK}|{_ALWAYS}|{_SPAN}|{_DAY}:? closed$|"
    rf"\b(?:open|closed|shut)s? (?:on |every )?(?:{_DAY}|daily|day)"
)
STREET = (
    r"\b(?:street|st|road|rd|avenue|ave|lane|square|boulevard|blvd|drive|way|quay|row|place|plaza|"
    r"mall|wharf|parade|terrace|crescent|grove|highway|district|block)\b"
)
_PLACED = r"(?-i: (?:in|at|on|near|off) (?:the )?(?:[A-Z]|\d+\w? [A-Z]))"
_SCORE = r"\b\d(?:[.,]\d)?[ -]?(?:stars?|out of (?:5|10|five|ten)|/ ?(?:5|10)\b)|★"
_INVESTED = r"\b(?:fund(?:ing|ed|raising)|valu(?:ation|ed at)|series [a-f]|seed round|investors?)\b"
_EARNED = r"\b(?:revenues?|turnover|profits?|arr|earnings|sales (?:of|were|rose|fell|reached))\b"
# A price stands, while a sum that changed hands is told as an event: "it paid £9,000 for a van".
_DEALT = (
    r"^(?!.*\b(?:charge[sd]|pric\w+|fees?|billed|discounted)\b).*(?:"
    r"(?<= )(?<!\ban )(?<!\bthe )(?!(?:(?<=\bis )|(?<=\bare ))\w+ for )"
    r"(?-i:[a-z]{2,}[a-df-z]ed|agreed|paid|won|lost|sold|gave|got|made|took)"
    r"(?: (?:it|them|an?|the|its|their|for|with|about|over|nearly|another|more than|to pay)"
    r"(?: (?!(?:is|are|costs?|at|from|and) )[\w-]+){0,3})?"
    r"|\b(?:it|we|company|firm|business|owners?) (?:\w+ )?"
    r"(?:pays?|raises?|makes|receives?|spends?|loses|is worth)(?: [a-z]+){0,3}"
    r"|^(?:the|its) (?:\w+ )?\w*[^s\W] cost"
    rf") (?:{MONEY}|[\d,.]+(?:{MONEY}))"
)
_LEVIED = (
    r"\b(?:fines?|penalty|damages|compensation|settlement|bill|budget|loss(?:es)?|income) of\b|"
    r"\d (?:fine|penalty|bill|loss|in (?:fines|damages|compensation|rent|tax))\b|\bits rent\b"
)
# Money that stands beside the prices, and is the price of nothing that the firm is compared on.
_BESIDE_PRICES = (
    r"\bgift (?:card|voucher)|\d off\b(?![ -]peak)|\b(?:hiring|vacanc|careers)|^jobs$|"
    rf"\b(?:(?:orders?|purchases?|treatments?) (?:over|above)|save[sd]?(?: \w+)?) (?:{MONEY})|"
    r"\b(?:missed appointment|(?:cancellation|no-show|late) (?:fee|charge))"
)
_POSTCODE = r"(?-i:[a-z],? (?:[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|[A-Z]{2} \d{5})\b)"
_NUMBER = r"(?:\d[\d,.]*\+?|two|three|four|five|six|seven|eight|nine|ten|twelve|million)"
_COUNTED = (
    r"(?:employees|staff|workers|headcount|locations|branches|stores|shops|sites|outlets|"
    r"customers|members|users|subscribers)"
)
NOT_NOW = re.compile(
    r"\b(?:used to|formerly|previously|no longer|(?:until|before) (?:\w+ ){0,2}\d{4}|"
    r"moved (?:out|away)|plans? to|will)\b",
    re.IGNORECASE,
)
# Much looser: any sign of another time than the present, be it a year, a tense or a change.
OTHER_TIME = re.compile(
    rf"{NOT_NOW.pattern}|(?<!since )(?<![$€£¥₹\d.,])\b(?:19|20)\d\d\b(?! (?-i:[A-Z]))|"
    r"\b(?:was|were|had|once|ago|former|previous|original(?:ly)?|old (?-i:[a-z]+)|"
    r"(?:last|next) (?:week|month|year|spring|summer|autumn|winter)|(?:up|down) from|"
    rf"moved|relocated|left|vacated|rose|fell)\b|\b(?:it|we) (?:[a-z]+ed|cost)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Cues:
    """Patterns, matched without regard to case.

    Words belong in the column if they or their heading have the `cue`. They must also have the
    `shape` of a value, such as a price, and lack the `veto`, which tells a price from a revenue.
    What a model chooses needs no cue, but only the much looser `hint`. A column tells how
    things stand now, unless it `is_history`.
    """

    meaning: str
    cue: str = ""
    shape: str = ""
    veto: str = ""
    hint: str = ""
    is_history: bool = False


CUES = {
    "Pricing": Cues(
        "what it charges, and for what",
        cue=rf"{MONEY}|^menu$|\b(?:pric|costs?\b|fees?\b|free (?:plan|tier|to use))",
        shape=_PRICE,
        veto=rf"{_LARGE}|{_INVESTED}|{_EARNED}|{_DEALT}|{_LEVIED}|{_BESIDE_PRICES}|"
        r"\braised [$€£\d]|"
        r"\b(?:parking|car park|salar|wages?\b|fined\b|donat|grant\b|loan\b|rent of|"
        r"pays? (?:its )?staff|invest(?:ed|ment)|spent|earn|bought|acquired|owe[sd]|debt|prize)",
    ),
    "Hours": Cues(
        "when it is open",
        cue=rf"\b(?:open(?:s|ing)?|clos(?:es?|ed|ing)|shuts?|hours|daily)\b"
        rf"|^{_DAY}|{_DAY} ?[-–:]|(?:{_CLOCK}) (?:to|until) \d.*(?:every day|{_DAY})",
        shape=_HOURS,
        veto=r"\b(?:happy hour|class(?:es)? (?:at|run|start)|within \d+ hours|car park|age[sd]|"
        r"kitchen|delivery hours|phone lines?)\b",
    ),
    "Location": Cues(
        "where it is",
        cue=rf"\b(?:address|locations?|neighbou?rhood|city|headquarters):|^(?:address|location|"
        rf"(?:how to |where to )?find us)$|"
        rf"\b(?:located|based|situated|headquartered|find us|visit us){_PLACED}|"
        rf"\b(?:is|are) (?:located|situated)\b|\bfind us (?:in|at|on) the\b|{_POSTCODE}|"
        rf"\b(?:at|on|in|off|(?:moved|relocated)\b.* to) (?-i:(?:[A-Z\d]\w*,? ){{1,4}}){STREET}|"
        rf"(?:^|, )\d+\w? (?-i:(?:[A-Z]\w+ ){{1,3}}){STREET}|\bheadquarters\b",
        veto=r"\b(?:e-?mail|web) address|\b(?:parking|car park|plans? to|will open)\b",
        hint=r"(?-i: [A-Z])|\d|town|cent(?:re|er)|corner|near|opposite|beside|next to|online",
    ),
    "Offering": Cues(
        "what it sells or provides",
        cue=r"\b(?:offers?|sells?|serves?|provid(?:es?|ing)|speciali?[szt]\w+|features|services|products|"
        r"menu|facilities|amenities|offerings?|roasts?|bakes?)\b|"
        r"^(?:(?:our |the )?(?:treatments|product)|what we (?:do|make))$|"
        r"\b(?:has|have|includes?|gives|brings|(?:software|app|tool|platform) with) "
        r"(?:[\w-]+ ){0,3}[\w-]+, [^.]+ and ",
        veto=rf"{MONEY}|{_CLOCK}|\b(?:parking|discount|loyalty|\d+% off|serves? (?:\w+ )?\d)",
    ),
    "Reviews": Cues(
        "its rating, and what customers say of it",
        cue=rf"{_SCORE}|\b(?:rated|ratings?|reviewers?|\d reviews|reviews(?::|$)|"
        r"(?:customers|guests|users|members|reviews) (?:\w+ )?(?:say|praise|complain|love|rate))",
        veto=r"\b(?:leave|write) (?:us )?a review|\b(?:credit|hygiene|energy) rating",
        hint=r"\d|review|\brat|star|prais|complain|love|like|sa(?:y|id)|recommend|reputation",
    ),
    "Positioning": Cues(
        "how it presents itself, and what it says sets it apart",
        cue=r"\b(?:(?:positions?|describes?|bills?|markets?|calls?|brands?|presents?) "
        r"(?:itself|ourselves|themselves)|slogan|tagline|motto|mission|known for|positioning|"
        r"prides? (?:itself|ourselves))\b",
    ),
    "Customers": Cues(
        "whom it is for",
        cue=r"\b(?:aimed at|aims at|targets?|caters? (?:to|for)|popular (?:with|among)|"
        r"(?:designed|built|made|best|ideal) for|clientele|audience|customers:|"
        r"(?:customers|members|regulars|clients|users) (?:are|include))",
        veto=r"\btargets? (?:of|a|an|\d)",
    ),
    "Channels": Cues(
        "where it advertises and sells",
        cue=r"\b(?:instagram|tiktok|facebook|youtube|linkedin|newsletter|advertis\w+|ads|"
        r"social media|followers|influencers?|sponsors?|billboards?|channels)\b",
    ),
    "Promotions": Cues(
        "its discounts, trials and loyalty schemes",
        cue=r"\d ?% off\b|\b(?:discounts?|promotions?|loyalty|vouchers?|coupons?|free trial|"
        r"referral|happy hour|half[ -]price|(?:first|tenth) \w+ (?:is )?free|"
        r"special offers?)\b",
    ),
    "Parking": Cues(
        "parking at or near it",
        cue=r"\b(?:parking|car parks?|park for)\b",
        hint=r"park|garage|spaces|valet|\bcars?\b",
    ),
    "Transit": Cues(
        "public transport near it",
        cue=r"\b(?:(?:bus|tram) (?:stops?|routes?|lines?)|buses|trams?|metro|subway|transit|"
        r"public transport|(?:train|railway|tube|the) station)\b",
        hint=r"\bbus|tram|train|station|metro|rail|walk|\bstop|\bline|ferry|transport",
    ),
    "Foot traffic": Cues(
        "how many people visit or pass it, and when it is busy",
        cue=r"\b(?:foot ?(?:fall|traffic)|busiest|peak (?:hours|times)|passers-by|"
        r"(?:visit(?:or)?s|customers|pedestrians) (?:a|per|each) (?:day|week|month|year))\b",
        hint=r"\bbus[iy]|queue|crowd|quiet|visit|traffic|foot|\bpass|customers",
    ),
    "Funding": Cues(
        "the money that it has raised, and from whom",
        cue=rf"\braised (?:\w+ ){{0,2}}(?:[$€£\d]|{_CODES})|(?=.*(?:{MONEY})).*{_INVESTED}|"
        r"\b(?:backed by|bootstrapped|self-funded|series [a-f]\b|investors include)|"
        r"\b(?:funding|investors)(?::|$)",
        veto=r"\b(?:charity|rais\w+ (?:its |the |their )?(?:\w+ )?(?:prices?|fees?))",
        hint=r"rais|fund|invest|back|valu|capital|round|\bown|loan|public|\bipo|boot",
        is_history=True,
    ),
    "Revenue": Cues("its revenue or profit", _EARNED, r"\d", r"\bstaff turnover", is_history=True),
    "Size": Cues(
        "its staff, outlets or customers in numbers",
        cue=rf"\b(?:employs|staff of|team of) (?:\w+ ){{0,2}}{_NUMBER}|"
        rf"\b(?:{_COUNTED}|size): ?\d|\b{_NUMBER} (?:[a-z-]+ )?{_COUNTED}\b",
        veto=r"\b(?:up to|per|for|includes) \d+ (?:users|members)|\b(?:a|per) day\b|"
        r"\b(?:la(?:id|ys?) off|cuts?|clos(?:e|ed|ing)|former)\b",
        hint=_NUMBER,
    ),
    "Founded": Cues(
        "when and by whom it was founded",
        cue=r"\b(?:founded|established)(?::| in\b| by\b| \d)|\bfounded (?:it|the \w+)\b|"
        r"\bfounders?(?::| is| are)|\b(?:trading|business|serving[\w ]*) since \d{4}|"
        r"\b(?:started|launched|opened) it(?: in \w+)? in (?:\w+ )?\d{4}|"
        r"^(?:it|we) (?:first )?(?:opened|launched|started)(?: \w+){0,2} in (?:\w+ )?\d{4}",
        hint=r"\d{4}|found|start|creat|establish|\bago\b",
        is_history=True,
    ),
}

ALIASES = {
    alias: name
    for name, more in {
        "Pricing": "price,prices,cost,costs,fee,fees,rates",
        "Hours": "opening hours,opening times,business hours",
        "Location": "locations,address,headquarters",
        "Offering": "offerings,products,services,treatments,features,menu",
        "Reviews": "review,rating,ratings,reputation",
        "Customers": "audience,target audience,target customers",
        "Channels": "marketing,advertising",
        "Promotions": "discounts,deals",
        "Transit": "transport,public transport",
        "Foot traffic": "footfall",
        "Funding": "investors",
        "Revenue": "turnover",
    }.items()
    for alias in more.split(",")
} | {name.lower(): name for name in CUES}
