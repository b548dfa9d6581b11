"""What the kinds of index share: a name, a condition, and the shape of an entry."""

import copy
import hashlib
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, Self

from tablestock.table.schema.declarations import Derivable, Term, names_in
from tablestock.table.schema.entities import TTL_ATTRIBUTE, Entity, Item
from tablestock.table.schema.keys import DERIVED, Address

OWNER_PK, OWNER_SK = "ts_pk", "ts_sk"
# Below any character of an ID that we create.
ID_END = "\x1f"
_MAX_ID_BYTES = 300


class Index:
    entity_type: type[Entity]
    name: str

    def __init__(
        self, terms: Sequence[Derivable], within: Derivable | None, when: Derivable | None
    ) -> None:
        self.terms = tuple(map(Term, terms))
        self.within = None if within is None else Term(within)
        self.when = None if when is None else Term(when)
        # The attributes that its entries come from.
        self.names = names_in(*self.terms, self.within, self.when)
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
        index.entity_type, index.name = entity_type, name
        attributes = entity_type.own_attributes().items()
        index.names |= {name for name, each in attributes if each.attr_name == TTL_ATTRIBUTE}
        return index

    @cached_property
    def tag(self) -> str:
        return f"{self.entity_type.key.tag}#{self.name}"

    @cached_property
    def _stored_as(self) -> list[str]:
        attributes = self.entity_type.own_attributes().items()
        return sorted(f"{it.attr_name}:{it.attr_type}" for n, it in attributes if n in self.names)

    @property
    def fingerprint(self) -> str:
        """Changes with the declaration, though not with the body of one of its functions."""
        declaration = f"{type(self).__name__}{self.terms} within {self.within} when {self.when}"
        return f"{declaration} from {self._stored_as}"

    def partition(self, value: str = "", shard: int = 0) -> str:
        return f"{DERIVED}{self.tag}#{shard}#{bounded(value, _MAX_ID_BYTES)}"

    def owns(self, entry: Item) -> bool:
        return bool(entry["PK"]["S"].startswith(f"{DERIVED}{self.tag}#"))

    def entries(self, entity: Entity | None) -> dict[Address, Item]:
        if entity is None or (self.when and not self.when(entity)):
            return {}
        row = entity._item
        shared = {OWNER_PK: row["PK"], OWNER_SK: row["SK"]}
        if entity.transient and TTL_ATTRIBUTE in row:
            shared[TTL_ATTRIBUTE] = row[TTL_ATTRIBUTE]
        return {
            address: {"PK": {"S": address.pk}, "SK": {"S": address.sk}, **shared, **more}
            for address, more in self.places(entity)
        }

    def places(self, entity: Entity) -> Iterable[tuple[Address, Item]]:
        """The key of each of an entity's entries, and what else it carries."""
        raise NotImplementedError


def owner_of(entry: Item) -> Address:
    return Address(entry[OWNER_PK]["S"], entry[OWNER_SK]["S"])


def id_key(entity: Entity) -> str:
    """The end of a sort key, which breaks ties."""
    ids = f"{entity.id}{ID_END}{entity.parent_id}" if entity.parent_id else entity.id
    return bounded(ids, _MAX_ID_BYTES)


def cut(text: str, size: int) -> str:
    return text.encode(errors="replace")[:size].decode(errors="ignore")


def digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=16).hexdigest()


def bounded(text: str, size: int) -> str:
    """The text if it fits in `size` bytes, or else its start and a hash of it all."""
    fits = len(text) <= size if text.isascii() else cut(text, size) == text
    return text if fits else cut(text, size - 32) + digest(text)
