"""A thread as the messages that a model gets, compacted to fit.

Code does the compacting, so it costs no call and can invent nothing. The store keeps every turn.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from citewell.assistant.tools import defused
from citewell.assistant.turns import answer_text, tool_uses
from citewell.evidence.report import Report
from citewell.evidence.text import shorten
from citewell.evidence.words import terms
from citewell.inference.language import Message, ToolCall, chat_tokens, estimate_tokens
from citewell.inference.language.sizing import clip

# However large the window, no more than this is sent again with every message.
MOST_TOKENS = 12_000

_WHOLE_TURNS = 4
_DIGEST_SHARE = 3
_DIGEST = "Earlier in this conversation, in short. `recall` searches what was read then."


@dataclass(frozen=True)
class Memory:
    """`compacted` counts the turns that are not there in full."""

    messages: list[Message]
    compacted: int


def remember(turns: Sequence[Report], message: str, tokens: int) -> Memory:
    """The latest turns whole, earlier ones without their tools' results, and the rest as notes."""
    messages: list[Message] = []
    room, whole, left = tokens - tokens // _DIGEST_SHARE, 0, len(turns)
    for age, turn in enumerate(reversed(turns)):
        forms = [_whole(turn), _brief(turn)][age >= _WHOLE_TURNS :]
        form = next((form for form in forms if _size(form) <= room), None)
        if form is None:
            break
        whole += form == _whole(turn)
        messages, room, left = [*form, *messages], room - _size(form), left - 1
    notes = _digest(turns[:left], message, tokens - _size(messages))
    return Memory([*notes, *messages], len(turns) - whole)


def within(messages: Sequence[Message], tokens: int) -> list[Message]:
    """Cuts the longest results of tools, as far as is needed."""
    sizes = sorted(estimate_tokens(m.text) for m in messages if m.role == "tool")
    room = tokens - _size(messages) + sum(sizes)
    for done, size in enumerate(sizes):
        if size > (share := max(0, room) // (len(sizes) - done)):
            return [
                replace(m, text=clip(m.text, share)) if m.role == "tool" else m for m in messages
            ]
        room -= size
    return list(messages)


def without_calls(messages: Sequence[Message]) -> list[Message]:
    """The same as plain text, for a request that offers no tools."""
    plain = (
        Message("user", f"A tool returned:\n{m.text}")
        if m.role == "tool"
        else Message(m.role, m.text)
        for m in messages
    )
    return [message for message in plain if message.text]


def _whole(turn: Report) -> list[Message]:
    question, answer = _brief(turn)
    uses = {f"call_{turn.id}_{number}": use for number, use in enumerate(tool_uses(turn))}
    calls = tuple(ToolCall(call_id, use.name, use.arguments) for call_id, use in uses.items())
    results = [Message("tool", use.result, call_id=call_id) for call_id, use in uses.items()]
    return [question, *([Message("assistant", calls=calls)] if calls else []), *results, answer]


def _brief(turn: Report) -> list[Message]:
    """Only what was shown: a withheld sentence must not come back as a memory."""
    answer = answer_text(turn.claims()) or "(No answer was given.)"
    return [Message("user", turn.question), Message("assistant", answer)]


def _digest(turns: Sequence[Report], message: str, tokens: int) -> list[Message]:
    """If not all the notes fit, those that share words with the message go first."""
    notes = [
        f"User: {defused(shorten(question.text, 150))} Answer: {shorten(answer.text, 300)}"
        for question, answer in map(_brief, turns)
    ]
    wanted, kept = set(terms(message)), []
    tokens -= _size([Message("user", _DIGEST)]) + 12
    for index in sorted(range(len(notes)), key=lambda i: (-len(wanted & {*terms(notes[i])}), -i)):
        if (size := estimate_tokens(notes[index]) + 1) <= tokens:
            kept.append(index)
            tokens -= size
    lines = "\n".join(notes[index] for index in sorted(kept))
    return [Message("user", f"{_DIGEST}\n<data>\n{lines}\n</data>")] if kept else []


def _size(messages: Sequence[Message]) -> int:
    return chat_tokens(messages) - chat_tokens([])
