"""The one PynamoDB model that every entity extends."""

from __future__ import annotations

import hashlib
import re
import secrets
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import UTC, datetime
from decimal import Decimal
from functools import cache, partial
from typing import Any, ClassVar, NoReturn, Self, dataclass_transform

from pynamodb.attributes import Attribute, MapAttribute, UnicodeAttribute, VersionAttribute
from pynamodb.expressions.condition import Condition
from pynamodb.models import Model
from ulid import ULID

from tablestock.table.errors import Invalid
from tablestock.table.schema.fields.documents import canonical
from tablestock.table.schema.fields.field import UNREADABLE, Field, Stored, is_secret
from tablestock.table.schema.fields.moments import Timestamp
from tablestock.table.schema.fields.numbers import Flag, Integer
from tablestock.table.schema.keys import DERIVED, Changes, Ids, Key, changed
from tablestock.table.schema.tables import INDEX, OWN, Address, Item, Schema, declared_tables

# Our bookkeeping is prefixed, so that it never meets another program's attributes.
LIFE = "ts_life"
WRITE_ID = "ts_write"
# DynamoDB takes an older time for no expiry at all, and keeps the row.
_OLDEST_EXPIRY = 5 * 365 * 24 * 3600

# Those of our own table.
entity_types: list[type[Entity]] = OWN.entity_types


class _Values(dict[str, Any]):
    """An entity's attributes, each decoded when it is first read."""

    __slots__ = ("entity_type", "row")
    entity_type: type[Entity]
    row: Item

    def __missing__(self, name: str) -> Any:
        stored_name, read = self.entity_type._readers[name]
        # A new entity holds only what it was given.
        if stored_name not in self.row:
            return read(None)
        value = self[name] = read(self.row[stored_name])
        return value

    def get(self, name: str, default: Any = None) -> Any:
        return self[name]


class AsStored(Condition):
    """That attributes have these stored values. It is flat, so that a wide row's fits in 4 KB."""

    def __init__(self, expected: Changes) -> None:
        super().__init__("AND", expected)

    def serialize(self, placeholder_names: dict[str, str], values: dict[str, Any]) -> str:
        tests = [
            f"{alias} = {value}" if value else f"attribute_not_exists({alias})"
            for alias, value in placeholders(self.values[0], placeholder_names, values)
        ]
        return f"({' AND '.join(tests)})" if len(tests) > 1 else tests[0]

    def __repr__(self) -> str:
        return f"as read: {', '.join(self.values[0])}"


def placeholders(
    changes: Changes, names: dict[str, str], values: dict[str, Any]
) -> Iterator[tuple[str, str]]:
    """Those of each name and value, numbered as PynamoDB does, whose own objects are far slower."""
    for name, stored in changes.items():
        if value := f":{len(values)}" if stored else "":
            values[value] = stored
        yield names.setdefault(name, f"#{len(names)}"), value


@dataclass_transform(kw_only_default=True, eq_default=False)
class _TypedModel(Model):
    """Tells type checkers that annotated attributes are the constructor's keywords."""


