"""The one PynamoDB model that every entity extends."""

from __future__ import annotations

import re
import secrets
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from typing import Any, ClassVar, NoReturn, Self, dataclass_transform

from pynamodb.attributes import Attribute, MapAttribute, UnicodeAttribute, VersionAttribute
from pynamodb.exceptions import AttributeDeserializationError
from pynamodb.expressions.condition import Condition
from pynamodb.expressions.operand import Path
from pynamodb.indexes import AllProjection, GlobalSecondaryIndex
from pynamodb.models import Model
from ulid import ULID

from tablestock.table.errors import Invalid
from tablestock.table.schema.fields import Field, Flag, Integer
from tablestock.table.schema.keys import DERIVED, Address, ChildKey, Key

Item = dict[str, dict[str, Any]]

INDEX = "GSI1"
TTL_ATTRIBUTE = "expires_at"
# Our bookkeeping is prefixed, so that it never meets another program's attributes.
LIFE = "ts_life"
WRITE_ID = "ts_write"

_OTHER_TYPE = (AttributeDeserializationError, ValueError, OverflowError)

entity_types: list[type[Entity]] = []


class _Index(GlobalSecondaryIndex["Entity"]):
    class Meta:
        index_name = INDEX
        projection = AllProjection()

    gsi1 = UnicodeAttribute(hash_key=True, attr_name=INDEX)
    sk = UnicodeAttribute(range_key=True, attr_name="SK")


@dataclass_transform(kw_only_default=True, eq_default=False)
class _TypedModel(Model):
    """Tells type checkers that annotated attributes are the constructor's keywords."""


class Entity(_TypedModel):
    """A row of the table. Declare `key` and attributes; read and write through a repository."""

    key: ClassVar[Key]
    # Left out of the table browser.
    never_shown: ClassVar[bool] = False
    # Left out of backups.
    transient: ClassVar[bool] = False

    id: str = ""
    parent_id: str = ""

    pk = UnicodeAttribute(hash_key=True, attr_name="PK")
    sk = UnicodeAttribute(range_key=True, attr_name="SK")
    gsi1 = UnicodeAttribute(null=True, attr_name=INDEX)
    gsi1_index = _Index()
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
        if hasattr(cls, "key"):
            entity_types.append(cls)

    def __init__(self, *, id: str = "", parent_id: str = "", **values: Any) -> None:
        if _faults(type(self), values):
            # Then what was left out is named as well.
            left_out = {name: _new_value(each) for name, each in self.own_attributes().items()}
            self.check_values(left_out | values)
        self.id = id or (str(ULID()) if hasattr(self, "key") and self.key.auto_id else id)
        self.parent_id = parent_id
        self._item: Item = {}
        # Not PynamoDB's constructor, which is slow over the defaults.
        self.attribute_values = {
            name: _as_declared(each, values[name] if name in values else _new_value(each))
            for name, each in self.get_attributes().items()
        }
        self.life = new_life()

    def __str__(self) -> str:
        return getattr(self, "name", "") or self.id

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {' '.join(self.ids)} v{self.version}>"

    @classmethod
    def noun(cls) -> str:
        """What messages call this type: `BookCopy` is "book copy"."""
        return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", cls.__name__).lower()

    @property
    def ids(self) -> tuple[str, ...]:
        return (self.parent_id, self.id) if isinstance(self.key, ChildKey) else (self.id,)

    @property
    def row_key(self) -> Address:
        return self.key.address(*self.ids)

    @property
    def in_backups(self) -> bool:
        return not self.transient

    @property
    def stamp(self) -> str:
        """Differs after any write, and after deleting and creating again. Forms carry it."""
        return f"{self.life}:{self.version}"

    def same_life(self, stamp: str) -> bool:
        return stamp.rpartition(":")[0] == self.life

    def has(self, attribute: Attribute[Any]) -> bool:
        """Whether the stored row has the attribute, rather than reading as its default."""
        return attribute.attr_name in self._item

    def unchanged(self, *attributes: Attribute[Any]) -> Condition:
        """The condition that these attributes are stored exactly as when this was read."""
        if not self._item:
            raise TypeError(
                f"This {self.noun()} was not read. Use one that get or create returned."
            )
        condition: Any = None
        for attribute in attributes:
            path, stored = Path([attribute.attr_name]), self._item.get(attribute.attr_name)
            condition &= path.does_not_exist() if stored is None else path == stored
        assert isinstance(condition, Condition)
        return condition

    @classmethod
    @cache
    def own_attributes(cls) -> Mapping[str, Attribute[Any]]:
        """The attributes that subclasses declare, in the order of their declaration."""
        return {
            name: attribute
            for base in reversed(cls.__mro__)
            for name, attribute in vars(base).items()
            if base is not Entity and isinstance(attribute, Attribute)
        }

    @classmethod
    def check_values(cls, values: Mapping[str, Any]) -> None:
        if faults := _faults(cls, values):
            raise Invalid.of(faults)

    @classmethod
    def from_item(cls, item: Item) -> Self | None:
        """The entity in a stored row, or `None` if the key is another type's."""
        ids = cls.key.parse(address_of(item))
        if ids is None:
            return None
        entity = cls.__new__(cls)
        entity.id = ids[-1]
        entity.parent_id = ids[0] if len(ids) > 1 else ""
        entity._item = item
        return entity

    @cached_property
    def attribute_values(self) -> dict[str, Any]:  # type: ignore[override]
        """Read from the row when first needed, which for most rows just written is never."""
        attributes = self.get_attributes().items()
        return {name: _as_declared(each, _read(each, self._item)) for name, each in attributes}

    @classmethod
    def _get_connection(cls) -> NoReturn:
        # Every PynamoDB call starts here, and most of them can lose an update or a row.
        raise TypeError(f"Read and write {cls.__name__} through a repository or a transaction.")


