"""Why a form placed no order, and what can be ordered instead."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from catalog.models import Product, Shop, products
from catalog.money import money
from orders.checkout.offers import OWN, Offer, as_they_are
from orders.conflicts import Fault, find_faults
from orders.models import Order
from orders.operations import selling_terms
from tablestock import side_by_side


class Reason(Enum):
    SIGNED_IN_SINCE = auto()
    OTHER_BUYER = auto()
    NEW_TOTAL = auto()
    NEEDS_DETAILS = auto()
    BAD_INPUT = auto()
    CONFLICT = auto()
    REFUSED = auto()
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

    def brought_up_to_date(self) -> "Review":
        """With the products and settings read again, so that its total can be charged."""
        offer = self.offer
        current, shop = side_by_side(lambda: products.get_many(offer.quantities), selling_terms)
        buyer_id = offer.buyer_id if offer.kind == OWN else ""
        faults = find_faults(offer.wants, current, strict=False, buyer_id=buyer_id)
        now = what_is_left(offer, faults, current, shop)
        reason = now.reason if now.problems and not self.earlier else self.reason
        problems = list(dict.fromkeys([*self.problems, *now.problems]))
        return replace(self, reason=reason, offer=now.offer, problems=problems)


def what_is_left(
    offer: Offer, faults: list[Fault], current: Mapping[str, Product], shop: Shop
) -> Review:
    most = {fault.want.product_id: fault.available for fault in faults}
    left = {id: min(units, most.get(id, units)) for id, units in offer.quantities.items()}
    wants = as_they_are({id: units for id, units in left.items() if units}, current)
    # The same order ID, so that the old form and this one cannot both place it.
    instead = replace(offer, wants=wants, short={}).priced(shop)
    problems = [fault.message for fault in faults]
    problems += [
        f"{want.seen.name}: {want.quantity} can be ordered now, which your cart’s total left out."
        for want in wants
        if want.seen
        and want.product_id not in most
        and want.quantity > offer.short.get(want.product_id, want.quantity)
    ]
    problems += _changed_terms(offer, instead)
    sold_out = not wants and all(fault.sold_out for fault in faults)
    return Review(Reason.SOLD_OUT if sold_out else Reason.CONFLICT, instead, problems)


def _changed_terms(before: Offer, after: Offer) -> list[str]:
    old, new, changes = before.bill, after.bill, []
    if not (old and new and after.wants):
        return []
    if before.option and before.option != after.option:
        return [f"The delivery option “{before.option}” is no longer offered."]
    # Other goods or another option are reason enough for other figures.
    if (old.goods, old.option) != (new.goods, new.option):
        return []
    if old.delivery != new.delivery:
        was, now = money(old.delivery), money(new.delivery)
        changes.append(f"The charge for “{new.option}” changed from {was} to {now}.")
    elif old.taxes != new.taxes and before.quantities == after.quantities:
        changes.append(f"The tax changed from {money(old.tax)} to {money(new.tax)}.")
    return changes
