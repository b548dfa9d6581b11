"""Unique values: the conditions on their entries, and finding out who holds one."""

from collections.abc import Iterable
from contextlib import suppress

from pynamodb.expressions.condition import Condition
from pynamodb.expressions.operand import Path

from tablestock.table.errors import AlreadyExists
from tablestock.table.faults import ConditionFailed
from tablestock.table.schema.entities import Entity, address_of, has_expired, unchanged
from tablestock.table.schema.fields.field import is_secret
from tablestock.table.schema.indexes import Index
from tablestock.table.schema.indexes.index import OWNER_PK, OWNER_SK
from tablestock.table.schema.tables import Item
from tablestock.table.transport import rows
from tablestock.table.writing.effects import Claim
from tablestock.table.writing.sending import Request, send
from tablestock.table.writing.writes import ABSENT


def free_or_held_by(entry: Item) -> Condition:
    held = (Path([OWNER_PK]) == entry[OWNER_PK]) & (Path([OWNER_SK]) == entry[OWNER_SK])
    free: Condition = ABSENT | held
    return free


def as_read(entity: Entity, names: Iterable[str]) -> Condition:
    """That an entity's row is still there, with these attributes as they were."""
    condition: Condition = entity.key.present & unchanged(entity, sorted(names))
    return condition


def holder(index: Index, entry: Item) -> Entity | None:
    """The entity that a stored entry points to, if that still has the value."""
    return _holding(index, entry, _owner(index, entry))


def _owner(index: Index, entry: Item) -> Entity | None:
    row = rows.get(index.owner_of(entry))
    return index.entity_type.from_item(row) if row else None


def _holding(index: Index, entry: Item, owner: Entity | None) -> Entity | None:
    holds = owner and not has_expired(owner) and address_of(entry) in index.entries(owner)
    return owner if holds else None


def free_unless_held(index: Index, entry: Item) -> Entity | None:
    """As `holder`, but it removes an entry whose owner has expired or no longer gives it."""
    owner = _owner(index, entry)
    if _holding(index, entry, owner):
        return owner
    at = index.owner_of(entry)
    # If either row has changed, the caller's next try finds out how.
    with suppress(ConditionFailed):
        send(
            [
                Request(
                    "ConditionCheck",
                    at,
                    as_read(owner, index.names) if owner else ~index.entity_type.key.present,
                ),
                Request("Delete", address_of(entry), free_or_held_by(entry)),
            ]
        )
    return None


def described(claim: Claim) -> str:
    return " and ".join(_shown(claim.entity, name) for name in claim.unique.fields)


def _shown(entity: Entity, name: str) -> str:
    attribute, called = entity.own_attributes().get(name), name.replace("_", " ")
    secret = attribute is not None and is_secret(attribute)
    return f"that {called}" if secret else f"the {called} “{getattr(entity, name)}”"


def taken(claim: Claim) -> AlreadyExists:
    entity, what = claim.entity, described(claim)
    error = AlreadyExists(type(entity), entity.ids, reason=f"cannot have {what}: it is taken")
    error.fields = dict.fromkeys(claim.unique.fields, f"Another {entity.noun()} has {what}.")
    return error