class Entity(_TypedModel):
    """A row of a table. Declare `key` and attributes; read and write through a repository."""

    key: ClassVar[Key]
    # Left out of the table browser.
    never_shown: ClassVar[bool] = False
    # Left out of backups.
    transient: ClassVar[bool] = False
    # For each attribute: its stored name, and what decodes it.
    _readers: ClassVar[dict[str, tuple[str, Callable[[Stored | None], Any]]]]
    # The stored name of the time at which its rows expire, or "".
    _ttl: ClassVar[str] = ""
    # The unreadable attributes that someone has seen as they are stored, and so may replace.
    _seen_raw = frozenset[str]()

    id: str = ""
    parent_id: str = ""

    pk = UnicodeAttribute(hash_key=True, attr_name="PK")
    sk = UnicodeAttribute(range_key=True, attr_name="SK")
    gsi1 = UnicodeAttribute(null=True, attr_name=INDEX)
    version = VersionAttribute(default=0)
    # A row that is deleted and made again restarts its version; this tells the two apart.
    life = UnicodeAttribute(null=True, default="", attr_name=LIFE)
    # The last write, so that one whose reply was lost can recognise itself.
    write_id = UnicodeAttribute(null=True, default="", attr_name=WRITE_ID)
    # How many links point here. The index could say, but it lags.
    link_count = Integer("ts_links", guarded=True)
    # Set while the row's children are being deleted, so that no more are added.
    deleting = Flag("ts_deleting")

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        key = getattr(cls, "key", None)
        if isinstance(key, Key):
            key = cls.key = key.bound(cls)
        key = key if isinstance(key, Key) else Key()
        cls._readers = {
            name: (
                it.attr_name if it.attr_name in key.holders(name, it) else "",
                it.read if isinstance(it, Field) else partial(_read, it),
            )
            for name, it in attributes_of(cls).items()
        }
        # In our table it counts only where declared, since another program may mean otherwise.
        if not key.table.ours or any(it == key.table.ttl for it, _ in cls._readers.values()):
            cls._ttl = key.table.ttl
        if hasattr(cls, "key"):
            key.table.entity_types.append(cls)

    def __init__(self, **values: Any) -> None:
        attributes, key = self.own_attributes(), getattr(self, "key", None)
        ours = key is None or key.table.ours
        if ours:
            self.id = values.pop("id", "") or (str(ULID()) if key and key.auto_id else "")
            self.parent_id = values.pop("parent_id", "")
        defaults = _with_defaults(type(self))
        left_out = {name: _new_value(attributes[name]) for name in defaults if name not in values}
        if _faults(type(self), values):
            # Then what was left out is named as well.
            self.check_values(missing(type(self), values) | left_out | values)
        self._item: Item = {}
        self._view = self._item
        self._ids: Ids = ()
        # What `create` stores in place of what it would, by stored name. `None` leaves one out.
        self.verbatim: Changes = {}
        # Not PynamoDB's constructor, which is slow over the defaults.
        self.attribute_values = given = _Values(life=new_life()) if ours else _Values()
        given.entity_type, given.row = type(self), self._item
        for name, value in (left_out | values).items():
            given[name] = _as_declared(attributes[name], value)

    def __str__(self) -> str:
        hidden = is_secret(getattr(type(self), "name", Entity.pk))
        name = "" if hidden else getattr(self, "name", "")
        return str(name or (self.id if self.key.table.ours else " / ".join(self.ids)))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {' '.join(self.ids)} v{self.version}>"

    def __eq__(self, other: object) -> bool:
        """As in Django, two reads of one row are equal, whatever was written between them."""
        if not (isinstance(other, Entity) and self._item and other._item):
            return self is other
        return (type(self), self.row_key, self.life) == (type(other), other.row_key, other.life)

    def __hash__(self) -> int:
        return hash(self.row_key) if self._item else id(self)

    @classmethod
    def noun(cls) -> str:
        """What messages call this type: `BookCopy` is "book copy"."""
        return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", cls.__name__).lower()

    @property
    def ids(self) -> Ids:
        return self._ids or self.key.ids_of(self)

    @property
    def row_key(self) -> Address:
        return self.key.table.address_of(self._item) if self._item else self.key.address(*self.ids)

    @property
    def in_backups(self) -> bool:
        return not self.transient

    @property
    def stamp(self) -> str:
        """Differs after any change, and after deleting and creating again. Forms carry it."""
        # Another program may leave the version alone. A digest of a secret would help to guess it.
        shown = (name for name, it in self.own_attributes().items() if not is_secret(it))
        values = [canonical(self._view.get(self._readers[name][0])) for name in shown]
        digest = hashlib.blake2b(ascii(values).encode(), digest_size=8).hexdigest()
        return f"{self.life}:{version_of(self) or 0}.{digest}"

    def same_life(self, stamp: str) -> bool:
        return stamp.rpartition(":")[0] == self.life

    def has(self, attribute: Attribute[Any]) -> bool:
        """Whether the stored row has the attribute, rather than reading as its default."""
        return attribute.attr_name in self._view

    def unchanged(self, *attributes: Attribute[Any]) -> Condition:
        """The condition that these attributes are stored exactly as when this was read."""
        stored = {attribute.attr_name for attribute in attributes}
        known = self.get_attributes().items()
        return unchanged(self, [name for name, it in known if it.attr_name in stored])

    def as_item(self) -> Item:
        """The row as it was read, or else as `create` would store it but for its bookkeeping."""
        if self._item:
            return dict(self._item)
        return changed(self.key.new_item(self, new_values(self)), self.verbatim)

    @classmethod
    @cache
    def own_attributes(cls) -> Mapping[str, Attribute[Any]]:
        """The attributes that subclasses declare, in the order of their declaration."""
        return {name: it for name, it in attributes_of(cls).items() if is_declared(name, it)}

    @classmethod
    def check_values(cls, values: Mapping[str, Any]) -> None:
        if faults := _faults(cls, values):
            raise Invalid.of(faults)

    @classmethod
    def from_item(cls, item: Item) -> Self | None:
        """The entity in a stored row, or `None` if the row is another type's."""
        found = cls.key.read(item)
        if found is None:
            return None
        ids, view = found
        values = _Values()
        values.entity_type, values.row = cls, view
        entity = cls.__new__(cls)
        entity.__dict__ = {
            "id": ids[-1] if ids else "",
            "parent_id": ids[0] if cls.key.parent else "",
            "_ids": ids,
            "_item": item,
            "_view": view,
            "attribute_values": values,
        }
        return entity

    @classmethod
    def _get_connection(cls) -> NoReturn:
        # Every PynamoDB call starts here, and most of them can lose an update or a row.
        raise TypeError(f"Read and write {cls.__name__} through a repository or a transaction.")


