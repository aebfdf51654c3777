"""The spellings of units, currencies and numbers."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True)
class Unit:
    """Units of one `kind` can be compared: an amount is `value * size + zero` of the kind's base.

    A currency is compared only with itself, so each has its own `name` in the kind "money".
    """

    kind: str = ""
    name: str = ""
    size: Fraction = Fraction(1)
    zero: Fraction = Fraction(0)


NO_UNIT = Unit()
PERCENT = Unit("share", "%")
ORDINAL = Unit("rank", "th")

# Each line is a kind, a size and the spellings. Words also take a plural "s".
_MEASURES = """
length 0.000000001 nm,nanometre,nanometer
length 0.000001 µm,μm,micron,micrometre,micrometer
length 0.001 mm,millimetre,millimeter
length 0.01 cm,centimetre,centimeter
length 1 m,metre,meter
length 1000 km,kilometre,kilometer
length 0.0254 inch,inches
length 0.3048 ft,foot,feet
length 0.9144 yd,yard
length 1609.344 mi,mile
length 1852 nmi,nautical mile
area 1 m2,m²,sq m,square metre,square meter
area 1000000 km2,km²,sq km,square kilometre,square kilometer,square km
area 0.09290304 sq ft,square foot,square feet
area 2589988.11 sq mi,square mile
area 10000 ha,hectare
area 4046.856 acre
volume 0.001 ml,millilitre,milliliter
volume 1 l,litre,liter
volume 1000 m3,m³,cubic metre,cubic meter
volume 3.785412 gal,gallon
volume 158.9873 bbl,barrel
mass 0.000001 mcg,µg,μg,microgram
mass 0.001 mg,milligram
mass 1 g,gram
mass 1000 kg,kilogram,kilo
mass 1000000 t,tonne,ton,metric ton
mass 28.34952 oz,ounce
mass 453.5924 lb,lbs
time 0.000000001 ns,nanosecond
time 0.000001 µs,μs,microsecond
time 0.001 ms,millisecond
time 1 sec,second
time 60 min,minute
time 3600 h,hr,hour
time 86400 day
time 604800 week
time 2629800 month
time 31557600 yr,year
time 315576000 decade
time 3155760000 century,centuries
speed 1 km/h,kph,kmh,kilometres per hour,kilometers per hour,kilometres an hour
speed 1.609344 mph,miles per hour,miles an hour
speed 3.6 m/s,metres per second,meters per second
speed 1.852 knot
data 1 byte
data 1000 kb,kilobyte
data 1000000 mb,megabyte
data 1000000000 gb,gigabyte
data 1000000000000 tb,terabyte
data 1024 kib
data 1048576 mib
data 1073741824 gib
bandwidth 1 kbps,kbit/s
bandwidth 1000 mbps,mbit/s
bandwidth 1000000 gbps,gbit/s
power 1 w,watt
power 1000 kw,kilowatt
power 1000000 mw,megawatt
power 1000000000 gw,gigawatt
power 745.7 hp,horsepower
energy 1 kwh,kilowatt hour
energy 1000 mwh,megawatt hour
energy 1000000 gwh,gigawatt hour
energy 1000000000 twh,terawatt hour
frequency 1 hz,hertz
frequency 1000 khz,kilohertz
frequency 1000000 mhz,megahertz
frequency 1000000000 ghz,gigahertz
points 1 percentage point,percent point,pp
points 0.01 basis point,bps,bp
"""
# Each line is a currency's code, the signs that go before an amount and the words that follow it.
_CURRENCIES = """
USD $,us$,u.s.$ dollar,us dollar,u.s. dollar
EUR € euro
GBP £ pound,pounds sterling,british pound
JPY ¥ yen,japanese yen
CNY rmb,cn¥ yuan,renminbi,rmb,chinese yuan
INR ₹,rs,rs. rupee
KRW ₩ korean won
RUB ₽ rouble,ruble
CHF sfr franc,swiss franc
CAD c$,ca$ canadian dollar
AUD a$,au$ australian dollar
NZD nz$ new zealand dollar
HKD hk$ hong kong dollar
SGD s$ singapore dollar
BRL r$ reais
"""


def _spellings() -> tuple[dict[str, Unit], dict[str, Unit]]:
    before: dict[str, Unit] = {}
    after = dict.fromkeys(("%", "％", "percent", "per cent", "pct", "prozent"), PERCENT)
    for kind, size, names in (line.split(" ", 2) for line in _MEASURES.strip().splitlines()):
        after |= dict.fromkeys(names.split(","), Unit(kind, names.split(",")[0], Fraction(size)))
    for code, signs, names in (line.split(" ", 2) for line in _CURRENCIES.strip().splitlines()):
        unit = Unit("money", code)
        before |= dict.fromkeys([code.lower(), *signs.split(",")], unit)
        after |= dict.fromkeys([code.lower(), signs.split(",")[0], *names.split(",")], unit)
    after["cent"] = Unit("money", "USD", Fraction(1, 100))
    for unit, name in (
        (Unit("temperature", "°C"), "celsius"),
        (Unit("temperature", "°F", Fraction(5, 9), Fraction(-160, 9)), "fahrenheit"),
    ):
        forms = (f"°{name[0]}", f"° {name[0]}", f"degrees {name[0]}", f"degrees {name}", name)
        after |= dict.fromkeys(forms, unit)
    plurals = {f"{name}s": unit for name, unit in after.items() if len(name) > 2 or name == "hr"}
    return before, plurals | after


UNITS_BEFORE, UNITS_AFTER = _spellings()
# "Pounds" alone may be money or weight.
POUND_WEIGHT = UNITS_AFTER["lb"]
POINTS = UNITS_AFTER["percentage point"]

SCALES = {
    "dozen": 12,
    "hundred": 100,
    "thousand": 10**3,
    "lakh": 10**5,
    "million": 10**6,
    "crore": 10**7,
    "billion": 10**9,
    "trillion": 10**12,
    "mn": 10**6,
    "mln": 10**6,
    "bn": 10**9,
    "tn": 10**12,
    "millionen": 10**6,
    "millones": 10**6,
    "milliarden": 10**9,
    "milliard": 10**9,
}
LETTER_SCALES = {"k": 10**3, "m": 10**6, "mm": 10**6, "b": 10**9, "t": 10**12}
HAN_SCALES = {"千": 10**3, "万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8}

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_RANKS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
    thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth""".split()
TENS = {word: 20 + 10 * index for index, word in enumerate(_TENS)}
CARDINALS = {word: index for index, word in enumerate(_SMALL)} | TENS
ORDINALS = {word: index + 1 for index, word in enumerate(_RANKS)} | {
    f"{word[:-1]}ieth": value for word, value in TENS.items()
}


def any_of(spellings: Iterable[str]) -> str:
    """A pattern for the longest of the spellings that matches. A space may be a hyphen."""
    ordered = sorted(spellings, key=len, reverse=True)
    return "(?:" + "|".join(re.escape(s).replace(r"\ ", "[ -]") for s in ordered) + ")"
