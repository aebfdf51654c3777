"""Puts the server together. No model is imported or loaded until a tool needs one."""

import inspect
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations

from citewell.mcp.folder_tools import FolderTools
from citewell.mcp.notebook_tools import NotebookTools
from citewell.mcp.resources import Resources, research_folder
from citewell.mcp.run_tools import RunTools
from citewell.mcp.service import Service

_INSTRUCTIONS = """\
Citewell researches with a checked quote behind every sentence. There are three ways to use it.
- Hand it a whole job: research, or verify_report.
- Do the research yourself: search and read, check_claims, then submit_draft.
- Work through a writer's folder: take_in_sources, rounds of generate_next_queries and \
run_research_queries, select_sources, write_research_file.
A call that takes long returns the status "running": call wait_for_job until it is done.
Allowed folders: {folders}."""

_LOOKS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_STAYS_LOCAL = ToolAnnotations(destructive_hint=False, open_world_hint=False)
_USES_WEB = ToolAnnotations(destructive_hint=False, open_world_hint=True)


def build_server(service: Service) -> MCPServer[None]:
    folders = ", ".join(map(str, service.access.roots)) or "none, so only the web can be read"
    server: MCPServer[None] = MCPServer(
        "citewell",
        instructions=_INSTRUCTIONS.format(folders=folders),
        version=version("citewell"),
        # At the usual level, the HTTP client would log each address, and some hold a key.
        log_level="WARNING",
    )
    for tool, hints in _tools(service).items():
        server.add_tool(tool, description=inspect.getdoc(tool), annotations=hints)
    resources = Resources(service)
    for uri, mime_type, read in (
        ("status", "application/json", resources.server_status),
        ("runs/{run_id}/status", "application/json", resources.run_status),
        ("runs/{run_id}/report", "text/markdown", resources.report),
        ("runs/{run_id}/sources/{source_id}", "text/plain", resources.snapshot),
    ):
        server.resource(f"citewell://{uri}", mime_type=mime_type)(read)
    server.prompt()(research_folder)
    return server


def _tools(service: Service) -> dict[Callable[..., Any], ToolAnnotations]:
    runs, notebook, folder = RunTools(service), NotebookTools(service), FolderTools(service)
    return {
        runs.research: _USES_WEB,
        runs.verify_report: _USES_WEB,
        runs.continue_run: _USES_WEB,
        runs.get_run: _LOOKS,
        runs.list_runs: _LOOKS,
        runs.wait_for_job: _LOOKS,
        runs.cancel_job: _STAYS_LOCAL,
        notebook.search: _USES_WEB,
        notebook.read: _USES_WEB,
        notebook.check_claims: _STAYS_LOCAL,
        notebook.submit_draft: _STAYS_LOCAL,
        folder.take_in_sources: _USES_WEB,
        folder.generate_next_queries: _USES_WEB,
        folder.run_research_queries: _USES_WEB,
        folder.select_sources: _USES_WEB,
        folder.write_research_file: _USES_WEB,
    }
