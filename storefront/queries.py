"""Finds a page of cards: from a sorted index, from the words, or else by reading the list."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, NamedTuple

from catalog.caches import Cache
from catalog.models import Product, Shop, products
from storefront.cards import Card, CardMaker
from tablestock import Page, is_upgraded

PAGE_SIZE = 24
# More than a page, since variants fold into one card and since they are sorted in memory.
MATCHES = 96
# How many rows one call reads where no index answers.
ROWS_SEARCHED = 500
# Starts the cursors of the plain list, which no index would take.
READING = "~"


class Sort(NamedTuple):
    label: str
    of_all: Any
    of_category: Any
    key: Callable[[Card], Any]
    descending: bool = False


def _name(card: Card) -> str:
    return card.title.casefold()


def _added(card: Card) -> float:
    return card.added


def _price(card: Card) -> Decimal:
    return card.price or Decimal(0)


SORTS = {
    "name": Sort("Name", Product.by_name, Product.category_by_name, _name),
    "price": Sort("Lowest price", Product.by_price, Product.category_by_price, _price),
    "-price": Sort("Highest price", Product.by_price, Product.category_by_price, _price, True),
    "newest": Sort("Newest", Product.by_added, Product.category_by_added, _added, True),
}


class Found(NamedTuple):
    page: Page[Card]
    # Whether the order runs through all pages, and not only through this one.
    in_order: bool
    # So the list was read only in case it has more, and will seldom repay reading on.
    index_had_none: bool = False


# Weighed in cards.
_recent = Cache[Found](10_000, lambda found: 10 + len(found.page))


@dataclass(frozen=True)
class Browse:
    """What a buyer asks the storefront for."""

    shop: Shop
    query: str
    category: str
    sort: Sort
    cursor: str
    # Whether a drop's units may be as they were a few seconds ago.
    recent: bool = False

    def find_recent(self) -> Found:
        """As this process found it a few seconds ago, if it did."""
        return _recent.get((self.query, self.category, self.sort.label, self.cursor), self.find)

    def find(self) -> Found:
        indexed = is_upgraded(Product.words if self.query else self._sorted_index)
        if indexed and not self.cursor.startswith(READING):
            page = self._searched() if self.query else self._sorted()
            if page.items or page.next_cursor or self.cursor:
                return Found(page, in_order=not self.query or _is_alone(page))
        # Another program's rows have no entries until the next upgrade.
        page = self._read(grouped=indexed)
        return Found(page, in_order=_is_alone(page), index_had_none=indexed)

    def categories_named(self) -> list[str]:
        """Someone who searches for “knitwear” wants that category, whatever its products' names."""
        if not self.query:
            return []
        return [name for name in self.shop.categories if Product.words.matches(self.query, name)]

    @property
    def _sorted_index(self) -> Any:
        return self.sort.of_category if self.category else self.sort.of_all

    @property
    def _cards(self) -> CardMaker:
        return CardMaker(self.shop, self.category, self.recent)

    def _sorted(self) -> Page[Card]:
        within = [self.category] if self.category else []
        listing = products.through(self._sorted_index, *within)
        listing = listing.reversed() if self.sort.descending else listing
        page = listing.page(self.cursor, PAGE_SIZE)
        found = self._cards.of_fronts(page.items)
        # The index goes by a group's lowest price, which may be that of a sold-out variant.
        return _with(page, self._in_order(found) if self.sort.key is _price else found)

    def _searched(self) -> Page[Card]:
        page = products.through(Product.words, self.query).page(self.cursor, MATCHES)
        page = replace(page, items=list(filter(self._is_wanted, page)))
        if _is_alone(page):
            return _with(page, self._in_order(self._cards.of_matches(page)))
        # A group that matches by its title is shown once: on the page that has its front.
        whole = {it.id for it in page if self._matches_by_title(it)}
        fronts = [it for it in page if it.id in whole and self._is_front(it)]
        others = self._cards.of_matches(it for it in page if it.id not in whole)
        return _with(page, self._in_order([*self._cards.of_fronts(fronts), *others]))

    def _matches_by_title(self, product: Product) -> bool:
        title = product.behind or product.card_title or product.title
        return bool(product.group) and Product.words.matches(self.query, title)

    def _is_front(self, product: Product) -> bool:
        return not product.behind or (product.fronts and bool(self.category))

    def _read(self, *, grouped: bool) -> Page[Card]:
        """Without the indexes a product's page offers no choices, so each needs its own card."""
        cursor = self.cursor.removeprefix(READING) if self.cursor.startswith(READING) else ""
        if self.query or self.category:
            page = products.all().page(cursor, ROWS_SEARCHED)
            found = [it for it in page if self._is_wanted(it) and self._contains_query(it)]
            page = replace(page, items=found, stopped_early=bool(page.next_cursor))
        else:
            page = products.all().search(self._is_wanted).page(cursor, PAGE_SIZE)
        maker = self._cards
        shown = maker.of_matches(page) if grouped else [maker.of_one(it) for it in page]
        return replace(
            _with(page, self._in_order(shown)),
            next_cursor=page.next_cursor and READING + page.next_cursor,
            previous_cursor=page.previous_cursor and READING + page.previous_cursor,
        )

    def _is_wanted(self, product: Product) -> bool:
        return not (product.archived or product.deleting) and self.category in (
            "",
            product.category,
        )

    def _contains_query(self, product: Product) -> bool:
        text = f"{product.name} {product.variant} {product.sku} {product.id}".casefold()
        inside = all(word in text for word in self.query.casefold().split())
        return inside or Product.words.matches(self.query, text)

    def _in_order(self, found: list[Card]) -> list[Card]:
        found = sorted(found, key=self.sort.key, reverse=self.sort.descending)
        return sorted(found, key=lambda card: card.price is None)


def _is_alone(page: Page[Any]) -> bool:
    return not (page.next_cursor or page.previous_cursor)


def _with(page: Page[Any], found: list[Card]) -> Page[Card]:
    return replace(page, items=found)
