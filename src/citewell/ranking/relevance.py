"""How well a text answers a question: by the reranker where it can tell, else by words."""

from collections.abc import Sequence

from citewell.evidence.words import terms
from citewell.inference.reranker import Reranker
from citewell.ranking.overlap import Rarity, coverage

_FIRST_NON_LATIN = "\u0370"


class Relevance:
    def __init__(self, reranker: Reranker | None, rarity: Rarity) -> None:
        self._reranker = reranker
        self.rarity = rarity

    def score(self, question: str, texts: Sequence[str]) -> list[float]:
        """On the reranker's scale: about -10 is unrelated, and above 0 probably an answer."""
        if self._reranker and _is_latin(question):
            return self._reranker.score(question, texts)
        wanted = terms(question)
        return [19 * coverage(wanted, set(terms(text)), self.rarity) - 10 for text in texts]


def _is_latin(text: str) -> bool:
    """The reranker has hardly any vocabulary for other scripts."""
    letters = [character for character in text if character.isalpha()]
    return sum(letter >= _FIRST_NON_LATIN for letter in letters) <= 0.25 * len(letters)
