"""Domain values to and from the JSON and rows that are stored."""

from dataclasses import fields
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter
from sqlalchemy import Row

T = TypeVar("T")


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


@cache
def _field_names(kind: type) -> tuple[str, ...]:
    return tuple(field.name for field in fields(kind))


def to_json(value: object) -> str:
    kind: type = type(value)
    return _adapter(kind).dump_json(value).decode()


def from_json(kind: type[T], text: str) -> T:
    key: type = kind
    value: T = _adapter(key).validate_json(text)
    return value


def to_row(value: object, **extra: object) -> dict[str, Any]:
    kind: type = type(value)
    return {name: getattr(value, name) for name in _field_names(kind)} | extra


def from_row(kind: type[T], row: Row[Any], **extra: object) -> T:
    key: type = kind
    values = row._asdict() | extra
    return kind(**{name: values[name] for name in _field_names(key)})
