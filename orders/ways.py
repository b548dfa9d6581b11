"""Ways to pay. An app above this one adds its own with `register`."""

from datetime import timedelta
from typing import TYPE_CHECKING

from catalog.models import Shop
from orders.bills import Bill

if TYPE_CHECKING:
    from orders.models import Order, Refund


class ProviderError(Exception):
    """A payment provider did not answer, or refused. Its message is fit for a page."""


class Way:
    """No method is called inside a transaction, and each may be called again at any time."""

    # Stored on the order.
    name = ""
    label = ""
    # Whether the buyer pays on a provider's page, to which `start` leads.
    online = False

    def is_offered(self, shop: Shop) -> bool:
        return False

    def time_to_pay(self, shop: Shop) -> timedelta | None:
        """`None` if the order is paid when it is handed over, and so never expires."""
        return None

    def check(self, bill: Bill) -> None:
        """Raise `Invalid` if this bill cannot be paid this way. It may make no call."""

    def start(self, order: "Order") -> str:
        """The address at which the buyer pays, or "" if there is nothing to pay there."""
        return ""

    def settle(self, order: "Order") -> None:
        """Make sure that nobody can pay from now on, and `record_payment` if somebody has."""

    def refund(self, order: "Order", refund: "Refund") -> None:
        """Send back part of a payment that has an ID, once for each `refund.id`.

        Raise `ProviderError` until it has gone, or `record_failed_refund` if it never will.
        """
        raise ProviderError("This way to pay cannot refund.")


class OnDelivery(Way):
    name, label = "on_delivery", "On delivery or collection"

    def is_offered(self, shop: Shop) -> bool:
        return shop.pay_on_delivery


class Transfer(Way):
    name, label = "transfer", "By bank transfer"

    def is_offered(self, shop: Shop) -> bool:
        return shop.pay_by_transfer

    def time_to_pay(self, shop: Shop) -> timedelta:
        return timedelta(days=shop.days_to_pay)


WAYS: dict[str, Way] = {way.name: way for way in (Transfer(), OnDelivery())}


def register(way: Way) -> None:
    WAYS[way.name] = way


def ways_offered(shop: Shop) -> list[Way]:
    """Those that pay at once come first, and the first is the default."""
    offered = (way for way in WAYS.values() if way.is_offered(shop))
    return sorted(offered, key=lambda way: not way.online)
