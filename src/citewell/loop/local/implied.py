"""What a text says without using the question's words."""

import re
from collections.abc import Iterable

from citewell.evidence.words import terms

# A source says "the son of Ann" where a question asks for "his mother".
_CONVERSES = {
    term: terms(said)
    for asked, said in {
        "father mother parent grandfather grandmother grandparent": "son daughter child parents",
        "son daughter child grandson granddaughter grandchild": "father mother children",
        "husband wife spouse": "married husband wife spouse consort widow",
        "author writer": "wrote",
        "owner": "acquired bought subsidiary",
        "leader head boss": "led headed",
    }.items()
    for term in terms(asked)
}
_LIFE_SPAN = re.compile(r"\([^()]{0,120}?\d{3,4}[^()]{0,80}?[–—-][^()]{0,80}?\d{3,4}")
ORIGIN_WORD = r"[A-Z][a-z]+(?:an|sh|ese|ch|i|ss|ek|ic)\b"
# As in "Ann is a Welsh poet".
_ORIGIN = re.compile(rf"\b(?:is|was|are|were) an? (?:[\w-]+ ){{0,2}}{ORIGIN_WORD}")


def converses(asked: Iterable[str]) -> list[str]:
    return [said for term in asked for said in _CONVERSES.get(term, ())]


def stated_terms(text: str) -> set[str]:
    """The text's terms, and those that its form implies, as "(1890–1970)" does a birth."""
    implied = "born died " * bool(_LIFE_SPAN.search(text))
    implied += "nationality country" * bool(_ORIGIN.search(text))
    return {*terms(text), *terms(implied)}
