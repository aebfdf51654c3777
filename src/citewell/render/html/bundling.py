"""The view's style sheets and modules, joined so that one file can hold them."""

import base64
import hashlib
import re
from functools import cache
from pathlib import Path

ASSETS = Path(__file__).parent / "assets"

_IMPORT = re.compile(r'^@?import [^"\n]*"\./([\w.-]+)";\n', re.MULTILINE)


@cache
def bundle(name: str) -> str:
    """The asset, with each import replaced by what it names. No asset may be imported twice."""
    text = (ASSETS / name).read_text(encoding="utf-8")
    return _IMPORT.sub(lambda line: bundle(line[1]), text)


def content_policy(style: str, script: str) -> str:
    """Lets exactly this style and this script run, and nothing be loaded or sent."""
    return (
        f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
        "base-uri 'none'; form-action 'none'"
    )


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
