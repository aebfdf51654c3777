"""Gets the answer out of what a model wrote, and asks once more if there is none."""

import json
import re
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import fields, replace
from typing import Any, TypeVar, cast

from pydantic import ValidationError

from citewell.evidence.codec import from_data
from citewell.evidence.text import normalise
from citewell.inference.language.interface import Prompt, Reply, UnusableReplyError

T = TypeVar("T")

# A tag in backticks is being talked about.
_OPEN = re.compile(r"(?<!`)<(?:think|thinking)>", re.IGNORECASE)
_CLOSE = re.compile(r"(?<!`)</(?:think|thinking)>", re.IGNORECASE)
_STRING = r'"(?:[^"\\]|\\.)*+"'
_JSON_START = re.compile(r'\{\s*["}]|\[\s*["{]')
_STRING_OR_BRACKET = re.compile(rf"{_STRING}|[][{{}}]", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*[]}}])", re.DOTALL)


def without_reasoning(text: str) -> str:
    """Drops `<think>…</think>`, all before a lone `</think>`, and all after a lone `<think>`."""
    *closed, rest = _CLOSE.split(text)
    kept = ""
    for piece in closed:
        opening = _OPEN.search(piece)
        kept = kept + piece[: opening.start()] if opening else ""
    return normalise(kept + _OPEN.split(rest)[0]).strip()


def read_reply(text: str, shape: type[T]) -> T:
    """Raises ValueError, with a reason that can follow "the reply"."""
    if shape is str:
        if answer := without_reasoning(text):
            return cast(T, answer)
        raise ValueError("was empty")
    reasons = []
    for candidate in _candidates(text):
        try:
            return _validated(candidate, shape)
        except ValueError as error:
            reasons.append(str(error))
    raise ValueError(reasons[0] if reasons else "held no complete JSON object")


async def with_one_retry(
    ask: Callable[[Prompt, type[T]], Awaitable[Reply[T]]], prompt: Prompt, shape: type[T]
) -> Reply[T]:
    """Tells the model what was wrong with its first reply. The usage covers both."""
    once = replace(prompt, retry=False)
    try:
        return await ask(once, shape)
    except UnusableReplyError as error:
        if not (prompt.retry and error.advice):
            raise
        first = error
    try:
        second = await ask(replace(once, text=f"{prompt.text}\n\n{first.advice}"), shape)
    except UnusableReplyError as error:
        error.usage += first.usage
        raise
    return Reply(second.value, first.usage + second.usage)


def _candidates(text: str) -> Iterator[str]:
    """JSON that may be the answer, likeliest first. A model's last word outranks its drafts."""
    values = list(_json_spans(text))
    ends_text = bool(values) and not text[values[-1][1] :].strip("` \r\n\t")
    # Tags inside the closing value are its content, and an unclosed <think> ends where it starts.
    if ends_text:
        yield text[slice(*values[-1])]
    answer = without_reasoning(text)
    yield from reversed([answer[start:end] for start, end in _json_spans(answer)])


def _json_spans(text: str) -> Iterator[tuple[int, int]]:
    """Outermost values only: a part of an unfinished value is no answer."""
    position = 0
    while start := _JSON_START.search(text, position):
        depth = 0
        for token in _STRING_OR_BRACKET.finditer(text, start.start()):
            depth += {"{": 1, "[": 1, "}": -1, "]": -1}.get(token[0], 0)
            if depth == 0:
                position = token.end()
                break
        else:
            return
        yield start.start(), position


def _validated(candidate: str, shape: type[T]) -> T:
    try:
        data = _storable(json.loads(_TRAILING_COMMA.sub(r"\1", candidate), strict=False))
    except (ValueError, RecursionError):
        raise ValueError("was not valid JSON") from None
    names = [field.name for field in fields(cast(Any, shape))]
    if isinstance(data, list) and len(names) == 1:
        data = {names[0]: data}
    # A shape whose fields all have defaults would accept any object at all.
    if not isinstance(data, dict) or (data and not data.keys() & names):
        raise ValueError("had none of the fields that were asked for")
    try:
        return from_data(shape, data)
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"]))
        raise ValueError(f"did not fit the schema ({where:.40}: {fault['msg']:.70})") from None


def _storable(data: Any) -> Any:
    if isinstance(data, dict):
        return {_storable(key): _storable(value) for key, value in data.items()}
    if isinstance(data, list):
        return [_storable(item) for item in data]
    return normalise(data) if isinstance(data, str) else data
