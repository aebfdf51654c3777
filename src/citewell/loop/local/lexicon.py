"""What the planner may know about the sources before it spends a search on them."""

from typing import Protocol

from citewell.ranking.overlap import unknown_rarity
from citewell.ranking.passages import Passage


class Lexicon(Protocol):
    def rarity(self, term: str, /) -> float: ...

    def subjects_within(self, text: str) -> list[str]: ...

    def subject_match(self, name: str, besides: Passage) -> float: ...

    def mentions(self, name: str, besides: Passage, at_most: int) -> int: ...


class OpenLexicon:
    """For the web, where any name may have a page and nothing can be counted beforehand."""

    def rarity(self, term: str, /) -> float:
        return unknown_rarity(term)

    def subjects_within(self, text: str) -> list[str]:
        return []

    def subject_match(self, name: str, besides: Passage) -> float:
        return 0.8 if " " in name else 0.5

    def mentions(self, name: str, besides: Passage, at_most: int) -> int:
        return at_most // 2
