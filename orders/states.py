"""An order's states, and the table of the moves between them.

An order has two states: its `status`, which is that of its goods, and its `payment`.
"""

from enum import Enum, auto
from typing import NamedTuple

PLACED, SHIPPED, CANCELLED = STATUSES = ("placed", "shipped", "cancelled")
# The statuses in which its units are on the shelf, set aside for it.
WAITING = (PLACED,)

# Blank when nothing is asked for and nothing was paid. `Order.payment_state` works it out.
DUE, PAID, PART_REFUNDED, REFUNDED = PAYMENTS = ("due", "paid", "part refunded", "refunded")


class Stock(Enum):
    """What a move does to the order's units."""

    TAKE = auto()
    SEND = auto()
    PUT_BACK = auto()
    # Only those that staff choose to.
    RESTOCK = auto()


class Move(NamedTuple):
    # In the stored history. It also names the mail's template.
    name: str
    label: str
    # It is open to an order with one of these statuses.
    starts: tuple[str, ...]
    # The status afterwards, if that changes.
    to: str = ""
    stock: Stock | None = None
    # It is open only while the payment is one of these.
    payments: tuple[str, ...] = ("", *PAYMENTS)
    tells_buyer: bool = True


PLACE = Move("placed", "Placed", (), PLACED, Stock.TAKE)
SHIP = Move("shipped", "Shipped", WAITING, SHIPPED, Stock.SEND)
CANCEL = Move("cancelled", "Cancelled", WAITING, CANCELLED, Stock.PUT_BACK)
EXPIRE = Move(
    "expired", "Cancelled, as it was not paid", WAITING, CANCELLED, Stock.PUT_BACK, (DUE,)
)
REVIVE = Move("revived", "Paid late, and placed again", (CANCELLED,), PLACED, Stock.TAKE, ("",))
RETURN = Move("returned", "Taken back", (SHIPPED,), stock=Stock.RESTOCK)
# Money can arrive in any state. What the order has no claim to is refunded.
PAY = Move("paid", "Paid", STATUSES)
REFUND = Move("refunded", "Refunded", STATUSES, payments=(PAID, PART_REFUNDED, REFUNDED))
REFUND_FAILS = Move("refund_failed", "The refund failed", STATUSES, tells_buyer=False)
TRACK = Move("tracked", "Tracking number changed", (SHIPPED,))
CORRECT = Move("corrected", "Delivery details corrected", (*WAITING, SHIPPED), tells_buyer=False)
NOTE = Move("noted", "Note", STATUSES, tells_buyer=False)

MOVES = {
    move.name: move
    for moves in (
        (PLACE, SHIP, CANCEL, EXPIRE, REVIVE, RETURN),
        (PAY, REFUND, REFUND_FAILS),
        (TRACK, CORRECT, NOTE),
    )
    for move in moves
}
