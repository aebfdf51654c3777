import pytest
from starlette.responses import JSONResponse

from citewell.errors import InputError, ServiceError, UnreadableError
from citewell.evidence.codec import to_json
from citewell.web.weather import current_weather
from tests.fakes.weather import KEY


async def test_without_a_key_open_meteo_answers_and_is_credited(world):
    reading = await current_weather("Bangalore", world.weather.environment(), 30)
    assert "The current temperature in Bengaluru (Bangalore) is 27.4 °C." in reading.snapshot.text
    assert "Open-Meteo" in reading.source.note and "non-commercial" in reading.source.note


async def test_a_key_chooses_openweathermap_and_is_not_kept(world):
    reading = await current_weather("Oslo", world.weather.environment(KEY), 30)
    assert "is -3.5 °C" in reading.snapshot.text and "light snow" in reading.snapshot.text
    assert KEY not in to_json(reading)


async def test_a_region_tells_towns_apart(world):
    for place, title in (("Paris", "France"), ("Paris, Texas", "United States")):
        assert title in (await current_weather(place, world.weather.environment(), 30)).source.title


@pytest.mark.parametrize("key", [None, KEY])
async def test_an_unknown_town(world, key):
    with pytest.raises(UnreadableError, match="no place called Atlantis"):
        await current_weather("Atlantis", world.weather.environment(key), 30)


async def test_failures_name_their_cause(world):
    with pytest.raises(InputError, match="OPENWEATHERMAP_API_KEY") as refusal:
        await current_weather("Oslo", world.weather.environment("wrong-key"), 30)
    assert "wrong-key" not in str(refusal.value)
    with pytest.raises(InputError, match="CITEWELL_OPEN_METEO_URL"):
        await current_weather("Oslo", {"CITEWELL_OPEN_METEO_URL": "localhost"}, 30)
    world.weather.fault = JSONResponse(["not", "an", "object"])
    with pytest.raises(ServiceError, match="could not be understood"):
        await current_weather("Oslo", world.weather.environment(), 30)
