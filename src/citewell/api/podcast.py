"""Starts a podcast about a finished run, and records it."""

import asyncio
from dataclasses import dataclass
from functools import partial

from citewell.api.retelling import NO_LIMITS, Limits, finished_run, retell
from citewell.api.team import usable_model
from citewell.control.events import Events
from citewell.errors import InputError
from citewell.evidence.codec import from_json
from citewell.evidence.report import Report
from citewell.parts import Parts
from citewell.recipes.podcast.episode import write_episode
from citewell.recipes.podcast.script import HOSTS
from citewell.settings import Settings
from citewell.store.runs import Run

_SHORTEST, _LONGEST = 0.5, 60


@dataclass(frozen=True)
class PodcastRequest:
    """Stored with the run."""

    minutes: float | None
    model: str
    limits: Limits = NO_LIMITS


async def create_podcast(
    run_id: str,
    parts: Parts,
    *,
    minutes: float | None = None,
    model: str | None = None,
    limits: Limits = NO_LIMITS,
) -> Run:
    """Stores a podcast as queued. Raises InputError, with exit status 1 if there is no evidence."""
    if minutes is not None and not _SHORTEST <= minutes <= _LONGEST:
        raise InputError(f"--minutes must be from {_SHORTEST} to {_LONGEST}, not {minutes:g}.")
    parent = await finished_run(run_id, "podcast", parts)
    request = PodcastRequest(minutes, await usable_model(model, parts), limits)
    return await parts.create_run("podcast", parent.question, request, parent.id)


async def do_podcast(run: Run, parts: Parts) -> Report:
    """Does what is left of a stored podcast. Its script is `extras["podcast"]`."""
    request = from_json(PodcastRequest, run.request)
    recipe = partial(write_episode, request.minutes)
    return await retell(run, request.model, request.limits, recipe, parts)


def check_recording(suffix: str, settings: Settings, events: Events) -> None:
    """Raises InputError for a missing extra or a bad endpoint, without loading a voice."""
    from citewell.inference.speech import open_voices
    from citewell.inference.speech_piper import PiperVoices
    from citewell.inference.speech_sound import encoder_for

    encoder_for(suffix)
    if settings.speech_model.strip().lower() == "piper":
        PiperVoices((), events)
    else:
        open_voices(settings.speech_model, settings.speech_voices, settings.environment, events)


async def record(podcast: Report, suffix: str, parts: Parts) -> bytes:
    """The script as ".mp3" or ".wav". Raises InputError for a missing extra or a bad setting."""
    from citewell.inference.speech import open_voices, perform
    from citewell.inference.speech_sound import encoder_for

    if "podcast" not in podcast.extras:
        raise InputError(f"Run {podcast.id} has no script to record.")
    settings, encode = parts.settings, encoder_for(suffix)
    voices = await asyncio.to_thread(
        open_voices,
        settings.speech_model,
        settings.speech_voices,
        settings.environment,
        parts.events,
    )
    turns = [(HOSTS.index(t["speaker"]), t["text"]) for t in podcast.extras["podcast"]["turns"]]
    return await asyncio.to_thread(encode, await perform(turns, voices, parts.events))
