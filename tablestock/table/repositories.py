"""Typed reads and writes for each kind of key."""

import copy
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, Generic, ParamSpec, Self, TypeVar, cast

from tablestock.table.errors import Invalid, NotFound, Refused
from tablestock.table.reading import lookups, native
from tablestock.table.reading.paging import Listing
from tablestock.table.reading.readers import Merged, Nothing, OfTenant, Scanned, Sifted
from tablestock.table.schema.entities import LIFE, Entity, has_expired, recognise
from tablestock.table.schema.fields import Reference, Text
from tablestock.table.schema.indexes import Index, Referrers, Searchable, Unique, declared, of_kind
from tablestock.table.schema.keys import OWN_ROW, ChildKey, IndependentKey, Key, LinkKey
from tablestock.table.schema.tables import Item
from tablestock.table.schema.template_keys import NativeIndex, TemplateKey
from tablestock.table.transport import rows
from tablestock.table.transport.rows import Source
from tablestock.table.transport.threads import side_by_side
from tablestock.table.upgrading.record import require_groups
from tablestock.table.writing import deletes
from tablestock.table.writing.planner import Plan
from tablestock.table.writing.transactions import open_transaction, transaction
from tablestock.table.writing.writes import VERSION, belongs, change, creation, live

E = TypeVar("E", bound=Entity)
K = TypeVar("K")
T = TypeVar("T", bound=Entity)
# The entity's constructor, which gives `update` and `merge` their checked keywords.
P = ParamSpec("P")


