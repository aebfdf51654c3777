"""How fast podcasts are recorded, and how well a speech recogniser understands them.

    python -m benchmarks.podcast DATA --whisper-python PYTHON

DATA has the folder `peps`. PYTHON is that of another environment, with torch and transformers.
The scripts come from research with no language model. The time covers loading the voices, speech
and MP3 encoding, but no download. Both texts pass through Whisper's English normaliser.
"""

import argparse
import asyncio
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

from citewell.api.podcast import create_podcast, do_podcast, record
from citewell.api.request import ResearchRequest
from citewell.api.research import start_research
from citewell.control.events import Events
from citewell.inference.speech import open_voices
from citewell.inference.speech_sound import encoder_for, from_wav
from citewell.parts import Parts
from citewell.settings import load_settings

LARKSPUR = Path(__file__).parents[1] / "examples" / "larkspur"
TRANSCRIBER = Path(__file__).with_name("podcast_transcriber.py")
ON_LARKSPUR = ["Give an overview of Larkspur", "Explain the billing service"]
ON_PEPS = [
    "Give an overview of free-threaded Python and making the GIL optional",
    "Explain the Python steering council and how it is elected",
    "Give an overview of the annual release cycle of Python",
]


async def recorded(question, source, minutes, file, parts):
    request = ResearchRequest(question=question, sources=(str(source),), model="none")
    report = await start_research(request, parts)
    run = await create_podcast(report.id, parts, minutes=minutes, model="none")
    podcast = await do_podcast(run, parts)
    started, cpu_started = time.perf_counter(), time.process_time()
    wav = await record(podcast, ".wav", parts)
    sound = from_wav(wav)
    encoder_for(".mp3")(sound)
    seconds, cpu = time.perf_counter() - started, time.process_time() - cpu_started
    file.write_bytes(wav)
    script = podcast.extras["podcast"]
    return {
        "question": question,
        "file": str(file),
        "script": " ".join(turn["text"] for turn in script["turns"]),
        "estimate": script["minutes"] * 60,
        "plays": sound.seconds,
        "seconds": seconds,
        "cpu": cpu,
    }


async def episodes(data, minutes, folder):
    parts = Parts(load_settings(), Events())
    settings = parts.settings
    open_voices(settings.speech_model, settings.speech_voices, settings.environment, parts.events)
    asked = [(q, LARKSPUR) for q in ON_LARKSPUR] + [(q, data / "peps") for q in ON_PEPS]
    return [
        await recorded(question, source, minutes, folder / f"{number}.wav", parts)
        for number, (question, source) in enumerate(asked)
    ]


def word_errors(said, heard):
    """The fewest insertions, deletions and substitutions between two lists of words."""
    row = list(range(len(heard) + 1))
    for place, word in enumerate(said, 1):
        above, row = row, [place]
        for column, other in enumerate(heard):
            row.append(min(above[column] + (word != other), above[column + 1] + 1, row[-1] + 1))
    return row[-1]


def line(name, found):
    plays, estimate, seconds, cpu, errors, words = (
        sum(episode[key] for episode in found)
        for key in ("plays", "estimate", "seconds", "cpu", "errors", "words")
    )
    return (
        f"{name[:40]:40} plays {plays:4.0f} s (estimated {estimate:4.0f})  "
        f"made in {seconds:5.1f} s, {plays / seconds:4.1f}x  "
        f"CPU {cpu:5.1f} s, {plays / cpu:4.1f}x  "
        f"WER {errors / words:5.1%} of {words} words"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--whisper-python", required=True)
    parser.add_argument("--minutes", type=float, default=2, help="of each episode, at most")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["CITEWELL_HOME"] = str(Path(folder) / "home")
        found = asyncio.run(episodes(arguments.data, arguments.minutes, Path(folder)))
        command = [arguments.whisper_python, "-P", str(TRANSCRIBER)]
        done = subprocess.run(
            command, input=json.dumps(found), stdout=subprocess.PIPE, text=True, check=True
        )
    for episode, (said, heard) in zip(found, json.loads(done.stdout), strict=True):
        episode.update(errors=word_errors(said.split(), heard.split()), words=len(said.split()))
        print(line(episode["question"], [episode]))
    print(line("All", found))


if __name__ == "__main__":
    main()
