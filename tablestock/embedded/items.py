"""Items and their keys, checked against the one schema that the engine stores."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

import orjson

from tablestock.embedded.errors import BadRequest
from tablestock.embedded.values import canonical_map, utf8
from tablestock.embedded.wire import Json

INDEX = "GSI1"
MAX_ITEM_BYTES = 400 * 1024
_MAX_KEY_BYTES = {"PK": 2048, "SK": 1024, INDEX: 2048}

# A document path: ("lines", 0, "price") is lines[0].price.
Path = tuple[str | int, ...]


class ItemKey(NamedTuple):
    """In UTF-8, whose byte order is DynamoDB's sort order."""

    pk: bytes
    sk: bytes

    @classmethod
    def parse(cls, key: object) -> "ItemKey":
        if not isinstance(key, dict) or key.keys() != {"PK", "SK"}:
            raise BadRequest("The provided key element does not match the schema")
        return cls(key_part("PK", key["PK"]), key_part("SK", key["SK"]))

    def attributes(self) -> Json:
        return {"PK": {"S": self.pk.decode()}, "SK": {"S": self.sk.decode()}}


def key_part(name: str, value: object) -> bytes:
    text = value.get("S") if isinstance(value, dict) and len(value) == 1 else None
    if not isinstance(text, str):
        raise BadRequest(f"Type mismatch for key {name}: expected S")
    part = utf8(text)
    if not part:
        raise BadRequest(f"The value of the key {name} cannot be an empty string")
    if len(part) > _MAX_KEY_BYTES[name]:
        raise BadRequest(f"The key {name} exceeds the size limit of {_MAX_KEY_BYTES[name]} bytes")
    return part


class StoredItem:
    """An item as JSON, which is parsed only if something looks inside."""

    def __init__(
        self, key: ItemKey, body: bytes, size: int, index_key: bytes | None = None
    ) -> None:
        self.key = key
        self.body = body
        self.size = size
        self.index_key = index_key

    @classmethod
    def parse(cls, attributes: Json) -> "StoredItem":
        attributes, size = canonical_map(attributes)
        for name in ("PK", "SK"):
            if name not in attributes:
                raise BadRequest(f"Missing the key {name} in the item")
        if "" in attributes:
            raise BadRequest("An attribute name cannot be empty")
        if size > MAX_ITEM_BYTES:
            raise BadRequest("Item size has exceeded the maximum allowed size of 400 KB")
        key = ItemKey(key_part("PK", attributes["PK"]), key_part("SK", attributes["SK"]))
        item = cls(key, orjson.dumps(attributes), size)
        item.attributes = attributes
        return item

    @cached_property
    def attributes(self) -> Json:
        attributes: Json = orjson.loads(self.body)
        return attributes

    def project(self, paths: Iterable[Path] | None) -> Json | bytes:
        """The parts of the item at `paths`, or all of it."""
        if paths is None:
            return self.body
        parts: Json = (_select({"M": self.attributes}, list(paths)) or {"M": {}})["M"]
        return parts


def child(value: Json, step: str | int) -> Json | None:
    """One step down a document path."""
    found: Json | None
    if isinstance(step, str):
        found = value.get("M", {}).get(step)
    else:
        members = value.get("L", ())
        found = members[step] if step < len(members) else None
    return found


def _select(value: Json, paths: list[Path]) -> Json | None:
    if () in paths:
        return value
    kept: dict[Any, Json] = {}
    for step in dict.fromkeys(path[0] for path in paths):
        member = child(value, step)
        if member and (part := _select(member, [path[1:] for path in paths if path[0] == step])):
            kept[step] = part
    if not kept:
        return None
    return {"M": kept} if "M" in value else {"L": [kept[index] for index in sorted(kept)]}