class Repository(Generic[E, P]):
    """What all kinds can do. Reads by key are consistent."""

    _key_type: ClassVar[type[Key]]

    def __init__(self, entity_type: Callable[P, E]) -> None:
        self.entity_type = cast(type[E], entity_type)
        # The values that every entity must have, if it is scoped.
        self.tenant: Mapping[str, Any] = {}
        if not isinstance(self.entity_type.key, self._key_type):
            raise TypeError(
                f"{type(self).__name__} cannot serve the key of {self.entity_type.__name__}. "
                "Use Independents, Children, Links, or Rows for a declared Table."
            )

    def scoped(self, **tenant: Any) -> Self:
        """The same, but to it an entity without these values does not exist."""
        known = {*self.entity_type.own_attributes(), *self.entity_type.key.parts}
        for name, value in (tenant or {"": None}).items():
            if name not in known:
                raise TypeError(f"Name the tenant by attributes of {self.entity_type.__name__}.")
            if value in (None, "") or self.tenant.get(name, value) != value:
                raise Invalid(f"A repository cannot be scoped to {name}={value!r}.")
        scoped = copy.copy(self)
        scoped.tenant = {**self.tenant, **tenant}
        return scoped

    def create(self, entity: E, *, token: str = "") -> E:
        """The stored entity, or `AlreadyExists`, or `NotFound` for its parent or a target."""
        self._check_type(entity)
        for name, value in self.tenant.items():
            if not entity._item and getattr(entity, name) in (None, ""):
                setattr(entity, name, value)
        write = creation(entity, token)
        created, write.tenant = cast(E, write.result(None)), self.tenant
        self._check_stays({name: getattr(created, name) for name in self.tenant})
        with transaction() as writes:
            writes._add(write)
        return created

    def update(self, entity: E, /, *others: P.args, **values: P.kwargs) -> E:
        """The new entity, or `Conflict` if anyone has written it since it was read."""
        _check_keywords(others, values)
        return self._change(entity, values, [VERSION])

    def merge(self, entity: E, /, *others: P.args, **values: P.kwargs) -> E:
        """The new entity, or `Conflict` only if one of these same attributes has changed."""
        _check_keywords(others, values)
        return self._change(entity, values, list(values))

    def delete(self, entity: E) -> None:
        """Delete it and its children, or raise `Conflict`, `NotFound` or `InUse`."""
        self._check_own(entity)
        if block := open_transaction():
            block._delete(entity, self.tenant)
            return
        try:
            deletes.delete(entity)
        except Refused as error:
            if isinstance(error.current, self.entity_type) and not self._shown(error.current):
                raise NotFound(self.entity_type, entity.ids) from None
            raise

    def get_or_none(self, *ids: Any) -> E | None:
        return self._found(rows.get(self.entity_type.key.address(*ids)), ids)

    def get_by(self, **values: Any) -> E:
        """The entity that holds a unique value, or `NotFound`."""
        sought = dict(values)
        for index in of_kind(self.entity_type, Unique):
            if {*values} < index.keywords <= {*values, *self.tenant}:
                sought = {name: {**self.tenant, **values}[name] for name in index.keywords}
        if entity := self._shown(cast(E, lookups.get_by(self.entity_type, sought))):
            return entity
        raise NotFound(self.entity_type, lookups.as_named(self.entity_type, sought))

    def through(self, index: Index | Reference | NativeIndex, *values: Any) -> Listing[E]:
        """A sorted list, the hits for some words, or the entities that refer to one target."""
        own = self._declared(index)
        names = [*own.scope, *([""] if isinstance(own, Searchable) else [])]
        values = self._with_tenant(names, values)
        return self._within(lookups.through(own, *values), zip(names, values, strict=False))

    def total(self, index: Index, *values: Any) -> Any:
        """A declared count or sum."""
        own = self._declared(index)
        values = self._with_tenant(list(own.scope), values)
        if not self.tenant.items() <= dict(zip(own.scope, values, strict=False)).items():
            raise Invalid(f"{own} with these values is not one tenant's total.")
        return lookups.total(own, *values)

    def scan(self) -> Listing[E]:
        """All of the type, in no order. Each page reads at most 500 of the table's rows."""
        listing = Listing(Scanned(self.entity_type.key.table), self.entity_type.from_item)
        return listing.search(partial(belongs, tenant=self.tenant))

    def related(self, entity: E) -> Listing[Entity]:
        """The other rows of its partition, of every type that is declared."""
        self._check_own(entity)
        address = entity.row_key
        return self._partition(Source(address.pk, table=address.table)).where(
            lambda other: other.row_key != address
        )

    def _partition(self, source: Source) -> Listing[Entity]:
        convert = partial(recognise, table=source.table)
        reader = Merged([source]) if source.table.ours else native.Partition(source)
        tenant = self.tenant.items()
        # A type that does not name the tenant belongs to whoever has the partition.
        return Listing(reader, convert, _mixed=not source.table.ours).where(
            lambda it: all(getattr(it, name, value) == value for name, value in tenant)
        )

    def _declared(self, index: object) -> Index:
        for own in declared(self.entity_type):
            reference = isinstance(own, Referrers) and getattr(self.entity_type, own.name, None)
            if own is index or reference is index:
                return own
        raise TypeError(f"That is no index or reference of {self.entity_type.__name__}.")

    def _with_tenant(self, names: list[str], values: tuple[Any, ...]) -> tuple[Any, ...]:
        """The tenant's own values may be left out."""
        if len(values) != sum(name not in self.tenant for name in names):
            return values
        given = iter(values)
        return tuple(self.tenant[name] if name in self.tenant else next(given) for name in names)

    def _within(self, listing: Listing[T], fixed: Iterable[tuple[str, Any]] = ()) -> Listing[T]:
        """The tenant's part of a list. `fixed` is what its query asks for already."""
        asked = {name: value for name, value in fixed if name in self.tenant}
        if any(self.tenant[name] != value for name, value in asked.items()):
            return Listing(Nothing(), self.entity_type.from_item)  # type: ignore[arg-type]
        if asked.keys() == self.tenant.keys():
            return listing

        def own(row: Item | Entity) -> Entity | None:
            entity = row if isinstance(row, Entity) else listing._convert(row)
            return entity if entity and belongs(entity, self.tenant) else None

        return replace(listing, _reader=OfTenant(listing._reader, own))

    def _check_type(self, entity: E) -> None:
        if not isinstance(entity, self.entity_type):
            raise TypeError(
                f"This repository takes {self.entity_type.__name__}, not {type(entity).__name__}."
            )

    def _check_own(self, entity: E) -> None:
        self._check_type(entity)
        if not belongs(entity, self.tenant):
            raise NotFound(self.entity_type, entity.ids)

    def _check_stays(self, values: Mapping[str, Any]) -> None:
        moved = [name for name, value in self.tenant.items() if values.get(name, value) != value]
        if moved:
            raise Invalid.of({name: f"{name} must be “{self.tenant[name]}”." for name in moved})

    def _change(self, entity: E, values: Mapping[str, Any], expects: list[str]) -> E:
        self._check_own(entity)
        self._check_stays(values)
        write = change(entity, live(type(entity)), (), values, expects)
        if self.tenant:
            write.tenant = self.tenant
            write.expects = [*write.expects, *self.tenant.keys() & entity.own_attributes().keys()]
        if block := open_transaction():
            return cast(E, block._open_plan().amend(write))
        row = Plan(write).commit()
        if row is None:
            # A transaction returns no row. After a merge, it may hold others' changes too.
            row = None if VERSION in expects else rows.get(entity.row_key)
        same = row is not None and row.get(LIFE) == entity._item.get(LIFE)
        stored = entity.from_item(row) if row and same else None
        return (
            stored if stored and belongs(stored, self.tenant) else cast(E, write.foreseen(entity))
        )

    def _shown(self, entity: E | None) -> E | None:
        if entity is None or has_expired(entity) or not belongs(entity, self.tenant):
            return None
        return entity

    def _found(self, item: Item | None, ids: tuple[Any, ...]) -> E | None:
        return self._shown(self.entity_type.from_item(item)) if item else None

    def _get(self, *ids: Any) -> E:
        if (entity := self.get_or_none(*ids)) is None:
            raise NotFound(self.entity_type, self.entity_type.key.ids(*ids))
        return entity

    def _get_many(self, given: Iterable[K], ids_of: Callable[[K], tuple[Any, ...]]) -> dict[K, E]:
        if isinstance(given, str):
            raise TypeError(f"get_many takes several IDs, such as [{given!r}].")
        addresses = {it: self.entity_type.key.address(*ids_of(it)) for it in given}
        stored = rows.get_many(addresses.values())
        found = {it: self._found(stored.get(at), ids_of(it)) for it, at in addresses.items()}
        return {it: entity for it, entity in found.items() if entity}

    def _list(self, *sources: Source, ready: Callable[[], None] = lambda: None) -> Listing[E]:
        reader = Merged(sources, ready, exact=not self.entity_type._ttl)
        return Listing(reader, self.entity_type.from_item)