def new_life() -> str:
    return secrets.token_hex(8)


def _faults(entity_type: type[Entity], values: Mapping[str, Any]) -> dict[str, str]:
    attributes, faults = entity_type.get_attributes(), {}
    for name, value in values.items():
        if name not in attributes or name in Entity.get_attributes():
            raise TypeError(f"{entity_type.__name__} has no attribute {name!r} that can be set.")
        if isinstance(attribute := attributes[name], Field):
            try:
                attribute.validate(value)
            except Invalid as error:
                faults[name] = str(error)
    return faults


def _as_declared(attribute: Attribute[Any], value: Any) -> Any:
    # PynamoDB does this on assignment, which entities go without.
    if isinstance(value, dict) and isinstance(attribute, MapAttribute):
        return type(attribute)(**value)
    return value


def _new_value(attribute: Attribute[Any]) -> Any:
    default = attribute.default if attribute.default_for_new is None else attribute.default_for_new
    return default() if callable(default) else default


def _read(attribute: Attribute[Any], item: Item) -> Any:
    if stored := item.get(attribute.attr_name):
        # Not `suppress`, which would cost more than the reading does.
        try:
            return attribute.deserialize(attribute.get_value(stored))
        except _OTHER_TYPE:
            # A value of another type reads as missing. It stays stored until it is edited.
            pass
    return attribute.default() if callable(attribute.default) else attribute.default


def unreadable(entity: Entity) -> Iterator[str]:
    """The attributes whose stored value is of another type, and so reads as missing."""
    for name, attribute in entity.own_attributes().items():
        stored = entity._item.get(attribute.attr_name)
        try:
            if stored and "NULL" not in stored:
                attribute.deserialize(attribute.get_value(stored))
        except _OTHER_TYPE:
            yield name


def is_derived(item: Item) -> bool:
    """Whether a row is an index entry or the upgrade's record, which no backup needs."""
    return bool(item["PK"]["S"].startswith(DERIVED))


def address_of(item: Item) -> Address:
    return Address(item["PK"]["S"], item["SK"]["S"])


def key_item(address: Address) -> Item:
    return {"PK": {"S": address.pk}, "SK": {"S": address.sk}}


def recognise(item: Item) -> Entity | None:
    """The entity in a stored row, whatever its type, or `None` for a row we don't know."""
    return next(filter(None, (kind.from_item(item) for kind in entity_types)), None)
