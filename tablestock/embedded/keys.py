"""A table's keys and indexes, and the position of an item in each of them.

A position is the key's values joined into bytes that sort as DynamoDB sorts them. So every query
is one range of bytes, whatever the types and the number of its attributes.
"""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from tablestock.embedded.errors import BadRequest
from tablestock.embedded.items import StoredItem
from tablestock.embedded.values import canonical_map, utf8
from tablestock.embedded.wire import Json

MAX_KEY_BYTES = {"HASH": 2048, "RANGE": 1024}
# A zero byte in a value is written as two, so that the end of a value sorts below all else.
END, _ZERO = b"\0\0", b"\0\1"
_REVERSED_DIGITS = bytes.maketrans(b"0123456789", b"9876543210")


def joined(*parts: bytes) -> bytes:
    return b"".join([part.replace(b"\0", _ZERO) + END for part in parts])


class KeyAttribute(NamedTuple):
    name: str
    kind: str
    max_bytes: int

    def encode(self, value: object) -> bytes:
        """The value's part of a position. Raises unless this key can hold it."""
        name, kind, max_bytes = self
        text = value.get(kind) if type(value) is dict and len(value) == 1 else None
        if type(text) is not str:
            raise BadRequest(f"Type mismatch for key {name}: expected {kind}")
        if kind == "S":
            part = text.encode() if text.isascii() else utf8(text)
        else:
            text = canonical_map({name: value})[0][name][kind]
            part = _sortable(Decimal(text)) if kind == "N" else base64.b64decode(text)
        if not part:
            raise BadRequest(f"The value of the key {name} cannot be empty")
        if len(part) > max_bytes:
            raise BadRequest(f"The key {name} exceeds the size limit of {max_bytes} bytes")
        return part.replace(b"\0", _ZERO) + END


def _sortable(number: Decimal) -> bytes:
    """The sign, the exponent, whose 256 values fill one byte, and the digits."""
    if not number:
        return b"\2"
    exponent = number.adjusted() + 130
    digits = "".join(map(str, number.as_tuple().digits)).rstrip("0").encode()
    if number > 0:
        return bytes((3, exponent)) + digits
    return bytes((1, 255 - exponent)) + digits.translate(_REVERSED_DIGITS) + b"\xff"


class Span(NamedTuple):
    """The positions from `low` to just below `high`; by default, all."""

    low: bytes = b""
    high: bytes = b"\xff" * (MAX_KEY_BYTES["HASH"] + 1)

    @classmethod
    def starting_with(cls, prefix: bytes) -> "Span":
        stem = prefix.rstrip(b"\xff")
        return cls(prefix, stem[:-1] + bytes((stem[-1] + 1,)))


