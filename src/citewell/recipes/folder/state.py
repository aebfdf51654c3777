"""What a folder remembers between runs. It is kept in the folder, and so moves with it."""

import json
import re
from dataclasses import dataclass, field, replace

from citewell.errors import InputError
from citewell.evidence.codec import from_data, to_json
from citewell.evidence.report import Report
from citewell.evidence.sources import Source
from citewell.loop.findings import Findings, Query
from citewell.recipes.folder.workspace import COPIES, REPORT, RESULTS, STATE, Workspace

VERSION = 1

_NUMBERED = re.compile(r"^(?:### |- )?\[?S(\d{1,6})\b", re.MULTILINE)


@dataclass
class State:
    """The notes in `findings` are all from web searches, so a planner may see every one."""

    version: int = VERSION
    run: str = ""
    findings: Findings = field(default_factory=lambda: Findings(""))
    last_number: int = 0
    # The guideline's links and files: the source that each became, or why it could not be read.
    mentioned: dict[str, str] = field(default_factory=dict)
    unread: dict[str, str] = field(default_factory=dict)
    stamps: dict[str, str] = field(default_factory=dict)
    # The rounds that each section has had, by its fingerprint.
    rounds: dict[str, int] = field(default_factory=dict)
    # The queries that wait in next_queries.md, and the sections that they were planned for.
    offered: tuple[Query, ...] = ()
    planned_for: tuple[str, ...] = ()
    # What next_queries.md said when a round last ran.
    consumed: str = ""
    # What is still to be appended to results.md.
    unlogged: str = ""
    # A person's own decisions to keep or drop a source.
    choices: dict[str, bool] = field(default_factory=dict)
    written: dict[str, str] = field(default_factory=dict)
    report: Report | None = None

    @property
    def found(self) -> set[str]:
        """The ids of the sources that searches turned up."""
        return {found for search in self.findings.searches for found in search.sources}

    @property
    def sources(self) -> list[Source]:
        """Those that were found, and those that the guideline still mentions."""
        in_use = self.found | set(self.mentioned.values())
        return [source for source in self.findings.sources if source.id in in_use]

    def enter(self, source: Source, source_id: str | None = None) -> Source:
        """Numbers a new source. One that was read anew keeps its number, and loses stale notes."""
        sources = {known.id: known for known in self.findings.sources}
        source_id = source_id or next((k.id for k in sources.values() if k.uri == source.uri), None)
        if source_id is None:
            self.last_number += 1
        source = replace(source, id=source_id or f"S{self.last_number}")
        if source.id in sources and sources[source.id].snapshot_id != source.snapshot_id:
            self.forget(source.id)
        self.findings = replace(self.findings, sources=(*(sources | {source.id: source}).values(),))
        return source

    def forget(self, source_id: str) -> None:
        self.findings = replace(
            self.findings,
            sources=tuple(s for s in self.findings.sources if s.id != source_id),
            notes=tuple(n for n in self.findings.notes if n.passage.source.id != source_id),
        )


def load_state(workspace: Workspace) -> State:
    text = workspace.read(STATE)
    if text is None:
        state = State(last_number=_highest_number(workspace))
    else:
        state = _parsed(text, workspace)
    workspace.written = state.written
    return state


def save_state(state: State, workspace: Workspace) -> None:
    # In ASCII, so that reading it back cannot normalise a path or a quote.
    workspace.put(STATE, json.dumps(json.loads(to_json(state))))


def _parsed(text: str, workspace: Workspace) -> State:
    path = workspace.root / STATE
    try:
        data = json.loads(text)
        if data["version"] != VERSION:
            raise InputError(f"{path} is from another release of Citewell. Upgrade, or delete it.")
        return from_data(State, data)
    except (ValueError, TypeError, KeyError) as error:
        raise InputError(f"{path} is damaged. Delete it to research the folder anew.") from error


def _highest_number(workspace: Workspace) -> int:
    """Without its state, a folder still must not give a number to a second source."""
    copies = [path.name for path in (workspace.root / COPIES).glob("*.md")]
    text = "\n".join([workspace.read(RESULTS) or "", workspace.read(REPORT) or "", *copies])
    return max(map(int, _NUMBERED.findall(text)), default=0)
