"""Says money, percentages and measures, alone or as ranges."""

import re
from collections.abc import Iterable

from citewell.recipes.podcast.numbers import cardinal, number

NUMBER = r"(?:\d{1,3}(?:,\d{2,3})*,\d{3}(?!\d)|\d+)(?:\.\d+)?|(?<![\w.])\.\d+"


def _table(entries: str) -> dict[str, str]:
    """From "km kms=kilometer; …". In a name, `*` marks a plural's s that is not at the end."""
    pairs = (entry.split("=") for entry in " ".join(entries.split()).split("; "))
    return {symbol: name for symbols, name in pairs for symbol in symbols.split()}


def _any_of(symbols: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(symbols, key=len, reverse=True)))


_CURRENCIES = _table(
    """$=dollar; US$ USD=US dollar; A$ AU$ AUD=Australian dollar; C$ CA$ CAD=Canadian dollar;
    NZ$ NZD=New Zealand dollar; HK$ HKD=Hong Kong dollar; S$ SGD=Singapore dollar; € EUR=euro;
    £ GBP=pound; ¥ JPY=yen; CN¥ CNY RMB=yuan; ₹ INR Rs Rs.=rupee; ₩ KRW=won; CHF=Swiss franc;
    R$ BRL=Brazilian real; AED=dirham; ₽ RUB=ruble; MX$ MXN=Mexican peso"""
)
_UNITS = _table(
    """% ％=percent; ‰=per mille; pp=percentage point; bp bps=basis point; ¢=cent; x ×=times;
    °=degree; °C ℃=degree* Celsius; °F ℉=degree* Fahrenheit; km=kilometer; m=meter;
    cm=centimeter; mm=millimeter; µm μm=micrometer; nm=nanometer; mi=mile; ft=foot; yd=yard;
    km² km2=square kilometer; m² m2 sqm=square meter; ft² sqft=square foot; m³ m3=cubic meter;
    ha=hectare; kg=kilogram; g=gram; mg=milligram; µg μg mcg=microgram; t=tonne; Mt=megatonne;
    Gt=gigatonne; lb lbs=pound; oz=ounce; L l=liter; ml mL=milliliter; dL=deciliter; gal=gallon;
    ns=nanosecond; µs μs=microsecond; ms=millisecond; s sec secs=second; min mins=minute;
    h hr hrs=hour; mo=month; yr yrs=year; mph=mile* per hour; kph=kilometer* per hour;
    kB KB=kilobyte; MB=megabyte; GB=gigabyte; TB=terabyte; PB=petabyte; KiB=kibibyte;
    MiB=mebibyte; GiB=gibibyte; kbps Kbps=kilobit* per second; Mbps=megabit* per second;
    Gbps=gigabit* per second; Hz=hertz; kHz=kilohertz; MHz=megahertz; GHz=gigahertz; W=watt;
    kW=kilowatt; MW=megawatt; GW=gigawatt; TW=terawatt; Wh=watt hour; kWh=kilowatt hour;
    MWh=megawatt hour; GWh=gigawatt hour; TWh=terawatt hour; V=volt; kV=kilovolt;
    mAh=milliamp hour; kcal=kilocalorie; dB=decibel; ppm=part* per million;
    rpm=revolution* per minute; fps=frame* per second; px=pixel; hp=horsepower"""
)
_NO_PLURAL = ("percent", "mille", "times", "hertz", "yen", "yuan", "won", "horsepower")
_HUNDREDTHS = {"dollar": ("cent", "cents"), "euro": ("cent", "cents"), "pound": ("penny", "pence")}
_SCALES = _table("k K=thousand; m M mn MM=million; b B bn Bn=billion; T tn trn=trillion")
_SCALE_WORD = r"[ -](?:thousand|million|billion|trillion|lakh|crore)\b"
_MONEY_SCALE = rf"{_SCALE_WORD}|(?: ?(?:{_any_of(_SCALES)}))\b(?![-/]\w{{1,2}}\b)"
# Away from money, "5m" is a length and "5T" could be anything.
_COUNT_SCALE = rf"{_SCALE_WORD}|(?:k|K|M|B|bn|mn)\b"
_CURRENCY = _any_of(_CURRENCIES)
_TO = r" ?[-–—] ?| to "
_PER = r"(?: ?/ ?(?P<per>[A-Za-zµ]+[²³]?))?"
_ARTICLE = r"(?P<article>\b[Aa]n? )?"

