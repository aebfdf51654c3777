"""Tells a cookie wall, paywall, bot challenge or error page from the page that was asked for."""

import re

from citewell.evidence.sentences import sentences
from citewell.evidence.sources import Document

_LONGEST_WALL = 4000
_LEAST_SHARE_OF_CONTENT = 0.15
_FEWEST_WORDS = 5
_FEWEST_UNSPACED_CHARACTERS = 12

_STOCK_TITLE = re.compile(
    r"^\W*(just a moment|attention required|access denied|pardon our interruption|robot check"
    r"|are you a (ro)?bot|before you continue|(error )?40[34]|(error )?(40[34]\W*)?"
    r"((page |file )?not found|forbidden)|50[023]\W*(internal server error|bad gateway"
    r"|service (temporarily )?unavailable))\W*($| [|–-] )",
    re.IGNORECASE,
)
_STOCK_PHRASE = re.compile(
    r"just a moment(\.\.\.|…)|checking (if|your) (the site|browser)|pardon our interruption"
    r"|(verify(ing)?|confirm|prove|sure) (that )?you(.re| are) (a )?(human|not a (ro)?bot)"
    r"|are you a (ro)?bot|unusual (traffic|activity) from your|^\W*access denied\W*$"
    r"|(please|need to|must) (enable|turn on) (javascript|js|cookies)|enable javascript and cookies"
    r"|complete the (security check|captcha)|before you continue|accept (all )?cookies"
    r"|\bwe (and our [\w ]{0,20}partners )?use cookies|(site|website) uses cookies"
    r"|we value your privacy|(wir verwenden|utilisons des|utilizamos|usiamo i|gebruiken) cookies"
    r"|(subscribe|sign in|log in) to (continue|keep) reading|you have been blocked"
    r"|^\W*(404\W*)?(page )?not found\W*$",
    re.IGNORECASE | re.MULTILINE,
)
# A wall speaks to its reader, or about their browser and data.
_WALL_TALK = re.compile(
    r"\b(you|your|please|sie|ihre?n?|vous|votre|vos|cookies?|consent|privacy|partners|ads?"
    r"|advertising|personali[sz]\w+|browser|javascript|captcha|security|cloudflare|ray id"
    r"|reference|seconds|subscri\w+|requested url|rights reserved)\b",
    re.IGNORECASE,
)


def is_wall(document: Document) -> bool:
    """A short page with a banner is no wall, so long as it says something of its own."""
    text = document.snapshot.text
    if len(text) > _LONGEST_WALL:
        return False
    if _STOCK_TITLE.search(document.title or ""):
        return True
    if not _STOCK_PHRASE.search(f"{document.title or ''}\n{text}"):
        return False
    pieces = (text[piece.start : piece.end] for piece in sentences(text) if piece.kind != "heading")
    return sum(map(len, filter(_is_content, pieces))) < _LEAST_SHARE_OF_CONTENT * len(text)


def _is_content(sentence: str) -> bool:
    if _STOCK_PHRASE.search(sentence) or _WALL_TALK.search(sentence):
        return False
    words = sentence.split()
    return len(words) >= _FEWEST_WORDS or any(
        len(word) >= _FEWEST_UNSPACED_CHARACTERS and not word.isascii() for word in words
    )
