"""The rows that depend on an entity: its children, its referrers and the links to it."""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple, cast

from tablestock.table.errors import InUse
from tablestock.table.reading.lookups import through
from tablestock.table.schema.entities import Entity, address_of, entity_types, recognise
from tablestock.table.schema.indexes import Referrers, pointing_at
from tablestock.table.schema.keys import Address, ChildKey, LinkKey
from tablestock.table.transport import rows
from tablestock.table.upgrading.record import is_upgraded
from tablestock.table.writing.transactions import has_children


class Dependant(NamedTuple):
    entity: Entity
    # Whether the entity, read again, still depends on its owner.
    belongs: Callable[[Entity], bool]


def can_have_dependants(entity_type: type[Entity]) -> bool:
    return has_children(entity_type) or bool(pointing_at(entity_type))


def types_going_with(entity_type: type[Entity]) -> list[type[Entity]]:
    """The types that deleting one of this type can delete directly."""
    children = [
        other
        for other in entity_types
        if isinstance(key := other.key, ChildKey) and key.parent is entity_type and not key.protect
    ]
    referrers = [
        index.entity_type for index in pointing_at(entity_type) if index.on_delete == "cascade"
    ]
    return list(dict.fromkeys([*children, *referrers]))


def going_with(owner: Entity, spared: Collection[Address]) -> Iterator[Dependant]:
    """What deleting `owner` deletes directly. Raises `InUse` on reaching what protects it."""
    for index in pointing_at(type(owner)):
        yield from _referrers(owner, index, spared)
    if has_children(type(owner)):
        yield from (Dependant(child, lambda _: True) for child in _children(owner))


def _in_use(entity: Entity, what: str) -> InUse:
    return InUse(type(entity), entity.ids, entity, f"still has {what}")


def _referrers(owner: Entity, index: Referrers, spared: Collection[Address]) -> Iterator[Dependant]:
    if index.is_link:
        for link in links_to(owner, index):
            raise _in_use(owner, f"the {link.noun()} of “{link.parent_id}”")
        # Links from before their entries are known only to GSI1, which lags, and to the count.
        if owner.link_count > 0 and not is_upgraded(index):
            raise _in_use(owner, "a link to it, or else needs the command upgrade_table")
        return
    for referrer in through(index, owner.id):
        # Its own children go with it in any case.
        if referrer.row_key in spared or referrer.row_key.pk == owner.row_key.pk:
            continue
        if index.on_delete == "protect":
            raise _in_use(owner, f"the {referrer.noun()} “{referrer}”")
        yield Dependant(referrer, lambda now: getattr(now, index.attribute) == owner.id)


def links_to(target: Entity, index: Referrers) -> Iterator[Entity]:
    """The links that exist, some of them twice. Only GSI1 knows another program's."""
    yield from through(index, target.id, built=False)
    key = cast(LinkKey, index.entity_type.key)
    source = rows.Source(key.target_key(target.id), True, sk_equals=key.sort_key(target.id))
    after = None
    while True:
        listed, after = source.read(rows.MAX_BATCH_GET, after)
        # GSI1 may still show links that are gone.
        stored = rows.get_many(map(address_of, listed)).values()
        yield from filter(None, map(index.entity_type.from_item, stored))
        if after is None:
            return


def _children(parent: Entity) -> Iterator[Entity]:
    for item in rows.Source(parent.row_key.pk):
        if address_of(item) == parent.row_key:
            continue
        child = recognise(item)
        if child is None:
            raise _in_use(parent, f"a row that another program wrote ({address_of(item).sk})")
        if isinstance(child.key, ChildKey) and child.key.protect:
            raise _in_use(parent, f"the {child.noun()} “{child.id}”")
        yield child
