"""How a claim stands, by word, shape and colour: its verdict, or what a recheck made of it."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Standing:
    name: str
    word: str
    shape: str
    tone: Literal["good", "doubt", "bad", "plain", "thought"]


STANDINGS = {
    standing.name: standing
    for standing in (
        Standing("supported", "Supported", "tick", "good"),
        Standing("stands", "Still standing", "tick", "good"),
        Standing("now_supported", "Supported now", "plus", "good"),
        Standing("inference", "Inference", "diamond", "thought"),
        Standing("partial", "Partly supported", "half", "doubt"),
        Standing("conflict", "Sources disagree", "unequal", "doubt"),
        Standing("no_entry", "Marker with no entry", "dash", "doubt"),
        Standing("lost_quote", "Lost its quote", "warning", "bad"),
        Standing("unsupported", "Unsupported", "warning", "bad"),
        Standing("contradicted", "Contradicted", "cross", "bad"),
        Standing("unchecked", "Unchecked", "query", "plain"),
        Standing("uncited", "Uncited", "dash", "plain"),
    )
}
