"""A card stands for one product, or for all the variants of one. It shows what can be bought."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from enum import IntEnum
from itertools import chain, islice, zip_longest

from catalog.cards import variants_in
from catalog.models import Product, products
from catalog.models.product import MAX_SIBLINGS, title_of

# What one call can read.
MAX_READ = 100


class Supply(IntEnum):
    """The best first."""

    IN_STOCK, OPENS_LATER, SOLD_OUT, NOT_ON_SALE = range(4)


@dataclass(frozen=True)
class Card:
    # The variant that it leads to.
    product: Product
    title: str
    choices: int
    price_varies: bool
    sold_out: bool
    # Those whose picture it may show.
    variants: list[Product]
    # Another program's products do not say, and count as the oldest.
    added: float

    @property
    def price(self) -> Decimal | None:
        return self.product.price if self.product.on_sale else None


@dataclass
class _Group:
    # Those that were read, the front first.
    variants: list[Product]
    title: str
    choices: int
    # The IDs of the others, the cheapest first.
    unread: list[str] = field(default_factory=list)
    # The variant whose picture it shows, if the front has none.
    lender: Product | None = None

    @classmethod
    def behind(cls, front: Product) -> "_Group":
        siblings = front.siblings if front.group else ()
        return cls([front], front.card_title or front.title, 1 + len(siblings), list(siblings))


@dataclass(frozen=True)
class CardMaker:
    """Makes the cards of one page."""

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
        # A drop's units cost a call, which is worth it only to choose between variants.
        if self.recent and group.choices > 1:
            product.use_recent_levels()
        if not (product.available if group.choices > 1 else product.in_stock):
            return Supply.SOLD_OUT
        return Supply.OPENS_LATER if product.drop and not product.drop.is_open else Supply.IN_STOCK

    def _card(self, group: _Group) -> Card:
        def rank(it: Product) -> tuple[Supply, bool, Decimal]:
            elsewhere = self.category not in ("", it.category)
            return self._supply(it, group), elsewhere, it.price or Decimal(0)

        front, best = group.variants[0], min(group.variants, key=rank)
        supply, _, price = rank(best)
        dearer = any(each[0] == supply and each[2] > price for each in map(rank, group.variants))
        return Card(
            best,
            group.title if group.choices > 1 else str(best),
            group.choices,
            price_varies=dearer or (bool(group.unread) and front.price_varies),
            sold_out=supply == Supply.SOLD_OUT,
            variants=[*group.variants[:MAX_READ], *filter(None, [group.lender])],
            added=_added(front),
        )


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
