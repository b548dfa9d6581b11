"""The kinds of index: sorted lists, referrers, unique values, word search and totals."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from decimal import MAX_PREC, Decimal, localcontext
from typing import Any

from tablestock.table.schema.declarations import IDS, Derivable, names_in
from tablestock.table.schema.entities import Entity
from tablestock.table.schema.fields import Amount, Date, Integer
from tablestock.table.schema.fields.numbers import Numeric
from tablestock.table.schema.indexes import folding
from tablestock.table.schema.indexes.index import ID_END, Index, Within, cut, digest, each, id_key
from tablestock.table.schema.indexes.ordering import AFTER_END, END, exact_key, sort_key
from tablestock.table.schema.tables import Address, Item
from tablestock.table.schema.templates import LAST

# With 300 for the IDs, a sort key stays under DynamoDB's 1,024 bytes.
_MAX_SORT_BYTES = 700
# A rename removes and adds this many entries, in a transaction of at most 100 rows.
MAX_WORDS = 32
# The name of the index that a link's key implies.
LINK = "-link"
WORDS = "words"
# What an entry adds to its total, and on the total's row the sum of those.
AMOUNT = "amount"
# How often a total has moved, which tells a recount whether it was disturbed.
MOVES = "moves"


class Sorted(Index):
    def key_range(self, low: Any, high: Any, *, prefix: bool) -> tuple[str, str]:
        """The sort keys from `low` to `high`, or with `prefix` to all that start with `high`."""
        if not self.terms:
            return low or "", (high or "") + (LAST if prefix or high is None else ID_END + LAST)
        self.check_bound(low)
        self.check_bound(high)
        # A day takes in all of its times.
        whole_day = isinstance(high, date) and not isinstance(high, datetime)
        end = LAST if prefix or whole_day or high is None else AFTER_END
        # An open start leaves out the entities that have no value.
        return AFTER_END if low is None else self.key_of(low), self.key_of(high) + end

    def check_bound(self, bound: Any) -> None:
        """Refuse an end of a range whose key would sort apart from those of the values."""
        attribute = self.entity_type.own_attributes().get(self.terms[0].attribute)
        if isinstance(attribute, Numeric) and isinstance(bound, str):
            raise TypeError(f"{self} is sorted by a number, so {bound!r} is no bound of it.")
        if isinstance(attribute, Date) and isinstance(bound, datetime):
            raise TypeError(f"{self} is sorted by a date, so its bounds have no time.")

    def key_of(self, value: Any) -> str:
        return cut(sort_key(value), _MAX_SORT_BYTES // len(self.terms) - 1)

    def places(self, entity: Entity) -> Iterator[tuple[Address, Item]]:
        ids = id_key(entity)
        key = "".join([self.key_of(term(entity)) + END for term in self.terms]) + ids
        for group in self.groups_of(entity):
            yield Address(self.partition(group, self.shard_of(ids)), key), {}


class Referrers(Sorted):
    """The entities whose attribute holds a target's ID, in the order of their own IDs."""

    def __init__(
        self,
        attribute: str,
        target: type[Entity],
        on_delete: str,
        held: Sequence[tuple[str, str]] = (),
    ) -> None:
        super().__init__((), attribute, attribute)
        self.attribute = attribute
        self.target = target
        self.on_delete = on_delete
        # Pairs of the referrer's attribute and the target's, which must be equal.
        self.held = held
        self.names |= {own for own, _ in held} - IDS

    @property
    def is_link(self) -> bool:
        return self.name == LINK

    def group(self, values: Sequence[Any], *more: str) -> str:
        return referrers_group(self.target, super().group(values))

    def target_values(self, referrer: Entity) -> tuple[tuple[str, Any], ...]:
        """What the target must have, to be in the referrer's tenant."""
        return tuple((theirs, getattr(referrer, own)) for own, theirs in self.held)

    def mistakes(self) -> Iterator[tuple[str, str]]:
        key, attributes = self.target.key, self.target.own_attributes()
        if not self.is_link and (len(key.parts) != 1 or not key.table.sole_writer):
            yield (
                f"{self} cannot refer to {self.target.__name__}.",
                "A target needs an independent() key, or a key of one part in a table that is "
                "declared with sole_writer=True.",
            )
        for own, theirs in self.held:
            known = own in IDS or own in self.entity_type.own_attributes()
            stored = theirs not in key.followed or getattr(attributes[theirs], "named", True)
            if not (known and theirs in attributes and stored):
                yield (
                    f"{self} is within {own!r}, which {self.target.__name__} must store too.",
                    'Where their names differ, pair them: within={"parent_id": "org"}.',
                )
        if self.on_delete == "clear" and self.attribute in self.entity_type.key.parts:
            yield f"{self} is part of a key, so it cannot be cleared.", "Choose another on_delete."


def referrers_group(target: type[Entity], id: str) -> str:
    """Another program's key may fold case, so that two IDs name one row."""
    return id if target.key.table.ours or not id else ascii(target.key.address(id)[:2])


