"""OpenWeatherMap, and Open-Meteo with its geocoder, as one ASGI app."""

from collections import namedtuple
from contextlib import contextmanager

from starlette.requests import Request
from starlette.responses import JSONResponse

from tests.fakes.server import serve

KEY = "secret-weather-key"

Town = namedtuple("Town", "name region country code temperature humidity wind sky")
TOWNS = [
    ("bangalore", Town("Bengaluru", "Karnataka", "India", "IN", 27.4, 64, 11.2, 2)),
    ("dubai", Town("Dubai", "Dubai", "United Arab Emirates", "AE", 38.1, 41, 18.7, 0)),
    ("oslo", Town("Oslo", "Oslo", "Norway", "NO", -3.5, 82, 7.9, 71)),
    ("paris", Town("Paris", "Île-de-France", "France", "FR", 9.0, 77, 14.0, 3)),
    ("paris", Town("Paris", "Texas", "United States", "US", 19.0, 50, 9.0, 0)),
]
_SKIES = {0: "clear sky", 2: "scattered clouds", 3: "overcast clouds", 71: "light snow"}


class Weather:
    """`log` has the path and parameters of each request. `fault` is a response to give instead."""

    def __init__(self):
        self.towns, self.log, self.fault, self.url = list(TOWNS), [], None, ""

    def environment(self, key=None):
        urls = {f"CITEWELL_{name}_URL": self.url for name in ("OPEN_METEO", "OPENWEATHERMAP")}
        return urls | ({"OPENWEATHERMAP_API_KEY": key} if key else {})

    async def __call__(self, scope, receive, send):
        asked = dict(Request(scope).query_params)
        self.log.append((scope["path"], asked))
        routes = {
            "/v1/search": self._search,
            "/v1/forecast": self._forecast,
            "/data/2.5/weather": self._current,
        }
        await (self.fault or routes[scope["path"]](asked))(scope, receive, send)

    def _named(self, name):
        found = enumerate(self.towns)
        return [(n, t) for n, (key, t) in found if name.lower() in (key, t.name.lower())]

    def _search(self, asked):
        results = [
            {"id": n, "name": t.name, "latitude": n, "longitude": 10.5}
            | {"admin1": t.region, "country": t.country, "country_code": t.code}
            for n, t in self._named(asked["name"])
        ]
        return JSONResponse({"generationtime_ms": 0.4} | ({"results": results} if results else {}))

    def _forecast(self, asked):
        town = self.towns[int(asked["latitude"])][1]
        current = {
            "time": "2026-03-14T15:30",
            "temperature_2m": town.temperature,
            "relative_humidity_2m": town.humidity,
            "wind_speed_10m": town.wind,
            "weather_code": town.sky,
        }
        if set(asked["current"].split(",")) - set(current):
            return JSONResponse({"error": True, "reason": "Invalid value"}, 400)
        return JSONResponse({"current": current})

    def _current(self, asked):
        if asked.get("appid") != KEY:
            return JSONResponse({"cod": 401, "message": f"Invalid API key {asked['appid']}"}, 401)
        for _, town in self._named(asked["q"].partition(",")[0]):
            degrees = town.temperature + (0 if asked.get("units") == "metric" else 273.15)
            main = {
                "temp": degrees,
                "feels_like": round(degrees + 1.5, 1),
                "humidity": town.humidity,
            }
            return JSONResponse(
                {"cod": 200, "name": town.name, "dt": 1773482400, "timezone": 19800, "main": main}
                | {"sys": {"country": town.code}, "wind": {"speed": round(town.wind / 3.6, 1)}}
                | {"weather": [{"main": "Clouds", "description": _SKIES[town.sky]}]}
            )
        return JSONResponse({"cod": "404", "message": "city not found"}, 404)


@contextmanager
def weather_service():
    fake = Weather()
    with serve(fake) as fake.url:
        yield fake
