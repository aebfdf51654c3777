"""How much of one text's words another has, with rare words counting for more."""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence

from citewell.evidence.words import STOP_WORDS, stem, terms, words
from citewell.ranking.passages import Passage

# A term's weight, from near 0 (in every passage) to 1 (in one passage, or none).
Rarity = Callable[[str], float]

_QUALIFIER = re.compile(r"\s*\([^()]*\)\s*$")


def rarity_among(total: int, having: int) -> float:
    # The prior keeps a handful of passages from making every word they share worthless.
    return min(1.0, math.log((total + 50) / max(having, 1)) / math.log(total + 50))


def unknown_rarity(term: str) -> float:
    """For text with no index behind it. Long words and numbers tend to be the rare ones."""
    return 0.7 if any(map(str.isdigit, term)) else min(0.8, 0.25 + 0.06 * len(term))


def coverage(wanted: Iterable[str], present: Collection[str], rarity: Rarity) -> float:
    weights = {term: rarity(term) for term in wanted}
    total = sum(weights.values())
    return sum(w for term, w in weights.items() if term in present) / total if total else 0.0


def name_terms(name: str) -> list[str]:
    """Unlike `terms`, keeps small words, of which a title may consist. Drops "(the film)"."""
    return [stem(word) for word in words(_QUALIFIER.sub("", name) or name)]


def name_match(name: str, subject: str, rarity: Rarity) -> float:
    """1 if the subject is the name, less for one that has more or fewer words, 0 for another."""

    def weight(term: str) -> float:
        return 0.05 if term in STOP_WORDS else rarity(term)

    ours, theirs = name_terms(name), name_terms(subject)
    return coverage(ours, theirs, weight) * math.sqrt(coverage(theirs, ours, weight))


def contains_run(haystack: Sequence[str], needle: Sequence[str]) -> bool:
    return bool(needle) and f" {' '.join(needle)} " in f" {' '.join(haystack)} "


def best_by_words(query: str, passages: Sequence[Passage], limit: int) -> list[Passage]:
    """BM25 over a few passages that are in no index."""
    wanted = set(terms(query))
    counts = [Counter(terms(passage.in_context)) for passage in passages]
    having = Counter(term for count in counts for term in wanted & count.keys())
    mean_length = sum(count.total() for count in counts) / max(len(counts), 1) or 1

    def score(count: Counter[str]) -> float:
        damping = 1.2 * (0.25 + 0.75 * count.total() / mean_length)
        return sum(
            rarity_among(len(counts), having[term]) * count[term] / (count[term] + damping)
            for term in sorted(wanted & count.keys())
        )

    scores = [score(count) for count in counts]
    order = sorted(range(len(passages)), key=lambda index: -scores[index])
    return [passages[index] for index in order[:limit]]
