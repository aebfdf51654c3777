"""How far a run goes: its rounds, its breadth and the length of its report, set together."""

from dataclasses import dataclass

from citewell.errors import InputError


@dataclass(frozen=True)
class Depth:
    name: str
    rounds: int
    queries_per_round: int
    passages_per_query: int
    findings: int


DEPTHS = {
    depth.name: depth
    for depth in (
        Depth("quick", rounds=2, queries_per_round=3, passages_per_query=10, findings=3),
        Depth("standard", rounds=3, queries_per_round=4, passages_per_query=16, findings=5),
        Depth("deep", rounds=5, queries_per_round=8, passages_per_query=30, findings=10),
    )
}


def depth_named(name: str) -> Depth:
    if name not in DEPTHS:
        raise InputError(f"There is no depth {name!r}. Choose one of: {', '.join(DEPTHS)}.")
    return DEPTHS[name]
