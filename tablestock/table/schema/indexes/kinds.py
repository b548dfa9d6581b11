"""The kinds of index: sorted lists, unique values, word search and referrers."""

import zlib
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from tablestock.table.schema.declarations import Derivable
from tablestock.table.schema.entities import Entity, Item
from tablestock.table.schema.fields import Amount, Date, Integer
from tablestock.table.schema.indexes import folding
from tablestock.table.schema.indexes.index import Index, cut, digest, id_key
from tablestock.table.schema.indexes.ordering import END, exact_key, sort_key
from tablestock.table.schema.keys import Address

# With 300 for the IDs, a sort key stays under DynamoDB's 1,024 bytes.
_MAX_SORT_BYTES = 700
# A rename removes and adds this many entries, in a transaction of at most 100 rows.
MAX_WORDS = 32
WORDS = "words"


def _each(value: Any) -> Sequence[Any]:
    return value if isinstance(value, list | tuple) else (value,)


class Sorted(Index):
    def __init__(
        self,
        terms: Sequence[Derivable],
        within: Derivable | None,
        when: Derivable | None,
        shards: int,
    ) -> None:
        if shards < 1:
            raise TypeError(f"An index has at least 1 shard, not {shards}.")
        super().__init__(terms, within, when)
        self.shards = shards

    @property
    def fingerprint(self) -> str:
        return f"{super().fingerprint} in {self.shards}"

    def check_bound(self, bound: Any) -> None:
        """Refuse an end of a range whose key would sort apart from those of the values."""
        attribute = self.entity_type.own_attributes().get(self.terms[0].attribute)
        if isinstance(attribute, Integer | Amount) and isinstance(bound, str):
            raise TypeError(f"{self} is sorted by a number, so {bound!r} is no bound of it.")
        if isinstance(attribute, Date) and isinstance(bound, datetime):
            raise TypeError(f"{self} is sorted by a date, so its bounds have no time.")

    def key_of(self, value: Any) -> str:
        return cut(sort_key(value), _MAX_SORT_BYTES // len(self.terms) - 1)

    def places(self, entity: Entity) -> Iterator[tuple[Address, Item]]:
        ids = id_key(entity)
        key = "".join([self.key_of(term(entity)) + END for term in self.terms]) + ids
        shard = zlib.crc32(ids.encode()) % self.shards
        for value in (self.within and _each(self.within(entity))) or ("",):
            yield Address(self.partition(exact_key(value), shard), key), {}


class Referrers(Sorted):
    """The entities whose attribute holds a target's ID, in the order of their own IDs."""

    def __init__(self, attribute: str, target: type[Entity], cascade: bool) -> None:
        super().__init__((), attribute, attribute, shards=1)
        self.attribute = attribute
        self.target = target
        self.cascade = cascade

    @property
    def is_link(self) -> bool:
        return self.attribute == "id"


class Unique(Index):
    def __init__(
        self,
        terms: Sequence[Derivable],
        within: Derivable | None,
        when: Derivable | None,
        ignore_case: bool,
    ) -> None:
        super().__init__(terms, within, when)
        self.ignore_case = ignore_case
        scope = self.within.names if self.within else ()
        # The attributes that a clash is blamed on, and the keywords of `get_by`.
        self.fields = tuple(name for term in self.terms for name in term.names)
        self.keywords = frozenset({*self.fields, *scope})

    @property
    def fingerprint(self) -> str:
        return f"{super().fingerprint} ignore_case {self.ignore_case}"

    def address(self, holder: object) -> Address | None:
        """The one key that these values claim. Empty values claim none."""
        values = [exact_key(term(holder)) for term in self.terms]
        if not all(values):
            return None
        if self.ignore_case:
            values = [folding.caseless(value) for value in values]
        values.append(exact_key(self.within(holder)) if self.within else "")
        # Hashed, so that any length fits and an e-mail address is in no key.
        return Address(self.partition(digest(ascii(values))), END)

    def places(self, entity: Entity) -> Iterator[tuple[Address, Item]]:
        if address := self.address(entity):
            yield address, {}


class Searchable(Index):
    def matches(self, query: str, text: str) -> bool:
        """Whether a search would find an entity with this text."""
        words = folding.indexed_words(text)[:MAX_WORDS]
        return folding.all_start(folding.sought_words(query), words)

    def places(self, entity: Entity) -> Iterator[tuple[Address, Item]]:
        texts = [exact_key(value) for term in self.terms for value in _each(term(entity))]
        words = folding.indexed_words(" ".join(texts))[:MAX_WORDS]
        # With its entity's other words, one word's entries answer a search for several.
        carried, ids = {WORDS: {"S": " ".join(words)}}, id_key(entity)
        for word in words:
            yield Address(self.partition(word[0]), f"{word}{END}{ids}"), carried


def sorted_by(
    first: Derivable,
    /,
    *more: Derivable,
    within: Derivable | None = None,
    when: Derivable | None = None,
    shards: int = 1,
) -> Sorted:
    """A list in this order: one for each value of `within`, of the entities that meet `when`."""
    return Sorted((first, *more), within, when, shards)


def unique(
    first: Derivable,
    /,
    *more: Derivable,
    ignore_case: bool = False,
    within: Derivable | None = None,
    when: Derivable | None = None,
) -> Unique:
    """Values that only one entity can hold, and that `get_by` finds it by."""
    return Unique((first, *more), within, when, ignore_case)


def searchable(first: Derivable, /, *more: Derivable, when: Derivable | None = None) -> Searchable:
    """Search by the starts of the words in these attributes. The first 32 words count."""
    return Searchable((first, *more), None, when)
