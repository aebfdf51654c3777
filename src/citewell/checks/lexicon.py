"""Ordinary English words. `python -m benchmarks.support_words` writes the list."""

from functools import cache
from pathlib import Path

WORDS_FILE = Path(__file__).with_name("ordinary_words.txt")


def is_ordinary(word: str) -> bool:
    """Whether it is neither rare nor a name: "Prices" is ordinary, and "Paris" is not."""
    return word.lower() in _words()


@cache
def _words() -> frozenset[str]:
    return frozenset(WORDS_FILE.read_text(encoding="utf-8").split())
