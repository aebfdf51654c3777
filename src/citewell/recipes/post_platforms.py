"""How long a post may be on each platform, as that platform counts it."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

from citewell.errors import InputError

_X_LINK = 23
# On X, these count as one and every other character as two.
_X_LIGHT = re.compile("[\x00-\u10ff\u2000-\u200d\u2010-\u201f\u2032-\u2037]")
_PICTURE = "[\u2600-\u27bf\U0001f300-\U0001faff][\ufe0f\U0001f3fb-\U0001f3ff]?"
_EMOJI = re.compile(
    f"[\U0001f1e6-\U0001f1ff]{{2}}|[0-9#*]\ufe0f?\u20e3|{_PICTURE}(?:\u200d{_PICTURE})*"
)
_LINK = re.compile(
    r"(?<![a-z0-9@.-])(https?://)?(?:[a-z0-9-]{1,63}\.){1,8}[a-z]{2,24}(?![a-z0-9])(?::\d+)?"
    r"(?:[/?][!-~]*(?<![.,;:!?'\")\]]))?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Platform:
    """`points` is the most that a post tells, however much room it has."""

    name: str
    title: str
    limit: int
    points: int
    length: Callable[[str], int]

    def fits(self, text: str) -> bool:
        return self.length(text) <= self.limit


def weighted_length(text: str) -> int:
    """A link counts 23, an emoji 2, and so does a Chinese, Japanese or Korean character."""
    text = unicodedata.normalize("NFC", text)
    # Whether X links a bare name.ext depends on its list of domains, so the larger count is taken.
    links = sum(_X_LINK if m[1] else max(_X_LINK, len(m[0])) for m in _LINK.finditer(text))
    rest, emoji = _EMOJI.subn("", _LINK.sub("", text))
    return links + 2 * emoji + 2 * len(rest) - len(_X_LIGHT.findall(rest))


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


LINKEDIN = Platform("linkedin", "LinkedIn", 3000, 7, utf16_length)
X = Platform("x", "X", 280, 2, weighted_length)


def platform_named(name: str) -> Platform:
    for platform in (LINKEDIN, X):
        if platform.name == name.strip().lower():
            return platform
    raise InputError(f"A post is for linkedin or x, not {name!r}.")
