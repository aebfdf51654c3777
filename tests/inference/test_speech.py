import socket

import numpy as np
import pytest
from starlette.responses import HTMLResponse

from citewell.control.events import Events
from citewell.errors import InputError, ServiceError
from citewell.inference import speech_endpoint
from citewell.inference.speech import open_voices, perform
from citewell.inference.speech_sound import Sound, encoder_for, from_wav, joined
from tests.fakes.language_models import KEY
from tests.fakes.speech import RATE, SAMPLES_A_CHARACTER, refusal, speech_service, streamed_wav

TURNS = [(0, "How long is it?"), (1, "Four hundred meters.")]


@pytest.fixture(scope="module")
def server():
    with speech_service() as fake:
        yield fake


@pytest.fixture
def fake(server, monkeypatch):
    monkeypatch.setattr(speech_endpoint, "BACKOFF_SECONDS", (0.001, 0.001))
    server.requests, server.failures = [], []
    return server


async def spoken(environment, turns=TURNS, voices=None, events=None):
    events = events or Events()
    return await perform(turns, open_voices("openai:tts-1", voices, environment, events), events)


def pitch(sound):
    """Of the voiced frames, by autocorrelation."""
    frames = sound.samples[: len(sound.samples) // 1024 * 1024].reshape(-1, 1024).astype(float)
    loud = frames[frames.std(axis=1) > frames.std()]
    least, most = sound.rate // 350, sound.rate // 70
    lags = [np.correlate(f, f, "full")[1023:][least:most].argmax() + least for f in loud]
    return sound.rate / np.median(lags)


async def test_pipers_real_voices_are_a_woman_and_a_man():
    voices = open_voices("piper", None, {}, Events())
    first, second = [await voices.say("Welcome to the show.", voice) for voice in (0, 1)]
    assert all(0.6 < sound.seconds < 4 for sound in (first, second))
    assert pitch(first) > 1.3 * pitch(second)


async def test_each_host_has_a_voice_and_progress_reaches_the_end(fake):
    seen = []
    sound = await spoken(fake.environment, voices="coral, ash", events=Events(seen.append))
    assert [(r["voice"], r["input"]) for r in fake.requests] == [
        ("coral", TURNS[0][1]),
        ("ash", TURNS[1][1]),
    ]
    assert sound.rate == RATE
    assert np.count_nonzero(sound.samples) == pytest.approx(35 * SAMPLES_A_CHARACTER, rel=0.02)
    assert [(event.done, event.total) for event in seen] == [(0, 35), (15, 35), (35, 35)]


async def test_a_long_turn_is_sent_in_whole_sentences(fake):
    text = " ".join(["The ferry sails every hour."] * 200)
    await spoken({"OPENAI_BASE_URL": f"{fake.url}/v1", "OPENAI_API_KEY": KEY}, [(0, text)])
    pieces = [request["input"] for request in fake.requests]
    assert " ".join(pieces) == text and all(piece.endswith("hour.") for piece in pieces)


async def test_a_busy_service_is_tried_again(fake):
    fake.failures = [refusal(429, "Slow down", headers={"retry-after": "0"}), refusal(503, "Busy")]
    assert (await spoken(fake.environment)).seconds > 0 and len(fake.requests) == 4


@pytest.mark.parametrize(
    ("failures", "kind", "cause", "requests"),
    [
        ([refusal(401, f"Bad key {KEY}")], InputError, "check OPENAI_API_KEY", 1),
        ([refusal(429, "Quota", "insufficient_quota")], InputError, "no credit", 1),
        ([refusal(400, f"No such voice for {KEY}")], InputError, "No such voice", 1),
        ([refusal(500, "Oops")] * 3, ServiceError, "HTTP 500: Oops", 3),
        ([HTMLResponse("<h1>Sign in</h1>")], ServiceError, "unusable audio", 1),
    ],
)
async def test_a_failure_names_its_cause_and_never_the_key(fake, failures, kind, cause, requests):
    fake.failures = list(failures)
    with pytest.raises(kind, match=cause) as raised:
        await spoken(fake.environment)
    assert KEY not in str(raised.value) and len(fake.requests) == requests


async def test_a_server_that_is_down(fake):
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        url = f"http://user:secret@127.0.0.1:{holder.getsockname()[1]}/v1"
        with pytest.raises(ServiceError, match="gives no speech at http://127"):
            await spoken({"CITEWELL_SPEECH_URL": url})


@pytest.mark.parametrize(
    ("model", "voices", "cause"),
    [
        ("openai", None, "piper or openai:NAME"),
        ("openai:tts-1", None, "set OPENAI_API_KEY"),
        ("piper", "en_US-john-medium", "first,second"),
        ("piper", "nova,onyx", "no Piper voice"),
        ("piper", "gone.onnx,gone.onnx", "gone.onnx.json"),
    ],
)
def test_bad_settings(model, voices, cause):
    with pytest.raises(InputError, match=cause):
        open_voices(model, voices, {}, Events())


def test_voices_of_different_rates_keep_their_length_and_pitch():
    tone = (8000 * np.sin(2 * np.pi * 200 * np.arange(16_000) / 16_000)).astype(np.int16)
    sound = joined([Sound(tone, 16_000), Sound(np.zeros(22_050, np.int16), 22_050)], pause=0.5)
    assert (sound.rate, sound.seconds) == (22_050, 3)
    assert pitch(sound) == pytest.approx(200, rel=0.02)


def test_files_hold_the_sound():
    sound = Sound(np.arange(RATE).astype(np.int16), RATE)
    streamed = streamed_wav(sound.samples)
    for data in (encoder_for(".WAV")(sound), streamed, streamed.replace(b"\xff" * 4, bytes(4))):
        assert np.array_equal(from_wav(data).samples, sound.samples)
    mp3 = encoder_for(".mp3")(sound)
    assert mp3[0] == 0xFF and len(mp3) == pytest.approx(64_000 / 8, rel=0.1)
