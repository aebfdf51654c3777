"""An answer as it grows. Nothing is shown before it has been checked."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from citewell.assistant.gate import Gate
from citewell.assistant.pieces import Piece
from citewell.assistant.remarks import is_remark, remark, without_assent
from citewell.assistant.routing import asks_nothing
from citewell.evidence.claims import Claim


class Answer:
    def __init__(self, gate: Gate, said: Sequence[str], show: Callable[[Claim], None]) -> None:
        """`said` is what the conversation has named, and so what a remark may name."""
        self._gate = gate
        self._said = said
        self._show = show
        self._met: set[str] = set()
        self._line: object = None
        self.claims: list[Claim] = []
        self.withheld: list[Claim] = []

    @property
    def has_facts(self) -> bool:
        return any(claim.quotes for claim in self.claims)

    async def take(self, pieces: Iterable[Piece], turn: int) -> None:
        """Weak models repeat themselves, and a sentence is dealt with only once."""
        for piece in pieces:
            if not asks_nothing(self._gate.message):
                piece = replace(piece, text=without_assent(piece.text))
            if not piece.text or piece.text in self._met:
                continue
            self._met.add(piece.text)
            if is_remark(piece.text, self._said):
                claim = remark(piece.text)
            elif (claim := await self._gate.check(piece, self.claims)).verdict != "supported":
                self.withheld.append(claim)
                continue
            self._add(claim, (turn, piece.block))

    def add_line(self, claims: Iterable[Claim]) -> None:
        """For what code has made itself."""
        line = object()
        for claim in claims:
            if not any(_repeats(claim, other) for other in self.claims):
                self._add(claim, line)

    def reconsider(self) -> None:
        """What was withheld before a tool ran was only a preamble, and may be said again."""
        self._met -= {claim.text for claim in self.withheld}
        self.withheld.clear()

    def retract(self, texts: set[str]) -> None:
        """Takes out what has turned out to be the model's reasoning."""
        self.claims = [claim for claim in self.claims if claim.text not in texts]
        self.withheld = [claim for claim in self.withheld if claim.text not in texts]
        self._met -= texts

    def _add(self, claim: Claim, line: object) -> None:
        block = self.claims[-1].block + (line != self._line) if self.claims else 0
        self._line = line
        self.claims.append(replace(claim, block=block))
        self._show(self.claims[-1])


def _repeats(claim: Claim, other: Claim) -> bool:
    """A lookup and a search of the thread's sources often quote the same words."""
    return claim.text == other.text or (claim.text in other.text and claim.cites == other.cites)
