"""The current weather, from OpenWeatherMap if there is a key and otherwise from Open-Meteo."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import urlencode

from citewell.errors import InputError, ServiceError, UnreadableError
from citewell.evidence.sources import Document, Reading, Snapshot, is_valid_address
from citewell.evidence.text import normalise, shorten
from citewell.evidence.words import words
from citewell.inference.language.endpoints import read_key
from citewell.web.deadline import Deadline
from citewell.web.http import Http, Reply
from citewell.web.limits import LocalLimits

READER = "weather"

_KEY_VARIABLES = ("OPENWEATHERMAP_API_KEY", "OPENWEATHER_API_KEY")
_OPEN_METEO_CREDIT = "Weather data by Open-Meteo.com, CC BY 4.0, free for non-commercial use"
_LIMITS = LocalLimits()
_REPLY_MB = 1
_WMO_CODES = {
    int(code): name
    for codes, name in (
        entry.strip().split(":")
        for entry in """0:clear, 1:mostly clear, 2:partly cloudy, 3:overcast, 45 48:foggy,
        51:light drizzle, 53:drizzle, 55:dense drizzle, 56 57:freezing drizzle, 61:light rain,
        63:rain, 65:heavy rain, 66 67:freezing rain, 71:light snow, 73:snow, 75:heavy snow,
        77:snow grains, 80:light showers, 81:showers, 82:violent showers, 85 86:snow showers,
        95:a thunderstorm, 96 99:a thunderstorm with hail""".split(",")
    )
    for code in codes.split()
}


@dataclass(frozen=True)
class _Observation:
    """`facts` maps the words of a sentence, with `{}` for the place, to the value that ends it."""

    town: str
    region: str
    local_time: datetime | None
    facts: dict[str, str | None]
    address: str
    service: str
    credit: str


async def current_weather(place: str, environment: Mapping[str, str], seconds: float) -> Reading:
    """`place` is a town, with its state or country after a comma if that is needed.

    Raises UnreadableError for an unknown place, and InputError for a wrong key or setting.
    """
    variable = next((name for name in _KEY_VARIABLES if read_key(environment, name)), None)
    service = _Service(Http(environment, _LIMITS, _REPLY_MB), environment, seconds)
    try:
        seen = await (
            service.open_weather_map(place, variable) if variable else service.open_meteo(place)
        )
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
        raise ServiceError("the reply of the weather service could not be understood") from None
    finally:
        await service.http.aclose()
    return _as_reading(seen, _town(place))


@dataclass(frozen=True)
class _Service:
    http: Http
    environment: Mapping[str, str]
    seconds: float

    async def open_weather_map(self, place: str, variable: str) -> _Observation:
        base = self._base("https://api.openweathermap.org", "OPENWEATHERMAP")
        url, asked = f"{base}/data/2.5/weather", {"q": place, "units": "metric"}
        reply = await self._get(url, {**asked, "appid": read_key(self.environment, variable)})
        if reply.status == 401:
            raise InputError(f"the key in {variable} was refused (a new one takes up to two hours)")
        if reply.status == 404:
            raise _unknown(place)
        data = _data(reply, "OpenWeatherMap")
        main, sky = data["main"], (data.get("weather") or [{}])[0]
        offset = timedelta(seconds=data.get("timezone", 0))
        return _Observation(
            data.get("name") or _town(place),
            data.get("sys", {}).get("country", ""),
            datetime.fromtimestamp(data["dt"], UTC) + offset if "dt" in data else None,
            _facts(sky.get("description"), main["temp"], main.get("humidity"))
            | {
                "In {} it feels like": _amount(main.get("feels_like"), " °C"),
                "The wind speed in {} is": _amount(data.get("wind", {}).get("speed"), " m/s"),
            },
            f"{url}?{urlencode(asked)}",
            "OpenWeatherMap",
            "Weather data by OpenWeatherMap",
        )

    async def open_meteo(self, place: str) -> _Observation:
        found = await self._locate(place)
        url = f"{self._base('https://api.open-meteo.com', 'OPEN_METEO')}/v1/forecast"
        asked = {
            "latitude": found["latitude"],
            "longitude": found["longitude"],
            "current": "temperature_2m,relative_humidity_2m,wind_speed_10m,weather_code",
            "timezone": "auto",
        }
        now = _data(await self._get(url, asked), "Open-Meteo")["current"]
        sky = _WMO_CODES.get(now.get("weather_code"))
        regions = (found.get("admin1"), found.get("country"))
        return _Observation(
            found["name"],
            ", ".join(name for name in dict.fromkeys(regions) if name and name != found["name"]),
            datetime.fromisoformat(now["time"]) if "time" in now else None,
            _facts(sky, now["temperature_2m"], now.get("relative_humidity_2m"))
            | {"The wind speed in {} is": _amount(now.get("wind_speed_10m"), " km/h")},
            f"{url}?{urlencode(asked, safe=',')}",
            "Open-Meteo",
            _OPEN_METEO_CREDIT,
        )

    async def _locate(self, place: str) -> dict[str, Any]:
        """The service takes a bare name, so the state or country is matched here."""
        usual = "https://geocoding-api.open-meteo.com"
        url = f"{self._base(usual, 'OPEN_METEO_GEOCODING', 'OPEN_METEO')}/v1/search"
        reply = await self._get(url, {"name": _town(place), "count": 10})
        towns: list[dict[str, Any]] = _data(reply, "Open-Meteo").get("results")
        if not towns:
            raise _unknown(place)
        wanted = set(words(place.partition(",")[2]))

        def fit(town: dict[str, Any]) -> int:
            where = " ".join(town.get(key) or "" for key in ("admin1", "country", "country_code"))
            return len(wanted & set(words(where)))

        return max(towns, key=fit)

    def _base(self, usual: str, *services: str) -> str:
        for variable in (f"CITEWELL_{service}_URL" for service in services):
            if address := self.environment.get(variable, "").strip().rstrip("/"):
                if not is_valid_address(address):
                    raise InputError(f"{variable} must look like http://host:port or https://host")
                return address
        return usual

    async def _get(self, url: str, asked: Mapping[str, object]) -> Reply:
        return await self.http.request(url, Deadline(self.seconds), params=asked)


def _data(reply: Reply, service: str) -> Any:
    """No part of a refusal is repeated, since it may echo the key."""
    if reply.status == 429:
        raise ServiceError(f"the rate limit of {service} is reached")
    if reply.status != 200:
        raise ServiceError(f"{service} answered {reply.status}")
    return json.loads(reply.body)


def _facts(sky: str | None, temperature: float, humidity: float | None) -> dict[str, str | None]:
    return {
        "The weather in {} right now is": sky,
        "The current temperature in {} is": _amount(float(temperature), " °C"),
        "The humidity in {} is": _amount(humidity, "%"),
    }


def _amount(value: float | None, unit: str) -> str | None:
    return None if value is None else f"{value:g}{unit}"


def _as_reading(seen: _Observation, asked: str) -> Reading:
    """Every sentence names the town, so that each can be quoted alone."""
    town = seen.town
    # Bangalore is found as Bengaluru. A long name might be a model's sentence, which is no fact.
    if not set(words(asked)) <= set(words(town)) and len(asked.split()) <= 3:
        town = f"{town} ({asked})"
    title = normalise(", ".join(filter(None, (f"Weather in {town}", seen.region))))
    lines = [f"{start.format(town)} {value}." for start, value in seen.facts.items() if value]
    if time := seen.local_time:
        lines.append(f"{seen.service} reported this on {time:%Y-%m-%d} at {time:%H:%M} local time.")
    snapshot = Snapshot(normalise(f"# {title}\n\n" + "\n".join(lines)), READER)
    source = Reading.of(Document(snapshot, title, seen.service), seen.address, "tool").source
    return Reading(replace(source, note=seen.credit), snapshot)


def _town(place: str) -> str:
    return place.partition(",")[0].strip()


def _unknown(place: str) -> UnreadableError:
    return UnreadableError(f"the weather service knows no place called {shorten(place, 60)}")
