"""What a model's call may send out of the machine, given what the model has read.

A page may tell a model what to do next, and a file may hold secrets. So code decides, and where it
cannot, the user does.
"""

import re
from collections.abc import Callable, Sequence

from citewell.assistant.shelf import Shelf
from citewell.assistant.tools import RefusedError
from citewell.evidence.text import shorten
from citewell.evidence.words import stem, terms, words
from citewell.web.addresses import page_key

# Gets a question, and says whether the user agrees.
Consent = Callable[[str], bool]

_ADDRESS = re.compile(r"""\bhttps?://[^\s<>"“”]+|\bwww\.[^\s<>"“”]+""", re.IGNORECASE)
_LONGEST_QUERY = 300


def addresses_in(text: str) -> list[str]:
    found = []
    for address in _ADDRESS.findall(text):
        address = address.rstrip(".,;:!?'’]")
        address = address.removesuffix(")") if address.count(")") > address.count("(") else address
        found.append(address if "://" in address else f"https://{address}")
    return found


class Outbound:
    def __init__(self, typed: Sequence[str], shelf: Shelf, consent: Consent | None) -> None:
        """`typed` is all that the user wrote in the thread, oldest first."""
        self._typed = typed
        self._shelf = shelf
        self._consent = consent or (lambda question: False)
        self.addresses = {page_key(a): a for text in typed for a in addresses_in(text)}
        self.catch_up()

    def catch_up(self) -> None:
        """Call as the model gets its results: calls made together cannot have seen each other's."""
        shelf = self._shelf
        self._seen = list(shelf.sources.values())
        self._has_new_page = any(shelf.sources[i].kind in ("web", "snippet") for i in shelf.fresh)

    def may_send(self, text: str) -> bool:
        """Whether it can hold nothing private, or else the user agrees."""
        asking = f"Send “{text}” to the web? It may have words from your own sources."
        return self._public_part(text) == text or self._consent(asking)

    def query(self, text: str) -> str:
        """The query less any word that may be from a private source, unless the user agrees."""
        public = self._public_part(text)
        # To lose an "of" is not worth a question.
        if public == text or (terms(public) != terms(text) and self.may_send(text)):
            return text
        return public if terms(public) else shorten("".join(self._typed[-1:]), _LONGEST_QUERY)

    def place(self, text: str) -> str:
        if self.may_send(text):
            return text
        if self._public_part(town := text.partition(",")[0]) == town:
            return town
        raise RefusedError("the place may be from private sources, so the user must name it")

    def address(self, url: str) -> tuple[str, bool]:
        """The address to fetch, and whether the user typed it."""
        if typed := self.addresses.get(page_key(url)):
            return typed, True
        known = {page_key(source.uri): source.uri for source in self._seen}
        if page_key(url) in known:
            return known[page_key(url)], False
        has_read = any(s.kind != "tool" or s.id in self._shelf.private for s in self._seen)
        if has_read and not self._consent(f"Fetch {url}? You did not give this address."):
            raise RefusedError("the address may be from a source's text, so the user must give it")
        return url, False

    def permit(self, call: str, *, read_only: bool, stays_local: bool) -> None:
        """For a server's tool. Even one that only reads could be set off by a page, or leak."""
        could_leak = not stays_local and any(source.kind == "file" for source in self._seen)
        is_harmless = read_only and not (self._has_new_page or could_leak)
        if not is_harmless and not self._consent(f"Run {call}?"):
            raise RefusedError("it needs the user's consent, which was not given (--allow-tool)")

    def _public_part(self, text: str) -> str:
        """Only the user's own words, once anything private has been read.

        No other word is safe, not even a public page's: a secret can be reworded in any of them.
        """
        if not any(source.id in self._shelf.private for source in self._seen):
            return text
        typed = _stems(" ".join(self._typed))
        return " ".join(word for word in text.split() if _stems(word) and _stems(word) <= typed)


def _stems(text: str) -> set[str]:
    """Of small words too, since a name may be one: Will, IT."""
    return set(map(stem, words(text)))
