"""What an order claims besides stock: its name in a file, and a place among the unpaid."""

from typing import NamedTuple

from catalog.models import User
from orders.models.fields import Records
from tablestock import Children, Entity, Independents, Integer, Text, child_of, independent


class OrderReference(Entity):
    """Keeps a file's order from being placed twice."""

    key = child_of(User, "REFERENCE", protect=True)

    order_id: Text = Text(required=True)


class OrderIds(NamedTuple):
    buyer_id: str
    order_id: str


class UnpaidOrders(Entity):
    """Those of one buyer, or from one network address. Its ID is a keyed hash of that.

    Only placing writes it. Orders that were paid or closed since are struck off when it is full.
    """

    key = independent("#UNPAID", listed=False)
    never_shown = True
    transient = True

    held: Records[OrderIds] = Records(OrderIds)
    expires_at: Integer = Integer()


references = Children(OrderReference)
unpaid_orders = Independents(UnpaidOrders)
