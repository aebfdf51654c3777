"""The slash commands of a chat that only show something."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from citewell.assistant.equipment import offered
from citewell.assistant.options import ChatOptions
from citewell.evidence.claims import Claim
from citewell.evidence.report import Report
from citewell.evidence.text import normalise, shorten

if TYPE_CHECKING:
    from citewell.assistant.servers import Servers

HELP = """\
/quotes                 The quotes behind the last answer
/withheld               What was left out of the last answer, and why
/tools                  The tools that the model can call
/resources              The resources of the MCP servers
/resource URI           Print one, and add it to the conversation
/prompts                The prompts of the MCP servers
/prompt NAME [ARG=…]    Send one as your message
/thinking               Show or hide the model's reasoning, which is not checked
/quit                   Leave. So does Ctrl-D, and Ctrl-C stops an answer"""


def tools(options: ChatOptions, servers: "Servers") -> str:
    rows = [(t.name, t.description) for t in offered(options, has_read=True, has_address=True)]
    for tool in servers.tools:
        asks = not tool.hints.read_only_hint and tool.name not in options.allowed_tools
        origin = f"{tool.server.name}, asks first" if asks else tool.server.name
        rows.append((tool.name, f"({origin}) {tool.listing.description or ''}"))
    return _table(rows)


async def resources(servers: "Servers") -> str:
    rows = []
    for server in servers.connected:
        rows += [(str(r.uri), r.description or r.name) for r in await server.listed("resources")]
        templates = await server.listed("resource_templates")
        rows += [(t.uri_template, t.description or t.name) for t in templates]
    return _table(rows) or "No server offers resources. --mcp adds a server."


async def prompts(servers: "Servers") -> str:
    from citewell.assistant.servers import usage

    found = [prompt for server in servers.connected for prompt in await server.listed("prompts")]
    rows = [(usage(prompt), prompt.description or "") for prompt in found]
    return _table(rows) or "No server offers prompts. --mcp adds a server."


def quotes(turns: list[Report]) -> str:
    claims = [claim for turn in turns[-1:] for claim in turn.claims() if claim.quotes]
    return "\n".join(map(_with_quotes, claims)) or "The last answer has no quotes."


def withheld(turns: list[Report]) -> str:
    claims = [claim for turn in turns[-1:] for claim in turn.withheld]
    lines = [f"Withheld as {c.verdict} ({c.reason}): {c.text}" for c in claims]
    return "\n".join(lines) or "Nothing was withheld from the last answer."


def _with_quotes(claim: Claim) -> str:
    lines = [claim.text]
    for quote in claim.quotes:
        place = ", ".join(filter(None, (quote.source, quote.locator)))
        lines.append(f"  [{place}] “{' '.join(quote.text.split())}”")
    return "\n".join(lines)


def _table(rows: Iterable[tuple[str, str]]) -> str:
    listed = [(normalise(name), normalise(text).strip().partition("\n")[0]) for name, text in rows]
    width = max((len(name) for name, _ in listed), default=0)
    return "\n".join(f"{name:{width}}  {shorten(text, 110)}".rstrip() for name, text in listed)
