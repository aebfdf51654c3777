"""Keeps text from sources and models as text in Markdown."""

import re

_SPECIAL = re.compile(r"[\\`*\[\]<>|$~]|(?<!\w)_|_(?!\w)|&(?=#?\w+;)|^[#+-]")


def escape(text: str) -> str:
    """One line of Markdown that shows exactly these words."""
    return _SPECIAL.sub(r"\\\g<0>", " ".join(text.split()))


def autolink(address: str) -> str:
    return f"<{address.replace(' ', '%20').replace('>', '%3E')}>"
