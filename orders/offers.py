"""An order as a page shows it, before it is placed."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from ulid import ULID

from catalog.models import Product
from orders.wants import Seen, Want


def new_order_id() -> str:
    return str(ULID())


@dataclass(frozen=True)
class Offer:
    """The form carries it, signed. Its order ID makes sending the form twice harmless."""

    # Whom it was shown to, so that two buyers never hold one order ID. "" is a stranger.
    buyer_id: str
    wants: list[Want]
    # What the cart held when it was shown; None for one product, ordered from its page.
    held: dict[str, int] | None = None
    # The cart's last order when it was shown, by which a checkout in another tab is noticed.
    after: str = ""
    # Whether the page showed a total, which other quantities would make untrue.
    totalled: bool = True
    order_id: str = field(default_factory=new_order_id)

    @property
    def from_cart(self) -> bool:
        return self.held is not None

    @property
    def quantities(self) -> dict[str, int]:
        return {want.product_id: want.quantity for want in self.wants}

    def packed(self) -> list[Any]:
        lines = [[w.product_id, w.quantity, w.seen.packed()] for w in self.wants if w.seen]
        return [self.buyer_id, lines, self.held, self.after, self.totalled, self.order_id]

    @classmethod
    def unpacked(cls, packed: list[Any]) -> Self:
        buyer_id, lines, *rest = packed
        wants = [Want(id, units, Seen.unpacked(seen)) for id, units, seen in lines]
        return cls(buyer_id, wants, *rest)

    def with_quantities(self, quantities: Mapping[str, int]) -> Self:
        """As the buyer changed it. A quantity of 0 leaves the line out."""
        changed = (
            replace(w, quantity=quantities.get(w.product_id, w.quantity)) for w in self.wants
        )
        held = None if self.held is None else self.held | dict(quantities)
        return replace(self, wants=[want for want in changed if want.quantity], held=held)


def as_they_are(quantities: Mapping[str, int], current: Mapping[str, Product]) -> list[Want]:
    return [
        Want(id, units, Seen.of(current[id]) if id in current else Seen.gone(id))
        for id, units in quantities.items()
    ]
