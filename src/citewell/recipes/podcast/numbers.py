"""Numbers as English words."""

_ONES = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_GROUPS = ((10**12, "trillion"), (10**9, "billion"), (10**6, "million"), (1000, "thousand"))
_ORDINALS = {
    "one": "first",
    "two": "second",
    "three": "third",
    "five": "fifth",
    "eight": "eighth",
    "nine": "ninth",
    "twelve": "twelfth",
}
# A longer run of digits is a code, and nobody says it as an amount.
_MOST_DIGITS = 15


def cardinal(value: int) -> str:
    if value < 20:
        return _ONES[value]
    if value < 100:
        return _TENS[value // 10 - 2] + (f"-{_ONES[value % 10]}" if value % 10 else "")
    size, name = next((group for group in _GROUPS if value >= group[0]), (100, "hundred"))
    count, rest = divmod(value, size)
    return f"{cardinal(count)} {name}" + (f" {cardinal(rest)}" if rest else "")


def digits(text: str) -> str:
    return " ".join(_ONES[int(character)] for character in text if character.isdecimal())


def number(text: str) -> str:
    """Of a written number, such as "1,400", "0.25" or "007"."""
    whole, _, fraction = text.replace(",", "").partition(".")
    is_code = len(whole) > _MOST_DIGITS or (len(whole) > 1 and whole.startswith("0"))
    said = digits(whole) if is_code else cardinal(int(whole or 0))
    return f"{said} point {digits(fraction)}" if fraction else said


def ordinal(value: int) -> str:
    said = cardinal(value)
    last = said.replace("-", " ").rpartition(" ")[2]
    regular = f"{last[:-1]}ieth" if last.endswith("y") else f"{last}th"
    return said.removesuffix(last) + _ORDINALS.get(last, regular)


def year(value: int) -> str:
    century, rest = divmod(value, 100)
    if century % 10 == 0 and rest < 10:
        return cardinal(value)
    return f"{cardinal(century)} {two_digits(rest) or 'hundred'}"


def two_digits(value: int) -> str:
    """The end of a year or a time: "oh five", "thirty", or nothing."""
    return f"oh {cardinal(value)}" if 0 < value < 10 else cardinal(value) if value else ""


def plural(said: str) -> str:
    return f"{said[:-1]}ies" if said.endswith("y") else f"{said}s"
