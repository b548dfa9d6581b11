"""The write to one entity's own row: its condition, and what a refusal of it means."""

import hashlib
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

from pynamodb.expressions.condition import Condition
from pynamodb.expressions.operand import Path
from pynamodb.expressions.update import Action, AddAction

from tablestock.table.errors import AlreadyExists, Conflict, Invalid, NotFound, Refused
from tablestock.table.schema.entities import (
    LIFE,
    AsStored,
    Entity,
    automatic,
    expiry_range,
    has_expired,
    missing,
    new_life,
    new_values,
    unchanged,
    unreadable,
    version_of,
)
from tablestock.table.schema.fields.documents import canonical
from tablestock.table.schema.keys import Changes, Ids, changed
from tablestock.table.schema.tables import OWN, Address, Item
from tablestock.table.writing.actions import applied, attribute_of
from tablestock.table.writing.sending import Kind

ABSENT = OWN.absent
PRESENT = OWN.present
_NOT_DELETING = AsStored({Entity.deleting.attr_name: None})
VERSION = "version"
# A life is this many characters from whatever created the row, and then random ones.
_ORIGIN_LENGTH = 12


@dataclass
class Write:
    kind: Kind
    entity_type: type[Entity]
    ids: Ids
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
    # A cascade lets go of a reference with it.
    for_delete: bool = False
    # A row from a backup: stored as it is, whether or not its parent has arrived yet.
    verbatim: bool = False
    # The values of the tenant for whom it is made. It tells nothing of another's rows.
    tenant: Mapping[str, Any] = field(default_factory=dict)
    token: str = ""

    def __post_init__(self) -> None:
        key = self.entity_type.key
        row = self.item or (self.seen._item if self.seen else None)
        self.address: Address = key.table.address_of(row) if row else key.address(*self.ids)
        # The planner holds any other write to `expects`, since it may work that one out anew.
        if self.kind == "Delete" and self.seen:
            self.condition &= unchanged(self.seen, self.expects)

    def changes(self, old: Entity | None) -> Changes:
        return self.entity_type.key.changes(old, self.values) if old and self.values else {}

    def result(self, old: Entity | None) -> Entity | None:
        """The entity after this write, as far as that can be known from `old`."""
        if self.kind == "Put":
            return self.entity_type.from_item(self.item)
        if self.kind == "Delete" or old is None:
            return None
        return old.from_item(changed(old._item, self.changes(old)))

    def foreseen(self, old: Entity | None) -> Entity | None:
        """As `result`, with what the actions will do, and the next version."""
        if self.kind != "Update":
            return self.result(old)
        if old is None and not self.creates:
            return None
        key = self.entity_type.key
        item = applied(self.actions, old._item if old else key.table.key_item(self.address))
        item = changed(item, self.changes(old))
        if key.version and (version := version_of(old) if old else 0) is not None:
            item[key.version] = {"N": str(version + 1)}
        return self.entity_type.from_item(item)

    def then(self, update: "Write") -> "Write | None":
        """Both as one write, if `update` only sets values on the entity that this one gives."""
        given = None if self.actions else self.foreseen(self.seen)
        if not (given and update.seen and given._item == update.seen._item):
            return None
        if self.kind == "Put":
            return replace(self, item=changed(self.item, update.changes(given)))
        expects = [*self.expects, *update.expects]
        return replace(self, values={**self.values, **update.values}, expects=expects)

    def refusal(self, row: Item | None) -> Refused:
        current = self.entity_type.from_item(row) if row else None
        if current and (has_expired(current) or not belongs(current, self.tenant)):
            current = None
        if self.kind == "Put" and self.seen is None:
            error = AlreadyExists(self.entity_type, self.ids, current)
            error.repeated = bool(current and self._made(current))
            return error
        if current is None:
            return NotFound(self.entity_type, self.ids)
        if current.deleting and self.kind != "Delete":
            return NotFound(self.entity_type, self.ids, reason="is being deleted")
        if self.kind == "ConditionCheck" or (self.seen and self.seen._item == row):
            return Conflict(self.entity_type, self.ids, current, "does not meet the condition")
        return Conflict(self.entity_type, self.ids, current)

    def _made(self, current: Entity) -> bool:
        if current.key.table.ours:
            origin = self.item.get(LIFE, {}).get("S", "")[:_ORIGIN_LENGTH]
            return bool(origin and current.life.startswith(origin))
        # Their row has no place for a token, so a form that is sent again goes by its content.
        return bool(self.token) and canonical({"M": self.item}) == canonical({"M": current._item})