class Unique(Index):
    exclusive = True

    def __init__(
        self, terms: Sequence[Derivable], within: Within, when: Derivable | None, ignore_case: bool
    ) -> None:
        super().__init__(terms, within, when)
        self.ignore_case = ignore_case
        # The keywords of `get_by`.
        self.keywords = frozenset(self.fields).union(*(term.names for term in self.groups))

    def _options(self) -> str:
        return f" ignore_case {self.ignore_case}"

    def address(self, holder: object) -> Address | None:
        """The one key that these values claim. Empty values claim none."""
        values = [exact_key(term(holder)) for term in self.terms]
        if not all(values):
            return None
        if self.ignore_case:
            values = [folding.caseless(value) for value in values]
        values.append(self.group([term(holder) for term in self.groups]))
        # Hashed, so that any length fits and an e-mail address is in no key.
        return Address(self.partition(digest(ascii(values))), END)

    def places(self, entity: Entity) -> Iterator[tuple[Address, Item]]:
        if address := self.address(entity):
            yield address, {}

    def mistakes(self) -> Iterator[tuple[str, str]]:
        for name in names_in(*self.groups, self.when):
            if getattr(self.entity_type.own_attributes().get(name), "on_delete", "") == "clear":
                yield (
                    f"Clearing {name} could give two entities the same value of {self}.",
                    f"Make {name} one of its values: an empty value is not claimed.",
                )


class Searchable(Index):
    def _options(self) -> str:
        return super()._options() if self.shards > 1 else ""

    def matches(self, query: str, text: str) -> bool:
        """Whether a search would find an entity with this text."""
        words = folding.indexed_words(text)[:MAX_WORDS]
        return folding.all_start(folding.sought_words(query), words)

    def places(self, entity: Entity) -> Iterator[tuple[Address, Item]]:
        texts = [exact_key(value) for term in self.terms for value in each(term(entity))]
        words = folding.indexed_words(" ".join(texts))[:MAX_WORDS]
        # With its entity's other words, one word's entries answer a search for several.
        carried, ids = {WORDS: {"S": " ".join(words)}}, id_key(entity)
        shard = self.shard_of(ids)
        for group in self.groups_of(entity):
            for word in words:
                yield Address(self.partition(word[0] + group, shard), f"{word}{END}{ids}"), carried


class Counted(Index):
    """An entry says what one entity adds, and its partition's total moves whenever it does.

    So a total is always the sum of its entries, and can be built one entity at a time.
    """

    def totals(self, values: Sequence[Any]) -> list[Address]:
        return [Address(partition, END) for partition in self.partitions(self.group(values))]

    def total_of(self, entry: Address) -> Address:
        return Address(entry.pk, END)

    def as_declared(self, total: Decimal) -> int | Decimal:
        attributes = self.entity_type.own_attributes()
        match [attributes.get(term.attribute) for term in self.terms]:
            case [] | [Integer()]:
                return int(total)
            case [Amount() as amount]:
                return Decimal(f"{total:.{amount.places}f}")
        return total

    def places(self, entity: Entity) -> Iterator[tuple[Address, Item]]:
        amount, ids = self.terms[0](entity) if self.terms else 1, id_key(entity)
        for group in self.groups_of(entity) if amount else ():
            partition = self.partition(group, self.shard_of(ids))
            yield Address(partition, AFTER_END + ids), {AMOUNT: {"N": exact_key(amount)}}

    def mistakes(self) -> Iterator[tuple[str, str]]:
        yield from super().mistakes()
        attributes = self.entity_type.own_attributes()
        if any(it.attr_name == self.entity_type._ttl for it in attributes.values()):
            yield f"{self} would go on counting rows that have expired.", "Use a list's count()."
        for name in (term.attribute for term in self.terms if term.attribute):
            if not isinstance(attributes.get(name), Numeric):
                yield f"{self} sums {name}, which is no number.", "Name a number, or a function."


def added_up(rows: Iterable[Item | None], less: Item | None = None) -> Decimal:
    """The sum of some entries or totals, without the amount of the entry `less`."""
    # Python's default of 28 digits would round what DynamoDB holds exactly.
    with localcontext(prec=MAX_PREC):
        return sum(map(_amount, rows), -_amount(less))


def _amount(row: Item | None) -> Decimal:
    return Decimal((row or {}).get(AMOUNT, {}).get("N", 0))


def sorted_by(
    first: Derivable,
    /,
    *more: Derivable,
    within: Within = None,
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
    within: Within = None,
    when: Derivable | None = None,
) -> Unique:
    """Values that only one entity can hold, and that `get_by` finds it by."""
    return Unique((first, *more), within, when, ignore_case)


def searchable(
    first: Derivable,
    /,
    *more: Derivable,
    within: Within = None,
    when: Derivable | None = None,
    shards: int = 1,
) -> Searchable:
    """Search by the starts of the words in these attributes. The first 32 words count."""
    return Searchable((first, *more), within, when, shards)


def counted(
    *,
    within: Within = None,
    when: Derivable | None = None,
    sum: Derivable | None = None,
    shards: int = 1,
) -> Counted:
    """How many entities meet `when`, or the total of `sum`, for each value of `within`."""
    return Counted(() if sum is None else (sum,), within, when, shards)
