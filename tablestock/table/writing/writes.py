"""The write to one entity's own row: its condition, and what a refusal of it means."""

import hashlib
import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from typing import Any

from pynamodb.attributes import Attribute
from pynamodb.expressions.condition import Condition
from pynamodb.expressions.operand import Path
from pynamodb.expressions.update import Action

from tablestock.table.errors import AlreadyExists, Conflict, Invalid, NotFound, Refused
from tablestock.table.schema.entities import INDEX, LIFE, Entity, Item, key_item, new_life
from tablestock.table.schema.fields import Timestamp
from tablestock.table.schema.keys import Address, ChildKey, LinkKey, check_new_id
from tablestock.table.writing.actions import applied
from tablestock.table.writing.sending import Kind

ABSENT = Entity.pk.does_not_exist()
PRESENT = Entity.pk.exists()
NOT_DELETING = Entity.deleting.does_not_exist()
LIVE = PRESENT & NOT_DELETING
VERSION = "version"
# A life is this many characters from whatever created the row, and then random ones.
_ORIGIN_LENGTH = 12


@dataclass
class Write:
    kind: Kind
    entity_type: type[Entity]
    ids: tuple[str, ...]
    condition: Condition
    actions: Sequence[Action] = ()
    item: Item = field(default_factory=dict)
    # The entity as the writer read it, and the attributes that must still be as they were then.
    seen: Entity | None = None
    expects: Sequence[str] = ()
    # The attributes that an update sets to known values.
    values: Mapping[str, Any] = field(default_factory=dict)
    # Some action's result depends on what is stored, so a repeat would apply it twice.
    blind: bool = False
    # An update that makes the row if it is missing.
    creates: bool = False
    # A row from a backup: stored as it is, whether or not its parent has arrived yet.
    verbatim: bool = False

    def __post_init__(self) -> None:
        self.address: Address = self.entity_type.key.address(*self.ids)
        if self.seen is not None and self.expects:
            self.condition &= unchanged(self.seen, self.expects)

    def result(self, old: Entity | None) -> Entity | None:
        """The entity after this write, as far as that can be known from `old`."""
        if self.kind == "Put":
            return self.entity_type.from_item(self.item)
        if self.kind == "Delete" or old is None:
            return None
        return old.from_item(_with_values(dict(old._item), self.entity_type, self.values))

    def foreseen(self, old: Entity | None) -> Entity | None:
        """As `result`, with what the actions will do, and the next version."""
        if self.kind != "Update":
            return self.result(old)
        if old is None and not self.creates:
            return None
        item = applied(self.actions, old._item if old else key_item(self.address))
        item[VERSION] = {"N": str(old.version + 1 if old else 1)}
        return self.entity_type.from_item(item)

    def refusal(self, row: Item | None) -> Refused:
        current = self.entity_type.from_item(row) if row else None
        if self.kind == "Put" and self.seen is None:
            error = AlreadyExists(self.entity_type, self.ids, current)
            origin = self.item.get(LIFE, {}).get("S", "")[:_ORIGIN_LENGTH]
            error.repeated = bool(current and origin and current.life.startswith(origin))
            return error
        if current is None:
            return NotFound(self.entity_type, self.ids)
        if current.deleting and self.kind != "Delete":
            return NotFound(self.entity_type, self.ids, reason="is being deleted")
        if self.kind == "ConditionCheck" or (self.seen and self.seen._item == row):
            return Conflict(self.entity_type, self.ids, current, "does not meet the condition")
        return Conflict(self.entity_type, self.ids, current)


def unchanged(entity: Entity, names: Iterable[str]) -> Condition:
    attributes = entity.get_attributes()
    return entity.unchanged(*(attributes[name] for name in names))


def differ(one: Entity, other: Entity, names: Iterable[str]) -> bool:
    stored = (one.get_attributes()[name].attr_name for name in names)
    return any(one._item.get(name) != other._item.get(name) for name in stored)


def creation(entity: Entity, token: str) -> Write:
    entity_type = type(entity)
    if not isinstance(entity.key, LinkKey):
        check_new_id(entity.id)
    values = {name: entity.attribute_values.get(name) for name in entity.own_attributes()}
    for name, auto in _automatic(entity_type).items():
        if auto == "updated" or values[name] is None:
            values[name] = datetime.now(UTC)
    entity.check_values(values)
    # Creating one object twice gives two lives, or a form from the first would match the second.
    source = token or (new_life() if entity.has(Entity.pk) else entity.life)
    origin = hashlib.sha256(source.encode(errors="replace")).hexdigest()[:_ORIGIN_LENGTH]
    item = key_item(entity.row_key) | {"ID": {"S": entity.id}, VERSION: {"N": "1"}}
    item[LIFE] = {"S": origin + secrets.token_hex(6)}
    if index_key := entity.key.index_key(entity):
        item[INDEX] = {"S": index_key}
    return Write(
        "Put", entity_type, entity.ids, ABSENT, item=_with_values(item, entity_type, values)
    )


def change(
    entity: Entity,
    condition: Condition,
    actions: Sequence[Action],
    values: Mapping[str, Any],
    expects: Sequence[str],
) -> Write:
    entity_type = type(entity)
    entity.check_values(values)
    values = {**automatic_values(entity_type), **values}
    changes = [*actions, *setting(entity_type, entity.id, values)]
    if entity.has(Entity.version) and not entity.version:
        # Another program's `version` that is no number cannot be added to.
        expects = [*expects, VERSION]
    expects = list(dict.fromkeys(["life", *expects]))
    return Write(
        "Update",
        entity_type,
        entity.ids,
        condition,
        changes,
        seen=entity,
        expects=expects,
        values=values,
        blind=bool(actions),
    )


def deletion(entity: Entity) -> Write:
    return Write(
        "Delete", type(entity), entity.ids, PRESENT, seen=entity, expects=(VERSION, "life")
    )


def setting(entity_type: type[Entity], id: str, values: Mapping[str, Any]) -> list[Action]:
    attributes, key = entity_type.get_attributes(), entity_type.key
    actions: list[Action] = []
    # Not the attribute's own `set`, which skips `serialize` for lists and maps.
    stored = _with_values({}, entity_type, values)
    for name in (attributes[name].attr_name for name in values):
        actions.append(Path([name]).set(stored[name]) if name in stored else Path([name]).remove())
    if isinstance(key, ChildKey) and key.grouped_by in values:
        actions.append(Entity.gsi1.set(key.group_key(values[key.grouped_by], id)))
    return actions


def automatic_values(entity_type: type[Entity]) -> dict[str, datetime]:
    automatic = _automatic(entity_type).items()
    return {name: datetime.now(UTC) for name, auto in automatic if auto == "updated"}


@cache
def _automatic(entity_type: type[Entity]) -> dict[str, str]:
    attributes = entity_type.own_attributes().items()
    return {name: it.auto for name, it in attributes if isinstance(it, Timestamp) and it.auto}


def _with_values(item: Item, entity_type: type[Entity], values: Mapping[str, Any]) -> Item:
    attributes: Mapping[str, Attribute[Any]] = entity_type.get_attributes()
    for name, value in values.items():
        attribute = attributes[name]
        stored = None if value is None else attribute.serialize(value)
        if stored is not None:
            item[attribute.attr_name] = {attribute.attr_type: stored}
        elif attribute.null:
            item.pop(attribute.attr_name, None)
        else:
            raise Invalid.of({name: f"A {entity_type.noun()} needs a value for {name}."})
    return item
