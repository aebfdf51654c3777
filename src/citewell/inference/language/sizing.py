"""How many tokens a prompt takes, without knowing the model's tokenizer."""

import json
import math
import re
from collections.abc import Sequence
from typing import Any

from pydantic import TypeAdapter

from citewell.evidence.codec import to_json
from citewell.inference.language.interface import LanguageModel, Message, Prompt, Tool

# What a chat template and our own words about the schema add.
_FRAME_TOKENS = 64
_MESSAGE_TOKENS = 8
# Room for the remark that a second attempt adds.
_RETRY_TOKENS = 96
# The ceiling on either side of the call that checks a key.
GREETING_TOKENS = 16

# Each match is about one token at most: a few letters, a digit, a sign, or a run of spaces.
_ASCII_PIECE = re.compile(r"[A-Z]?[a-z]{1,5}|[A-Z]{1,2}|[!-~\n\t\r]| {2,8}| (?=\d)")
_TOKENS_PER_BYTE = 0.6


def estimate_tokens(text: str) -> int:
    """Errs high. Code, figures and other scripts take far more tokens a character than prose."""
    other_bytes = len(text.encode(errors="replace")) - len(text.encode("ascii", "ignore"))
    return _ASCII_PIECE.subn("", text)[1] + math.ceil(other_bytes * _TOKENS_PER_BYTE)


def clip(text: str, tokens: int) -> str:
    """At most about so many tokens. The middle goes, as a long question often ends in its point."""
    keep, clipped = len(text), text
    while keep and (size := estimate_tokens(clipped)) > tokens:
        keep = max(0, min(keep - 1, keep * tokens // size))
        clipped = f"{text[: keep - keep // 3]} … {text[len(text) - keep // 3 :]}"
    return clipped


def schema_of(shape: type) -> dict[str, Any]:
    return TypeAdapter(shape).json_schema()


def prompt_tokens(prompt: Prompt, shape: type = str) -> int:
    schema = "" if shape is str else json.dumps(schema_of(shape), separators=(",", ":"))
    return _FRAME_TOKENS + sum(map(estimate_tokens, (prompt.system, prompt.text, schema)))


def chat_tokens(messages: Sequence[Message], tools: Sequence[Tool] = ()) -> int:
    texts = [to_json(tool) for tool in tools]
    for message in messages:
        texts += [message.text, *map(to_json, message.calls)]
        texts += [thought.text for thought in message.thoughts]
    return _FRAME_TOKENS + _MESSAGE_TOKENS * len(messages) + sum(map(estimate_tokens, texts))


def reply_ceiling(model: LanguageModel, prompt: Prompt) -> int:
    return min(model.reply_tokens, prompt.reply_tokens or model.reply_tokens)


def room(model: LanguageModel, prompt: Prompt, shape: type = str) -> int:
    """How many more estimated tokens `prompt` can take. Below zero, it is too long already."""
    taken = prompt_tokens(prompt, shape) + _RETRY_TOKENS + reply_ceiling(model, prompt)
    return model.window - taken
