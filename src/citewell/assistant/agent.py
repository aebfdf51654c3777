"""The loop in which a model calls tools and then answers."""

from collections.abc import Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field

from citewell.assistant import memory
from citewell.assistant.answer import Answer
from citewell.assistant.catalogue import instructions
from citewell.assistant.outbound import Outbound
from citewell.assistant.pieces import Splitter
from citewell.assistant.tools import Toolbox
from citewell.evidence.report import Report
from citewell.inference.language import (
    Delta,
    Message,
    Metered,
    PromptTooLongError,
    Tool,
    ToolCall,
    chat_tokens,
)
from citewell.inference.language.sizing import clip

_CALLS_A_TURN = 6
_TOO_MANY = f"Not run: at most {_CALLS_A_TURN} tools run at a time."
_LAST_TURN = "No more tools can be called. Answer now, from the results so far."
_RESIZES = 3


@dataclass
class Agent:
    """`briefing` is the report that the chat is about, if any."""

    model: Metered
    toolbox: Toolbox
    outbound: Outbound
    answer: Answer
    think: Callable[[str], None]
    earlier: Sequence[Report]
    briefing: str
    message: str
    # The calls and results since the message.
    steps: list[Message] = field(default_factory=list)
    turns: int = 0
    compacted: int = 0

    async def run(self, most_turns: int) -> bool:
        """False if the model still wanted tools when its turns ran out."""
        while self.turns < most_turns - 1:
            said = await self.speak(self.toolbox.tools)
            if not said.calls:
                return True
            self.answer.reconsider()
            self.steps.append(said)
            for number, call in enumerate(said.calls):
                text = (
                    (await self.toolbox.use(call)).result if number < _CALLS_A_TURN else _TOO_MANY
                )
                self.steps.append(Message("tool", text, call_id=call.id))
        if cut_short := bool(self.steps):
            self.steps.append(Message("user", _LAST_TURN))
        await self.speak([])
        return not cut_short

    async def look_up(self, calls: Sequence[ToolCall]) -> None:
        """Makes the calls that a model without tools would have made."""
        for call in calls:
            use = await self.toolbox.use(call, by_model=False)
            self.steps.append(Message("tool", use.result))
        self.steps += [Message("user", self.message)] if calls else []

    async def speak(self, tools: Sequence[Tool]) -> Message:
        """One call of the model. An overflow corrects its window, so a smaller prompt follows."""
        self.outbound.catch_up()
        for _ in range(_RESIZES):
            window = self.model.window
            try:
                return await self._stream(tools)
            except PromptTooLongError:
                if self.model.window == window:
                    raise
        return await self._stream(tools)

    async def _stream(self, tools: Sequence[Tool]) -> Message:
        splitter, streamed, said = Splitter(), set(), Message("assistant")
        async with aclosing(self.model.stream(self._prompt(tools), tools)) as items:
            async for item in items:
                if not isinstance(item, Delta):
                    said = item.value
                elif item.kind == "thinking":
                    self.think(item.text)
                else:
                    pieces = splitter.feed(item.text)
                    streamed |= {piece.text for piece in pieces}
                    await self.answer.take(pieces, self.turns)
        # Only the whole reply tells where reasoning that had no opening tag ended.
        whole = Splitter()
        meant = {piece.text for piece in (*whole.feed(said.text), *whole.close())}
        self.answer.retract(streamed - meant)
        await self.answer.take(splitter.close(), self.turns)
        self.turns += 1
        return said

    def _prompt(self, tools: Sequence[Tool]) -> list[Message]:
        system, question = Message("system", instructions()), Message("user", self.message)
        room = self.model.window - self.model.reply_tokens - chat_tokens([system, question], tools)
        share = max(0, min(memory.MOST_TOKENS, room // (3 if self.briefing else 2)))
        briefing = [Message("user", clip(self.briefing, share))] if self.briefing else []
        past = memory.remember(self.earlier, self.message, share)
        self.compacted = past.compacted
        before = [*briefing, *past.messages]
        steps = memory.within(self.steps, room - chat_tokens(before))
        messages = [system, *before, question, *steps]
        return messages if tools else memory.without_calls(messages)
