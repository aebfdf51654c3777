"""Answers one message of a thread. `docs/chat.md` describes what is checked, and what is sent."""

import asyncio
import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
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
from citewell.assistant.turns import KIND, ToolUse, answer_text, typed_messages
from citewell.errors import InputError
from citewell.evidence.claims import Claim
from citewell.evidence.codec import to_data
from citewell.evidence.report import Metrics, Report, Section, Usage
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
    started, settings = time.monotonic(), parts.settings
    message, options = (
        checked_question(message, settings.max_question_characters),
        options.checked(),
    )
    about = await asyncio.to_thread(_report_to_discuss, options.run, parts)
    providers = choose_providers(options.providers, settings.environment) * options.uses_web
    name = model_name(options.model, settings.model)
    model = await open_chat_model(name, parts) if name != NO_MODEL else None
    threads = threads_of(parts)
    earlier = await asyncio.to_thread(threads.turns, options.thread)
    shelf = await asyncio.to_thread(Shelf, options.thread, threads, parts.store.snapshots)
    briefing = _BRIEFING + (await adopt(about, shelf, parts.store)).text if about else ""
    shelf.fresh.clear()
    if model is None and all(turn.model for turn in earlier):
        parts.events.notice(_what_a_model_adds(parts))

    # The report's question opens the conversation, as if the user had just asked it.
    past = [about, *earlier] if about else earlier
    outbound = Outbound([*typed_messages(earlier), *[message] * typed], shelf, consent)
    gate = Gate(shelf, parts.checker, message, routing.things_named(message, past))
    said = [message, *(f"{turn.question} {answer_text(turn.claims())}" for turn in past)]
    answer = Answer(gate, said, on_sentence)
    has_subject = not routing.lacks_its_subject(message, past)
    async with parts.web(providers, SearchOptions(options.pages)) as web:
        window = model.window if model else None
        toolbox = build_toolbox(options, window, server_tools, shelf, outbound, web, parts)
        responder = Responder(
            message, past, has_subject, toolbox, shelf, gate, answer, parts.reranker, parts.events
        )
        agent = None
        if model:
            agent = Agent(model, toolbox, outbound, answer, on_thinking, earlier, briefing, message)

        def record() -> Report:
            spent = model.budget.spent if model else Usage()
            report = _assemble(responder, spent, agent.turns if agent else 0, started)
            extras = {"thread": options.thread, "typed": typed}
            extras["compacted_turns"] = agent.compacted if agent else 0
            return replace(
                report,
                parent=about.id if about else None,
                model=model.name if model else None,
                notices=parts.events.notices,
                extras=report.extras | extras,
            )

        try:
            await responder.respond(agent, settings.chat_turns)
        except asyncio.CancelledError:
            threads.add_turn(options.thread, replace(record(), status="interrupted"))
            raise
    report = record()
    await asyncio.to_thread(threads.add_turn, options.thread, report)
    return report


def history(thread: str, parts: Parts) -> list[Report]:
    """Blocking. The thread's turns, oldest first, and none for an unknown thread."""
    return threads_of(parts).turns(thread_name(thread))


async def attach(uri: str, text: str, options: ChatOptions, parts: Parts) -> Source:
    """Adds a server's resource to the thread, as a turn in which a tool read it."""
    from citewell.assistant.borrowed import shelved

    threads = threads_of(parts)
    shelf = await asyncio.to_thread(Shelf, options.thread, threads, parts.store.snapshots)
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
    await asyncio.to_thread(threads.add_turn, options.thread, report)
    return result.sources[0]


def threads_of(parts: Parts) -> Threads:
    return Threads(parts.store.database, parts.store.snapshots)


def _report_to_discuss(run: str | None, parts: Parts) -> Report | None:
    report = parts.store.runs.report(run) if run is not None else None
    if report and not any(source.snapshot_id for source in report.sources):
        raise InputError(f"Run {report.id} is {report.status}, and has no sources to chat with.")
    return report


def _what_a_model_adds(parts: Parts) -> str:
    flag = suggest_model_flag(parts.settings.environment) or "--model"
    return (
        "With no language model, each message is a quick lookup, answered with quotes. A model "
        f"({flag}) would follow the conversation, choose among tools and answer in its own words."
    )


def _assemble(responder: Responder, spent: Usage, turns: int, started: float) -> Report:
    answer, toolbox = responder.answer, responder.toolbox
    cited = [cite for claim in (*answer.claims, *answer.withheld) for cite in claim.cites]
    read = [source for use in toolbox.uses for source in use.sources]
    ids = dict.fromkeys([*cited, *read, *responder.shelf.fresh])
    searches = tuple(search for result in toolbox.results for search in result.searches)
    return Report(
        id=secrets.token_hex(6),
        question=responder.message,
        status=responder.status,
        kind=KIND,
        sections=(Section(_SECTION, tuple(answer.claims)),) if answer.claims else (),
        withheld=tuple(answer.withheld),
        sources=tuple(responder.shelf.sources[source] for source in ids),
        searches=searches,
        metrics=Metrics(
            **asdict(sum((result.usage for result in toolbox.results), spent)),
            rounds=turns,
            searches=len(searches),
            sources=len(ids),
            seconds=round(time.monotonic() - started, 2),
        ),
        extras={"answer": answer_text(answer.claims), "tool_calls": to_data(toolbox.uses)},
    )