def _check_keywords(others: tuple[Any, ...], values: Mapping[str, Any]) -> None:
    if others or not values:
        raise TypeError("Give the new values as keywords. Actions go in a transaction.")


class Independents(Repository[E, P]):
    _key_type = IndependentKey

    def get(self, id: str) -> E:
        return self._get(id)

    def get_many(self, ids: Iterable[str]) -> dict[str, E]:
        """Those that exist, by ID."""
        return self._get_many(ids, lambda id: (id,))

    def all(self) -> Listing[E]:
        """All of the type in ID order, from the index, which may lag."""
        key = cast(IndependentKey, self.entity_type.key)
        if not key.listed:
            raise TypeError(f"{self.entity_type.__name__} is declared with listed=False.")
        source = Source(key.prefix, indexed=True, sk_prefix=f"{OWN_ROW}#")
        listing = self._list(source, ready=partial(require_groups, self.entity_type))
        own_id = self.tenant.get("id")
        return self._within(listing.between(own_id, own_id))

    def children(self, id: str) -> Listing[Entity]:
        """One parent's children of every type, in the order of their prefixes and IDs."""
        own = self.entity_type.key.address(id)
        if self.tenant and self.get_or_none(id) is None:
            return Listing(Nothing(), recognise)
        return self._partition(Source(own.pk)).where(lambda it: it.row_key != own)


