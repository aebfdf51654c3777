"""Answers one message of a thread. `docs/chat.md` describes what is checked, and what is sent."""

import asyncio
import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from citewell.api.request import checked_question
from citewell.api.team import NO_MODEL, model_name
from citewell.assistant import routing
from citewell.assistant.agent import Agent
from citewell.assistant.answer import Answer
from citewell.assistant.equipment import build_toolbox, open_chat_model
from citewell.assistant.gate import Gate
from citewell.assistant.options import ChatOptions, thread_name
from citewell.assistant.outbound import Consent, Outbound
from citewell.assistant.reports import adopt
from citewell.assistant.responder import Responder
from citewell.assistant.shelf import Shelf
from citewell.assistant.turns import KIND, ToolUse, answer_text, typed_messages, with_formula
from citewell.errors import InputError
from citewell.evidence.claims import Claim
from citewell.evidence.codec import to_data
from citewell.evidence.report import Metrics, Report, Section, Status, Usage
from citewell.evidence.sources import Source
from citewell.inference.language import suggest_model_flag
from citewell.parts import Parts
from citewell.store.threads import Threads
from citewell.web.providers import choose_providers
from citewell.web.search import SearchOptions

if TYPE_CHECKING:
    from citewell.assistant.servers import ServerTool

__all__ = ["ChatOptions", "attach", "history", "reply", "threads_of"]

_SECTION = "Answer"
_BRIEFING = "This conversation is about a report. `recall` searches its sources. It found:\n"


async def reply(
    message: str,
    options: ChatOptions,
    parts: Parts,
    *,
    on_sentence: Callable[[Claim], None] = lambda claim: None,
    on_thinking: Callable[[str], None] = lambda text: None,
    consent: Consent | None = None,
    server_tools: Sequence["ServerTool"] = (),
    typed: bool = True,
) -> Report:
    """The answer, as a report of kind "chat". Its notices are those of `parts.events`.

    `on_sentence` gets each sentence once it is checked, and `on_thinking` the model's reasoning,
    which is not. Without `consent`, whatever needs it is refused. `typed` is False for a message
    that a server's prompt wrote. If this is cancelled, the thread keeps what was already shown.
    """
    settings, options = parts.settings, options.checked()
    message = checked_question(message, settings.max_question_characters)
    providers = (
        choose_providers(options.providers, settings.environment) if options.uses_web else []
    )
    about = await asyncio.to_thread(_report_to_discuss, options.run, parts)
    log = _Log(options.thread, typed, about, parts)
    name = model_name(options.model, settings.model)
    model = await open_chat_model(name, parts) if name != NO_MODEL else None
    earlier, shelf, briefing = await _open_thread(options.thread, about, parts)
    if model is None and all(turn.model for turn in earlier):
        parts.events.notice(_what_a_model_adds(parts))

    # A report opens the conversation, as if the user had just asked its question.
    past = [about, *earlier] if about else earlier
    said = [message, *(f"{turn.question} {answer_text(turn.claims())}" for turn in past)]
    outbound = Outbound(typed_messages(earlier) + ([message] if typed else []), shelf, consent)
    async with parts.web(providers, SearchOptions(options.pages)) as web:
        window = model.window if model else None
        toolbox = build_toolbox(options, window, server_tools, shelf, outbound, web, parts)
        named = partial(routing.things_named, message, toolbox.uses, past)
        gate = Gate(shelf, parts.checker, message, named)
        answer = Answer(gate, said, toolbox.uses, on_sentence)
        responder = Responder(message, past, toolbox, gate, answer, parts.reranker, parts.events)
        agent = None
        if model:
            agent = Agent(model, toolbox, outbound, answer, on_thinking, earlier, briefing, message)
        try:
            await responder.respond(agent, settings.chat_turns)
        except asyncio.CancelledError:
            log.add(responder, agent, "interrupted")
            raise
    return await asyncio.to_thread(log.add, responder, agent, responder.status)


