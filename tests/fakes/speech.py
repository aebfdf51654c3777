"""OpenAI's `/v1/audio/speech` on loopback. Each voice hums a tone, for longer the more it says."""

import io
import wave
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from tests.fakes.language_models import KEY
from tests.fakes.server import serve

RATE = 24_000
SAMPLES_A_CHARACTER = 40
PITCHES = {"nova": 220, "onyx": 110, "coral": 260, "ash": 130}


def refusal(status, message, code=None, headers=None):
    error = {"message": message, "type": "invalid_request_error", "param": None, "code": code}
    return JSONResponse({"error": error}, status, headers)


def streamed_wav(samples):
    """The real service streams, and so leaves both sizes in the header at their maximum."""
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setparams((1, 2, RATE, len(samples), "NONE", ""))
        file.writeframes(samples.tobytes())
    data = buffer.getvalue()
    return data[:4] + b"\xff" * 4 + data[8:40] + b"\xff" * 4 + data[44:]


@dataclass
class Fake:
    """`failures` are responses to send first, one for each request."""

    url: str = ""
    requests: list = field(default_factory=list)
    failures: list = field(default_factory=list)

    @property
    def environment(self):
        return {
            "CITEWELL_SPEECH_MODEL": "openai:tts-1",
            "CITEWELL_SPEECH_URL": f"{self.url}/v1",
            "OPENAI_API_KEY": KEY,
        }

    async def speak(self, request):
        self.requests.append(body := await request.json())
        if self.failures:
            return self.failures.pop(0)
        if (key := request.headers.get("authorization")) != f"Bearer {KEY}":
            return refusal(401, f"Incorrect API key provided: {key}", "invalid_api_key")
        if body["voice"] not in PITCHES:
            return refusal(400, f"Invalid value: {body['voice']!r}.")
        if not 0 < len(body["input"]) <= 4096:
            return refusal(400, "input must have from 1 to 4096 characters.")
        if body.get("response_format") != "wav":
            return Response(b"\xff\xf3" + bytes(400), media_type="audio/mpeg")
        times = np.arange(SAMPLES_A_CHARACTER * len(body["input"])) / RATE
        tone = 8000 * np.sin(2 * np.pi * PITCHES[body["voice"]] * times)
        return Response(streamed_wav(tone.astype(np.int16)), media_type="audio/wav")


@contextmanager
def speech_service():
    fake = Fake()
    with serve(Starlette(routes=[Route("/v1/audio/speech", fake.speak, methods=["POST"])])) as url:
        fake.url = url
        yield fake
