"""A card stands for one product, or for all the variants of one. It shows what can be bought."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from enum import IntEnum
from functools import partial
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from django.utils.formats import date_format
from django.utils.timezone import localtime

from catalog.cards import variants_in
from catalog.models import Product, Shop, products
from catalog.models.product import MAX_SIBLINGS, title_of
from storefront.pictures import Source, source_of
from tablestock import side_by_side

# What one call can read.
MAX_READ = 100
MAX_TITLE = 200
MAX_KEPT = 1_000
FEW = 2
SOLD_OUT = "Sold out"


class Card(NamedTuple):
    """Plain values, so that a card that looks the same need not be rendered again."""

    # These are of the variant that it leads to.
    id: str
    category: str
    price: Decimal | None
    badge: str

    title: str
    picture: Source
    # Another program's products do not say, and count as the oldest.
    added: float
    choices: int = 1
    price_varies: bool = False

    @property
    def sold_out(self) -> bool:
        return self.badge == SOLD_OUT


# Each card with what it was made from, since comparing a row is far quicker than decoding it.
_made: dict[str, tuple[object, Card]] = {}


class Supply(IntEnum):
    """The best first."""

    IN_STOCK, OPENS_LATER, SOLD_OUT, NOT_ON_SALE = range(4)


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
        title = front.card_title or front.title
        return cls([front], title, 1 + len(front.siblings), list(front.siblings))

    @property
    def is_replaced(self) -> bool:
        """A front whose delete was cut short keeps its entries, and serves until another does."""
        front, *others = self.variants
        rivals = (not it.behind or (it.fronts and it.category == front.category) for it in others)
        return front.deleting and any(rivals)


@dataclass(frozen=True)
class CardMaker:
    """Makes the cards of one page."""

    shop: Shop
    category: str
    # Whether a drop's units may be as they were a few seconds ago.
    recent: bool

    def of_fronts(self, fronts: list[Product]) -> list[Card]:
        """For the products of a sorted index. Siblings are read only if the front will not do."""
        groups = {it.id: _Group.behind(it) for it in fronts if it.group and it.siblings}
        self._read_on(list(groups.values()))
        cards = []
        for front in fronts:
            if group := groups.get(front.id):
                cards += [] if group.is_replaced else [self._of_group(group)]
            elif not front.deleting:
                cards.append(self.of_one(front))
        return cards

    def of_matches(self, matches: Iterable[Product]) -> list[Card]:
        """For products among which there may be variants of each other."""
        groups: dict[tuple[str, str], list[Product]] = {}
        for it in matches:
            groups.setdefault((it.group, "" if it.group else it.id), []).append(it)
        self._read_drops(it for each in groups.values() if len(each) > 1 for it in each)
        return [self._of_all(variants) for variants in groups.values()]

    def of_one(self, product: Product) -> Card:
        """It makes no call, so a drop does not say what is left."""
        # A drop's badge changes with the time.
        if product.drop:
            return self._anew(product)
        source = product.as_item(), self.shop.hosts
        if (made := _made.get(product.id)) is None or made[0] != source:
            if len(_made) >= MAX_KEPT:
                _made.clear()
            made = _made[product.id] = source, self._anew(product)
        return made[1]

    def _anew(self, product: Product) -> Card:
        if not product.on_sale:
            price, badge = None, ""
        elif product.drop:
            price, badge = product.price, _drop_badge(product)
        else:
            left = product.available
            few = f"Only {left} left" if left else SOLD_OUT
            price, badge = product.price, "" if left > FEW else few
        title, picture = str(product)[:MAX_TITLE], source_of([product], self.shop)
        return Card(product.id, product.category, price, badge, title, picture, _added(product))

    def _of_all(self, variants: list[Product]) -> Card:
        if len(variants) == 1:
            return self.of_one(variants[0])
        variants.sort(key=lambda it: (bool(it.behind), it.position, _added(it)))
        return self._of_group(_Group(variants, title_of(variants), len(variants)))

    def _of_group(self, group: _Group) -> Card:
        ranks = [
            (self._supply(it), self.category not in ("", it.category), it.price or 0, place)
            for place, it in enumerate(group.variants)
        ]
        supply, _, price, place = min(ranks)
        front, best = group.variants[0], group.variants[place]
        dearer = any(rank[0] == supply and rank[2] > price for rank in ranks)
        badges = {Supply.SOLD_OUT: SOLD_OUT, Supply.NOT_ON_SALE: ""}
        return Card(
            best.id,
            best.category,
            best.price if best.on_sale else None,
            badges.get(supply, _drop_badge(best)),
            group.title[:MAX_TITLE],
            source_of([best, *group.variants, group.lender or front], self.shop),
            _added(front),
            group.choices,
            price_varies=dearer or (bool(group.unread) and front.price_varies),
        )

    def _read_on(self, groups: list[_Group]) -> None:
        """Until each group has a variant in stock or no more: a call's worth, and then the rest."""
        borrowers = {id: group for group in groups if (id := group.variants[0].pictured)}
        for most in (MAX_READ, None):
            self._read_drops(it for group in groups for it in group.variants)
            wanting = [group for group in groups if group.unread and self._lacks_stock(group)]
            # Turn by turn, so that one large group cannot use up the first call.
            turns = chain.from_iterable(zip_longest(*(group.unread for group in wanting)))
            if not (ids := set(islice(chain(borrowers, filter(None, turns)), most))):
                break
            found = products.get_many(ids)
            for group in wanting:
                group.variants += [found[id] for id in group.unread if id in found]
                group.unread = [id for id in group.unread if id not in ids]
            for id in ids & borrowers.keys():
                borrowers.pop(id).lender = found.get(id)
        self._read_drops(it for group in groups for it in group.variants)
        # A front's row lists only so many.
        large = [it for it in groups if it.choices > MAX_SIBLINGS and self._lacks_stock(it)]
        reads = (partial(variants_in, group.variants[0].group) for group in large)
        for group, variants in zip(large, side_by_side(*reads), strict=True):
            group.variants[1:] = variants

    def _read_drops(self, variants: Iterable[Product]) -> None:
        """Each costs a call the first time, so they go side by side."""
        side_by_side(*(partial(self._supply, it) for it in variants if it.drop))

    def _lacks_stock(self, group: _Group) -> bool:
        return all(self._supply(variant) > Supply.IN_STOCK for variant in group.variants)

    def _supply(self, variant: Product) -> Supply:
        if not variant.on_sale:
            return Supply.NOT_ON_SALE
        if self.recent:
            variant.use_recent_levels()
        if not variant.available:
            return Supply.SOLD_OUT
        return Supply.OPENS_LATER if variant.drop and not variant.drop.is_open else Supply.IN_STOCK


def _drop_badge(product: Product) -> str:
    if not (drop := product.drop):
        return ""
    if drop.is_open:
        return "Drop"
    return f"Opens {date_format(localtime(drop.opens_at), 'j M Y, H:i e')}"


def _added(product: Product) -> float:
    return added.timestamp() if (added := product.added) else 0
