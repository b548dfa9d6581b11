"""A card stands for one product, or for all the variants of one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import chain, islice, zip_longest

from catalog.models import Product, Shop, products

# What one call can read.
MAX_READ = 100


@dataclass
class Card:
    # Those that were read, the cheapest first.
    variants: list[Product]
    choices: int
    price_varies: bool

    @property
    def title(self) -> str:
        return self.variants[0].title if self.choices > 1 else str(self.variants[0])

    @property
    def price(self) -> Decimal | None:
        return self.variants[0].price

    @property
    def product(self) -> Product:
        """Where the card leads: to something that can be bought, if there is any."""
        return next((it for it in self.variants if it.in_stock), self.variants[0])

    @property
    def sold_out(self) -> bool:
        return len(self.variants) >= self.choices and not self.product.in_stock


def when_added(product: Product) -> float:
    """Another program's products do not say, and count as the oldest."""
    return product.added.timestamp() if product.added else 0


def of_fronts(fronts: Iterable[Product], shop: Shop) -> list[Card]:
    """Cards for the products of a sorted index, in at most one call.

    Siblings are read only where the front cannot speak for them: it is sold out, or has no picture.
    """
    fronts = list(fronts)
    needed = [_siblings_needed(front, shop) for front in fronts]
    # Turn by turn, so that one large group cannot use up the call.
    ids = islice(filter(None, chain.from_iterable(zip_longest(*needed))), MAX_READ)
    found = products.get_many(ids)
    return [
        Card(
            [front, *(found[id] for id in siblings if id in found)],
            choices=1 + len(front.siblings) if front.group else 1,
            price_varies=bool(front.group) and front.price_varies,
        )
        for front, siblings in zip(fronts, needed, strict=True)
    ]


def of_matches(matches: Iterable[Product]) -> list[Card]:
    """Cards for products among which there may be variants of each other. It makes no call."""
    groups: dict[tuple[str, str], list[Product]] = {}
    for product in matches:
        groups.setdefault((product.group, "" if product.group else product.id), []).append(product)
    cards = []
    for variants in groups.values():
        variants.sort(key=lambda it: (not it.on_sale, it.price or 0, when_added(it)))
        prices = {variant.price for variant in variants if variant.on_sale}
        cards.append(Card(variants, len(variants), len(prices) > 1))
    return cards


def _siblings_needed(front: Product, shop: Shop) -> Sequence[str]:
    if not front.group:
        return ()
    if not front.in_stock:
        return front.siblings
    return () if shop.shows_picture_of(front) else front.siblings[:1]
