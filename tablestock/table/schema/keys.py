"""What all code asks of a key, and the three kinds of key in our own table."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

from pynamodb.attributes import Attribute
from pynamodb.expressions.condition import Condition

from tablestock.table.errors import Invalid
from tablestock.table.schema.fields.field import Field, Stored
from tablestock.table.schema.tables import INDEX, OWN, Address, Item, Schema

if TYPE_CHECKING:
    from tablestock.table.schema.entities import Entity

MAX_ID_LENGTH = 200
MAX_SORT_KEY_BYTES = 1024
OWN_ROW = "METADATA"
# The partitions of rows that are derived from others. No entity's prefix can give such a key.
DERIVED = "#INDEX#"

Ids = tuple[str, ...]
# By stored name: an attribute's new value, or `None` to remove it.
Changes = dict[str, Stored | None]

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


class Key:
    """How a type's rows are found, recognised and stored. The defaults are our own table's."""

    table: Schema = OWN
    # The stored name of the number that each write adds 1 to, or "".
    version = "version"
    # The attributes that give its IDs, and those of them that give its partition.
    parts: tuple[str, ...] = ("id",)
    partition_parts: tuple[str, ...] = ("id",)
    # The table's own indexes that it is in, by the names that the class gives them.
    indexes: Mapping[str, Any] = {}
    # The attributes that a key is made from, and that only a keyword can therefore change.
    followed: frozenset[str] = frozenset()
    present: Condition = OWN.present

    prefix: str
    parent: type[Entity] | None
    target: type[Entity] | None
    auto_id: bool
    protect = False
    grouped_by = ""

    @property
    def tag(self) -> str:
        """Names the type in stored keys, so that its class can be renamed."""
        raise NotImplementedError

    @property
    def layout(self) -> tuple[str, str]:
        """The templates of its partition key and its sort key."""
        raise NotImplementedError

    @property
    def listing(self) -> str:
        """How its rows are listed in `GSI1`, as the table's record puts it."""
        return ""

    def bound(self, entity_type: type[Entity]) -> Key:
        """The key for this class, which is just being defined."""
        return self

    def ids(self, *values: Any) -> Ids:
        """The IDs for the values of its parts."""
        return values

    def ids_of(self, entity: Entity) -> Ids:
        return tuple(getattr(entity, name) for name in self.parts)

    def address(self, *ids: Any) -> Address:
        raise NotImplementedError

    def parse(self, address: Address) -> Ids | None:
        raise NotImplementedError

    def read(self, item: Item) -> tuple[Ids, Item] | None:
        """The IDs in a row of this type, and the row with the values that only its keys hold."""
        raise NotImplementedError

    def index_key(self, entity: Entity) -> str | None:
        return None

    def new_item(self, entity: Entity, values: Mapping[str, Any]) -> Item:
        item = OWN.key_item(entity.row_key) | {"ID": {"S": entity.id}, self.version: {"N": "1"}}
        if index_key := self.index_key(entity):
            item[INDEX] = {"S": index_key}
        return changed(item, _blanks(type(entity)) | stored_values(type(entity), values))

    def check_new(self, entity: Entity, values: Mapping[str, Any], item: Item) -> None:
        """Raise `Invalid` unless this row may be created."""
        check_new_id(entity.id)

    def beginning(self, ids: Ids) -> Item:
        """What an update must set to make a missing row a new entity."""
        check_new_id(ids[-1])
        return {}

    def changes(self, old: Entity, values: Mapping[str, Any]) -> Changes:
        """What these new values change in the row, its index keys included."""
        return stored_values(type(old), values)

    def rests_on(self, names: Iterable[str]) -> frozenset[str]:
        """The attributes whose old values go into `changes` for these."""
        return frozenset()

    def holders(self, name: str, attribute: Attribute[Any]) -> tuple[str, ...]:
        """The stored names under which an attribute's value is kept."""
        return (attribute.attr_name,)


def stored_values(entity_type: type[Entity], values: Mapping[str, Any]) -> Changes:
    attributes = entity_type.get_attributes()
    changes: Changes = {}
    for name, value in values.items():
        attribute = attributes[name]
        if isinstance(attribute, Field):
            changes[attribute.attr_name] = attribute.stored(attribute.coerce(value))
        elif value is not None and (content := attribute.serialize(value)) is not None:
            changes[attribute.attr_name] = {attribute.attr_type: content}
        elif attribute.null:
            changes[attribute.attr_name] = None
        else:
            raise Invalid.of({name: f"A {entity_type.noun()} needs a value for {name}."})
    return changes


@cache
def _blanks(entity_type: type[Entity]) -> Changes:
    """What our own table stores for the fields that a new entity was not given."""
    attributes = entity_type.own_attributes().items()
    return stored_values(
        entity_type, {n: it.empty for n, it in attributes if isinstance(it, Field)}
    )


