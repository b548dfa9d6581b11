"""What the kinds of index share: a name, a condition, and the shape of an entry."""

import copy
import hashlib
import itertools
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, ClassVar, Self

from tablestock.table.schema.declarations import Derivable, Term, names_in
from tablestock.table.schema.entities import Entity, key_item
from tablestock.table.schema.fields.field import is_secret
from tablestock.table.schema.indexes import functions
from tablestock.table.schema.indexes.ordering import exact_key
from tablestock.table.schema.keys import DERIVED
from tablestock.table.schema.tables import TTL_ATTRIBUTE, Address, Item

Within = Derivable | Sequence[Derivable] | None

OWNER_PK, OWNER_SK = "ts_pk", "ts_sk"
# Below any character of an ID that we create.
ID_END = "\x1f"
_MAX_ID_BYTES = 300
_MOST_CONFIRMED = 4096
# What one batch read can ask for.
MAX_SHARDS = 100
# A type's tag, the name of its index, and then the shard.
_TAG = re.compile(rf"{DERIVED}(.+?#[^#\d][^#]*)#\d+#")


class Index:
    entity_type: type[Entity]
    name: str
    _confirmed: set[int]
    # Whether its entries are unique values, which only one entity can hold.
    exclusive: ClassVar[bool] = False

    def __init__(
        self, terms: Sequence[Derivable], within: Within, when: Derivable | None, shards: int = 1
    ) -> None:
        if not 1 <= shards <= MAX_SHARDS:
            raise TypeError(
                f"An index has at least 1 shard and at most {MAX_SHARDS}, not {shards}."
            )
        self.terms = tuple(map(Term, terms))
        self.groups = () if within is None else tuple(map(Term, each(within)))
        self.when = None if when is None else Term(when)
        self.shards = shards
        # The attributes of `within`, with "" for a function.
        self.scope = tuple(term.attribute for term in self.groups)
        # The attributes that a clash of unique values is blamed on.
        self.fields = tuple(name for term in self.terms for name in term.names)
        terms_read = (*self.terms, *self.groups, self.when)
        # The attributes that its entries come from.
        self.names = names_in(*terms_read)
        self._reads = {name for term in terms_read if term for name in term.names}
        self._functions = [it.source for it in terms_read if it and callable(it.source)]
        for function in self._functions:
            functions.pin(function)
        self._by_type: dict[type[Entity], Self] = {}

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, instance: object, owner: Any) -> Self:
        # One declared on a base class is a separate index for each entity type.
        if owner not in self._by_type:
            self._by_type.setdefault(owner, self.bound(owner, self.name))
        return self._by_type[owner]

    def __str__(self) -> str:
        return f"{self.entity_type.__name__}.{self.name.removesuffix('-unique').lstrip('-')}"

    def bound(self, entity_type: type[Entity], name: str) -> Self:
        index = copy.copy(self)
        index.entity_type, index.name, index._confirmed = entity_type, name, set()
        attributes = entity_type.own_attributes().items()
        index.names |= {name for name, it in attributes if it.attr_name == entity_type._ttl}
        # In another program's table, a field called `id` can change like any other.
        index.names |= {name for name, _ in attributes if name in self._reads}
        return index

    @cached_property
    def tag(self) -> str:
        return f"{self.entity_type.key.tag}#{self.name}"

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything that changes its entries. Tables store it, so its form stays."""
        attributes = self.entity_type.own_attributes().items()
        stored = sorted(f"{it.attr_name}:{it.attr_type}" for n, it in attributes if n in self.names)
        within = ",".join(map(repr, self.groups)) or None
        declaration = f"{type(self).__name__}{self.terms} within {within} when {self.when}"
        bodies = "".join(f" doing {functions.digest_of(it)}" for it in self._functions)
        return f"{declaration} from {stored}{self._options()}{bodies}"

    def _options(self) -> str:
        return f" in {self.shards}"

    def partition(self, group: str = "", shard: int = 0) -> str:
        return partition(self.tag, group, shard)

    def partitions(self, group: str) -> list[str]:
        return [self.partition(group, shard) for shard in range(self.shards)]

    def group(self, values: Sequence[Any], *more: str) -> str:
        """The group meant by a value for each term of `within`. `more` names any that follow."""
        if len(values) != len(self.groups) + len(more):
            takes = " and ".join([*map(repr, self.groups), *more])
            raise TypeError(f"Reading {self} takes {takes or 'no value'}.")
        keys = list(map(exact_key, values[: len(self.groups)]))
        return ascii(keys) if len(keys) > 1 else "".join(keys)

    def groups_of(self, entity: Entity) -> list[str]:
        """One, unless `within` names a list."""
        choices = [each(term(entity)) or ("",) for term in self.groups]
        return [self.group(values) for values in itertools.product(*choices)]

    def shard_of(self, ids: str) -> int:
        return zlib.crc32(ids.encode()) % self.shards

    def entries(self, entity: Entity | None) -> dict[Address, Item]:
        if entity is None or (self.when and not self.when(entity)):
            return {}
        owner = entity.row_key
        shared: Item = {OWNER_PK: {"S": owner.pk}, OWNER_SK: {"S": owner.sk}}
        if expiry := entity._item.get(entity._ttl):
            shared[TTL_ATTRIBUTE] = expiry
        return {at: {**key_item(at), **shared, **more} for at, more in self.places(entity)}

    def gives(self, entity: Entity, entry: Item) -> bool:
        """Whether the entity still has this entry. A busy page asks about the same rows often."""
        sources = hash(repr([entry, *map(entity._view.get, self._stored_names)]))
        if sources not in self._confirmed:
            if entry not in self.entries(entity).values():
                return False
            if len(self._confirmed) > _MOST_CONFIRMED:
                self._confirmed.clear()
            self._confirmed.add(sources)
        return True

    @cached_property
    def _stored_names(self) -> list[str]:
        attributes = self.entity_type.get_attributes()
        return [it.attr_name for name, it in attributes.items() if name in self.names]

    def owner_of(self, entry: Item) -> Address:
        return Address(entry[OWNER_PK]["S"], entry[OWNER_SK]["S"], self.entity_type.key.table)

    def places(self, entity: Entity) -> Iterable[tuple[Address, Item]]:
        """The key of each of an entity's entries, and what else it carries."""
        raise NotImplementedError

    def total_of(self, entry: Address) -> Address | None:
        """The row that adds up this entry and its neighbours, if there is one."""
        return None

    def mistakes(self) -> Iterator[tuple[str, str]]:
        """What is wrong with its declaration, and what to do about it."""
        attributes = self.entity_type.own_attributes()
        # Unique values are hashed, and a condition leaves no trace.
        shown = () if self.exclusive else names_in(*self.terms, *self.groups)
        for name in sorted(name for name in shown if name in attributes):
            if is_secret(attributes[name]):
                yield f"{self} would put the secret {name} in its keys.", "Leave it out."


def partition(tag: str, group: str, shard: int = 0) -> str:
    return f"{DERIVED}{tag}#{shard}#{bounded(group, _MAX_ID_BYTES)}"


def tag_of(entry: Address) -> str:
    """That of the index that a derived row belongs to, or ""."""
    found = _TAG.match(entry.pk)
    return found[1] if found else ""


def each(value: Any) -> Sequence[Any]:
    if isinstance(value, set | frozenset):
        return sorted(value)
    return value if isinstance(value, list | tuple) else (value,)


def id_key(entity: Entity) -> str:
    """The end of a sort key, which breaks ties."""
    ids = entity.ids[::-1] if entity.key.parent else entity.ids
    return bounded(ID_END.join(ids) or ID_END, _MAX_ID_BYTES)


def cut(text: str, size: int) -> str:
    return text.encode(errors="replace")[:size].decode(errors="ignore")


def digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=16).hexdigest()


def bounded(text: str, size: int) -> str:
    """The text if it fits in `size` bytes, or else its start and a hash of it all."""
    fits = len(text) <= size if text.isascii() else cut(text, size) == text
    return text if fits else cut(text, size - 32) + digest(text)
