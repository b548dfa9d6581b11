"""Typed reads and writes for each of the three kinds of entity."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, ClassVar, Generic, ParamSpec, TypeVar, cast

from tablestock.table.errors import NotFound
from tablestock.table.reading import lookups
from tablestock.table.reading.paging import Listing
from tablestock.table.reading.readers import Merged, Sifted
from tablestock.table.schema.entities import LIFE, Entity, recognise
from tablestock.table.schema.fields import Reference, Text
from tablestock.table.schema.indexes import Index, Referrers, declared
from tablestock.table.schema.keys import OWN_ROW, ChildKey, IndependentKey, Key, LinkKey
from tablestock.table.transport import rows
from tablestock.table.transport.rows import Source
from tablestock.table.upgrading.record import require_groups
from tablestock.table.writing import deletes
from tablestock.table.writing.planner import Plan
from tablestock.table.writing.transactions import open_transaction, transaction
from tablestock.table.writing.writes import LIVE, VERSION, change

E = TypeVar("E", bound=Entity)
# The entity's constructor, which gives `update` and `merge` their checked keywords.
P = ParamSpec("P")


class Repository(Generic[E, P]):
    """What all three kinds can do. Reads by key are consistent."""

    _key_type: ClassVar[type[Key]]

    def __init__(self, entity_type: Callable[P, E]) -> None:
        self.entity_type = cast(type[E], entity_type)
        if not isinstance(self.entity_type.key, self._key_type):
            raise TypeError(
                f"{type(self).__name__} cannot serve the key of {self.entity_type.__name__}."
            )

    def create(self, entity: E, *, token: str = "") -> E:
        """The stored entity, or `AlreadyExists`, or `NotFound` for its parent or a target."""
        with transaction() as writes:
            return writes.create(self._own(entity), token=token)

    def update(self, entity: E, /, *others: P.args, **values: P.kwargs) -> E:
        """The new entity, or `Conflict` if anyone has written it since it was read."""
        _check_keywords(others, values)
        return self._change(self._own(entity), values, [VERSION])

    def merge(self, entity: E, /, *others: P.args, **values: P.kwargs) -> E:
        """The new entity, or `Conflict` only if one of these same attributes has changed."""
        _check_keywords(others, values)
        return self._change(self._own(entity), values, list(values))

    def delete(self, entity: E) -> None:
        """Delete it and its children, or raise `Conflict`, `NotFound` or `InUse`."""
        if block := open_transaction():
            block.delete(self._own(entity))
        else:
            deletes.delete(self._own(entity))

    def get_or_none(self, *ids: str) -> E | None:
        item = rows.get(self.entity_type.key.address(*ids))
        return self.entity_type.from_item(item) if item else None

    def get_by(self, **values: Any) -> E:
        """The entity that holds a unique value, or `NotFound`."""
        return cast(E, lookups.get_by(self.entity_type, values))

    def through(self, index: Index | Reference, *value: Any) -> Listing[E]:
        """A sorted list, the hits for some words, or the entities that refer to one target."""
        for own in declared(self.entity_type):
            reference = isinstance(own, Referrers) and getattr(self.entity_type, own.name, None)
            if own is index or reference is index:
                return lookups.through(own, *value)
        raise TypeError(f"That is no index or reference of {self.entity_type.__name__}.")

    def _own(self, entity: E) -> E:
        if not isinstance(entity, self.entity_type):
            raise TypeError(
                f"This repository takes {self.entity_type.__name__}, not {type(entity).__name__}."
            )
        return entity

    def _change(self, entity: E, values: Mapping[str, Any], expects: list[str]) -> E:
        write = change(entity, LIVE, (), values, expects)
        if block := open_transaction():
            block._add(write)
            return cast(E, write.foreseen(entity))
        row = Plan(write).commit()
        if row is None:
            # A transaction returns no row. After a merge, it may hold others' changes too.
            row = None if VERSION in expects else rows.get(entity.row_key)
            if row is None or row.get(LIFE) != entity._item.get(LIFE):
                return cast(E, write.foreseen(entity))
        return cast(E, entity.from_item(row))

    def _get(self, *ids: str) -> E:
        if (entity := self.get_or_none(*ids)) is None:
            raise NotFound(self.entity_type, ids)
        return entity

    def _get_many(self, parent_ids: tuple[str, ...], ids: Iterable[str]) -> dict[str, E]:
        if isinstance(ids, str):
            raise TypeError(f"get_many takes several IDs, such as [{ids!r}].")
        addresses = [self.entity_type.key.address(*parent_ids, id) for id in ids]
        found = rows.get_many(addresses)
        items = (found[address] for address in addresses if address in found)
        return {entity.id: entity for entity in map(self.entity_type.from_item, items) if entity}

    def _list(self, *sources: Source) -> Listing[E]:
        return Listing(Merged(sources), self.entity_type.from_item)


def _check_keywords(others: tuple[Any, ...], values: Mapping[str, Any]) -> None:
    if others or not values:
        raise TypeError("Give the new values as keywords. Actions go in a transaction.")


class Independents(Repository[E, P]):
    _key_type = IndependentKey

    def get(self, id: str) -> E:
        return self._get(id)

    def get_many(self, ids: Iterable[str]) -> dict[str, E]:
        """Those that exist, by ID."""
        return self._get_many((), ids)

    def all(self) -> Listing[E]:
        """All of the type in ID order, from the index, which may lag."""
        key = cast(IndependentKey, self.entity_type.key)
        if not key.listed:
            raise TypeError(f"{self.entity_type.__name__} is declared with listed=False.")
        source = Source(key.prefix, indexed=True, sk_prefix=f"{OWN_ROW}#")
        ready = partial(require_groups, self.entity_type)
        return Listing(Merged([source], ready), self.entity_type.from_item)

    def children(self, id: str) -> Listing[Entity]:
        """One parent's children of every type, in the order of their prefixes and IDs."""
        own = self.entity_type.key.address(id)
        return Listing(Merged([Source(own.pk)]), recognise).where(lambda it: it.row_key != own)


