"""Who answers a message: the model if it can, and otherwise code, with quotes."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from citewell.assistant import asides, catalogue, clock, routing
from citewell.assistant.agent import Agent
from citewell.assistant.answer import Answer
from citewell.assistant.gate import Gate
from citewell.assistant.quoting import best_sentences, statements
from citewell.assistant.references import standalone
from citewell.assistant.remarks import is_about_the_assistant, is_small_talk, remark
from citewell.assistant.tools import Toolbox
from citewell.assistant.weighing import rank, side_by_side
from citewell.checks.comparatives import compares
from citewell.checks.grammar import is_negated
from citewell.control.events import Events
from citewell.errors import ServiceError
from citewell.evidence.claims import Claim
from citewell.evidence.report import Report, Status
from citewell.evidence.sources import Reading
from citewell.evidence.words import terms
from citewell.inference.language import NoToolsError, ToolCall, UnusableReplyError
from citewell.inference.reranker import Reranker
from citewell.ranking.overlap import unknown_rarity
from citewell.ranking.passages import Passage, split_passages
from citewell.ranking.relevance import Relevance

_OFFER = "Ask me a question, and I will answer with quotes from my sources."
_REPLIES = {
    r"thank|cheers": "You are welcome.",
    r"bye": "Goodbye.",
    r"\b(?:hello|hi|hey|morning|afternoon|evening)\b": f"Hello. {_OFFER}",
}
_WHO = "I am Citewell, a research assistant that checks its answers against their sources."
_CANNOT = "I cannot do that."
_ASK_BACK = "Which things do you mean? This conversation has not named them yet."
_IN_DOUBT = "I cannot tell what that refers to. Could you ask again with its name?"
_NOTHING = "I found nothing that answers this."
_UNSETTLED = "I cannot settle that comparison. This is what the sources say:"


@dataclass
class Responder:
    """`earlier` are the thread's turns, after the report that it is about if there is one."""

    message: str
    earlier: Sequence[Report]
    toolbox: Toolbox
    gate: Gate
    answer: Answer
    load_reranker: Callable[[], Awaitable[Reranker | None]]
    events: Events
    cut_short: bool = False
    # Whether the model chose its own tools, and so may be believed that they found nothing.
    _had_tools: bool = True
    _is_unsettled: bool = False

    async def respond(self, agent: Agent | None, most_turns: int) -> None:
        if agent:
            await self._let_speak(agent, most_turns)
        if self.answer.has_facts:
            self.answer.add_line(await self._yes_or_no())
        elif is_about_the_assistant(self.message) or self._was_declined:
            if not any(claim.text.startswith("I can ") for claim in self.answer.claims):
                opening = _CANNOT if self._was_declined else _WHO
                self._say(opening, catalogue.abilities(self.toolbox.tools))
        elif self._found_something or not self._is_only_conversation:
            await self._stand_in(for_a_model=agent is not None)
        self.answer.close()

    async def _stand_in(self, for_a_model: bool) -> None:
        if self._has_subject and (found := await self._quotes()):
            if for_a_model:
                self.events.notice("The model gave no answer that held up, so code made this one.")
            self.answer.add_line(found)
        elif not self._needs_no_excuse:
            self._say(*self._excuses())

    def _say(self, *sentences: str) -> None:
        """One question back is enough."""
        asked = self.answer.asks_back
        self.answer.add_line(remark(s) for s in sentences if not (asked and s.endswith("?")))

    @property
    def status(self) -> Status:
        if self.answer.has_facts:
            failed = self._is_unsettled or any(use.failure for use in self.toolbox.uses)
            return "partial" if self.answer.withheld or self.cut_short or failed else "complete"
        if is_about_the_assistant(self.message):
            return "complete"
        is_open = self._asks_back and not (self.toolbox.uses or is_small_talk(self.message))
        return "partial" if is_open or not self._has_subject else "no_evidence"

    @property
    def _has_subject(self) -> bool:
        return not routing.lacks_its_subject(self.message, self.earlier)

    @property
    def _is_only_conversation(self) -> bool:
        """A model that asks back, says that it found nothing or makes small talk has answered."""
        has_spoken = self.answer.claims or self.answer.asks_back
        if not has_spoken or self.cut_short or (self.toolbox.uses and not self._had_tools):
            return False
        is_chatting = routing.asks_nothing(self.message) and not self.toolbox.uses
        return is_chatting or not self._lost_its_answer

    @property
    def _lost_its_answer(self) -> bool:
        """Whether what was left out may have been the model's answer, as an apology is not."""
        unsaid = " ".join(self.answer.unsaid)
        is_wanted = "?" in self.message or self.toolbox.uses
        on_topic = set(terms(unsaid)) & set(terms(self.message))
        return bool(self.answer.withheld or on_topic or (unsaid and is_wanted))

    @property
    def _was_declined(self) -> bool:
        """A request such as "Book me a table", for which the model saw no tool."""
        if self.toolbox.uses or self.answer.withheld or not routing.is_request(self.message):
            return False
        return any(map(asides.declines, self.answer.unsaid))

    @property
    def _found_something(self) -> bool:
        """Then talk alone is no answer, if the sources have one."""
        results = () if routing.asks_nothing(self.message) else self.toolbox.results
        return any(result.claims or result.passages for result in results)

    @property
    def _needs_no_excuse(self) -> bool:
        has_chatted = bool(self.answer.claims) and is_small_talk(self.message)
        has_said_so = self._had_tools and any(is_negated(c.text) for c in self.answer.claims)
        return self._is_only_conversation or self._asks_back or has_chatted or has_said_so

    @property
    def _asks_back(self) -> bool:
        return self.answer.asks_back and not (self._has_subject and self._lost_its_answer)

    async def _let_speak(self, agent: Agent, most_turns: int) -> None:
        try:
            await self._converse(agent, most_turns)
        except ServiceError as error:
            has_something = self.toolbox.results or self.answer.has_facts
            if not (has_something or isinstance(error, UnusableReplyError)):
                raise
            self.events.notice(str(error))
            self.cut_short = True

    async def _converse(self, agent: Agent, most_turns: int) -> None:
        if not self._has_subject:
            # With tools, a model would look up things of its own choosing.
            await agent.speak([])
            return
        try:
            if not await agent.run(most_turns):
                self.events.notice(f"The model used all {most_turns} turns (CITEWELL_CHAT_TURNS).")
                self.cut_short = True
        except NoToolsError as error:
            self.events.notice(f"{error} Citewell chooses them for it.")
            self._had_tools = False
            await agent.look_up([] if await self._at_hand() else self._calls())
            await agent.speak([])

    async def _quotes(self) -> list[Claim]:
        if at_hand := await self._at_hand():
            return at_hand
        if not self.toolbox.uses:
            for call in self._calls():
                await self.toolbox.use(call, by_model=False)
        results = self.toolbox.results
        found = [claim for result in results for claim in result.claims]
        passages = [passage for result in results for passage in result.passages]
        return await self._at_hand() or await self._both_sides(found + await self._best(passages))

    async def _best(self, passages: Sequence[Passage]) -> list[Claim]:
        if not passages or not (question := standalone(self.message, self.earlier)):
            return []
        readings = {p.source.id: self.gate.shelf.reading(p.source.id) for p in passages}
        relevance = Relevance(await self.load_reranker(), unknown_rarity)
        said = [*self.answer.unsaid, *(claim.text for claim in self.answer.claims)]
        is_wary = routing.asks_yes_or_no(question) or any(map(is_negated, said))
        return await asyncio.to_thread(
            best_sentences, question, passages, readings, relevance, is_wary
        )

    async def _yes_or_no(self) -> list[Claim]:
        """A bare "Yes" was left out. If the rest misses the question, a quote takes its place."""
        claims = self.answer.claims
        said = " ".join(text for c in claims for text in (c.text, *(q.text for q in c.quotes)))
        missed = set(terms(self.message)) - set(terms(said))
        if not missed or not routing.asks_yes_or_no(self.message):
            return []
        readings = map(self.gate.shelf.reading, dict.fromkeys(i for c in claims for i in c.cites))
        passages = await asyncio.to_thread(lambda: [p for r in readings for p in split_passages(r)])
        best = (await self._best(passages))[:1]
        return [c for c in best if missed & set(terms(c.text)) and c.quotes[0].text not in said]

    def _calls(self) -> list[ToolCall]:
        return routing.route(self.message, self.earlier, self.toolbox.has)

    async def _at_hand(self) -> list[Claim]:
        """The answer to what needs no tool: the date, or "Which is hotter?"."""
        if clock.asks_the_date(self.message):
            return statements(*await self.gate.shelf.add([clock.calendar()]))[:1]
        if (compared := routing.sides_compared(self.message, self.gate.named())) is None:
            return []
        predicate, sides = compared
        things, readings = sides or self.gate.named(), await self._readings()
        return await asyncio.to_thread(rank, predicate, things, max(2, len(sides)), readings)

    async def _both_sides(self, found: list[Claim]) -> list[Claim]:
        """Quotes that do not make the comparison that was asked for must not seem to."""
        predicate, sides = routing.sides_compared(self.message, self.gate.named()) or ("", [])
        wanted = set(terms(" ".join(sides)))
        if not predicate or any(compares(c.text) and wanted <= set(terms(c.text)) for c in found):
            return found
        things, readings = sides or self.gate.named(), await self._readings()
        needed = max(2, len(sides))
        found = await asyncio.to_thread(side_by_side, predicate, things, needed, readings) or found
        self._is_unsettled = bool(found)
        return [remark(_UNSETTLED), *found] if found else []

    async def _readings(self) -> list[Reading]:
        return await asyncio.to_thread(self.gate.shelf.current)

    def _excuses(self) -> list[str]:
        if not self._has_subject:
            return [_ASK_BACK]
        if is_small_talk(self.message):
            replies = (r for cue, r in _REPLIES.items() if re.search(cue, self.message.lower()))
            return [next(replies, _OFFER)]
        failures = [use.result for use in self.toolbox.uses if use.failure]
        return failures or [_NOTHING if standalone(self.message, self.earlier) else _IN_DOUBT]