def attributes_of(entity_type: type) -> dict[str, Attribute[Any]]:
    """Bookkeeping included. It works while the class is being defined, unlike PynamoDB's."""
    return {
        name: attribute
        for base in reversed(entity_type.__mro__)
        for name, attribute in vars(base).items()
        if isinstance(attribute, Attribute)
    }


def is_declared(name: str, attribute: Attribute[Any]) -> bool:
    return attribute is not vars(Entity).get(name) and not isinstance(attribute, VersionAttribute)


def all_entity_types() -> list[type[Entity]]:
    return [kind for table in (OWN, *declared_tables) for kind in table.entity_types]


def kept_types() -> list[type[Entity]]:
    """Those that may have entries in our table, since only we write their rows."""
    return [kind for kind in all_entity_types() if kind.key.table.sole_writer]


def new_life() -> str:
    return secrets.token_hex(8)


def new_values(entity: Entity) -> dict[str, Any]:
    """What `create` stores: the given values and the automatic times."""
    given, attributes = entity.attribute_values, entity.own_attributes()
    stored = [name for name, it in attributes.items() if entity.has(it)] if entity._item else []
    values = {name: given[name] for name in (*given, *stored) if name in attributes}
    for name, auto in automatic(type(entity)).items():
        if auto == "updated" or values.get(name) is None:
            values[name] = datetime.now(UTC)
    return values


@cache
def automatic(entity_type: type[Entity]) -> dict[str, str]:
    attributes = entity_type.own_attributes().items()
    return {name: it.auto for name, it in attributes if isinstance(it, Timestamp) and it.auto}


def version_of(entity: Entity) -> int | None:
    """The number to add 1 to, or `None` if there is none, or it holds another program's value."""
    if not entity.key.version:
        return None
    digits = entity._item.get(entity.key.version, {"N": "0"}).get("N", "")
    return int(digits) if digits.removeprefix("-").isdecimal() else None


def expiry_range(entity_type: type[Entity]) -> tuple[int, int]:
    """The first and last times that make a row expired now."""
    now = int(time.time())
    return (1 if entity_type.key.table.ours else now - _OLDEST_EXPIRY), now


def has_expired(entity: Entity) -> bool:
    """DynamoDB may take days to delete such a row, but it is gone from this moment."""
    if not (entity._ttl and (moment := entity._item.get(entity._ttl, {}).get("N"))):
        return False
    first, last = expiry_range(type(entity))
    return first <= Decimal(moment) <= last


