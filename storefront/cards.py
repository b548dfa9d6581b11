"""A card stands for one product, or for all the variants of one. It shows what can be bought."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from enum import IntEnum
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from django.utils.formats import date_format
from django.utils.timezone import localtime

from catalog.cards import variants_in
from catalog.models import Product, Shop, products
from catalog.models.product import MAX_SIBLINGS, title_of
from storefront.pictures import Source, source_of

# What one call can read.
MAX_READ = 100
FEW = 2


class Supply(IntEnum):
    """The best first."""

    IN_STOCK, OPENS_LATER, SOLD_OUT, NOT_ON_SALE = range(4)


class Card(NamedTuple):
    """Plain values, so that a card that looks the same need not be rendered again."""

    # These are of the variant that it leads to.
    id: str
    category: str
    price: Decimal | None
    badge: str
    # The badge is for something that can still be had.
    urgent: bool

    title: str
    choices: int
    price_varies: bool
    picture: Source
    # Another program's products do not say, and count as the oldest.
    added: float


@dataclass
class _Group:
    # Those that were read, the front first.
    variants: list[Product]
    # Only one of several variants needs it.
    title: str
    choices: int
    # The IDs of the others, the cheapest first.
    unread: list[str] = field(default_factory=list)
    # The variant whose picture it shows, if the front has none.
    lender: Product | None = None

    @classmethod
    def behind(cls, front: Product) -> "_Group":
        if not (front.group and front.siblings):
            return cls([front], "", 1)
        title = front.card_title or front.title
        return cls([front], title, 1 + len(front.siblings), list(front.siblings))


@dataclass(frozen=True)
class CardMaker:
    """Makes the cards of one page."""

    shop: Shop
    category: str
    # Whether a drop's units may be as they were a few seconds ago.
    recent: bool

    def of_fronts(self, fronts: Iterable[Product]) -> list[Card]:
        """For the products of a sorted index. Siblings are read only if the front will not do."""
        groups = [_Group.behind(front) for front in fronts]
        self._read_on(groups)
        return [self._card(group) for group in groups if not _is_replaced(group.variants)]

    def of_matches(self, matches: Iterable[Product]) -> list[Card]:
        """For products among which there may be variants of each other."""
        groups: dict[tuple[str, str], list[Product]] = {}
        for it in matches:
            groups.setdefault((it.group, "" if it.group else it.id), []).append(it)
        for variants in groups.values():
            variants.sort(key=lambda it: (bool(it.behind), it.position, _added(it)))
        return [self._card(_Group(it, title_of(it), len(it))) for it in groups.values()]

    def _read_on(self, groups: list[_Group]) -> None:
        lenders = {
            it.variants[0].pictured: it
            for it in groups
            if it.choices > 1 and it.variants[0].pictured
        }
        for most in (MAX_READ - len(lenders), None):
            wanting = [group for group in groups if group.unread and self._lacks_stock(group)]
            # Turn by turn, so that one large group cannot use up the first call.
            turns = chain.from_iterable(zip_longest(*(group.unread for group in wanting)))
            ids = dict.fromkeys(islice(filter(None, turns), most and max(most, 1)))
            found = products.get_many([*ids, *lenders]) if ids or lenders else {}
            for group in wanting:
                group.variants += [found[id] for id in group.unread if id in ids and id in found]
                group.unread = [id for id in group.unread if id not in ids]
            for id in lenders.keys() & found.keys():
                lenders[id].lender = found[id]
            lenders = {}
        for group in groups:
            if group.choices > MAX_SIBLINGS and self._lacks_stock(group):
                group.variants[1:] = variants_in(group.variants[0].group)

    def _lacks_stock(self, group: _Group) -> bool:
        return all(self._supply(it, group) > Supply.IN_STOCK for it in group.variants)

    def _supply(self, product: Product, group: _Group) -> Supply:
        if not product.on_sale:
            return Supply.NOT_ON_SALE
        if not (drop := product.drop):
            return Supply.IN_STOCK if product.available else Supply.SOLD_OUT
        # A drop's units cost a call, which is worth it only to choose between variants.
        if group.choices > 1:
            if self.recent:
                product.use_recent_levels()
            if not product.available:
                return Supply.SOLD_OUT
        return Supply.IN_STOCK if drop.is_open else Supply.OPENS_LATER

    def _card(self, group: _Group) -> Card:
        front, several = group.variants[0], group.choices > 1
        ranks = [
            (self._supply(it, group), self.category not in ("", it.category), it.price or 0, place)
            for place, it in enumerate(group.variants)
        ]
        supply, _, price, place = min(ranks)
        best = group.variants[place]
        dearer = any(rank[0] == supply and rank[2] > price for rank in ranks)
        lenders = [best, *group.variants, *filter(None, [group.lender])] if several else [best]
        return Card(
            best.id,
            best.category,
            None if supply == Supply.NOT_ON_SALE else best.price,
            _badge(best, supply, several),
            urgent=supply != Supply.SOLD_OUT,
            title=(group.title if several else str(best))[:200],
            choices=group.choices,
            price_varies=dearer or (bool(group.unread) and front.price_varies),
            picture=source_of(lenders, self.shop),
            added=_added(front),
        )


def _badge(product: Product, supply: Supply, several: bool) -> str:
    if supply >= Supply.SOLD_OUT:
        return "Sold out" if supply == Supply.SOLD_OUT else ""
    if drop := product.drop:
        return (
            "Drop"
            if drop.is_open
            else f"Opens {date_format(localtime(drop.opens_at), 'j M Y, H:i e')}"
        )
    return "" if several or (left := product.available) > FEW else f"Only {left} left"


def _is_replaced(variants: list[Product]) -> bool:
    """A front whose delete was cut short keeps its entries, and serves until there is another."""
    front, *others = variants
    if not front.deleting:
        return False
    return not others or any(
        not it.behind or (it.fronts and it.category == front.category) for it in others
    )


def _added(product: Product) -> float:
    return product.added.timestamp() if product.added else 0
