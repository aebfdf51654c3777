"""Finds quotes from different sources that cannot both be right."""

from collections.abc import Mapping, Sequence
from itertools import combinations

from citewell.checks.agreement import excludes, shown
from citewell.checks.figures import find_figures
from citewell.evidence.report import Conflict
from citewell.evidence.sources import Quote, Reading
from citewell.evidence.words import terms
from citewell.inference.entailment import Entailment


def find_conflicts(
    quotes: Sequence[Quote], readings: Mapping[str, Reading], entailment: Entailment | None
) -> list[Conflict]:
    about = {quote: {t for t in terms(quote.text) if t.isalpha()} for quote in quotes}
    return [
        Conflict(f"One source says {shown(a)}, the other {shown(b)}.", (first, second))
        for first, second in combinations(quotes, 2)
        if first.source != second.source and about[first] == about[second]
        for a, b in zip(find_figures(first.text), find_figures(second.text), strict=False)
        if excludes(a, b)
    ]
