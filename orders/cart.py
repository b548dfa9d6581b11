"""The cart, kept in the session with keys for each product so that two tabs can both add."""

from collections.abc import Iterable, Mapping
from decimal import Decimal

from django.contrib.sessions.backends.base import SessionBase

from catalog.money import money
from orders.wants import MAX_LINES, MAX_QUANTITY, Want
from tablestock import Invalid

_UNITS, _PRICE = "cart:", "carted_at:"


class Cart:
    def __init__(self, session: SessionBase) -> None:
        self._session = session

    @property
    def quantities(self) -> dict[str, int]:
        return {
            key.removeprefix(_UNITS): quantity
            for key, quantity in self._session.items()
            if key.startswith(_UNITS)
        }

    @property
    def last_order_id(self) -> str:
        return str(self._session.get("checked_out", ""))

    @property
    def never_used(self) -> bool:
        return not (self.quantities or self.last_order_id or "added" in self._session)

    def price_changes(self, wants: Iterable[Want]) -> list[str]:
        """A sentence for each line that is shown at another price than it was added at."""
        changes = []
        for want in wants:
            seen, added_at = want.seen, self._session.get(_PRICE + want.product_id)
            if not (seen and added_at) or seen.price is None:
                continue
            old, new = money(Decimal(added_at)), money(seen.price)
            if old != new:
                changes.append(f"The price of {seen.name} changed from {old} to {new}.")
        return changes

    def add(self, product_id: str, quantity: int, price: Decimal | None = None) -> None:
        """`price` is the one that the buyer saw, so that a change can be named."""
        held = self.quantities
        if product_id not in held and len(held) >= MAX_LINES:
            raise Invalid(
                f"The cart is full: an order takes {MAX_LINES} different products. "
                "Place this order first, or remove something."
            )
        if (total := held.get(product_id, 0) + quantity) > MAX_QUANTITY:
            raise Invalid(f"An order takes at most {MAX_QUANTITY:,} of one product.")
        self._session[_UNITS + product_id] = total
        if price is not None:
            # The first price stays, since adding one more does not show what the others now cost.
            self._session.setdefault(_PRICE + product_id, str(price))

    def add_once(
        self, form_id: str, product_id: str, quantity: int, price: Decimal | None = None
    ) -> bool:
        """False if this very form was the last to add, as when it is sent again after a 503."""
        addition = [form_id, quantity]
        if self._session.get("added") == addition and product_id in self.quantities:
            return False
        self.add(product_id, quantity, price)
        self._session["added"] = addition
        return True

    def recover(self, wants: Iterable[Want]) -> None:
        """Put back what a page showed, if its cart has been lost with the session since."""
        if self.never_used:
            self._session["added"] = []
            for want in wants:
                self.add(want.product_id, want.quantity, want.seen.price if want.seen else None)

    def change(self, quantities: Mapping[str, int]) -> None:
        """Set the quantities of lines that are still in the cart; 0 removes one."""
        for product_id, quantity in quantities.items():
            if not quantity:
                self._session.pop(_UNITS + product_id, None)
                self._session.pop(_PRICE + product_id, None)
            elif _UNITS + product_id in self._session:
                self._session[_UNITS + product_id] = quantity

    def remove_ordered(self, order_id: str, shown: Mapping[str, int]) -> None:
        """Take out the lines as the checkout showed them. What another tab added since stays."""
        # Once only: an old checkout sent again must not empty a cart filled since.
        if self.last_order_id != order_id:
            self._session["checked_out"] = order_id
            held = self.quantities
            self.change({id: max(0, held.get(id, 0) - units) for id, units in shown.items()})
