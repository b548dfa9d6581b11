"""The rows of a list page: all of them, or those found by a word index or by reading."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from tablestock.table.errors import Invalid
from tablestock.table.reading.paging import Listing, Page
from tablestock.table.repositories import Children, E, Independents, Repository, Rows
from tablestock.table.schema.entities import Entity
from tablestock.table.schema.fields import Choice, Text, is_secret
from tablestock.table.schema.indexes import Index, Referrers, Searchable, Sorted, declared
from tablestock.table.schema.indexes.folding import all_start, caseless, indexed_words, sought_words
from tablestock.table.upgrading.record import is_upgraded

LONGEST_QUERY = 200
# Starts a cursor into the index, which no cursor into the list does.
_INDEXED = "w."


def everything(repository: Repository[E, ...], parent_id: str = "") -> Listing[E] | None:
    """All of a type, or of one parent or tenant. It is `None` if only a scan can find them."""
    key, tenant = repository.entity_type.key, repository.tenant
    if isinstance(repository, Children) and parent_id:
        return repository.of(parent_id)
    if isinstance(repository, Rows) and tenant.keys() >= {*key.partition_parts}:
        return repository.of(*(tenant[name] for name in key.partition_parts))
    # The list of all tenants would cost, and tell, as much as the others have.
    for index in declared(repository.entity_type) if tenant else ():
        whole = isinstance(index, Referrers) or (isinstance(index, Sorted) and index.when is None)
        if whole and fits(index, tenant) and is_upgraded(index):
            return repository.through(index, *(tenant[name] for name in index.scope))
    return repository.all() if isinstance(repository, Independents) and key.listing else None


def fits(index: Index, shared: Iterable[str]) -> bool:
    """Whether the index has one list for each list page, whose rows share these attributes."""
    return set(index.scope) == set(shared)


def hits_for(
    repository: Repository[E, ...], query: str, shared: Mapping[str, Any]
) -> Listing[E] | None:
    """What a word index finds among the rows that share these values, if one is built."""
    tenant = shared.keys() - {"parent_id"}
    for index in _word_indexes(repository.entity_type):
        names = index.scope
        # In an index that all tenants share, even an empty page tells of the others' words.
        if set(names) <= shared.keys() and (names or not tenant) and is_upgraded(index):
            return repository.through(index, *(shared[name] for name in names), query)
    return None


def checked_query(query: str) -> str:
    if len(query := query.strip()) > LONGEST_QUERY:
        raise Invalid(f"A search has at most {LONGEST_QUERY} characters. Use fewer words.")
    return query


def _word_indexes(entity_type: type[Entity]) -> list[Searchable]:
    return [index for index in declared(entity_type) if isinstance(index, Searchable)]


def by_index(hits: Listing[E] | None, cursor: str | None = None) -> Page[E] | None:
    """A page of the index's hits, or `None` if reading the list is the way on."""
    if hits is None or (cursor and not cursor.startswith(_INDEXED)):
        return None
    page = hits.page(cursor and cursor.removeprefix(_INDEXED))
    if not (cursor or page.items or page.next_cursor):
        return None
    return replace(
        page,
        next_cursor=page.next_cursor and _INDEXED + page.next_cursor,
        previous_cursor=page.previous_cursor and _INDEXED + page.previous_cursor,
    )


def by_reading(listing: Listing[E], query: str, names: Sequence[str]) -> Listing[E]:
    """Those whose name, ID and these attributes hold the query anywhere, or words that start so."""
    wanted, sought = caseless(query), sought_words(query)

    def matches(entity: Entity) -> bool:
        texts = list(_texts(entity, names))
        if any(wanted in caseless(text) for text in texts):
            return True
        return all_start(sought, indexed_words(" ".join(texts)))

    return listing.search(matches)


def _texts(entity: Entity, names: Sequence[str]) -> Iterator[str]:
    yield from (*entity.ids[bool(entity.key.parent) :], str(entity))
    attributes, indexes = entity.own_attributes(), _word_indexes(type(entity))
    values = [term(entity) for index in indexes[:1] for term in index.terms]
    for name in names:
        if is_secret(attributes[name]):
            continue
        values.append(value := getattr(entity, name))
        if isinstance(attribute := attributes[name], Text | Choice):
            values.append(attribute.labels.get(value))
    for value in values:
        items = value if isinstance(value, tuple) else (value,)
        yield from (item for item in items if isinstance(item, str))
