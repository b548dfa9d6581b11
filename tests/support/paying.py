"""A shop that charges for delivery, adds tax and asks to be paid, and a provider kept in memory."""

from datetime import timedelta
from decimal import Decimal

import pytest

from catalog.models import DeliveryOption
from orders import ways
from orders.models import Delivery, orders
from orders.operations import Choices, place_order, record_payment
from orders.wants import Want

POST = DeliveryOption("Post", Decimal("4.50"), Decimal(50))
COLLECTION = DeliveryOption("Collection", collection=True)
ZOE = Delivery("Zoë Ash", "1 Mill Lane, York", "", "zoe@example.com")


def order_of(quantities, buyer="U1", **choices):
    wants = [Want(id, units) for id, units in quantities.items()]
    return place_order(buyer, wants, delivery=ZOE, choices=Choices(**choices)).order


def stored(order):
    return orders.get(*order.ids)


def bill_on(page):
    """The rows under the page's first table of lines."""
    rows = page.html.select_one("tfoot").select("tr")
    return [" ".join(row.get_text(" ").split()) for row in rows]


class Provider(ways.Way):
    """`taken` holds the payments that no webhook has told of, and `refunds` what went back."""

    name, label, online = "provider", "Through the provider", True

    def __init__(self):
        self.taken, self.refunds, self.down = {}, {}, False

    def is_offered(self, shop):
        return True

    def time_to_pay(self, shop):
        return timedelta(minutes=30)

    def start(self, order):
        self._answer()
        return f"/?pay={order.id}"

    def settle(self, order):
        self._answer()
        if order.id in self.taken:
            record_payment(order, self.taken[order.id], order.total)

    def refund(self, order, refund):
        self._answer()
        self.refunds.setdefault(refund.id, (refund.payment_id, refund.amount))

    def _answer(self):
        if self.down:
            raise ways.ProviderError("The provider does not answer.")


@pytest.fixture
def provider(monkeypatch):
    monkeypatch.setitem(ways.WAYS, Provider.name, way := Provider())
    return way
