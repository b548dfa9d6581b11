"""From a query string to the one key or index that answers it. Nothing is ever scanned."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Any

from rest_framework.exceptions import ValidationError

from tablestock.rest.fields import AttributeField
from tablestock.rest.serializers import target_of
from tablestock.table.errors import Invalid, NotFound
from tablestock.table.reading.paging import Listing
from tablestock.table.reading.readers import Nothing
from tablestock.table.repositories import Children, Independents, Links, Repository, Rows
from tablestock.table.schema.entities import Entity
from tablestock.table.schema.fields import Reference, Text, TextList, TextSet, Timestamp
from tablestock.table.schema.indexes import Referrers, Searchable, Sorted, Unique, declared
from tablestock.table.schema.template_keys import NativeIndex
from tablestock.web.search import checked_query

SEARCH, ORDERING, LIST = "search", "ordering", "list"
RANGES = ("gte", "lte", "startswith")


@dataclass(frozen=True)
class Way:
    """One key or index. The values of its `parts` pick a list, which is sorted by `order`."""

    parts: tuple[str, ...]
    order: str
    rows: Callable[..., Any]
    # What `?list=` calls it, if it holds only some of the entities.
    name: str = ""
    # The attributes that a search looks in.
    searched: tuple[str, ...] = ()


def ways_of(repository: Repository[Any, ...], lists: Mapping[str, Any]) -> Iterator[Way]:
    """Keys come first, since they need no upgrade and cost one call."""
    kind: type[Entity] = repository.entity_type
    key = kind.key
    if isinstance(repository, Independents) and key.listing:
        yield Way((), "id", repository.all)
    if isinstance(repository, Children):
        yield Way(("parent_id",), "id", repository.of)
    if isinstance(repository, Links):
        yield Way(("id",), "", repository.to)
    if isinstance(repository, Rows):
        yield from _native(key.parts, len(key.partition_parts), repository.of)
    everything = [*key.indexes.values(), *declared(kind)]
    whole = [it for it in everything if it.when is None or isinstance(it, Searchable | Referrers)]
    # Those in the order of their IDs first, as the key is.
    whole.sort(key=lambda index: not isinstance(index, Referrers))
    for name, index in [*(("", it) for it in whole), *lists.items()]:
        rows = partial(repository.through, index)
        if isinstance(index, NativeIndex):
            parts = (*index.partition_parts, *index.sort_parts)
            yield from _native(parts, len(index.partition_parts), rows, name)
        elif isinstance(index, Unique):
            parts = tuple(sorted(index.keywords))
            yield Way(parts, "", partial(_holder, repository, parts), name)
        # No query can ask for what a function gives.
        elif not all(index.scope):
            continue
        elif isinstance(index, Searchable):
            yield Way(
                (*index.scope, SEARCH), "", rows, name, tuple(it.attribute for it in index.terms)
            )
        elif isinstance(index, Sorted):
            yield Way(index.scope, index.terms[0].attribute if index.terms else "id", rows, name)


def _native(
    parts: tuple[str, ...], needed: int, rows: Callable[..., Any], name: str = ""
) -> Iterator[Way]:
    """The first parts of a sort key can be fixed too, and the next one then orders the list."""
    for count in range(needed, len(parts) + 1):
        yield Way(parts[:count], "".join(parts[count : count + 1]), rows, name)


def _holder(repository: Repository[Any, ...], names: tuple[str, ...], *values: Any) -> Listing[Any]:
    with suppress(NotFound):
        return Listing(_One(repository.get_by(**dict(zip(names, values, strict=True)))), dict)
    return nothing()


@dataclass(frozen=True)
class _One(Nothing):
    entity: Entity

    def read(self, limit: int, after: Any, descending: bool) -> Any:
        return [(None, self.entity)], None


def nothing() -> Listing[Any]:
    return Listing(Nothing(), dict)


class Filters:
    """The lists that a visitor can ask for.

    `fixed` is what their tenant and the address settle. Only attributes that are `shown` can be
    asked about, or a filter would reveal the others.
    """

    def __init__(
        self,
        repository: Repository[Any, ...],
        lists: Mapping[str, Any],
        fixed: Mapping[str, Any],
        shown: Collection[str],
    ) -> None:
        self.entity_type: type[Entity] = repository.entity_type
        self.fixed, self.shown = fixed, shown
        self.ways = [
            way
            for way in ways_of(repository, lists)
            if {*way.parts, *way.searched} <= {*shown, *fixed, SEARCH} and self._stays_within(way)
        ]

    def _stays_within(self, way: Way) -> bool:
        """In a list that tenants share, even an empty page's cursor would tell of the others."""
        attributes, held = self.entity_type.own_attributes(), {*way.parts}
        for name in way.parts:
            if isinstance(reference := attributes.get(name), Reference):
                held |= {own for own, _ in reference.held}
        return "parent_id" in held & self.fixed.keys() or held >= self.fixed.keys()

    def choose(self, query: Mapping[str, str], default_order: str) -> Way:
        if ORDERING in query and not query[ORDERING].removeprefix("-"):
            raise Invalid.of({ORDERING: "ordering takes an attribute's name."})
        order = query.get(ORDERING, "").removeprefix("-")
        fitting = [
            way
            for way in self.ways
            if way.name == query.get(LIST, "")
            and {*self._asked(way)} <= query.keys() <= self.parameters(way).keys()
            and order in ("", way.order)
            # The entities without a target are in no reference's list.
            and not any(query[it] == "" and way.order == "id" for it in self._asked(way))
        ]
        if not fitting:
            raise Invalid(self._refusal(query))
        usual = default_order.removeprefix("-")
        return min(
            fitting, key=lambda way: (len(self.fixed.keys() - {*way.parts}), way.order != usual)
        )

    def values(self, way: Way, query: Mapping[str, str]) -> dict[str, Any]:
        fixed = {name: self.fixed[name] for name in way.parts if name in self.fixed}
        return fixed | {name: self._value(name, name, query[name]) for name in self._asked(way)}

    def listing(self, way: Way, query: Mapping[str, str], default_order: str) -> Listing[Any]:
        values = self.values(way, query)
        listing: Listing[Any] = way.rows(*(values[name] for name in way.parts))
        low, high, prefix = (f"{way.order}__{end}" for end in RANGES)
        if query.get(prefix):
            listing = listing.starting_with(query[prefix])
        ends = (
            self._bound(way.order, it, query[it]) if it in query else None for it in (low, high)
        )
        listing = listing.between(*ends)
        descending = query.get(ORDERING, default_order) == f"-{way.order}"
        return listing.reversed() if descending else listing

    def parameters(self, way: Way) -> dict[str, str]:
        """What a query may name, each with the attribute that it is about."""
        found = {name: name for name in self._asked(way)} | ({LIST: ""} if way.name else {})
        if way.order in self.shown:
            attribute = self.entity_type.own_attributes().get(way.order, Text())
            ends = RANGES if isinstance(attribute, Text) else RANGES[:2]
            found |= {ORDERING: "", **{f"{way.order}__{end}": way.order for end in ends}}
        return found

    def targets(self, way: Way, query: Mapping[str, str]) -> Iterator[tuple[type[Entity], str]]:
        """The other entities that a query names."""
        for name, id in self.values(way, query).items():
            if id and name not in self.fixed and (target := target_of(self.entity_type, name)):
                yield target, id

    def _asked(self, way: Way) -> list[str]:
        return [name for name in way.parts if name not in self.fixed]

    def _value(self, name: str, parameter: str, text: str) -> Any:
        if name == SEARCH:
            return checked_query(text)
        field = AttributeField(self.entity_type, name)
        if type(field.attribute) in (Text, TextList, TextSet) and not getattr(
            field.attribute, "choices", ()
        ):
            return text
        try:
            return field.from_text(text) if text else getattr(field.attribute, "empty", None)
        except ValidationError as error:
            raise ValidationError({parameter: error.detail}) from None

    def _bound(self, name: str, parameter: str, text: str) -> Any:
        if isinstance(self.entity_type.own_attributes().get(name), Timestamp):
            with suppress(ValueError):
                return date.fromisoformat(text)
        return self._value(name, parameter, text) if text else None

    def _refusal(self, query: Mapping[str, str]) -> str:
        asked = f"No index answers {', '.join(query)}." if query else "This list needs a filter."
        offers = dict.fromkeys(map(self._offer, self.ways))
        if not offers:
            within = f" within {', '.join(self.fixed)}" if self.fixed else ""
            return f"{self.entity_type.__name__} declares no index{within}, so it has no list."
        return f"{asked} Ask for one of these: {'; '.join(offers)}."

    def _offer(self, way: Way) -> str:
        named = [f"{LIST}={way.name}"] if way.name else []
        ordered = [f"{ORDERING}={way.order}"] if way.order in self.shown else []
        return "?" + "&".join([*named, *(f"{name}=…" for name in self._asked(way)), *ordered])
