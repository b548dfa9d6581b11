"""Everything that changes an order. The pages, the API and the commands all come here."""

from orders.operations.moves import (
    cancel_order,
    finish,
    is_unfinished,
    ship_order,
    ship_orders,
    waiting_units,
)
from orders.operations.placement import POLICIES, RESOLVE, STRICT, Placed, place_order

__all__ = [
    "POLICIES",
    "RESOLVE",
    "STRICT",
    "Placed",
    "cancel_order",
    "finish",
    "is_unfinished",
    "place_order",
    "ship_order",
    "ship_orders",
    "waiting_units",
]