def belongs(entity: Entity, tenant: Mapping[str, Any]) -> bool:
    return all(getattr(entity, name, None) == value for name, value in tenant.items())


def live(entity_type: type[Entity], *, or_missing: bool = False) -> Condition:
    """That the row is of this type, and has neither expired nor begun to be deleted."""
    key = entity_type.key
    condition = key.present & _NOT_DELETING if key.table.sole_writer else key.present
    if entity_type._ttl:
        condition &= ~Path([entity_type._ttl]).between(*expiry_range(entity_type))
    return key.table.absent | condition if or_missing else condition


def creation(entity: Entity, token: str) -> Write:
    key, values = entity.key, new_values(entity)
    verbatim = entity.__dict__.get("verbatim", {})
    checked, attributes = missing(type(entity), values) | values, entity.own_attributes()
    if verbatim:
        checked = {n: it for n, it in checked.items() if attributes[n].attr_name not in verbatim}
    entity.check_values(checked)
    item = changed(key.new_item(entity, values), verbatim)
    key.check_new(entity, values, item)
    if key.table.ours:
        # One object created twice has two lives, or a form from the first would match the second.
        source = token or (new_life() if entity._item else entity.life)
        origin = hashlib.sha256(source.encode(errors="replace")).hexdigest()[:_ORIGIN_LENGTH]
        item[LIFE] = {"S": origin + secrets.token_hex(6)}
    return Write("Put", type(entity), entity.ids, key.table.absent, item=item, token=token)


def change(
    entity: Entity,
    condition: Condition,
    actions: Sequence[Action],
    values: Mapping[str, Any],
    expects: Sequence[str],
) -> Write:
    entity_type = type(entity)
    entity.check_values(values)
    _check_read_rightly(entity, actions, values)
    if VERSION in expects:
        expects = _locked(entity, [*values, *_targets(entity_type, actions)])
    return Write(
        "Update",
        entity_type,
        entity.ids,
        condition,
        actions,
        seen=entity,
        expects=["life", *expects],
        values={**automatic_values(entity_type), **values},
        blind=bool(actions),
    )


def deletion(entity: Entity) -> Write:
    expects = ["life", *_locked(entity, [*entity.own_attributes(), "link_count"])]
    return Write(
        "Delete", type(entity), entity.ids, entity.key.present, seen=entity, expects=expects
    )


def _locked(entity: Entity, replaced: Sequence[str]) -> list[str]:
    """What shows that nobody has written the row. Another program may leave its version alone."""
    if not entity._item:
        raise TypeError(f"This {entity.noun()} was not read. Use one that get or create returned.")
    if entity.key.table.ours and version_of(entity):
        return [VERSION, *replaced]
    return [VERSION, *replaced, *entity.own_attributes()]


def _targets(entity_type: type[Entity], actions: Sequence[Action]) -> list[str]:
    if not actions:
        return []
    stored, attributes = set(map(attribute_of, actions)), entity_type.own_attributes().items()
    return [name for name, attribute in attributes if attribute.attr_name in stored]


def _check_read_rightly(
    entity: Entity, actions: Sequence[Action], values: Mapping[str, Any]
) -> None:
    added = _targets(type(entity), [it for it in actions if isinstance(it, AddAction)])
    faults = {
        name: f"The stored {name} is not of the declared type, so it was not read and is not "
        "overwritten. Correct the declaration, or the row, for example on its edit page."
        for name in unreadable(entity, [*(values.keys() - entity._seen_raw), *added])
    }
    if faults:
        raise Invalid.of(faults)


def refuse_key_actions(entity_type: type[Entity], actions: Sequence[Action]) -> None:
    if entity_type.key.followed:
        for name in entity_type.key.followed.intersection(_targets(entity_type, actions)):
            raise TypeError(f"A key holds {name}. Read the entity, and pass {name} as a keyword.")


def setting(changes: Changes) -> list[Action]:
    # Not the attribute's own `set`, which skips `serialize` for lists and maps.
    paths = ((Path([name]), stored) for name, stored in changes.items())
    return [path.remove() if stored is None else path.set(stored) for path, stored in paths]


def automatic_values(entity_type: type[Entity]) -> dict[str, datetime]:
    found = automatic(entity_type).items()
    return {name: datetime.now(UTC) for name, auto in found if auto == "updated"}
