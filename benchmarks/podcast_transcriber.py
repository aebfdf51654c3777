"""The part of `benchmarks.podcast` that runs where torch and transformers are installed.

It reads episodes as JSON, and prints each one's script and transcript, both normalised.
"""

import json
import sys
import wave

import numpy as np
from transformers import WhisperForConditionalGeneration, WhisperProcessor, logging

MODEL = "openai/whisper-base"
RATE = 16_000


def samples_of(file):
    with wave.open(file) as sound:
        samples = np.frombuffer(sound.readframes(sound.getnframes()), np.int16) / 32768
        count = round(len(samples) * RATE / sound.getframerate())
    return np.fft.irfft(np.fft.rfft(samples), count) * count / len(samples)


def main():
    logging.set_verbosity_error()
    processor = WhisperProcessor.from_pretrained(MODEL)
    model = WhisperForConditionalGeneration.from_pretrained(MODEL)
    pairs = []
    for episode in json.load(sys.stdin):
        samples = samples_of(episode["file"])
        inputs = processor(
            np.pad(samples, (0, max(0, 30 * RATE - len(samples)))),
            sampling_rate=RATE,
            return_tensors="pt",
            truncation=False,
            padding="longest",
            return_attention_mask=True,
        )
        tokens = model.generate(**inputs, language="en", return_timestamps=True)
        [heard] = processor.batch_decode(tokens, skip_special_tokens=True)
        pairs.append([processor.tokenizer.normalize(text) for text in (episode["script"], heard)])
    json.dump(pairs, sys.stdout)


if __name__ == "__main__":
    main()
