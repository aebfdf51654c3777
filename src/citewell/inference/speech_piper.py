"""Piper's voices. Piper is under the GPL, and so only in the `audio` extra."""

import asyncio
import json
import re
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from citewell.control.events import Events
from citewell.errors import InputError, missing_extra
from citewell.inference.hub import find_file
from citewell.inference.speech_sound import Sound, joined

if TYPE_CHECKING:
    from piper import PiperVoice

_REPOSITORY = "rhasspy/piper-voices"
_NAME = re.compile(r"(([a-z]{2,3})_[A-Z]{2})-(\w+)-(x_low|low|medium|high)")
_SENTENCE_PAUSE = 0.15


class PiperVoices:
    def __init__(self, names: Sequence[str], events: Events) -> None:
        if find_spec("piper") is None:
            raise missing_extra("audio", "Speaking with Piper")
        self._voices = [_load(name, *_files(name, events)) for name in names]

    async def say(self, text: str, voice: int) -> Sound:
        return await asyncio.to_thread(_say, text, self._voices[voice])


def _files(name: str, events: Events) -> tuple[Path, Path]:
    """The model and its configuration."""
    if name.endswith(".onnx"):
        model = Path(name).expanduser()
        return model, Path(f"{model}.json")
    if not (parts := _NAME.fullmatch(name)):
        raise InputError(
            f"{name!r} is no Piper voice. In CITEWELL_SPEECH_VOICES, give names such as "
            "en_US-john-medium, or paths to .onnx files."
        )
    file = f"{parts[2]}/{parts[1]}/{parts[3]}/{parts[4]}/{name}.onnx"
    return find_file(_REPOSITORY, (file,), events), find_file(
        _REPOSITORY, (f"{file}.json",), events
    )


def _load(name: str, model: Path, config: Path) -> "PiperVoice":
    import onnxruntime
    from piper import PiperConfig, PiperVoice

    options = onnxruntime.SessionOptions()
    # Threads that spin while they wait are ruinous on a machine that has other work.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    try:
        settings = PiperConfig.from_dict(json.loads(config.read_bytes()))
        session = onnxruntime.InferenceSession(str(model), options, ["CPUExecutionProvider"])
    # ONNX Runtime's errors share no base class of their own.
    except Exception as error:
        raise InputError(
            f"The voice {name} could not be loaded ({type(error).__name__}). "
            f"It needs both {model.name} and {config.name}."
        ) from error
    return PiperVoice(session=session, config=settings)


def _say(text: str, voice: "PiperVoice") -> Sound:
    rate = voice.config.sample_rate
    sentences = [Sound(chunk.audio_int16_array, rate) for chunk in voice.synthesize(text)]
    return joined(sentences or [Sound(np.zeros(0, np.int16), rate)], _SENTENCE_PAUSE)
