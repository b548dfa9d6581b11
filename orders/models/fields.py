"""Attributes that hold named tuples, each stored as a map of the members that are not defaults."""

from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from functools import cache
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from tablestock import Field

T = TypeVar("T")
Stored = dict[str, Any]

_STORED_NAMES = {"product_id": "product"}
_SCALARS: dict[Any, Callable[[Stored], Any]] = {
    str: lambda it: it["S"],
    bool: lambda it: it["BOOL"],
    int: lambda it: int(it["N"]),
    Decimal: lambda it: Decimal(it["N"]),
    datetime: lambda it: datetime.fromisoformat(it["S"]),
}


def pack(value: Any) -> Stored:
    """In DynamoDB's spelling, which is JSON too."""
    match value:
        case str():
            return {"S": value}
        case bool():
            return {"BOOL": value}
        case int() | Decimal():
            # As DynamoDB keeps it, without trailing zeros.
            return {"N": f"{Decimal(value).normalize():f}"}
        case datetime():
            return {"S": value.isoformat()}
    if not hasattr(value, "_fields"):
        return {"L": [pack(member) for member in value]}
    members = value._asdict().items()
    given = [(name, it) for name, it in members if (name, it) not in value._field_defaults.items()]
    return {"M": {_STORED_NAMES.get(name, name): pack(member) for name, member in given}}


def unpack(kind: type[T], stored: Stored) -> T:
    try:
        value: T = _reader(kind)(stored)  # type: ignore[arg-type]
    except (KeyError, TypeError) as error:
        raise ValueError("This is another program's value.") from error
    return value


@cache
def _reader(kind: Any) -> Callable[[Stored], Any]:
    if kind in _SCALARS:
        return _SCALARS[kind]
    if get_origin(kind) is UnionType:
        # `None` is always the default, and so never stored.
        return _reader(get_args(kind)[0])
    if get_origin(kind) is tuple:
        read_member = _reader(get_args(kind)[0])
        return lambda it: tuple(map(read_member, it["L"]))
    hints = get_type_hints(kind).items()
    members = [(name, _STORED_NAMES.get(name, name), _reader(hint)) for name, hint in hints]
    return lambda it: kind(
        **{name: read(it["M"][key]) for name, key, read in members if key in it["M"]}
    )


class Record(Field[T | None]):
    attr_type = "M"

    def __init__(self, kind: type[T], attr_name: str | None = None) -> None:
        super().__init__(attr_name, None, guarded=True)
        self.kind = kind

    def serialize(self, value: T | None) -> Any:
        return pack(value)["M"] if value else None

    def deserialize(self, value: Any) -> T:
        return unpack(self.kind, {"M": value})


class Records(Field[tuple[T, ...]]):
    attr_type = "L"

    def __init__(self, kind: type[T]) -> None:
        super().__init__(None, (), guarded=True)
        self.kind = kind

    def serialize(self, value: tuple[T, ...]) -> Any:
        return pack(value)["L"] or None

    def deserialize(self, value: Any) -> tuple[T, ...]:
        return tuple(unpack(self.kind, member) for member in value)
