"""Unique values: the conditions on their entries, and finding out who holds one."""

from contextlib import suppress

from pynamodb.expressions.condition import Condition
from pynamodb.expressions.operand import Path

from tablestock.table.errors import AlreadyExists
from tablestock.table.faults import ConditionFailed
from tablestock.table.schema.entities import Entity, Item, address_of
from tablestock.table.schema.indexes import Index, owner_of
from tablestock.table.schema.indexes.index import OWNER_PK, OWNER_SK
from tablestock.table.transport import rows
from tablestock.table.writing.effects import Claim
from tablestock.table.writing.sending import Request, send
from tablestock.table.writing.writes import ABSENT, unchanged


def free_or_held_by(entry: Item) -> Condition:
    held = (Path([OWNER_PK]) == entry[OWNER_PK]) & (Path([OWNER_SK]) == entry[OWNER_SK])
    free: Condition = ABSENT | held
    return free


def holder(index: Index, entry: Item) -> Entity | None:
    """The entity that a stored entry points to, if that still has the value."""
    return _holding(index, entry, _owner(index, entry))


def _owner(index: Index, entry: Item) -> Entity | None:
    row = rows.get(owner_of(entry))
    return index.entity_type.from_item(row) if row else None


def _holding(index: Index, entry: Item, owner: Entity | None) -> Entity | None:
    return owner if address_of(entry) in index.entries(owner) else None


def free_unless_held(index: Index, entry: Item) -> Entity | None:
    """As `holder`, but it removes an entry that another program's write has left behind."""
    owner = _owner(index, entry)
    if _holding(index, entry, owner):
        return owner
    as_read = unchanged(owner, ["pk", *index.names]) if owner else ABSENT
    # If either row has changed, the caller's next try finds out how.
    with suppress(ConditionFailed):
        send(
            [
                Request("ConditionCheck", owner_of(entry), as_read),
                Request("Delete", address_of(entry), free_or_held_by(entry)),
            ]
        )
    return None


def described(claim: Claim) -> str:
    values = [(name, getattr(claim.entity, name)) for name in claim.unique.fields]
    return " and ".join(f"the {name.replace('_', ' ')} “{value}”" for name, value in values)


def taken(claim: Claim) -> AlreadyExists:
    entity, what = claim.entity, described(claim)
    error = AlreadyExists(type(entity), entity.ids, reason=f"cannot have {what}: it is taken")
    error.fields = dict.fromkeys(claim.unique.fields, f"Another {entity.noun()} has {what}.")
    return error
