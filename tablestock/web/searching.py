"""Search for a page: through a word index, or else by reading the list."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from tablestock.table.completeness.state import is_upgraded
from tablestock.table.entity import Entity
from tablestock.table.indexes import Searchable, declared
from tablestock.table.indexes.folding import indexed_words, sought_words
from tablestock.table.reading.paging import Listing, Page
from tablestock.table.repositories import E, Repository

# Starts a cursor into the index, which no cursor into the list does.
_INDEXED = "w."


def hits_for(repository: Repository[E, ...], query: str) -> Listing[E] | None:
    """What the entity's first word index finds, if it has one that is built."""
    index = next(
        (it for it in declared(repository.entity_type) if isinstance(it, Searchable)), None
    )
    return repository.through(index, query) if index and is_upgraded(index) else None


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
    """Those whose ID and these attributes hold the query anywhere, or words that start so."""
    wanted, sought = folded(query), sought_words(query)

    def matches(entity: Entity) -> bool:
        values = (getattr(entity, name, None) for name in ("id", *names))
        texts = [value for value in values if isinstance(value, str)]
        if any(wanted in folded(text) for text in texts):
            return True
        words = indexed_words(" ".join(texts))
        return bool(sought) and all(any(word.startswith(it) for word in words) for it in sought)

    return listing.search(matches)


def folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
