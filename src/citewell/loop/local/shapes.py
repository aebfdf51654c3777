"""Whether a text has the kind of thing that a question asks for: a time, a place, a person."""

import re

from citewell.evidence.words import terms
from citewell.ranking.names import find_names


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_ASKS_TIME = _pattern(r"\b(?:what|which) (?:year|date|century)\b|\bdate of\b|^(?:\w+ )?when\b")
_MONTH = "January|February|March|April|May|June|July|August|September|October|November|December"
_TIME = _pattern(
    rf"\d|day\b|\b(?:{_MONTH}|century|after|before|when|once|every|until|if|during|\w+ly|"
    r"(?:day|week|month|year)s?)\b"
)
_ASKS_AMOUNT = _pattern(
    r"\bhow (?:many|much|long|old|tall|high|far|big|large)\b|^what (?:is|was) the (?:\w+ )?"
    r"(?:number|size|length|height|weight|price|cost|amount|age|duration|percentage) of\b"
)
_AMOUNT = _pattern(
    r"\d|\b(?:no|none|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|"
    r"(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|million|billion|dozen|half|"
    r"twice|free|until|indefinitely|unlimited|an? (?:hour|day|week|month|year))\b"
)
_ASKS_COUNT = _pattern(r"\bhow many (\w+)")
_ASKS_FREQUENCY = _pattern(r"\bhow (?:often|frequently)\b")
_FREQUENCY = _pattern(
    r"\b(?:every|each|once|never|always|whenever|per|(?:hour|dai|night|week|month|quarter|year)ly|"
    r"annual(?:ly)?)\b"
)
_ASKS_EXPANSION = re.compile(r"\b([A-Z]{2,8})s? (?:stands?|short) for\b")
_ASKS_PLACE = _pattern(r"^where\b|\bplace of\b|\b(?:what|which) (?:city|town)\b")
_PLACE = re.compile(
    r"\b(?i:in|at|on|near|from|under|inside|via|(?:moved|sent|goes|went) to)\s"
    rf"(?!a\b|(?:the )?(?:(?:early|mid|late)[ -])?(?:\d(?!\d?[a-z]{{2}} [A-Z])|(?:{_MONTH})\b))"
    r"|[,;:(] ?[A-Z/]|/\w"
)
_ASKS_PERSON = _pattern(r"^who\b")
_ROLE = _pattern(r"\b(?:by|any\w+|every\w+|staff|team|people|\w{3,}(?:er|or|ist|ee|ant|ent)s?)\b")
_AT_PLACE_OR_TIME = _pattern(r"\b(?:in|at|on|from) $")


def has_answer_shape(question: str, text: str) -> bool:
    """What the question itself says does not count, as the "3.12" of "When did 3.12 come out?"."""
    asked = set(terms(question))
    news = " ".join(word for word in text.split() if not _repeats(word, asked))
    if _ASKS_TIME.search(question):
        return _TIME.search(news) is not None
    if _ASKS_AMOUNT.search(question):
        return _AMOUNT.search(news) is not None
    if _ASKS_FREQUENCY.search(question):
        return bool(_FREQUENCY.search(news) or _AMOUNT.search(news))
    if short := _ASKS_EXPANSION.search(question):
        return _spells_out(short[1], text)
    if _ASKS_PLACE.search(question):
        return _PLACE.search(text) is not None
    if _ASKS_PERSON.search(question):
        names = (name for name in find_names(text) if not _repeats(name.text, asked))
        is_named = any(not _AT_PLACE_OR_TIME.search(text[: name.start]) for name in names)
        return is_named or _ROLE.search(news) is not None
    return True


def counts_what_is_asked(question: str, text: str) -> bool:
    """As "three small shops" does for "How many shops?", and "shops open 6 days" does not."""
    asked = _ASKS_COUNT.search(question)
    if asked is None or not (things := terms(asked[1])):
        return False
    pieces = text.split()
    places = (place for place, piece in enumerate(pieces) if terms(piece) == things)
    return any(_AMOUNT.search(" ".join(pieces[max(0, place - 2) : place])) for place in places)


def _spells_out(short: str, text: str) -> bool:
    initials = r"\w*(?:[ -]\w{1,3})?[ -]".join(short)
    said = rf"\b(?:stands?|short) for\b|\b{short}s? \(|\({short}s?\)|\b{initials}"
    return _pattern(said).search(text) is not None


def _repeats(text: str, asked: set[str]) -> bool:
    found = terms(text)
    return bool(found) and asked.issuperset(found)
