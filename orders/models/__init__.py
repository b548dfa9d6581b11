"""Orders, and the small rows that placing one needs."""

from orders.bills import Line
from orders.models.claims import OrderReference, references
from orders.models.order import Order, orders, typed_number
from orders.models.records import Delivery, Event, Payment, Refund, Return
from orders.states import CANCELLED, PLACED, SHIPPED, STATUSES

__all__ = [
    "CANCELLED",
    "PLACED",
    "SHIPPED",
    "STATUSES",
    "Delivery",
    "Event",
    "Line",
    "Order",
    "OrderReference",
    "Payment",
    "Refund",
    "Return",
    "orders",
    "references",
    "typed_number",
]
