"""The rows that depend on an entity: its children, its referrers and the links to it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, cast

from tablestock.table.errors import InUse, Invalid
from tablestock.table.reading.lookups import through
from tablestock.table.schema.declarations import rules
from tablestock.table.schema.entities import (
    Entity,
    address_of,
    differ,
    entity_types,
    has_expired,
    recognise,
)
from tablestock.table.schema.indexes import Referrers, of_kind, pointing_at
from tablestock.table.schema.keys import LinkKey
from tablestock.table.transport import rows
from tablestock.table.upgrading import record
from tablestock.table.writing.effects import effects_of
from tablestock.table.writing.transactions import has_children
from tablestock.table.writing.writes import Write, change, deletion

# Whether a delete has reached an entity already.
Reached = Callable[[Entity], bool]


class Dependant(NamedTuple):
    entity: Entity
    # What it refers to its owner by. A child has none.
    reference: Referrers | None = None

    @property
    def stays(self) -> bool:
        return self.reference is not None and self.reference.on_delete == "clear"

    def write(self) -> Write:
        """What becomes of it when its owner goes."""
        if self.reference and self.stays:
            name = self.reference.attribute
            write = change(self.entity, self.entity.key.present, (), {name: ""}, [name])
            write.for_delete = True
            return write
        return deletion(self.entity)

    def read_again(self) -> "Dependant | None":
        """As it is now, unless it is gone or has moved to another owner."""
        row = rows.get(self.entity.row_key)
        now = self.entity.from_item(row) if row else None
        if now is None or (self.reference and differ(self.entity, now, [self.reference.attribute])):
            return None
        return Dependant(now, self.reference)


def can_have_dependants(entity_type: type[Entity]) -> bool:
    return has_children(entity_type) or bool(pointing_at(entity_type))


def types_going_with(entity_type: type[Entity]) -> list[type[Entity]]:
    """The types that deleting one of this type can delete directly."""
    keys = ((other, other.key) for other in entity_types)
    children = [other for other, key in keys if key.parent is entity_type and not key.protect]
    referrers = [it.entity_type for it in pointing_at(entity_type) if it.on_delete == "cascade"]
    return list(dict.fromkeys([*children, *referrers]))


def branches(owner: Entity) -> Iterator[Dependant]:
    """What goes with an owner, and can have dependants of its own."""
    return _referrers(owner, _is_branch)


def leaves(owner: Entity) -> Iterator[Dependant]:
    """The rest of what goes with an owner, and what lets go of it."""
    yield from _referrers(owner, lambda it: it.on_delete != "protect" and not _is_branch(it))
    yield from (Dependant(child) for child in _children(owner) if isinstance(child, Entity))


def _is_branch(index: Referrers) -> bool:
    return index.on_delete == "cascade" and can_have_dependants(index.entity_type)


def check_unprotected(owner: Entity, reached: Reached) -> None:
    """Raises `InUse` if something keeps this one entity from being deleted."""
    record.refuse_unknown_referrers(owner)
    for index in pointing_at(type(owner)):
        if index.is_link:
            _check_unlinked(owner, index)
        else:
            record.require(index)
    for referrer, _ in _referrers(owner, lambda it: it.on_delete == "protect" and not it.is_link):
        if not (reached(referrer) and _goes_with(owner, referrer)):
            raise _in_use(owner, f"the {referrer.noun()} “{referrer}”")
    for found in _referrers(owner, _has_rule_to_clear):
        try:
            effects_of(found.write(), found.entity)
        except Invalid as error:
            what = f"the {found.entity.noun()} “{found.entity}”, which needs it ({error})"
            raise _in_use(owner, what) from None
    for child in _children(owner):
        if isinstance(child, str):
            raise _in_use(owner, f"a row that another program wrote ({child})")
        if child.key.protect and not has_expired(child):
            raise _in_use(owner, f"the {child.noun()} “{child.id}”")


def _in_use(owner: Entity, what: str) -> InUse:
    return InUse(type(owner), owner.ids, owner, f"still has {what}")


def _has_rule_to_clear(index: Referrers) -> bool:
    ruled = any(index.attribute in rule.names for rule in rules(index.entity_type))
    return ruled and index.on_delete == "clear"


def _goes_with(entity: Entity, ancestor: Entity) -> bool:
    """A request that protects its accepted answer must not keep itself from being deleted."""
    seen, waiting = set(), [entity]
    while waiting:
        below = waiting.pop()
        for index in of_kind(type(below), Referrers):
            if index.on_delete != "cascade" or not (id := getattr(below, index.attribute)):
                continue
            if (at := index.target.key.address(id)) == ancestor.row_key:
                return True
            if at not in seen and (row := rows.get(at)):
                seen.add(at)
                waiting += filter(None, [index.target.from_item(row)])
    return False


def _referrers(owner: Entity, wanted: Callable[[Referrers], bool]) -> Iterator[Dependant]:
    for index in filter(wanted, pointing_at(type(owner))):
        # `check_unprotected` has asked whether it is built, while the delete could still stop.
        for referrer in through(index, *owner.ids, built=False):
            # It and its own children go in any case.
            own = referrer.row_key == owner.row_key or _is_child(referrer, owner)
            if not own:
                yield Dependant(referrer, index)


def _is_child(entity: Entity, owner: Entity) -> bool:
    return entity.key.parent is type(owner) and entity.parent_id == owner.id


def _check_unlinked(owner: Entity, index: Referrers) -> None:
    for link in links_to(owner, index):
        raise _in_use(owner, f"the {link.noun()} of “{link.parent_id}”")
    # Links from before their entries are known only to GSI1, which lags, and to the count.
    if owner.link_count > 0 and not record.is_upgraded(index):
        raise _in_use(owner, "a link to it, or else needs the command upgrade_table")


def links_to(target: Entity, index: Referrers) -> Iterator[Entity]:
    """The links that exist, some of them twice. Only GSI1 knows another program's."""
    yield from through(index, target.id, built=False)
    key = cast(LinkKey, index.entity_type.key)
    source = rows.Source(key.target_key(target.id), True, fixed=(key.sort_key(target.id),))
    after = None
    while True:
        listed, after = source.read(rows.MAX_BATCH_GET, after)
        # GSI1 may still show links that are gone.
        stored = rows.get_many(map(address_of, listed)).values()
        yield from filter(None, map(index.entity_type.from_item, stored))
        if after is None:
            return


def _children(parent: Entity) -> Iterator[Entity | str]:
    """With the sort key in place of a row that is of no declared type."""
    for item in rows.Source(parent.row_key.pk) if has_children(type(parent)) else ():
        if address_of(item) != parent.row_key:
            yield recognise(item) or address_of(item).sk
