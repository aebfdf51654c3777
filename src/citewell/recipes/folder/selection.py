"""Decides which sources are trustworthy and relevant enough to write from."""

from collections.abc import Iterable
from dataclasses import dataclass

from citewell.errors import InputError
from citewell.evidence.sources import Source
from citewell.loop.findings import Note
from citewell.recipes.folder.state import State
from citewell.web.copies import authority

_PASSAGES_COUNTED = 5


@dataclass(frozen=True)
class Choice:
    source: Source
    kept: bool
    reason: str


def choose(state: State) -> list[Choice]:
    """Best first: the guideline's own sources, then by how much each answers and who says it."""
    answers = {
        source.id: len({n.passage.start for n in state.findings.notes if _is_from(n, source)})
        for source in state.sources
    }

    def worth(choice: Choice) -> tuple[bool, bool, float]:
        source = choice.source
        weight = min(answers[source.id], _PASSAGES_COUNTED) * (0.5 + authority(source.uri))
        return choice.kept, source.id in state.mentioned.values(), weight

    choices = [Choice(s, *_verdict(s, answers[s.id], state)) for s in state.sources]
    return sorted(choices, key=worth, reverse=True)


def overrule(state: State, keep: Iterable[str], drop: Iterable[str]) -> None:
    """Remembers a person's own choices. Sources are named as "S3" or "3"."""
    known = [source.id for source in state.sources]
    choices: dict[str, bool] = {}
    for names, kept in ((keep, True), (drop, False)):
        for name in (name for listed in names for name in listed.replace(",", " ").split()):
            source_id = f"S{name.strip('[]').upper().removeprefix('S')}"
            if source_id not in known:
                raise InputError(f"This folder has no source {name}. See research/selection.md.")
            if choices.setdefault(source_id, kept) != kept:
                raise InputError(f"{source_id} cannot be both kept and dropped.")
    state.choices |= choices


def _is_from(note: Note, source: Source) -> bool:
    return note.passage.source.id == source.id


def _verdict(source: Source, answers: int, state: State) -> tuple[bool, str]:
    if source.id in state.choices:
        return state.choices[source.id], "your choice"
    if source.id in state.mentioned.values():
        return True, "the guideline names it"
    if not answers:
        return False, "nothing in it answers a query"
    if authority(source.uri) == 0:
        return False, "its site republishes, or lets anyone publish"
    reason = "1 passage answers a query" if answers == 1 else f"{answers} passages answer a query"
    if source.kind == "snippet":
        return True, "its search snippet answers a query, but the page cannot be read"
    return True, reason + ", and it is an official or primary source" * (authority(source.uri) == 1)
