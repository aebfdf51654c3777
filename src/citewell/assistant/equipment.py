"""Gives a message its model and its tools."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from citewell.api.request import ResearchRequest
from citewell.api.team import configured_model
from citewell.assistant import catalogue
from citewell.assistant.builtin import BuiltIn, Reach
from citewell.assistant.options import ChatOptions
from citewell.assistant.outbound import Outbound
from citewell.assistant.reports import Researcher
from citewell.assistant.routing import LOOKUP
from citewell.assistant.shelf import Shelf
from citewell.assistant.tools import Toolbox, taking_text
from citewell.control.budget import Budget
from citewell.inference.language import Metered, Tool
from citewell.parts import Parts
from citewell.web.client import Web

if TYPE_CHECKING:
    from citewell.assistant.servers import ServerTool


async def open_chat_model(name: str, parts: Parts) -> Metered:
    metered = Metered(await configured_model(name, parts.settings), Budget(), parts.events)
    # Ollama tells its window for free. Elsewhere a check may cost a call for every message, and
    # the first real call shows a wrong key or a small window just as soon.
    if name.startswith("ollama:"):
        await metered.check()
    return metered


def offered(options: ChatOptions, *, has_read: bool, has_address: bool) -> list[Tool]:
    """With --in or --run alone, nothing reaches the web but an address that the user gives."""
    web = options.uses_web
    tools = (
        (catalogue.SEARCH_WEB, web),
        (catalogue.SEARCH_FILES, bool(options.sources)),
        (catalogue.RECALL, has_read),
        (catalogue.FETCH, web or has_address),
        (catalogue.WEATHER, web),
        (catalogue.CALCULATE, True),
        (catalogue.RESEARCH, web or bool(options.sources)),
    )
    return [tool for tool, is_on in tools if is_on]


def build_toolbox(
    options: ChatOptions,
    window: int | None,
    server_tools: Sequence["ServerTool"],
    shelf: Shelf,
    outbound: Outbound,
    web: Web,
    parts: Parts,
) -> Toolbox:
    # A token is about three characters, so one result takes at most a third of a small window.
    characters = min(options.characters, window // options.pages if window else options.characters)
    reach = Reach(options.sources, options.uses_web, options.pages, characters)
    request = ResearchRequest(
        question="",
        sources=options.sources,
        web=options.uses_web,
        providers=options.providers,
        model=options.model,
    )
    built_in = BuiltIn(reach, shelf, outbound, web, parts)
    researcher = Researcher(request, shelf, outbound, parts)
    tools = offered(options, has_read=bool(shelf.sources), has_address=bool(outbound.addresses))
    abilities = [
        taking_text(
            tool, getattr(researcher if tool is catalogue.RESEARCH else built_in, tool.name)
        )
        for tool in tools
    ]
    if server_tools:
        # The MCP library takes a second to import.
        from citewell.assistant.borrowed import Borrowed

        borrowed = Borrowed(shelf, outbound, options.allowed_tools, options.pages * characters)
        abilities += map(borrowed.ability, server_tools)
    own = {LOOKUP: lambda arguments: researcher.lookup(arguments["question"])}
    return Toolbox(abilities, own if catalogue.RESEARCH in tools else {}, parts.events)
