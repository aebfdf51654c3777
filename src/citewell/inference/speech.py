"""Speaks a conversation in two voices: locally with Piper, or through a speech endpoint."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol

from citewell.control.events import Events
from citewell.errors import InputError
from citewell.evidence.sentences import split_prose
from citewell.inference.speech_endpoint import EndpointVoices
from citewell.inference.speech_piper import PiperVoices
from citewell.inference.speech_sound import Sound, joined

_PIPER_VOICES = "en_US-ljspeech-medium,en_US-john-medium"
_ENDPOINT_VOICES = "nova,onyx"
_PAUSE_SECONDS = 0.35
# Well under the 4,096 that endpoints take, so that progress shows and Ctrl-C is soon obeyed.
_PIECE_CHARACTERS = 800


class Voices(Protocol):
    async def say(self, text: str, voice: int) -> Sound:
        """`voice` is 0 or 1."""


def open_voices(
    model: str, voices: str | None, environment: Mapping[str, str], events: Events
) -> Voices:
    """Blocking, since Piper's voices may have to be downloaded."""
    provider, _, name = (part.strip() for part in model.partition(":"))
    if model.strip().lower() == "piper":
        return PiperVoices(_two(voices or _PIPER_VOICES), events)
    if provider.lower() == "openai" and name:
        return EndpointVoices(name, _two(voices or _ENDPOINT_VOICES), environment)
    raise InputError(f"CITEWELL_SPEECH_MODEL is {model!r}. It must be piper or openai:NAME.")


async def perform(turns: Sequence[tuple[int, str]], voices: Voices, events: Events) -> Sound:
    """`turns` are pairs of a voice and its text."""
    pieces = [(voice, piece) for voice, text in turns for piece in _pieces(text)]
    done, total = 0, sum(len(text) for _, text in pieces)
    events.progress("Recording", done, total)
    sounds = []
    for voice, text in pieces:
        sounds.append(await voices.say(text, voice))
        events.progress("Recording", done := done + len(text), total)
    return joined(sounds, _PAUSE_SECONDS)


def _two(setting: str) -> list[str]:
    names = [name.strip() for name in setting.split(",")]
    if len(names) != 2 or not all(names):
        raise InputError(f"CITEWELL_SPEECH_VOICES is {setting!r}. It must be first,second.")
    return names


def _pieces(text: str) -> Iterator[str]:
    first = 0
    for start, end in split_prose(text):
        if start > first and end - first > _PIECE_CHARACTERS:
            yield text[first:start].rstrip()
            first = start
    yield text[first:]