class Children(Repository[E, P]):
    _key_type: ClassVar[type[Key]] = ChildKey

    def get(self, parent_id: str, id: str) -> E:
        return self._get(parent_id, id)

    def get_many(self, parent_id: str, ids: Iterable[str]) -> dict[str, E]:
        """Those that exist, by ID."""
        return self._get_many(ids, lambda id: (parent_id, id))

    def of(self, parent_id: str) -> Listing[E]:
        """One parent's children in ID order."""
        key = cast(ChildKey, self.entity_type.key)
        source = Source(key.partition(parent_id), sk_prefix=f"{key.prefix}#")
        return self._within(self._list(source), [("parent_id", parent_id)])

    def in_group(self, group: str) -> Listing[E]:
        """All parents' children with this `grouped_by` value, from the index, which may lag."""
        key = self._grouped_key()
        sources = [Source(shard, True, f"{key.prefix}#") for shard in key.group_keys(group)]
        return self._within(self._list(*sources, ready=partial(require_groups, self.entity_type)))

    def find(self, id: str) -> E:
        """A grouped child whose parent is not known: one index query for each choice of group."""
        key = self._grouped_key()
        groups = cast(Text, getattr(self.entity_type, key.grouped_by)).choices
        sources = (Source(key.group_key(it, id), True, fixed=(key.sort_key(id),)) for it in groups)
        for entity in side_by_side(*(self._within(self._list(it)).first for it in sources)):
            if entity:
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
        source = Source(key.target_key(target_id), True, fixed=(key.sort_key(target_id),))
        listing = Listing(Sifted(Merged([source])), self.entity_type.from_item)
        return self._within(listing, [("id", target_id)])


class Rows(Repository[E, P]):
    """A type of somebody else's table. Its IDs are the values of its key's parts, in order."""

    _key_type = TemplateKey

    @property
    def _key(self) -> TemplateKey:
        return cast(TemplateKey, self.entity_type.key)

    def get(self, *ids: Any) -> E:
        return self._get(*ids)

    def get_many(self, ids: Iterable[K]) -> dict[K, E]:
        """Those that exist, by what was given for each: a tuple, if the key has several parts."""
        return self._get_many(ids, lambda it: it if isinstance(it, tuple) else (it,))

    def of(self, *values: Any) -> Listing[E]:
        """Its rows in one partition, perhaps with the first parts of the sort key fixed too."""
        return self._typed(None, list(self._key.parts), values)

    def through(self, index: Index | Reference | NativeIndex, *values: Any) -> Listing[E]:
        """As `of`, in one of the table's indexes. A global one may lag."""
        if not isinstance(index, NativeIndex):
            return super().through(index, *values)
        return self._typed(self._native(index), [*index.partition_parts, *index.sort_parts], values)

    def partition(self, *values: Any, through: NativeIndex | None = None) -> Listing[Entity]:
        """The rows of every declared type in one of this type's partitions."""
        source = native.partition(self._key, through and self._native(through), values).source
        names = through.partition_parts if through else self._key.partition_parts
        return self._within(self._partition(source), zip(names, values, strict=True))

    def _typed(
        self, index: NativeIndex | None, names: list[str], values: tuple[Any, ...]
    ) -> Listing[E]:
        listing = Listing(
            native.typed(self._key, index, values), self.entity_type.from_item, _mixed=True
        )
        # Where letter case is folded, one key may hold the rows of two tenants.
        listing = listing.where(partial(belongs, tenant=self.tenant))
        return self._within(listing, zip(names, values, strict=False))

    def _native(self, index: NativeIndex) -> NativeIndex:
        if index not in self._key.indexes.values():
            raise TypeError(f"That is no index of {self.entity_type.__name__}.")
        return index

    def _found(self, item: Item | None, ids: tuple[Any, ...]) -> E | None:
        entity = super()._found(item, ids)
        # ("a#b", "c") and ("a", "b#c") may spell the same key.
        return entity if entity and self._key.same_ids(entity.ids, ids) else None


def repository_for(entity_type: type[E]) -> Any:
    """The repository that fits a type's key."""
    kinds: list[Any] = [Links, Children, Independents, Rows]
    return next(kind for kind in kinds if isinstance(entity_type.key, kind._key_type))(entity_type)
