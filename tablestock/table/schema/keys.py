"""Key declarations. Each one both formats and parses, since a row is recognised by its key."""

from __future__ import annotations

import re
import zlib
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from tablestock.table.errors import Invalid

if TYPE_CHECKING:
    from tablestock.table.schema.entities import Entity

MAX_ID_LENGTH = 200
MAX_SORT_KEY_BYTES = 1024
OWN_ROW = "METADATA"
# The partitions of rows that are derived from others. No entity's prefix can give such a key.
DERIVED = "#INDEX#"

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


class Address(NamedTuple):
    pk: str
    sk: str


def check_new_id(value: str) -> None:
    """Hold new IDs to our limits. IDs that another program stored need only fit in a key."""
    if not isinstance(value, str):
        raise Invalid(f"An ID is text, not {type(value).__name__}.")
    if not value.strip():
        raise Invalid("An ID cannot be empty.")
    if len(value) > MAX_ID_LENGTH:
        raise _too_long(value)
    if _UNPRINTABLE.search(value):
        raise Invalid(f"An ID cannot hold line breaks or control characters: {value!r}.")


def _too_long(value: str) -> Invalid:
    return Invalid(f"That ID is too long: {len(value)} characters, at most {MAX_ID_LENGTH}.")


def _join(prefix: str, value: str) -> str:
    key = f"{prefix}#{value}"
    try:
        size = len(key.encode())
    except UnicodeEncodeError:
        raise Invalid(f"The ID {value!r} is not valid Unicode.") from None
    if size > MAX_SORT_KEY_BYTES:
        raise _too_long(value)
    return key


def _after(prefix: str, key: str) -> str:
    """The ID in a key, or "" if the key has another prefix."""
    return key[len(prefix) + 1 :] if key.startswith(f"{prefix}#") else ""


@dataclass(frozen=True)
class IndependentKey:
    prefix: str
    listed: bool
    auto_id: bool = False

    @property
    def tag(self) -> str:
        """Names the type in stored keys, so that its class can be renamed."""
        return self.prefix

    def partition(self, id: str) -> str:
        return _join(self.prefix, id)

    def address(self, *ids: str) -> Address:
        (id,) = ids
        return Address(self.partition(id), _join(OWN_ROW, id))

    def parse(self, address: Address) -> tuple[str, ...] | None:
        id = _after(self.prefix, address.pk)
        return (id,) if id and id == _after(OWN_ROW, address.sk) else None

    def index_key(self, entity: Entity) -> str | None:
        return self.prefix if self.listed else None


@dataclass(frozen=True)
class ChildKey:
    parent: type[Entity]
    prefix: str
    protect: bool = False
    grouped_by: str = ""
    shards: int = 1
    auto_id: bool = False
    checked: bool = True

    @property
    def tag(self) -> str:
        return f"{self.parent.key.prefix}#{self.prefix}"

    def partition(self, parent_id: str) -> str:
        return _join(self.parent.key.prefix, parent_id)

    def address(self, *ids: str) -> Address:
        parent_id, id = ids
        return Address(self.partition(parent_id), self.sort_key(id))

    def sort_key(self, id: str) -> str:
        return _join(self.prefix, id)

    def parse(self, address: Address) -> tuple[str, ...] | None:
        ids = (_after(self.parent.key.prefix, address.pk), _after(self.prefix, address.sk))
        return ids if all(ids) else None

    def index_key(self, entity: Entity) -> str | None:
        if not self.grouped_by:
            return None
        return self.group_key(getattr(entity, self.grouped_by), entity.id)

    def group_key(self, group: str, id: str) -> str:
        return self.group_keys(group)[zlib.crc32(id.encode()) % self.shards]

    def group_keys(self, group: str) -> list[str]:
        return [f"{self.prefix}#{group}#{shard}" for shard in range(self.shards)]


@dataclass(frozen=True, kw_only=True)
class LinkKey(ChildKey):
    target: type[Entity]

    def index_key(self, entity: Entity) -> str:
        return self.target_key(entity.id)

    def target_key(self, target_id: str) -> str:
        return _join(self.target.key.prefix, target_id)


Key = IndependentKey | ChildKey


def independent(prefix: str, *, listed: bool = True, auto_id: bool = False) -> IndependentKey:
    """An entity with a partition of its own. Unless `listed`, it stays out of `GSI1`.

    With `auto_id`, one that is made without an ID gets a ULID.
    """
    return IndependentKey(prefix, listed, auto_id)


def child_of(
    parent: type[Entity],
    prefix: str,
    *,
    protect: bool = False,
    grouped_by: str = "",
    shards: int = 1,
    auto_id: bool = False,
    checked: bool = True,
) -> ChildKey:
    """An entity in its parent's partition.

    It is deleted with the parent, or with `protect` it keeps the parent from being deleted.
    `grouped_by` names a text attribute by whose value it is listed across all parents, spread
    over `shards` index keys. Unless `checked`, its parent need not exist.
    """
    return ChildKey(_keyed(parent), prefix, protect, grouped_by, shards, auto_id, checked)


def link(parent: type[Entity], target: type[Entity], prefix: str) -> LinkKey:
    """A many-to-many row: a child of `parent` whose ID is that of a `target`."""
    return LinkKey(_keyed(parent), prefix, target=_keyed(target))


def _keyed(entity_type: type[Entity]) -> type[Entity]:
    if not hasattr(entity_type, "key"):
        raise TypeError(f"A parent or a target is an entity class with a key, not {entity_type!r}.")
    return entity_type