@dataclass(frozen=True, eq=False)
class Order:
    """The order of a table's items, by its primary key or in one of its indexes."""

    partition: tuple[KeyAttribute, ...]
    sort: tuple[KeyAttribute, ...]
    # Index keys repeat, so what is left of the primary key breaks their ties.
    ties: tuple[KeyAttribute, ...] = ()
    index: str = ""
    local: bool = False
    # What an index holds beside the keys, unless that is everything.
    included: frozenset[str] | None = None

    @cached_property
    def attributes(self) -> tuple[KeyAttribute, ...]:
        return self.partition + self.sort + self.ties

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(key.name for key in self.attributes)

    @cached_property
    def projected(self) -> frozenset[str] | None:
        return None if self.included is None else self.included | self.names

    def values(self, attributes: Json) -> list[Json | None]:
        return list(map(attributes.get, self.names))

    def position(self, attributes: Json) -> bytes:
        position = b""
        for key in self.attributes:
            position += key.encode(attributes[key.name])
        return position

    def parse(self, key: object) -> bytes:
        """The position of a request's `Key` or `ExclusiveStartKey`."""
        if not isinstance(key, dict) or key.keys() != self.names:
            raise BadRequest("The provided key element does not match the schema")
        return self.position(key)

    def entry(self, item: StoredItem | None) -> bytes | None:
        """The item's position in this index, if it has one."""
        if not item or not self.names <= item.attributes.keys():
            return None
        try:
            return self.position(item.attributes)
        except BadRequest:
            # It was stored before the index was added, and DynamoDB leaves those out too.
            return None

    def view(self, item: StoredItem) -> StoredItem:
        """As much of the item as this index holds."""
        if self.projected is None:
            return item
        held = {name: value for name, value in item.attributes.items() if name in self.projected}
        return StoredItem.parse(held)

    def span(self, equal: Sequence[Json], operator: str, operands: Sequence[Json]) -> Span:
        """Where the first keys have the values in `equal`, and the next meets the operator."""
        prefix = b"".join(map(KeyAttribute.encode, self.attributes, equal))
        key = self.attributes[len(equal)]
        first, last = (Span.starting_with(prefix + key.encode(operands[at])) for at in (0, -1))
        if operator == "begins_with":
            if key.kind == "N":
                raise BadRequest(f"begins_with cannot be used on {key.name}, which is a number")
            return Span.starting_with(first.low.removesuffix(END))
        if operator in ("=", "BETWEEN"):
            if first.low > last.low:
                raise BadRequest("The BETWEEN operator needs its lower bound first")
            return Span(first.low, last.high)
        whole = Span.starting_with(prefix)
        return {
            "<": Span(whole.low, first.low),
            "<=": Span(whole.low, first.high),
            ">": Span(first.high, whole.high),
            ">=": Span(first.low, whole.high),
        }[operator]


class Schema:
    """The keys and indexes in a CreateTable request, or in a table's description."""

    def __init__(self, description: Json) -> None:
        kinds = {
            key["AttributeName"]: key["AttributeType"]
            for key in description["AttributeDefinitions"]
        }

        def keys(owner: Json, role: str) -> tuple[KeyAttribute, ...]:
            names = (key["AttributeName"] for key in owner["KeySchema"] if key["KeyType"] == role)
            return tuple(KeyAttribute(name, kinds[name], MAX_KEY_BYTES[role]) for name in names)

        self.key = Order(keys(description, "HASH"), keys(description, "RANGE"))
        self.indexes: dict[str, Order] = {}
        for group in ("GlobalSecondaryIndexes", "LocalSecondaryIndexes"):
            for index in description.get(group, ()):
                own = {key["AttributeName"] for key in index["KeySchema"]}
                whole = index["Projection"]["ProjectionType"] == "ALL"
                included = frozenset(index["Projection"].get("NonKeyAttributes", ()))
                self.indexes[index["IndexName"]] = Order(
                    keys(index, "HASH"),
                    keys(index, "RANGE"),
                    ties=tuple(key for key in self.key.attributes if key.name not in own),
                    index=index["IndexName"],
                    local=group == "LocalSecondaryIndexes",
                    included=None if whole else included,
                )
        indexed = {key for index in self.indexes.values() for key in index.attributes}
        self._indexed = sorted(indexed.difference(self.key.attributes))

    def admit(self, item: StoredItem, old: StoredItem | None = None) -> StoredItem:
        """Give a new item its key, or refuse it. A value that `old` has too may stay."""
        attributes = item.attributes
        if not self.key.names <= attributes.keys():
            missing = min(self.key.names - attributes.keys())
            raise BadRequest(f"Missing the key {missing} in the item")
        item.key = old.key if old else self.key.position(attributes)
        for key in self._indexed:
            value = attributes.get(key.name)
            if value and not (old and old.attributes.get(key.name) == value):
                key.encode(value)
        return item

    def moves(self, old: StoredItem | None, new: StoredItem | None) -> list["Move"]:
        """What replacing `old` with `new` does in each index that holds either."""
        moves = []
        for index in self.indexes.values():
            before = index.entry(old)
            stays = old and new and index.values(old.attributes) == index.values(new.attributes)
            after = before if stays else index.entry(new)
            if before or after:
                moves.append(Move(index, before, after))
        return moves


class Move(NamedTuple):
    order: Order
    before: bytes | None
    after: bytes | None
