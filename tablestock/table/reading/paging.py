"""Pages of a list, forwards and backwards, at a bounded cost."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Generic, NoReturn, TypeVar

from tablestock.table.errors import Invalid
from tablestock.table.reading import cursors
from tablestock.table.reading.cursors import Position
from tablestock.table.reading.readers import MAX_CALLS, ROWS_PER_CALL, Reader, Scanned
from tablestock.table.schema.entities import Entity, has_expired
from tablestock.table.schema.tables import Item

T = TypeVar("T")

PAGE_SIZE = 25
ROWS_AT_ONCE = 500
_NO_QUERYSET = (
    "A Listing is no QuerySet. Read it with page(), first() or a loop. In a Django REST framework "
    "view, use ListingPagination, no filter_backends, and your own get_object()."
)


@dataclass(frozen=True)
class Page(Generic[T]):
    items: list[T]
    next_cursor: str | None = None
    previous_cursor: str | None = None
    # The page is short because it ran out of reads, not of rows.
    stopped_early: bool = False

    def __iter__(self) -> Iterator[T]:
        return iter(self.items)

    def __len__(self) -> int:
        return len(self.items)


@dataclass(frozen=True)
class Listing(Generic[T]):
    """Rows in order. It reads nothing until it is asked."""

    _reader: Reader
    _convert: Callable[[Item], T | None]
    _descending: bool = False
    _searching: bool = False
    # Rows of other types lie between its own, so a page reads on if it is short.
    _mixed: bool = False
    _keeps: tuple[Callable[[T], bool], ...] = ()

    def reversed(self) -> "Listing[T]":
        return replace(self, _descending=not self._descending)

    def between(self, low: Any, high: Any) -> "Listing[T]":
        """Narrow by what it is sorted by. Both ends count, and `None` leaves one open."""
        if low is None and high is None:
            return self
        return replace(self, _reader=self._reader.narrowed(low, high, prefix=False))

    def starting_with(self, prefix: str) -> "Listing[T]":
        return replace(self, _reader=self._reader.narrowed(prefix, prefix, prefix=True))

    def where(self, keep: Callable[[T], bool]) -> "Listing[T]":
        """Leave a few rows out. Pages get shorter rather than cost more."""
        return replace(self, _keeps=(*self._keeps, keep))

    def search(self, matches: Callable[[T], bool]) -> "Listing[T]":
        """Look for a few rows. Each page reads on until it is full or out of reads."""
        return replace(self.where(matches), _searching=True)

    def __iter__(self) -> Iterator[T]:
        return self._walk(ROWS_AT_ONCE)

    def __bool__(self) -> bool:
        return self.first() is not None

    def __getitem__(self, _: object) -> NoReturn:
        # A template tries this first, and goes on to the attribute only after such an error.
        raise TypeError(_NO_QUERYSET)

    def _as_queryset(self, *args: Any, **kwargs: Any) -> NoReturn:
        # No TypeError, which Django REST framework would turn into a 404.
        raise NotImplementedError(_NO_QUERYSET)

    get = filter = order_by = _as_queryset

    def first(self) -> T | None:
        return next(self._walk(1), None)

    def count(self) -> int:
        """DynamoDB counts the rows if it can tell which belong. Otherwise they are all read."""
        count = None if self._keeps else getattr(self._reader, "count", lambda: None)()
        return sum(1 for _ in self) if count is None else count

    def _walk(self, size: int) -> Iterator[T]:
        found, after = self._collect(None, False, size)
        yield from (value for _, value in found)
        while after:
            found, after = self._collect(after, False, ROWS_AT_ONCE)
            yield from (value for _, value in found)

    def page(self, cursor: str | None = None, size: int = PAGE_SIZE) -> Page[T]:
        if size < 1:
            raise Invalid(f"A page holds at least 1 row, not {size}.")
        start = cursors.decode(cursor, self._reader) if cursor else None
        backwards = bool(start and start.backwards)
        found, onward = self._collect(start.edge if start else None, backwards, size)
        ahead = self._cursor(onward, backwards)
        turns = start and found and not isinstance(self._reader, Scanned)
        behind = self._cursor(found[0][0], not backwards) if turns else None
        items = [value for _, value in found]
        short = onward is not None and len(items) < size
        if backwards:
            return Page(items[::-1], behind, ahead, short)
        return Page(items, ahead, behind, short)

    def _cursor(self, edge: Any, backwards: bool) -> str | None:
        return cursors.encode(Position(edge, backwards), self._reader) if edge else None

    def _collect(self, after: Any, backwards: bool, size: int) -> tuple[list[tuple[Any, T]], Any]:
        """Up to `size` values in reading order, and where the following page starts."""
        # One row more than the page tells whether another page follows.
        limit = ROWS_PER_CALL if self._searching else size + 1
        enough = size + 1 if self._searching or self._mixed else 1
        found: list[tuple[Any, T]] = []
        for _ in range(MAX_CALLS):
            read, after = self._reader.read(limit, after, self._descending != backwards)
            found += self._values(read)
            if after is None or not read or len(found) >= enough:
                break
            limit = max(limit, ROWS_PER_CALL) if self._mixed else limit
        if len(found) > size:
            return found[:size], found[size - 1][0]
        return found, after

    def _values(self, read: Iterable[tuple[Any, Item | Entity | None]]) -> list[tuple[Any, Any]]:
        pairs: list[Any] = [
            (at, self._convert(it) if isinstance(it, dict) else it) for at, it in read
        ]
        found = [(at, it) for at, it in pairs if it is not None and not _is_gone(it)]
        return (
            [it for it in found if all(keep(it[1]) for keep in self._keeps)]
            if self._keeps
            else found
        )


def _is_gone(value: Any) -> bool:
    return bool(getattr(value, "_ttl", "")) and has_expired(value)
