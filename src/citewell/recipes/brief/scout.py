"""Has a language model name the competitors, of which code keeps those that a source names."""

from dataclasses import dataclass
from functools import partial

from citewell.control.budget import LimitReachedError
from citewell.evidence.text import normalise, shorten
from citewell.evidence.words import terms
from citewell.inference.language import PromptTooLongError, UnusableReplyError
from citewell.loop.findings import Findings, Note
from citewell.loop.model.asker import Asker, Task
from citewell.loop.model.quotebook import Quotebook, in_turns
from citewell.loop.model.wording import is_placeholder, tidy
from citewell.recipes.brief.market import Market, Roster
from citewell.recipes.brief.names import MAX_NAME, Names, same_name

_SYSTEM = """You find the competitors in a market. You are shown passages from sources. Reply with \
JSON: in competitors, list the names of the businesses or products that the passages show to \
compete in this market, the most important first.

Write each name exactly as a passage does, and nothing but the name. Never add one from your own \
knowledge. Leave out publishers, directories, suppliers, people, businesses that have closed and \
those in another area. If the passages name none, give an empty list."""

_PROMPT_TOKENS = 8000
_REPLY_TOKENS = 600


@dataclass(frozen=True)
class Competitors:
    competitors: list[str]


@dataclass(frozen=True)
class Scout:
    market: Market
    most: int
    asker: Asker

    async def roster(self, findings: Findings) -> Roster:
        """The same all through a run, since it goes by the searches for the market alone."""
        notes = [note for note in findings.notes if not note.query.topic]
        if not notes:
            return Roster()
        work = partial(self._choose, notes)
        return await self.asker.tally.journal.step("competitors", notes, Roster, work)

    async def _choose(self, notes: list[Note]) -> Roster:
        proposed = await self._proposed(notes)
        names = self.market.names(proposed)
        seen = _named_in(notes, names)
        public = _named_in([note for note in notes if not note.private], names)
        real = tuple(name for name in proposed if name in seen)
        chosen = real[: self.most]
        if chosen:
            self.asker.model.events.emit("remark", f"Competitors: {', '.join(chosen)}")
        return Roster(
            chosen,
            tuple(name for name in chosen if name not in public),
            tuple(name for name in proposed if name not in seen),
            real[self.most :],
        )

    async def _proposed(self, notes: list[Note]) -> tuple[str, ...]:
        """A service that is down is not caught: nothing can be made, and the run can be resumed."""
        sources = dict.fromkeys(note.passage.source for note in notes)
        book = Quotebook(in_turns([[n for n in notes if n.passage.source == s] for s in sources]))
        job = f"Which competitors do these passages name? List at most {2 * self.most}."
        about = self.market.about
        task = Task("competitors", _SYSTEM, about, job, Competitors, _PROMPT_TOKENS, _REPLY_TOKENS)
        try:
            reply = await self.asker.ask(task, book.items())
        except (UnusableReplyError, PromptTooLongError, LimitReachedError) as error:
            self.asker.model.events.notice(f"The language model named no competitors. {error}")
            return ()
        distinct: dict[str, str] = {}
        for name in (shorten(normalise(tidy(name)), MAX_NAME) for name in reply.competitors):
            if not is_placeholder(name) and not self._is_market(name):
                distinct.setdefault(same_name(name), name)
        return tuple(distinct.values())[: 3 * self.most]

    def _is_market(self, name: str) -> bool:
        given = (self.market.topic, self.market.area or "")
        return any(set(terms(name)) <= set(terms(words)) for words in given)


def _named_in(notes: list[Note], names: Names) -> set[str]:
    texts = (
        text for n in notes for text in (n.passage.source.title, n.passage.heading, n.passage.text)
    )
    return {m.competitor for text in texts for m in names.mentions(text) if not m.is_lookalike}
