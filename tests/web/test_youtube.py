import pytest
from starlette.responses import Response

from citewell.errors import ServiceError, UnreadableError
from citewell.web.search import SearchResult
from citewell.web.youtube import video_id
from tests.fakes.sites import never_answers
from tests.fakes.sites_with_apis import add_video

URL = "https://www.youtube.com/watch?v=abcdefghijk"


async def test_written_captions_in_the_spoken_language_come_with_timestamps(make, sites):
    tracks = {
        ("en", ""): [(0, "A translation.")],
        ("de", "asr"): [(0, "brücke")],
        ("de", ""): [(0, "Die Brücke"), (2, "ist\nlang."), (3725, "Tschüss.")],
    }
    async with make(add_video(sites, "Die Brücke", tracks)) as web:
        reading = await web.read(URL, typed=True)
    text = reading.snapshot.text
    assert text == "Die Brücke ist lang.\n\nTschüss."
    assert [reading.snapshot.locate(text.index(word)) for word in ("ist", "Tsch")] == [
        "0:02",
        "1:02:05",
    ]
    assert (reading.source.title, reading.source.author) == ("Die Brücke", "Harbour Channel")


async def test_a_video_without_captions_is_named_as_skipped(make, sites, events):
    async with make(add_video(sites, "Silent", {})) as web:
        assert await web.read_result(SearchResult(URL, snippet="A blurb.", content="More.")) is None
    assert events.notices == (f"Skipped {URL}: the video has no captions.",)


async def test_refusals_name_their_cause(make, sites):
    env = add_video(sites, "Gone", {}, {"status": "ERROR", "reason": "This video is unavailable"})
    for page, kind, cause in [
        (sites.pages[f"{sites.hosts[0]}/watch"], UnreadableError, "unavailable"),
        (Response(status_code=429), ServiceError, "blocked"),
        (never_answers, ServiceError, "YouTube"),
    ]:
        sites.add("/watch", page)
        async with make(env, fetch_seconds=0.2 if page is never_answers else 30) as web:
            with pytest.raises(kind, match=cause):
                await web.read(URL, typed=True)


def test_addresses():
    forms = ["youtu.be/{}?t=3", "m.youtube.com/watch?app=x&v={}", "youtube.com/shorts/{}"]
    assert {video_id(f"https://{form}".format("abcdefghijk")) for form in forms} == {"abcdefghijk"}
    assert video_id("https://youtube.com.example/watch?v=abcdefghijk") is None
