"""The checkout's rules: when a form places its order, and what the buyer must see first if not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from catalog.models import Product, products
from orders.cart import Cart
from orders.conflicts import AlreadyOrdered, Fault, OrderConflict, find_faults
from orders.models import Delivery, Order, orders
from orders.offers import Offer, as_they_are, new_order_id
from orders.operations import Placed, place_order
from tablestock import TooLarge


class Reason(Enum):
    SIGNED_IN_SINCE = auto()
    OTHER_BUYER = auto()
    NEW_TOTAL = auto()
    NEEDS_DELIVERY = auto()
    CONFLICT = auto()
    SOLD_OUT = auto()
    TOO_LARGE = auto()
    CART_WAS_ORDERED = auto()
    FORM_WAS_ORDERED = auto()


@dataclass(frozen=True)
class Review:
    """Why nothing was ordered. `offer` is what can be ordered instead, which may be nothing."""

    reason: Reason
    offer: Offer
    problems: Sequence[str] = ()
    earlier: Order | None = None


@dataclass(frozen=True)
class Checkout:
    buyer_id: str
    cart: Cart
    policy: str

    def place(
        self, shown: Offer, edits: Mapping[str, int], delivery: Delivery | None, *, complete: bool
    ) -> Placed | Review:
        """Order what was `shown`, with the buyer's `edits` of its quantities.

        It is not `complete` while the shop asks for delivery details and has no valid ones.
        """
        offer = shown.with_quantities(edits)
        if offer.buyer_id not in ("", self.buyer_id):
            return self._review(Reason.OTHER_BUYER, self._as_new(offer))
        if earlier := self._ordered_in_another_tab(offer):
            return self._review(Reason.CART_WAS_ORDERED, self._as_new(offer), earlier)
        if not offer.buyer_id:
            return self._review(Reason.SIGNED_IN_SINCE, self._as_new(offer))
        ready = complete and not (edits and offer.totalled)
        # A form that has its order, as after Back, goes on to be recognised as a repeat.
        if not (ready or orders.get_or_none(self.buyer_id, offer.order_id)):
            return self._review(Reason.NEW_TOTAL if complete else Reason.NEEDS_DELIVERY, offer)
        return self._order(offer, delivery)

    def _order(self, offer: Offer, delivery: Delivery | None) -> Placed | Review:
        try:
            placed = place_order(
                self.buyer_id,
                offer.wants,
                policy=self.policy,
                order_id=offer.order_id,
                delivery=delivery,
            )
        except OrderConflict as conflict:
            return _what_is_left(offer, conflict.faults, conflict.products)
        except AlreadyOrdered as error:
            return self._review(Reason.FORM_WAS_ORDERED, self._as_new(offer), error.order)
        except TooLarge as error:
            # The rest stays in the cart. A half that is still too large is halved again.
            half = offer.wants[: (len(offer.wants) + 1) // 2]
            return Review(Reason.TOO_LARGE, replace(offer, wants=half, totalled=True), [str(error)])
        if offer.held is not None:
            ordered = {id: offer.held[id] for id in placed.order.quantities}
            self.cart.remove_ordered(offer.order_id, ordered)
        return placed

    def _as_new(self, offer: Offer) -> Offer:
        after = self.cart.last_order_id
        return replace(offer, buyer_id=self.buyer_id, after=after, order_id=new_order_id())

    def _ordered_in_another_tab(self, offer: Offer) -> Order | None:
        last = self.cart.last_order_id
        if not offer.from_cart or last == offer.after:
            return None
        found = orders.get_many(self.buyer_id, filter(None, [offer.order_id, last]))
        return None if offer.order_id in found else found.get(last)

    def _review(self, reason: Reason, offer: Offer, earlier: Order | None = None) -> Review:
        """With the products read again, so that the total is one that can be charged."""
        current = products.get_many(offer.quantities)
        faults = find_faults(offer.wants, current, strict=False, buyer_id=self.buyer_id)
        review = _what_is_left(offer, faults, current)
        return replace(review, reason=reason, earlier=earlier) if earlier or not faults else review


def _what_is_left(offer: Offer, faults: list[Fault], current: Mapping[str, Product]) -> Review:
    most = {fault.want.product_id: fault.available for fault in faults}
    left = {id: min(units, most.get(id, units)) for id, units in offer.quantities.items()}
    wants = as_they_are({id: units for id, units in left.items() if units}, current)
    sold_out = not wants and all(fault.sold_out for fault in faults)
    return Review(
        Reason.SOLD_OUT if sold_out else Reason.CONFLICT,
        # The same order ID, so that the old form and this one cannot both place it.
        replace(offer, wants=wants, totalled=True),
        [fault.message for fault in faults],
    )
