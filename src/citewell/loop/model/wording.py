"""Tidies what a model wrote, and finds in it what no source gave."""

import re
from collections.abc import Sequence

from citewell.checks.figures import find_figures
from citewell.checks.names import find_names
from citewell.checks.novelty import new_figures_and_names
from citewell.evidence.words import words
from citewell.inference.language.mending import without_reasoning

_ADDRESS = re.compile(
    r"""(?:\b[a-z][a-z0-9]{1,9}://|\bwww\.|\bdoi:|\b10\.\d{4,9}/)[^\s<>"'”’)\]]+"""
    r"|\b[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+"
    r"|\b(?:[a-z0-9-]{1,63}\.){1,5}(?:(?:com|org|net|edu|gov|io|ai|dev|info|co|uk|de|fr|eu|cn|ru|"
    r"""xyz|example|invalid)\b(?!\.\w|\()|[a-z]{2,12}(?=/\w))(?:/[^\s<>"'”’)\]]*)?""",
    re.IGNORECASE,
)
_SCHEME = re.compile(r"^(?:https?://)?(?:www\.)?")
_MARKUP = re.compile(r"^(?:[-*•]|#{1,6}|\d{1,2}[.)]) +|`")
_BOLD = re.compile(r"(?<!\w)\*\*(?=\w)([^*]+?)(?<=\S)\*\*(?!\w)")
_FILLERS = frozenset(
    """query queries search question subquestion sub topic string text example sample placeholder
    reason gap gaps heading title section todo none null n a the your here first second third
    unanswered item value""".split()
)
_DIGIT = re.compile(r"\d")
_LONGEST_LABEL = 160


def tidy(text: str) -> str:
    """One line without Markdown or reasoning."""
    return _BOLD.sub(r"\1", _MARKUP.sub("", " ".join(without_reasoning(text).split())))


def is_placeholder(text: str) -> bool:
    """Whether it is empty, or a stand-in such as "query1", which weak models give."""
    return {word.rstrip("0123456789") for word in words(text)} <= _FILLERS | {""}


def new_addresses(text: str, known: Sequence[str]) -> list[str]:
    found = [address.rstrip(".,;:!?/") for address in _ADDRESS.findall(text)]
    return [a for a in found if not any(_SCHEME.sub("", a.lower()) in k.lower() for k in known)]


def without_new_addresses(text: str, known: Sequence[str]) -> str:
    return " ".join(
        _ADDRESS.sub(lambda m: "" if new_addresses(m[0], known) else m[0], tidy(text)).split()
    )


def label(text: str, known: Sequence[str]) -> str:
    """A heading, a table's label or an open question; "" if it could pass an invention off.

    These are no claims and cite nothing, so they may hold no address, figure or name of their own.
    """
    line = tidy(text)
    is_usable = not is_placeholder(line) and len(line) <= _LONGEST_LABEL
    return line if is_usable and not invents(line, known) else ""


def novelties(text: str, known: Sequence[str]) -> list[str]:
    """The figures and names that are new. Most texts have none at all, and `known` is long."""
    return new_figures_and_names(text, known) if find_figures(text) or find_names(text) else []


def invents(line: str, known: Sequence[str]) -> bool:
    long_words = re.findall(r"[^\W\d_]{4,}", line)
    # In Title Case, a capital does not mark a name.
    is_title = len(long_words) > 1 and all(word[0].isupper() for word in long_words)
    new = novelties(line, known)
    return bool(new_addresses(line, known) or any(not is_title or _DIGIT.search(n) for n in new))