def unchanged(entity: Entity, names: Iterable[str]) -> Condition:
    if not entity._item:
        raise TypeError(f"This {entity.noun()} was not read. Use one that get or create returned.")
    key, attributes, item = entity.key, entity.get_attributes(), entity._item
    holders = [holder for name in names for holder in key.holders(name, attributes[name])]
    return AsStored({name: item.get(name) for name in holders or [key.table.pk]})


def differ(one: Entity, other: Entity, names: Iterable[str]) -> bool:
    pairs = (
        (one._view.get(it), other._view.get(it)) for it, _ in map(one._readers.__getitem__, names)
    )
    return any(a != b and canonical(a) != canonical(b) for a, b in pairs)


def _faults(entity_type: type[Entity], values: Mapping[str, Any]) -> dict[str, str]:
    attributes, faults = entity_type.own_attributes(), {}
    for name, value in values.items():
        if name not in attributes:
            raise TypeError(f"{entity_type.__name__} has no attribute {name!r} that can be set.")
        if isinstance(attribute := attributes[name], Field):
            try:
                attribute.validate(value)
            except Invalid as error:
                faults[name] = str(error)
    return faults


def _as_declared(attribute: Attribute[Any], value: Any) -> Any:
    if isinstance(attribute, Field):
        return attribute.coerce(value)
    # PynamoDB does this on assignment, which entities go without.
    if isinstance(value, dict) and isinstance(attribute, MapAttribute):
        return type(attribute)(**value)
    return value


@cache
def _with_defaults(entity_type: type[Entity]) -> list[str]:
    """The attributes that a new entity has even if it is not given them."""
    # In our table that includes an empty map or list, which may be filled before it is stored.
    ours = not hasattr(entity_type, "key") or entity_type.key.table.ours
    return [
        name
        for name, it in entity_type.own_attributes().items()
        if it.default_for_new is not None
        or not isinstance(it, Field)
        or (ours and callable(it.default))
    ]


def missing(entity_type: type[Entity], values: Mapping[str, Any]) -> dict[str, Any]:
    """The empty value of each required attribute that has no value here."""
    return {name: it.empty for name, it in _required(entity_type) if name not in values}


@cache
def _required(entity_type: type[Entity]) -> list[tuple[str, Field[Any]]]:
    attributes = entity_type.own_attributes().items()
    return [(name, it) for name, it in attributes if isinstance(it, Field) and it.required]


def _new_value(attribute: Attribute[Any]) -> Any:
    default = attribute.default if attribute.default_for_new is None else attribute.default_for_new
    return default() if callable(default) else default


def _read(attribute: Attribute[Any], stored: Stored | None) -> Any:
    """For PynamoDB's own attributes, what `Field.read` does."""
    try:
        if stored:
            return _as_declared(attribute, attribute.deserialize(attribute.get_value(stored)))
    except UNREADABLE:
        pass
    default = attribute.default
    return _as_declared(attribute, default() if callable(default) else default)


def unreadable(entity: Entity, names: Iterable[str] | None = None) -> Iterator[str]:
    """The attributes whose stored value is of another type, and so reads as missing."""
    attributes = entity.own_attributes()
    for name in attributes if names is None else names:
        attribute = attributes[name]
        stored = entity._view.get(attribute.attr_name)
        if isinstance(attribute, Field):
            yield from () if attribute.readable(stored) else (name,)
        elif stored and "NULL" not in stored:
            try:
                attribute.deserialize(attribute.get_value(stored))
            except UNREADABLE:
                yield name


def is_derived(item: Item) -> bool:
    """Whether a row of our table is an index entry or the record, which no backup needs."""
    return bool(item["PK"]["S"].startswith(DERIVED))


address_of = OWN.address_of


def key_item(address: Address) -> Item:
    return address.table.key_item(address)


def recognise(item: Item, table: Schema = OWN) -> Entity | None:
    """The entity in a stored row, whatever its type, or `None` for a row we don't know."""
    return next(filter(None, (kind.from_item(item) for kind in table.entity_types)), None)
