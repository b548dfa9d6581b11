"""Search for a page: through a word index, or else by reading the list."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from tablestock.table.reading.paging import Listing, Page
from tablestock.table.repositories import E, Repository
from tablestock.table.schema.entities import Entity
from tablestock.table.schema.fields import Choice, Text
from tablestock.table.schema.indexes import Searchable, declared
from tablestock.table.schema.indexes.folding import all_start, caseless, indexed_words, sought_words
from tablestock.table.upgrading.record import is_upgraded

# Starts a cursor into the index, which no cursor into the list does.
_INDEXED = "w."


def hits_for(repository: Repository[E, ...], query: str) -> Listing[E] | None:
    """What the entity's first word index finds, if it has one that is built."""
    index = _word_index(repository.entity_type)
    return repository.through(index, query) if index and is_upgraded(index) else None


def _word_index(entity_type: type[Entity]) -> Searchable | None:
    return next((it for it in declared(entity_type) if isinstance(it, Searchable)), None)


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
    yield from (entity.id, str(entity))
    attributes, index = entity.own_attributes(), _word_index(type(entity))
    values = [term(entity) for term in index.terms] if index else []
    for name in names:
        values.append(value := getattr(entity, name))
        if isinstance(attribute := attributes[name], Text | Choice):
            values.append(attribute.labels.get(value))
    for value in values:
        items = value if isinstance(value, tuple) else (value,)
        yield from (item for item in items if isinstance(item, str))