def history(thread: str, parts: Parts) -> list[Report]:
    """Blocking. The thread's turns, oldest first, and none for an unknown thread."""
    return threads_of(parts).turns(thread_name(thread))


async def attach(uri: str, text: str, options: ChatOptions, parts: Parts) -> Source:
    """Adds a server's resource to the thread, as a turn in which a tool read it."""
    from citewell.assistant.borrowed import shelved

    _, shelf, _ = await _open_thread(options.thread, None, parts)
    result = await shelved(text, uri, uri, "", shelf, options.pages * options.characters)
    use = ToolUse("resource", {"uri": uri}, result.text, tuple(shelf.fresh))
    report = Report(
        id=secrets.token_hex(6),
        question=f"/resource {uri}",
        status="complete",
        kind=KIND,
        sources=tuple(result.sources),
        extras={"thread": options.thread, "answer": "", "tool_calls": to_data([use])},
    )
    await asyncio.to_thread(threads_of(parts).add_turn, options.thread, report)
    return result.sources[0]


def threads_of(parts: Parts) -> Threads:
    return Threads(parts.store.database, parts.store.snapshots)


async def _open_thread(
    thread: str, about: Report | None, parts: Parts
) -> tuple[list[Report], Shelf, str]:
    """Its turns, its sources, and what a model is told of the report that it is about."""
    threads = threads_of(parts)
    shelf = await asyncio.to_thread(Shelf, thread, threads, parts.store.snapshots)
    briefing = _BRIEFING + (await adopt(about, shelf, parts.store)).text if about else ""
    shelf.fresh.clear()
    return await asyncio.to_thread(threads.turns, thread), shelf, briefing


def _report_to_discuss(run: str | None, parts: Parts) -> Report | None:
    report = parts.store.runs.report(run) if run is not None else None
    if report and not any(source.snapshot_id for source in report.sources):
        raise InputError(f"Run {report.id} is {report.status}, and has no sources to chat with.")
    return report


def _what_a_model_adds(parts: Parts) -> str:
    flag = suggest_model_flag(parts.settings.environment) or "--model"
    # Only the command line has flags.
    model = f"A model ({flag})" if parts.origin == "user" else "A model"
    return (
        f"With no language model, each message is a quick lookup, answered with quotes. {model} "
        "would follow the conversation, choose among tools and answer in its own words."
    )


@dataclass(frozen=True)
class _Log:
    """Stores a turn as its report."""

    thread: str
    typed: bool
    about: Report | None
    parts: Parts
    started: float = field(default_factory=time.monotonic)

    def add(self, responder: Responder, agent: Agent | None, status: Status) -> Report:
        answer, toolbox, shelf = responder.answer, responder.toolbox, responder.gate.shelf
        cited = [cite for claim in (*answer.claims, *answer.withheld) for cite in claim.cites]
        read = [source for use in toolbox.uses for source in use.sources]
        sources = tuple(shelf.sources[i] for i in dict.fromkeys([*cited, *read, *shelf.fresh]))
        searches = tuple(search for result in toolbox.results for search in result.searches)
        spent = agent.model.budget.spent if agent else Usage()
        report = Report(
            id=secrets.token_hex(6),
            question=responder.message,
            status=status,
            kind=KIND,
            parent=self.about.id if self.about else None,
            model=agent.model.name if agent else None,
            sections=(Section(_SECTION, tuple(answer.claims)),) if answer.claims else (),
            withheld=tuple(answer.withheld),
            notices=self.parts.events.notices,
            sources=sources,
            searches=searches,
            metrics=Metrics(
                **asdict(sum((result.usage for result in toolbox.results), spent)),
                rounds=agent.turns if agent else 0,
                searches=len(searches),
                sources=len(sources),
                seconds=round(time.monotonic() - self.started, 2),
            ),
            extras={
                "thread": self.thread,
                "answer": answer_text(answer.claims, with_formula),
                "tool_calls": to_data(toolbox.uses),
                "compacted_turns": agent.compacted if agent else 0,
                "typed": self.typed,
            },
        )
        threads_of(self.parts).add_turn(self.thread, report)
        return report
