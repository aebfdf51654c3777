"""What the steps of a folder work with."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from citewell.control.budget import Budget
from citewell.control.events import Events
from citewell.evidence.sources import Source
from citewell.loop.journal import Journal
from citewell.loop.research import Loop
from citewell.ranking.relevance import Relevance
from citewell.recipes.folder.guideline import Guideline
from citewell.recipes.folder.material import Judge, Material
from citewell.recipes.folder.selection import choose
from citewell.recipes.folder.state import State, save_state
from citewell.recipes.folder.taking import Taker
from citewell.recipes.folder.workspace import Workspace


@dataclass
class Bench:
    """`loop` gives the research steps at a depth. Models are loaded only when a step needs them."""

    workspace: Workspace
    state: State
    guideline: Guideline
    taker: Taker
    model: str
    loop: Callable[[str], Awaitable[Loop]]
    relevance: Callable[[], Awaitable[Relevance]]
    journal: Journal
    budget: Budget
    events: Events
    _judge: Judge | None = field(default=None, init=False)

    @property
    def has_model(self) -> bool:
        return self.model != "none"

    @property
    def title(self) -> str:
        return self.guideline.outline.title or self.workspace.root.name

    def save(self) -> None:
        save_state(self.state, self.workspace)

    def write(self, name: str, text: str) -> Path:
        path = self.workspace.write(name, text)
        if path != self.workspace.root / name:
            self.events.emit("status", f"You have edited {name}, so the new one is {path.name}.")
        return path

    async def judge(self) -> Judge:
        self._judge = self._judge or Judge(await self.relevance(), self.guideline.outline.topic)
        return self._judge

    async def material(self, sources: Sequence[Source] | None = None) -> Material:
        """These sources, or else all that are kept."""
        chosen = sources or [choice.source for choice in choose(self.state) if choice.kept]
        return await asyncio.to_thread(
            Material, map(self.journal.reading, chosen), await self.judge()
        )
