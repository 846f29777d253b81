"""How domain values are stored: as JSON, as rows, and in columns that SQLite would otherwise store loosely."""

import zlib
from dataclasses import fields
from datetime import UTC, datetime
from decimal import Decimal
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter
from sqlalchemy import Dialect, LargeBinary, Row, Text, TypeDecorator

T = TypeVar("T")


class ExactDecimal(TypeDecorator[Decimal]):
    """Kept as text: SQLite's numbers are floats."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Decimal | None, dialect: Dialect) -> str | None:
        return None if value is None else f"{value:f}"

    def process_result_value(self, value: str | None, dialect: Dialect) -> Decimal | None:
        return None if value is None else Decimal(value)


class Moment(TypeDecorator[datetime]):
    """ISO text in UTC, which sorts in time order."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> str | None:
        return None if value is None else value.astimezone(UTC).isoformat(timespec="microseconds")

    def process_result_value(self, value: str | None, dialect: Dialect) -> datetime | None:
        return None if value is None else datetime.fromisoformat(value)


class CompressedText(TypeDecorator[str]):
    impl = LargeBinary
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> bytes | None:
        return None if value is None else zlib.compress(value.encode(errors="replace"), 3)

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> str | None:
        return None if value is None else zlib.decompress(value).decode()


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
