"""An item as it is stored, and the paths into it."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import orjson

from tablestock.embedded.errors import BadRequest
from tablestock.embedded.values import canonical_map
from tablestock.embedded.wire import Json

MAX_ITEM_BYTES = 400 * 1024

# A document path: ("lines", 0, "price") is lines[0].price.
Path = tuple[str | int, ...]


class StoredItem:
    """An item as JSON, which is parsed only if something looks inside."""

    def __init__(self, body: bytes, size: int, key: bytes = b"", row: int = 0) -> None:
        self.body = body
        self.size = size
        # Its position in the table, once the table's schema has admitted it.
        self.key = key
        # Its row in the file, if it was read from there.
        self.row = row

    @classmethod
    def parse(cls, attributes: Json) -> "StoredItem":
        attributes, size = canonical_map(attributes)
        if "" in attributes:
            raise BadRequest("An attribute name cannot be empty")
        if size > MAX_ITEM_BYTES:
            raise BadRequest("Item size has exceeded the maximum allowed size of 400 KB")
        item = cls(orjson.dumps(attributes), size)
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
