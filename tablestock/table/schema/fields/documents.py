"""Binary values, sets, maps and lists. What is inside them reads as it does in boto3."""

import base64
from collections.abc import Mapping, Set
from decimal import Decimal
from typing import Any, Unpack

from pynamodb.expressions.operand import Path

from tablestock.table.errors import Invalid
from tablestock.table.schema.fields.field import NULL, Field, Options, Stored, T, plain
from tablestock.table.schema.fields.numbers import decimal_of, number_text, storable_number

_DEEPEST = 32
# Beyond this, a JSON reader that has only doubles changes a whole number.
_LARGEST_EXACT = 2**53
_TAGS = ("$N", "$B", "$SS", "$NS", "$BS", "$M")


def canonical(stored: Stored | None) -> Any:
    """The same for values that DynamoDB holds equal: 1.0 and 1, or a set in another order."""
    for kind, content in (stored or {}).items():
        match kind:
            case "N":
                return kind, number_text(Decimal(content))
            case "SS" | "BS" | "NS":
                return kind, sorted(canonical({kind[0]: member}) for member in content)
            case "L":
                return kind, [canonical(member) for member in content]
            case "M":
                return kind, [(name, canonical(content[name])) for name in sorted(content)]
        return kind, content
    return None


def decoded(stored: Stored) -> Any:
    """Any stored value, with numbers as `Decimal`."""
    ((kind, content),) = stored.items()
    match kind:
        case "N":
            return Decimal(content)
        case "M":
            return {name: decoded(member) for name, member in content.items()}
        case "L":
            return [decoded(member) for member in content]
        case "SS" | "NS" | "BS":
            return {decoded({kind[0]: member}) for member in content}
    return None if kind == "NULL" else content


def encoded(value: Any, depth: int = 0) -> Stored:
    """The opposite of `decoded`, or `ValueError`."""
    if depth > _DEEPEST:
        raise ValueError(f"Values nest at most {_DEEPEST} deep.")
    match value:
        case None:
            return NULL
        case bool():
            return {"BOOL": value}
        case str():
            # It refuses half of a surrogate pair.
            return {"S": value.encode().decode()}
        case int() | float() | Decimal():
            return {"N": storable_number(value)}
        case bytes():
            return {"B": value}
        case Mapping() if all(isinstance(name, str) for name in value):
            return {"M": {name: encoded(member, depth + 1) for name, member in value.items()}}
        case list() | tuple():
            return {"L": [encoded(member, depth + 1) for member in value]}
        case Set():
            members = [pair for member in value for pair in encoded(member, depth).items()]
            if (kinds := {kind for kind, _ in members}) not in ({"S"}, {"N"}, {"B"}):
                raise ValueError("A set holds only text, only numbers or only bytes, and not none.")
            return {f"{kinds.pop()}S": sorted({content for _, content in members})}
    raise ValueError(f"DynamoDB has no type for this {type(value).__name__}.")


def tagged(value: Any) -> Any:
    """A decoded value in JSON. What JSON lacks goes under its type's tag: {"$SS": ["a"]}."""
    match value:
        case Mapping():
            members = {name: tagged(member) for name, member in value.items()}
            return {"$M": members} if _tag_of(members) else members
        case list() | tuple():
            return [tagged(member) for member in value]
        case Set() | bytes():
            (kind,) = encoded(value)
            return {f"${kind}": plain(value)}
        case Decimal():
            number = _json_number(value)
            return {"$N": number} if isinstance(number, str) else number
    return value


def untagged(data: Any) -> Any:
    """The opposite of `tagged`."""
    if isinstance(data, list):
        return [untagged(member) for member in data]
    if not isinstance(data, dict):
        return decimal_of(data) if type(data) in (int, float, Decimal) else data
    tag = _tag_of(data)
    content = data.get(tag, data)
    if tag == "$N":
        return decimal_of(content)
    if tag == "$B":
        return base64.b64decode(content, validate=True)
    if tag in ("$SS", "$NS", "$BS"):
        return {it if tag == "$SS" else untagged({tag[:2]: it}) for it in _as_list(content)}
    return {name: untagged(member) for name, member in dict(content).items()}


