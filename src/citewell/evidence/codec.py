"""Dataclasses to JSON and back."""

from functools import cache
from typing import Any, TypeVar, cast

from pydantic import TypeAdapter

T = TypeVar("T")


@cache
def _adapter(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


def to_data(value: object) -> Any:
    """The dicts, lists and scalars that JSON would hold."""
    return _adapter(Any).dump_python(value, mode="json")


def to_json(value: object) -> str:
    return _adapter(Any).dump_json(value).decode()


def from_data(shape: type[T], data: object) -> T:
    value: T = _adapter(cast(Any, shape)).validate_python(data)
    return value


def from_json(shape: type[T], text: str) -> T:
    value: T = _adapter(cast(Any, shape)).validate_json(text)
    return value
