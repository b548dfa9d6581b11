"""Everything that changes an order. The pages, the API and the commands all come here."""

from orders.operations.details import add_note, correct_delivery, set_tracking
from orders.operations.moves import (
    buyer_may_cancel,
    cancel_order,
    finish,
    is_unfinished,
    ship_order,
    ship_orders,
    waiting_units,
)
from orders.operations.payments import (
    can_mark_paid,
    expire_order,
    mark_paid,
    record_payment,
)
from orders.operations.placement import (
    POLICIES,
    RESOLVE,
    STRICT,
    Choices,
    Placed,
    asks_for_details,
    place_order,
    selling_terms,
)
from orders.operations.refunds import (
    mark_paid_back,
    record_failed_refund,
    record_outside_refund,
    record_refund,
    send_refunds,
)
from orders.operations.returns import next_return_id, return_units

__all__ = [
    "POLICIES",
    "RESOLVE",
    "STRICT",
    "Choices",
    "Placed",
    "add_note",
    "asks_for_details",
    "buyer_may_cancel",
    "can_mark_paid",
    "cancel_order",
    "correct_delivery",
    "expire_order",
    "finish",
    "is_unfinished",
    "mark_paid",
    "mark_paid_back",
    "next_return_id",
    "place_order",
    "record_failed_refund",
    "record_outside_refund",
    "record_payment",
    "record_refund",
    "return_units",
    "selling_terms",
    "send_refunds",
    "set_tracking",
    "ship_order",
    "ship_orders",
    "waiting_units",
]
