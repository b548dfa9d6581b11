"""Finds a page of cards: from a sorted index, from the words, or else by reading the list."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, NamedTuple

from catalog.models import Product, Shop, products
from storefront import cards
from storefront.cards import Card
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
    return cards.when_added(card.variants[0])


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


@dataclass(frozen=True)
class Browse:
    """What a buyer asks the storefront for."""

    shop: Shop
    query: str
    category: str
    sort: Sort
    cursor: str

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

    def _sorted(self) -> Page[Card]:
        within = [self.category] if self.category else []
        listing = products.through(self._sorted_index, *within)
        listing = listing.reversed() if self.sort.descending else listing
        page = listing.page(self.cursor, PAGE_SIZE)
        return _with(page, cards.of_fronts(page, self.shop))

    def _searched(self) -> Page[Card]:
        page = products.through(Product.words, self.query).page(self.cursor, MATCHES)
        found = cards.of_matches(filter(self._is_wanted, page))
        if not _is_alone(page):
            found = list(filter(None, map(self._on_this_page, found)))
        return _with(page, self._in_order(found))

    def _on_this_page(self, card: Card) -> Card | None:
        """A group that matches by its title is shown once: on the page that has its front."""
        first = card.variants[0]
        if not (first.group and Product.words.matches(self.query, first.behind or first.title)):
            return card
        if all(variant.behind for variant in card.variants):
            return None
        return replace(card, choices=1 + len(first.siblings), price_varies=first.price_varies)

    def _read(self, *, grouped: bool) -> Page[Card]:
        """Without the indexes a product's page offers no choices, so each needs its own card."""
        cursor = self.cursor.removeprefix(READING) if self.cursor.startswith(READING) else ""
        if self.query or self.category:
            page = products.all().page(cursor, ROWS_SEARCHED)
            found = [it for it in page if self._is_wanted(it) and self._contains_query(it)]
            page = replace(page, items=found, stopped_early=bool(page.next_cursor))
        else:
            page = products.all().search(self._is_wanted).page(cursor, PAGE_SIZE)
        shown = cards.of_matches(page) if grouped else [Card([it], 1, False) for it in page]
        return replace(
            _with(page, self._in_order(shown)),
            next_cursor=page.next_cursor and READING + page.next_cursor,
            previous_cursor=page.previous_cursor and READING + page.previous_cursor,
        )

    def _is_wanted(self, product: Product) -> bool:
        return not product.archived and self.category in ("", product.category)

    def _contains_query(self, product: Product) -> bool:
        text = f"{product.name} {product.variant} {product.sku} {product.id}".casefold()
        return all(word in text for word in self.query.casefold().split())

    def _in_order(self, found: list[Card]) -> list[Card]:
        found = sorted(found, key=self.sort.key, reverse=self.sort.descending)
        return sorted(found, key=lambda card: card.price is None)


def _is_alone(page: Page[Any]) -> bool:
    return not (page.next_cursor or page.previous_cursor)


def _with(page: Page[Any], found: list[Card]) -> Page[Card]:
    return replace(page, items=found)
