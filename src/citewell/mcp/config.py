"""The lines that register the server with a host, which starts it from `/` with no environment."""

import json
import re
import shlex
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from citewell.settings import NAMES

# Only what is known to hold no secret is passed on.
_HARMLESS = re.compile(
    rf"CITEWELL_(?:{'|'.join(NAMES).upper()}|\w+_URL)|SEARXNG_URL|(?:OPENAI|ANTHROPIC)_BASE_URL"
    r"|OLLAMA_(?:HOST|BASE_URL)|HF_(?:HOME|ENDPOINT|HUB_(?:CACHE|OFFLINE|DISABLE_XET|\w+_TIMEOUT))"
    r"|XDG_CACHE_HOME|SSL_CERT_(?:FILE|DIR)|REQUESTS_CA_BUNDLE|(?i:(?:https?|all|no)_proxy)"
)
_SECRET = re.compile(r"\w+_API_KEY|GITHUB_TOKEN|CITEWELL_DATABASE_URL")
_ADDRESS_WITH_SECRET = re.compile(r"[@?]|password", re.IGNORECASE)


def stdio_entry(arguments: Sequence[str], shell: Mapping[str, str], home: Path) -> dict[str, Any]:
    """`.env` and `citewell.toml` are found through `--workdir`, so only the shell's are copied."""
    env = {name: value for name, value in sorted(shell.items()) if _is_passed(name, value)}
    return {
        "command": sys.executable,
        "args": ["-P", "-m", "citewell", "mcp", *arguments],
        "env": env | {"CITEWELL_HOME": str(home)},
    }


def http_entry(url: str, token_variable: str | None) -> dict[str, Any]:
    headers = {"headers": {"Authorization": f"Bearer ${{{token_variable}}}"}}
    return {"type": "http", "url": url, **(headers if token_variable else {})}


def withheld(shell: Mapping[str, str]) -> list[str]:
    """The variables of the shell that the server may need, and that are never printed."""
    return sorted(
        name
        for name, value in shell.items()
        if (_SECRET.fullmatch(name) or _HARMLESS.fullmatch(name)) and not _is_passed(name, value)
    )


def as_json(entry: Mapping[str, Any]) -> str:
    return json.dumps({"mcpServers": {"citewell": entry}}, indent=2, ensure_ascii=False)


def as_text(entry: Mapping[str, Any]) -> str:
    command = ["claude", "mcp", "add-json", "citewell", json.dumps(entry, ensure_ascii=False)]
    desktop = "Claude Desktop (claude_desktop_config.json) and " * ("command" in entry)
    return (
        f"# Claude Code: run this.\n{shlex.join(command)}\n\n"
        f"# {desktop}Cursor (~/.cursor/mcp.json): add this.\n{as_json(entry)}"
    )


def _is_passed(name: str, value: str) -> bool:
    is_address = re.search(r"(?i)url$|proxy$|host$|endpoint$", name)
    is_secret = _SECRET.fullmatch(name) or (is_address and _ADDRESS_WITH_SECRET.search(value))
    return bool(_HARMLESS.fullmatch(name)) and not is_secret
