"""Writes the checker's list of ordinary English words: `python -m benchmarks.support_words`.

The entailment model's vocabulary gives the frequency of each word with a capital and without.
A word is ordinary if it is fairly common, and more so without.
"""

import json
import math
import textwrap

from citewell.checks.lexicon import WORDS_FILE
from citewell.checks.weights import FITTED
from citewell.control.events import Events
from citewell.inference.hub import find_file

MOST_WORDS = 30_000
# These have a capital more often than not, because they open sentences or stand before names.
USUALLY_CAPITALISED = """additionally alternatively although besides consequently conversely
    firstly fortunately furthermore however incidentally interestingly ironically lastly luckily
    meanwhile moreover nevertheless sadly secondly similarly thankfully thanks unfortunately
    unsurprisingly yes copyright governor mayor minister national president professor
    university""".split()


def main():
    tokenizer = find_file(FITTED.fitted_with, ("tokenizer.json",), Events())
    pieces = json.loads(tokenizer.read_bytes())["model"]["vocab"]
    frequency = {piece[1:]: score for piece, score in pieces if piece.startswith("▁")}
    ordinary = [
        word
        for word in sorted(frequency, key=frequency.get, reverse=True)
        if word.isascii() and word.isalpha() and word.islower()
        if word in USUALLY_CAPITALISED or frequency[word] > frequency.get(word.title(), -math.inf)
    ]
    WORDS_FILE.write_text(textwrap.fill(" ".join(sorted(ordinary[:MOST_WORDS])), 100) + "\n")


if __name__ == "__main__":
    main()
