from dataclasses import dataclass
from typing import Literal

import pytest

from citewell.errors import InputError
from citewell.inference.language import (
    Message,
    Prompt,
    PromptTooLongError,
    Tool,
    UnusableReplyError,
    open_model,
)
from citewell.inference.language.sizing import prompt_tokens
from tests.live.ollama import MODEL, WINDOW, ollama  # noqa: F401

# ruff: noqa: F811
pytestmark = pytest.mark.live


@dataclass(frozen=True)
class Choice:
    colour: Literal["blue", "green"]


async def test_a_shape_comes_back_with_its_true_usage(ollama):
    # The server's grammar allows only the shape, and less white space than would fill this.
    model = open_model(ollama.spec, ollama.environment, reply_tokens=200)
    prompt = Prompt("Answer briefly.", "What colour is the sky?", retry=False)
    reply = await model.ask(prompt, Choice)
    assert isinstance(reply.value, Choice)
    assert 20 < reply.usage.input_tokens < prompt_tokens(prompt, Choice)
    assert reply.usage.cost_usd == 0


async def test_the_window_is_learned_even_through_the_openai_route(ollama):
    model = open_model(f"openai:{MODEL}", {}, base_url=f"{ollama.url}/v1")
    await model.check()
    assert model.window == WINDOW
    with pytest.raises(PromptTooLongError):
        await model.ask(Prompt("", "sky " * WINDOW), str)


async def test_a_wrong_name_says_what_to_pull(ollama):
    with pytest.raises(InputError, match="ollama pull absent"):
        await open_model("ollama:absent", ollama.environment).check()


async def test_a_cut_off_reply_is_refused(ollama):
    model = open_model(ollama.spec, ollama.environment)
    with pytest.raises(UnusableReplyError, match="cut off at 3 tokens"):
        # Free text may end after a word, but the shape cannot.
        await model.ask(Prompt("", "What colour is the sky?", 3, retry=False), Choice)


async def test_a_chat_streams(ollama):
    model = open_model(ollama.spec, ollama.environment, temperature=0, reply_tokens=40)
    question = [Message("user", "What is the capital of France? Answer in one sentence.")]
    heard = []
    try:
        async for item in model.stream(question):
            heard.append(item)
    except UnusableReplyError as error:
        assert "cut off at 40 tokens" in str(error) and len(heard) > 1
    else:
        *deltas, reply = heard
        assert "".join(delta.text for delta in deltas).strip() == reply.value.text
        assert len(deltas) > 1 or " " not in reply.value.text


async def test_a_model_without_tools_says_so(ollama):
    model = open_model(ollama.spec, ollama.environment)
    tool = Tool("search", "Finds.", {"type": "object", "properties": {}})
    with pytest.raises(InputError, match="cannot call tools"):
        await anext(model.stream([Message("user", "Hello")], [tool]))
