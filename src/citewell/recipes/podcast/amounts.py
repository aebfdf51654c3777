"""Says money, percentages and measures, alone or as ranges."""

import re

from citewell.checks.units import any_of
from citewell.recipes.podcast.numbers import cardinal, number, plural

NUMBER = r"(?:\d{1,3}(?:,\d{2,3})*,\d{3}(?!\d)|\d+)(?:\.\d+)?|(?<![\w.])\.\d+"


def _table(entries: str) -> dict[str, str]:
    """From "km kms=kilometer; …". In a name, `*` marks a plural's s that is not at the end."""
    pairs = (entry.split("=") for entry in " ".join(entries.split()).split("; "))
    return {symbol: name for symbols, name in pairs for symbol in symbols.split()}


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
    kW=kilowatt; kWp=kilowatt* peak; MW=megawatt; MWp=megawatt* peak;
    GW=gigawatt; TW=terawatt; Wh=watt hour; kWh=kilowatt hour;
    MWh=megawatt hour; GWh=gigawatt hour; TWh=terawatt hour; V=volt; kV=kilovolt;
    mAh=milliamp hour; kcal=kilocalorie; dB dBA=decibel; ppm=part* per million;
    tsp=teaspoon; tbsp Tbsp=tablespoon; rpm=revolution* per minute; fps=frame* per second;
    px=pixel; hp=horsepower"""
)
_NO_PLURAL = ("percent", "mille", "times", "hertz", "yen", "yuan", "won", "horsepower")
_HUNDREDTHS = {"dollar": ("cent", "cents"), "euro": ("cent", "cents"), "pound": ("penny", "pence")}
_SCALES = _table("k K=thousand; m M mn MM=million; b B bn Bn=billion; T tn trn=trillion")
_SCALE_WORD = r"[ -](?:thousand|million|billion|trillion|lakh|crore)\b"
_MONEY_SCALE = rf"{_SCALE_WORD}|(?: ?(?:{any_of(_SCALES)}))\b(?![-/]\w{{1,2}}\b)"
_COUNTED = (
    r" (?:people|users|customers|subscribers|members|visitors|viewers|views|downloads|followers|"
    r"residents|units|homes|households|jobs|barrels|tonnes|tons|tokens|parameters|records)\b"
)
# Away from money, a letter may be anything: 3M, 4K, 401k, 5m. Said as a letter, it is never wrong.
_COUNT_SCALE = rf"{_SCALE_WORD}|(?:bn|mn|(?<!401)k|(?<=\.\d)[KMB])\b| ?[KmMB](?={_COUNTED})"
_DIMENSION = re.compile(r"[ -](?:long|high|tall|wide|deep|thick|above|below|away|apart|across)\b")
_CURRENCY = any_of(_CURRENCIES)
_TO = r" ?[-–—] ?| to "
_PER = r"(?: ?/ ?(?P<per>[A-Za-zµ]+[²³]?))?"
_ARTICLE = r"(?P<article>\b[Aa]n? )?"

_MONEY = re.compile(
    rf"{_ARTICLE}(?<![A-Za-z])(?P<unit>{_CURRENCY}) ?"
    rf"(?P<low>{NUMBER})(?P<low_scale>{_MONEY_SCALE})?"
    rf"(?:(?:(?:{_TO})(?P=unit) ?|[-–])(?P<high>{NUMBER})(?P<high_scale>{_MONEY_SCALE})?)?{_PER}"
)
_MEASURE = re.compile(
    # In "from 2019 to 25 km", the year starts no range.
    rf"{_ARTICLE}(?<![\w.])(?!(?:19|20)\d\d to \d{{1,3}}(?![\d,]))"
    rf"(?P<low>{NUMBER})(?P<low_scale>{_COUNT_SCALE})?"
    rf"(?:(?:{_TO})(?P<high>{NUMBER})(?P<high_scale>{_COUNT_SCALE})?)?"
    rf"(?:(?P<joint>[ -]?)(?P<unit>{any_of([*_UNITS, *_CURRENCIES])})(?![\w'’]|\.[a-z])"
    rf"(?:\.(?= [a-z]))?{_PER}|\b)"
)


def say_amounts(text: str) -> str:
    """Bare numbers are left as they are: they may be years or versions."""
    text = re.sub(r"(?<=\d)(?: ?sq\.? ?)(km|m|ft)\b", r" \1²", text)
    text = re.sub(r"(?<=\d[%％])[-–](?=\d)", " to ", text)
    return _MEASURE.sub(_measure, _MONEY.sub(_money, text))


def _money(match: re.Match[str]) -> str:
    name, ends = _CURRENCIES[match["unit"]], list(filter(None, (match["low"], match["high"])))
    has_cents = any(re.search(r"\.\d\d$", end) for end in ends)
    is_price = name.rpartition(" ")[2] in _HUNDREDTHS and has_cents
    if not is_price or match["low_scale"] or match["high_scale"]:
        return _amount(match, name)
    return f"{match['article'] or ''}{' to '.join(_price(end, name) for end in ends)}{_per(match)}"


def _price(written: str, name: str) -> str:
    whole, _, cents = written.partition(".")
    if len(cents) != 2 or not written.strip("0."):
        return f"{number(written.removesuffix('.00'))} {_named(name, written == '1')}"
    small = _HUNDREDTHS[name.rpartition(" ")[2]][int(cents) != 1]
    pieces = [f"{number(whole)} {_named(name, whole == '1')}"] if whole.strip("0") else []
    return " and ".join(pieces + [f"{cardinal(int(cents))} {small}"] * bool(int(cents)))


def _measure(match: re.Match[str]) -> str:
    unit, is_joined = match["unit"], not match["joint"]
    if (
        is_joined
        and unit == "m"
        and not (match["per"] or _DIMENSION.match(match.string, match.end()))
    ):
        return match[0].removesuffix("m") + " M"
    # Boeing makes 747s.
    if is_joined and unit == "s" and re.fullmatch(r"\d{3,}", match["low"]):
        return (match["article"] or "") + plural(number(match["low"]))
    if unit or match["low_scale"] or match["high_scale"]:
        return _amount(match, _UNITS.get(unit) or _CURRENCIES.get(unit, ""))
    return match[0]


def _amount(match: re.Match[str], name: str) -> str:
    ends = [_scaled(match[end], match[f"{end}_scale"]) for end in ("low", "high") if match[end]]
    # As in "a five million dollar deal" and "the ten-kilometer race".
    describes = bool(match["article"]) or match.groupdict().get("joint") == "-"
    unit = _named(name, describes or ends == ["one"])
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
