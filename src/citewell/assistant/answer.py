"""An answer as it grows. Nothing is shown before it has been checked."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from citewell.assistant import asides
from citewell.assistant.gate import Gate
from citewell.assistant.pieces import Piece
from citewell.assistant.remarks import is_remark, remark, without_assent
from citewell.assistant.routing import asks_nothing
from citewell.assistant.turns import ToolUse
from citewell.evidence.claims import Claim


class Answer:
    def __init__(
        self,
        gate: Gate,
        said: Sequence[str],
        uses: Sequence[ToolUse],
        show: Callable[[Claim], None],
    ) -> None:
        """`said` is what the conversation has named, and so what a remark may name."""
        self._gate = gate
        self._said = said
        self._uses = uses
        self._show = show
        self._met: set[str] = set()
        self._line: object = None
        # A lead-in waits for its list, and a question for what code may have to say first.
        self._waiting: list[tuple[Claim, object]] = []
        self.claims: list[Claim] = []
        self.withheld: list[Claim] = []
        # Left out with no warning, though they may have been meant as the answer.
        self.unsaid: list[str] = []

    @property
    def has_facts(self) -> bool:
        return any(claim.quotes for claim in self.claims)

    @property
    def asks_back(self) -> bool:
        return any(map(_asks, [*self.claims, *(claim for claim, _ in self._waiting)]))

    async def take(self, pieces: Iterable[Piece], turn: int) -> None:
        """Weak models repeat themselves, and a sentence is dealt with only once."""
        for piece in pieces:
            if not asks_nothing(self._gate.message):
                piece = replace(piece, text=without_assent(piece.text))
            if not piece.text or piece.text in self._met:
                continue
            self._met.add(piece.text)
            if is_remark(piece.text, self._said):
                self._offer(remark(piece.text), (turn, piece.block))
            elif not asides.substance(piece.text):
                self.unsaid.append(piece.text)
            elif (claim := await self._gate.check(piece, self.claims)).verdict == "supported":
                self._offer(claim, (turn, piece.block))
            else:
                self._leave_out(claim)

    def add_line(self, claims: Iterable[Claim]) -> None:
        """For what code has made itself."""
        line = object()
        for claim in claims:
            if not any(_repeats(claim, other) for other in self.claims):
                self._add(claim, line)

    def close(self) -> None:
        self._drop_lead_in()
        self._release()

    def reconsider(self) -> None:
        """What was withheld before a tool ran was only a preamble, and may be said again."""
        self._met -= {claim.text for claim in self.withheld}.union(self.unsaid)
        self.withheld.clear()
        self.unsaid.clear()

    def retract(self, texts: set[str]) -> None:
        """Takes out what has turned out to be the model's reasoning."""
        self.claims = [claim for claim in self.claims if claim.text not in texts]
        self.withheld = [claim for claim in self.withheld if claim.text not in texts]
        self.unsaid = [text for text in self.unsaid if text not in texts]
        self._waiting = [held for held in self._waiting if held[0].text not in texts]
        self._met -= texts

    def _leave_out(self, claim: Claim) -> None:
        text, message = claim.text, self._gate.message
        known = [*self._said, *(use.result for use in self._uses if use.failure)]
        if claim.verdict == "contradicted" or not asides.brings_nothing_new(text, known):
            self.withheld.append(claim)
        elif asides.is_own_account(text):
            self.unsaid.append(text)
        elif not asides.is_courtesy(text, message):
            self.withheld.append(claim)

    def _offer(self, claim: Claim, line: object) -> None:
        waits = not claim.quotes and (_asks(claim) or claim.text.endswith(":"))
        if waits:
            self._drop_lead_in()
        self._waiting.append((claim, line))
        if not waits:
            self._release()

    def _drop_lead_in(self) -> None:
        self._waiting = [held for held in self._waiting if _asks(held[0])]

    def _release(self) -> None:
        while self._waiting:
            self._add(*self._waiting.pop(0))

    def _add(self, claim: Claim, line: object) -> None:
        block = self.claims[-1].block + (line != self._line) if self.claims else 0
        self._line = line
        self.claims.append(replace(claim, block=block))
        self._show(self.claims[-1])


def _asks(claim: Claim) -> bool:
    return claim.text.endswith(("?", "？"))


def _repeats(claim: Claim, other: Claim) -> bool:
    """A lookup and a search of the thread's sources often quote the same words."""
    return claim.text == other.text or (claim.text in other.text and claim.cites == other.cites)