def changed(item: Item, changes: Mapping[str, Stored | None]) -> Item:
    return {name: value for name, value in {**item, **changes}.items() if value is not None}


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


class _Prefixed(Key):
    def parse(self, address: Address) -> Ids | None:
        found = self.read(OWN.key_item(address)) if address.table.ours else None
        return found[0] if found else None


@dataclass(frozen=True)
class IndependentKey(_Prefixed):
    prefix: str
    listed: bool
    auto_id: bool = False

    parent = target = None

    @property
    def tag(self) -> str:
        return self.prefix

    @property
    def layout(self) -> tuple[str, str]:
        return f"{self.prefix}#{{id}}", f"{OWN_ROW}#{{id}}"

    @property
    def listing(self) -> str:
        return "listed" if self.listed else ""

    def ids_of(self, entity: Entity) -> Ids:
        return (entity.id,)

    def partition(self, id: str) -> str:
        return _join(self.prefix, id)

    def address(self, *ids: str) -> Address:
        (id,) = ids
        return Address(self.partition(id), _join(OWN_ROW, id))

    def read(self, item: Item) -> tuple[Ids, Item] | None:
        pk, id = item["PK"]["S"], item["SK"]["S"][len(OWN_ROW) + 1 :]
        ours = id and pk == f"{self.prefix}#{id}" and item["SK"]["S"] == f"{OWN_ROW}#{id}"
        return ((id,), item) if ours else None

    def index_key(self, entity: Entity) -> str | None:
        return self.prefix if self.listed else None

    def beginning(self, ids: Ids) -> Item:
        return super().beginning(ids) | ({INDEX: {"S": self.prefix}} if self.listed else {})


@dataclass(frozen=True)
class ChildKey(_Prefixed):
    parent: type[Entity]
    prefix: str
    protect: bool = False
    grouped_by: str = ""
    shards: int = 1
    auto_id: bool = False
    checked: bool = True
    target: type[Entity] | None = None

    parts = ("parent_id", "id")
    partition_parts = ("parent_id",)

    @property
    def tag(self) -> str:
        return f"{self.parent.key.prefix}#{self.prefix}"

    @property
    def layout(self) -> tuple[str, str]:
        return f"{self.parent.key.prefix}#{{parent_id}}", f"{self.prefix}#{{id}}"

    @property
    def listing(self) -> str:
        return f"grouped by {self.grouped_by} in {self.shards}" if self.grouped_by else ""

    def ids_of(self, entity: Entity) -> Ids:
        return entity.parent_id, entity.id

    def partition(self, parent_id: str) -> str:
        return _join(self.parent.key.prefix, parent_id)

    def address(self, *ids: str) -> Address:
        parent_id, id = ids
        return Address(self.partition(parent_id), self.sort_key(id))

    def sort_key(self, id: str) -> str:
        return _join(self.prefix, id)

    def read(self, item: Item) -> tuple[Ids, Item] | None:
        pk, sk, (above, own) = item["PK"]["S"], item["SK"]["S"], self._starts
        parent_id, id = pk.removeprefix(above), sk.removeprefix(own)
        return None if id in ("", sk) or parent_id in ("", pk) else ((parent_id, id), item)

    @cached_property
    def _starts(self) -> tuple[str, str]:
        return f"{self.parent.key.prefix}#", f"{self.prefix}#"

    def index_key(self, entity: Entity) -> str | None:
        if not self.grouped_by:
            return None
        return self.group_key(getattr(entity, self.grouped_by), entity.id)

    def group_key(self, group: str, id: str) -> str:
        return self.group_keys(group)[zlib.crc32(id.encode()) % self.shards]

    def group_keys(self, group: str) -> list[str]:
        return [f"{self.prefix}#{group}#{shard}" for shard in range(self.shards)]

    def beginning(self, ids: Ids) -> Item:
        if self.grouped_by:
            raise TypeError("A grouped child is in an index, so apply cannot create one.")
        return super().beginning(ids)

    def changes(self, old: Entity, values: Mapping[str, Any]) -> Changes:
        changes = super().changes(old, values)
        if self.grouped_by in values:
            changes[INDEX] = {"S": self.group_key(values[self.grouped_by], old.id)}
        return changes


@dataclass(frozen=True, kw_only=True)
class LinkKey(ChildKey):
    target: type[Entity]

    def index_key(self, entity: Entity) -> str:
        return self.target_key(entity.id)

    def target_key(self, target_id: str) -> str:
        return _join(self.target.key.prefix, target_id)

    def check_new(self, entity: Entity, values: Mapping[str, Any], item: Item) -> None:
        """Its ID is its target's, which another program may have chosen."""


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
