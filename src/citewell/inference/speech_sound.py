"""Mono 16-bit sound: joining it, and reading and writing its files."""

import io
import wave
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.util import find_spec

import numpy as np
from numpy.typing import NDArray

from citewell.errors import InputError, missing_extra

_MP3_KILOBITS = 64
_MP3_QUALITY = 5


@dataclass(frozen=True)
class Sound:
    samples: NDArray[np.int16]
    rate: int

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate

    def at_rate(self, rate: int) -> "Sound":
        if rate == self.rate or not len(self.samples):
            return Sound(self.samples, rate)
        places = np.arange(round(self.seconds * rate)) * (self.rate / rate)
        resampled = np.interp(places, np.arange(len(self.samples)), self.samples)
        return Sound(resampled.astype(np.int16), rate)


def joined(sounds: Sequence[Sound], pause: float) -> Sound:
    """With `pause` seconds of silence after each. Two voices may differ in their rates."""
    rate = max(sound.rate for sound in sounds)
    silence = np.zeros(round(pause * rate), np.int16)
    pieces = [piece for sound in sounds for piece in (sound.at_rate(rate).samples, silence)]
    return Sound(np.concatenate(pieces), rate)


def from_wav(data: bytes) -> Sound:
    """Raises ValueError for anything but 16-bit PCM with some sound in it."""
    # A server that streams cannot know the sizes that the header states.
    stream = io.BytesIO(data[:4] + b"\xff" * 4 + data[8:])
    try:
        with wave.open(stream) as file:
            channels, width, rate, frames, *_ = file.getparams()
            body = file.readframes(frames) if frames else stream.read()
    except (wave.Error, EOFError) as error:
        raise ValueError("it is not a PCM WAV file") from error
    if width != 2 or not rate or len(body) < 2 * channels:
        raise ValueError("it has no 16-bit sound")
    samples = np.frombuffer(body, "<i2", len(body) // (2 * channels) * channels)
    return Sound(samples.reshape(-1, channels).mean(axis=1).astype(np.int16), rate)


def encoder_for(suffix: str) -> Callable[[Sound], bytes]:
    """Fails for a format that cannot be written, before any time is spent on speech."""
    if suffix.lower() == ".wav":
        return _to_wav
    if suffix.lower() != ".mp3":
        raise InputError(f"Audio is written as .mp3 or .wav, not {suffix}.")
    if find_spec("lameenc") is None:
        raise missing_extra("audio", "An MP3 file")
    return _to_mp3


def _to_wav(sound: Sound) -> bytes:
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setparams((1, 2, sound.rate, len(sound.samples), "NONE", ""))
        file.writeframes(sound.samples.tobytes())
    return buffer.getvalue()


def _to_mp3(sound: Sound) -> bytes:
    import lameenc

    encoder = lameenc.Encoder()
    encoder.set_channels(1)
    encoder.set_in_sample_rate(sound.rate)
    encoder.set_bit_rate(_MP3_KILOBITS)
    encoder.set_quality(_MP3_QUALITY)
    encoder.silence()
    return bytes(encoder.encode(sound.samples.tobytes()) + encoder.flush())