_MONEY = re.compile(
    rf"{_ARTICLE}(?<![A-Za-z])(?P<unit>{_CURRENCY}) ?(?P<low>{NUMBER})(?P<low_scale>{_MONEY_SCALE})?"
    rf"(?:(?:(?:{_TO})(?P=unit) ?|[-–])(?P<high>{NUMBER})(?P<high_scale>{_MONEY_SCALE})?)?{_PER}"
)
_MEASURE = re.compile(
    rf"{_ARTICLE}(?<![\w.])(?P<low>{NUMBER})(?P<low_scale>{_COUNT_SCALE})?"
    rf"(?:(?:{_TO})(?P<high>{NUMBER})(?P<high_scale>{_COUNT_SCALE})?)?"
    rf"(?:(?P<joint>[ -]?)(?P<unit>{_any_of([*_UNITS, *_CURRENCIES])})(?![\w'’]|\.[a-z]){_PER}|\b)"
)
# In "5 m people", the m is no meter.
_COUNTED = re.compile(r" (?:people|users|customers|subscribers|units|homes|jobs|barrels|tonnes)\b")


def say_amounts(text: str) -> str:
    """Bare numbers are left as they are: they may be years or versions."""
    text = re.sub(r"(?<=\d)(?: ?sq\.? ?)(km|m|ft)\b", r" \1²", text)
    text = re.sub(r"(?<=\d[%％])[-–](?=\d)", " to ", text)
    return _MEASURE.sub(_measure, _MONEY.sub(_money, text))


def _money(match: re.Match[str]) -> str:
    name = _CURRENCIES[match["unit"]]
    whole, _, cents = match["low"].partition(".")
    small = _HUNDREDTHS.get(name.rpartition(" ")[2])
    if not (small and len(cents) == 2) or match["high"] or match["low_scale"]:
        return _amount(match, name)
    pieces = [f"{number(whole)} {_named(name, whole == '1')}"] if whole.strip("0") else []
    pieces += [f"{cardinal(int(cents))} {small[int(cents) != 1]}"] if int(cents) else []
    return f"{match['article'] or ''}{' and '.join(pieces) or f'zero {name}s'}{_per(match)}"


def _measure(match: re.Match[str]) -> str:
    unit = match["unit"]
    if unit == "m" and _COUNTED.match(match.string, match.end()):
        return _amount(match, "million", is_counted=False)
    if unit or match["low_scale"] or match["high_scale"]:
        return _amount(match, _UNITS.get(unit) or _CURRENCIES.get(unit, ""))
    return match[0]


def _amount(match: re.Match[str], name: str, is_counted: bool = True) -> str:
    ends = [_scaled(match[end], match[f"{end}_scale"]) for end in ("low", "high") if match[end]]
    # As in "a five million dollar deal" and "the ten-kilometer race".
    describes = bool(match["article"]) or match.groupdict().get("joint") == "-"
    unit = _named(name, describes or ends == ["one"] or not is_counted)
    return f"{match['article'] or ''}{' to '.join(ends)} {unit}".rstrip() + _per(match)


def _scaled(written: str, scale: str | None) -> str:
    scale = (scale or "").strip(" -")
    return f"{number(written)} {_SCALES.get(scale, scale)}".rstrip()


def _named(name: str, is_one: bool) -> str:
    if is_one or not name or name.endswith(_NO_PLURAL):
        return name.replace("*", "")
    if name.endswith("foot"):
        return name.replace("foot", "feet")
    return name.replace("*", "s") if "*" in name else f"{name}s"


def _per(match: re.Match[str]) -> str:
    per = match["per"]
    return f" per {_named(_UNITS.get(per, per), is_one=True)}" if per else ""