def _tag_of(data: Mapping[str, Any]) -> str:
    return next((tag for tag in _TAGS if tag in data), "") if len(data) == 1 else ""


def _json_number(value: Decimal) -> int | float | str:
    """Text only where a JSON number would lose digits."""
    if abs(value) <= _LARGEST_EXACT:
        if value == int(value):
            return int(value)
        if Decimal(repr(float(value))) == value:
            return float(value)
    return number_text(value)


def _as_list(data: Any) -> list[Any]:
    if not isinstance(data, list):
        raise TypeError("A set is written as a list.")
    return data


class Binary(Field[bytes | None]):
    """Bytes, which are base64 in JSON and on forms. It is `None` when not set."""

    attr_type = "B"

    def __init__(self, attr_name: str | None = None, **options: Unpack[Options]) -> None:
        super().__init__(attr_name, None, **options)

    def key_text(self, value: Any) -> str:
        return str(plain(value))

    def from_key_text(self, text: str) -> bytes:
        return self.from_json(text)

    def from_json(self, data: Any) -> bytes:
        return base64.b64decode(data, validate=True)

    def check(self, value: Any) -> None:
        if value is not None:
            self._expect(value, bytes)


class Document(Field[T]):
    """A value with others inside it."""

    _types: tuple[type, ...]

    def __init__(self, attr_name: str | None = None, **options: Unpack[Options]) -> None:
        super().__init__(attr_name, self._types[0], **options)

    def serialize(self, value: Any) -> Any:
        return encoded(value)[self.attr_type] if value or self.exact else None

    def deserialize(self, value: Any) -> Any:
        return decoded({self.attr_type: value})

    def to_json(self, value: Any) -> Any:
        return tagged(value)

    def from_json(self, data: Any) -> Any:
        return untagged(data)

    def check(self, value: Any) -> None:
        self._expect(value, *self._types)
        try:
            self.stored(value)
        except ValueError as error:
            raise Invalid(f"{self.called} cannot be stored. {error}") from None

    def __eq__(self, other: Any) -> Any:
        # PynamoDB would take the map {"M": …} for one that is encoded already.
        return Path([*self.attr_path]) == encoded(other)

    def __ne__(self, other: Any) -> Any:
        return ~(self == other)


class Map(Document[dict[str, Any]]):
    attr_type = "M"
    _types = (dict, Mapping)


class List(Document[list[Any]]):
    attr_type = "L"
    _types = (list, tuple)


class AnyValue(Document[Any]):
    """For an attribute whose type differs from row to row. It is `None` when not set."""

    # PynamoDB then takes the type of an expression from its value.
    attr_type = ""
    _types = (type(None), bool, object)

    def get_value(self, value: Stored) -> Stored:
        return value

    def deserialize(self, value: Stored) -> Any:
        return decoded(value)

    def stored(self, value: Any) -> Stored | None:
        return super().stored(value) if value is None else encoded(value)


class SetField(Document[frozenset[T]]):
    """DynamoDB has no empty set, so an empty one is no attribute."""

    _types = (frozenset, Set)

    def serialize(self, value: Any) -> Any:
        if not value:
            return None
        if self.attr_type not in (stored := encoded(frozenset(value))):
            raise ValueError(f"Its members do not fit a {type(self).__name__}.")
        return stored[self.attr_type]

    def deserialize(self, value: Any) -> frozenset[T]:
        return frozenset(super().deserialize(value))

    def to_json(self, value: Any) -> Any:
        return [_json_number(it) if isinstance(it, Decimal) else plain(it) for it in sorted(value)]

    def from_json(self, data: Any) -> frozenset[T]:
        return frozenset(untagged({f"${self.attr_type}": data}))


class TextSet(SetField[str]):
    attr_type = "SS"


class NumberSet(SetField[Decimal]):
    attr_type = "NS"


class BinarySet(SetField[bytes]):
    attr_type = "BS"
