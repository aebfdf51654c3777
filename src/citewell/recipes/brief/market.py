"""What a brief is about, and who is in it."""

from dataclasses import dataclass

from citewell.recipes.brief.columns import Column
from citewell.recipes.brief.names import Names


@dataclass(frozen=True)
class Market:
    topic: str
    area: str | None
    audience: str
    columns: tuple[Column, ...]

    @property
    def title(self) -> str:
        return f"{self.topic} in {self.area}" if self.area else self.topic

    @property
    def about(self) -> str:
        """As a prompt puts it."""
        return f"Market: {self.title}\nThe brief is for: {self.audience.replace('-', ' ')}"

    def names(self, competitors: tuple[str, ...]) -> Names:
        return Names(competitors, self.title)


@dataclass(frozen=True)
class Roster:
    """The firms to research. `private` ones are known only from the user's own sources."""

    competitors: tuple[str, ...] = ()
    private: tuple[str, ...] = ()
    # Names that a model gave, and that nothing it was shown has.
    unseen: tuple[str, ...] = ()
    # Those for which the table had no room.
    further: tuple[str, ...] = ()
