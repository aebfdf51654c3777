"""The rules of one .gitignore file, read as Git reads them."""

import re
import string
from contextlib import suppress

_SET = r"\[[!^]?+\]?+(?:\[:\w*:\]|\\.|[^\]])*+\]"
_TOKEN = re.compile(rf"\\.|{_SET}|.")
_MEMBER = re.compile(r"\[:(\w*):\]|\\?(.)(?:-\\?(.))?")
_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": re.escape(string.punctuation),
    "space": r" \t\n\r",
    "upper": "A-Z",
    "xdigit": "0-9a-fA-F",
}
_ANY_FOLDERS = "(?:[^/]++/)*"


class Gitignore:
    def __init__(self, text: str) -> None:
        # Each rule as a regular expression, and whether it ignores. The last one comes first.
        rules: list[tuple[str, bool]] = []
        for line in reversed(text.split("\n")):
            if not line.startswith("#"):
                with suppress(ValueError, KeyError):  # Git passes over a malformed rule too
                    rules.append((_expression(line.removeprefix("!")), not line.startswith("!")))
        self._any = re.compile("|".join(f"({expression})" for expression, _ in rules))
        self._verdicts = dict(enumerate((ignores for _, ignores in rules), 1))

    def ignores(self, path: str) -> bool | None:
        """None if no rule names this very path. The path of a folder ends in a slash."""
        match = self._any.fullmatch(path)
        return self._verdicts.get(match.lastindex or 0) if match else None


def _expression(pattern: str) -> str:
    tokens = _TOKEN.findall(pattern)
    while tokens[-1:] == [" "]:
        tokens.pop()
    if folders_only := tokens[-1:] == ["/"]:
        tokens.pop()
    if not tokens or "[" in tokens or "\\" in tokens:
        raise ValueError(pattern)
    expression = "" if "/" in "".join(tokens) else _ANY_FOLDERS
    names: list[list[str]] = [[]]
    for token in tokens[tokens[0] == "/" :]:
        names.append([]) if token in ("/", "\\/") else names[-1].append(token)
    *folders, last = names
    for name in folders:
        expression += _ANY_FOLDERS if _is_any_depth(name) else f"{_name(name)}/"
    expression += _ANY_FOLDERS * _is_any_depth(last) + _name(last)
    # One does what several in a row would, and takes no time.
    while _ANY_FOLDERS * 2 in expression:
        expression = expression.replace(_ANY_FOLDERS * 2, _ANY_FOLDERS)
    return expression + ("/" if folders_only else "/?")


def _is_any_depth(name: list[str]) -> bool:
    return len(name) > 1 and set(name) == {"*"}


def _name(tokens: list[str]) -> str:
    """What stands between two stars takes its first place for good, so no rule can take long."""
    pieces = [""]
    for token in tokens:
        if token == "*":
            pieces.append("")
        else:
            pieces[-1] += _character(token)
    first, *starred = pieces
    inner = "".join(f"(?>[^/]*?{piece})" for piece in starred[:-1])
    return f"(?=[^/]){first}{inner}" + (f"[^/]*{starred[-1]}" if starred else "")


def _character(token: str) -> str:
    if not token.startswith("["):
        return "[^/]" if token == "?" else re.escape(token[-1])
    is_negated, members = token[1] in "!^", ""
    for named, low, high in _MEMBER.findall(token[1 + is_negated : -1]):
        members += re.escape(low) if low else _CLASSES[named]
        members += f"-{re.escape(high)}" if high > low else ""
    return f"(?!/)[{'^' * is_negated}{members}]"
