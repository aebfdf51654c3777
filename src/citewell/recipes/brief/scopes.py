"""Whom a page or a section is about, as its title, its address and its headings tell."""

import re
from dataclasses import dataclass
from pathlib import PurePath

from citewell.evidence.sources import Reading
from citewell.recipes.brief.clauses import opening_name, speaks_as_firm
from citewell.recipes.brief.names import Names
from citewell.web.addresses import host_of

# A title or heading with one of these stands over more than one firm.
_SEVERAL = re.compile(
    r"\b(?:vs|versus|than|alternatives?|competitors?|rivals?|compar\w+|similar|nearby|near|others?|"
    r"elsewhere|related|also|like|top \d+|\d+ best|best (?!for)\w+(?: \w+)?s|"
    r"and (?-i:[A-Z]\w+ [A-Z]))\b",
    re.IGNORECASE,
)
_PARTS = re.compile(r" [|–—·-] |: ")
_NUMBER = re.compile(r"^#?\d+[.):]? ")
_CLOSING = re.compile(r"(?:in )?(?:summary|conclusions?|overall|final)\b", re.IGNORECASE)
_REVIEW = re.compile(r"\breview", re.IGNORECASE)


@dataclass(frozen=True)
class Scope:
    """Whom the words that name nobody are about, if anyone, and how that is known."""

    competitor: str | None = None
    why: str = ""


NOBODY = Scope()


class Scopes:
    def __init__(self, reading: Reading, names: Names) -> None:
        self._names = names
        source = reading.source
        site = names.of_host(host_of(source.uri))
        # A firm's own page has its products as headings, where anyone else's may have other firms.
        speaks = speaks_as_firm(reading.snapshot.text) and not _REVIEW.search(source.title)
        self._is_own = bool(site) or speaks
        title = source.title
        if title == PurePath(source.uri).stem:
            title = re.sub(r"[-_]", " ", title).title()
        folder = "" if host_of(source.uri) else PurePath(source.uri).parent.name
        self.page = self._of_page(title, site, names.of_host(f"{folder.lower()}."))

    def is_own(self, scope: Scope) -> bool:
        return self._is_own and scope == self.page

    def under(self, heading: str, outer: Scope) -> Scope:
        names, heading = self._names, _NUMBER.sub("", heading)
        if names.mentions(heading):
            owner = self._titled(heading)
            if owner == outer.competitor:
                return outer
            return Scope(owner, f"it stands under the name of {owner}") if owner else NOBODY
        if _CLOSING.match(heading):
            return self.page
        is_firm = self.may_be_firm(heading) and not self.is_own(outer)
        return NOBODY if is_firm or _SEVERAL.search(heading) else outer

    def may_be_firm(self, heading: str) -> bool:
        first = _PARTS.split(_NUMBER.sub("", heading))[0]
        opener = opening_name(first, self._names)
        if opener is None:
            return False
        rest = first[opener.end() :].strip()
        return not rest[:1].isalpha() or _REVIEW.match(rest) is not None

    def _of_page(self, title: str, site: str | None, folder: str | None) -> Scope:
        if self._names.mentions(title):
            owner = self._titled(title)
            is_sure = owner and site in (None, owner)
            return Scope(owner, f"the title names {owner}") if is_sure else NOBODY
        if _SEVERAL.search(title) or (self.may_be_firm(title) and _REVIEW.search(title)):
            return NOBODY
        if site:
            return Scope(site, f"it is on the site of {site}")
        return Scope(folder, f"it is in the folder of {folder}") if folder else NOBODY

    def _titled(self, title: str) -> str | None:
        """The one firm that a title is about. In "Gritworks takes on Pulse", that is not Pulse."""
        names = self._names
        *earlier, lead = _PARTS.split(title[: names.mentions(title)[0].start])
        follows_another = not self._is_own and any(map(self.may_be_firm, earlier))
        if follows_another or not names.is_common(lead) or _SEVERAL.search(names.without(title)):
            return None
        return names.sole(title)