class Children(Repository[E, P]):
    _key_type: ClassVar[type[Key]] = ChildKey

    def get(self, parent_id: str, id: str) -> E:
        return self._get(parent_id, id)

    def get_many(self, parent_id: str, ids: Iterable[str]) -> dict[str, E]:
        """Those that exist, by ID."""
        return self._get_many((parent_id,), ids)

    def of(self, parent_id: str) -> Listing[E]:
        """One parent's children in ID order."""
        key = cast(ChildKey, self.entity_type.key)
        return self._list(Source(key.partition(parent_id), sk_prefix=f"{key.prefix}#"))

    def in_group(self, group: str) -> Listing[E]:
        """All parents' children with this `grouped_by` value, from the index, which may lag."""
        key = self._grouped_key()
        sources = [Source(shard, True, f"{key.prefix}#") for shard in key.group_keys(group)]
        ready = partial(require_groups, self.entity_type)
        return Listing(Merged(sources, ready), self.entity_type.from_item)

    def find(self, id: str) -> E:
        """A grouped child whose parent is not known: one index query for each choice of group."""
        key = self._grouped_key()
        for group in cast(Text, getattr(self.entity_type, key.grouped_by)).choices:
            for entity in self._list(Source(key.group_key(group, id), True, "", key.sort_key(id))):
                return self.get(entity.parent_id, id)
        require_groups(self.entity_type)
        raise NotFound(self.entity_type, (id,))

    def _grouped_key(self) -> ChildKey:
        key = cast(ChildKey, self.entity_type.key)
        if not key.grouped_by:
            raise TypeError(f"{self.entity_type.__name__} is declared without grouped_by.")
        return key


class Links(Children[E, P]):
    _key_type = LinkKey

    def to(self, target_id: str) -> Listing[E]:
        """The links to one target, from the index, which may lag."""
        key = cast(LinkKey, self.entity_type.key)
        source = Source(key.target_key(target_id), True, "", key.sort_key(target_id))
        return Listing(Sifted(Merged([source])), self.entity_type.from_item)
