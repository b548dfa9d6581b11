"""The cart, kept in the session with keys for each product so that two tabs can both add."""

from collections.abc import Iterable, Mapping
from decimal import Decimal

from django.contrib.sessions.backends.base import SessionBase
from django.utils.text import Truncator

from catalog.models import Product
from catalog.money import money
from orders.wants import MAX_LINES, MAX_QUANTITY, Seen, Want
from tablestock import Invalid

_UNITS, _PRICE, _NAME = "cart:", "carted_at:", "carted_as:"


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
    def option(self) -> str:
        """The name of the delivery option that was chosen last."""
        return str(self._session.get("delivery_option", ""))

    @property
    def never_used(self) -> bool:
        return not (self.quantities or self.last_order_id or "added" in self._session)

    def wants(self, current: Mapping[str, Product]) -> list[Want]:
        """Its lines as a page shows them. A product that is gone keeps the name that it had."""

        def seen(id: str) -> Seen:
            if id in current:
                return Seen.of(current[id])
            return Seen.gone(self._session.get(_NAME + id, "A product that you chose"))

        return [Want(id, units, seen(id)) for id, units in self.quantities.items()]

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

    def add(self, want: Want) -> None:
        held, product_id = self.quantities, want.product_id
        if product_id not in held and len(held) >= MAX_LINES:
            raise Invalid(
                f"The cart is full: an order takes {MAX_LINES} different products. "
                "Place this order first, or remove something."
            )
        if (total := held.get(product_id, 0) + want.quantity) > MAX_QUANTITY:
            raise Invalid(f"An order takes at most {MAX_QUANTITY:,} of one product.")
        self._session[_UNITS + product_id] = total
        if want.seen and want.seen.price is not None:
            # Cut short, since every request reads the session.
            self._session[_NAME + product_id] = Truncator(want.seen.name).chars(60)
            # The first price stays, since adding one more does not show what the others now cost.
            self._session.setdefault(_PRICE + product_id, str(want.seen.price))

    def add_once(self, form_id: str, want: Want) -> bool:
        """False if this very form was the last to add, as when it is sent again after a 503."""
        addition = [form_id, want.quantity]
        if self._session.get("added") == addition and want.product_id in self.quantities:
            return False
        self.add(want)
        self._session["added"] = addition
        return True

    def recover(self, wants: Iterable[Want]) -> None:
        """Put back what a page showed, if its cart has been lost with the session since."""
        if self.never_used:
            self._session["added"] = []
            for want in wants:
                self.add(want)

    def change(self, quantities: Mapping[str, int], option: str = "") -> None:
        """Set the quantities of lines that are still in the cart; 0 removes one."""
        if option and option != self.option:
            self._session["delivery_option"] = option
        for product_id, quantity in quantities.items():
            if not quantity:
                for kept in (_UNITS, _PRICE, _NAME):
                    self._session.pop(kept + product_id, None)
            elif _UNITS + product_id in self._session:
                self._session[_UNITS + product_id] = quantity

    def remove_ordered(self, order_id: str, shown: Mapping[str, int]) -> None:
        """Take out the lines as the checkout showed them. What another tab added since stays."""
        # Once only: an old checkout sent again must not empty a cart filled since.
        if self.last_order_id != order_id:
            self._session["checked_out"] = order_id
            held = self.quantities
            self.change({id: max(0, held.get(id, 0) - units) for id, units in shown.items()})

    def note_placed_for(self, user_id: str, order_id: str, buyer_id: str) -> None:
        """A guest's or a caller's order is not among the visitor's own, where Back would look."""
        self._session["placed_for"] = [user_id, order_id, buyer_id]

    def placed_for(self, user_id: str, order_id: str) -> str:
        *noted, buyer_id = self._session.get("placed_for", [""])
        return str(buyer_id) if noted == [user_id, order_id] else ""
