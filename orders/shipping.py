"""Shipping many orders at once. Each is a transaction of its own, so that one stops no other."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from orders.models import SHIPPED, Order
from orders.operations import ship_order
from tablestock import Conflict


@dataclass
class Shipment:
    shipped: list[Order] = field(default_factory=list)
    shipped_before: list[Order] = field(default_factory=list)
    cancelled: list[Order] = field(default_factory=list)


def ship_orders(chosen: Iterable[Order], *, by: str) -> Shipment:
    shipment = Shipment()
    for order in chosen:
        try:
            ship_order(order, by=by)
        except Conflict as conflict:
            if not isinstance(now := conflict.current, Order):
                raise
            (shipment.shipped_before if now.status == SHIPPED else shipment.cancelled).append(now)
        else:
            shipment.shipped.append(order)
    return shipment
