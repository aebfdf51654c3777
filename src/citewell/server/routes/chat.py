"""Follow-up questions on a report."""

import asyncio

from fastapi import APIRouter

from citewell.api.request import checked_question
from citewell.assistant.chat import ChatOptions, history, reply
from citewell.evidence.report import Report
from citewell.render.html import to_fragment
from citewell.server.bodies import ChatMessage
from citewell.server.child_main import Context
from citewell.server.offer import chosen_model
from citewell.server.refusals import blaming
from citewell.server.replies import Chat, Turn
from citewell.server.service import Served, Service, thread_of

router = APIRouter()


@router.get("/runs/{id}/chat")
def get_chat(id: str, service: Served) -> Chat:
    """The questions asked about a report and their answers, oldest first."""
    answers = history(thread_of(service.library.run(id).id), service.parts())
    return Chat(turns=[_turn(answer, service) for answer in answers])


@router.post("/runs/{id}/chat")
async def chat(id: str, body: ChatMessage, service: Served) -> Turn:
    """Ask about a report, and wait for the answer. It is kept even if the client leaves."""
    with blaming("message"):
        checked_question(body.message, service.options.limits.question_characters)
    options = ChatOptions(thread_of(id), run=id, model=chosen_model(body.model, service.options))
    with service.dispatcher.place():
        async with service.dispatcher.lock(f"chat {id}"):
            await asyncio.to_thread(service.library.written, id)
            with blaming("message"):
                answer = await service.child.call(_answer, body.message, options)
    return await asyncio.to_thread(_turn, answer, service)


async def _answer(context: Context, message: str, options: ChatOptions) -> Report:
    return await reply(message, options, context.parts)


def _turn(answer: Report, service: Service) -> Turn:
    view = to_fragment(answer, service.store.snapshots.reading)
    return Turn(message=answer.question, text=answer.to_markdown(), view=view)
