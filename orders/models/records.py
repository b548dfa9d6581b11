"""The parts of an order that are more than one value, apart from its lines and its bill."""

from datetime import datetime
from decimal import Decimal
from typing import NamedTuple

from orders.bills import ZERO, Bill
from orders.states import MOVES, Move


class Delivery(NamedTuple):
    """Whom an order is for. With no address, they collect it."""

    name: str
    address: str = ""
    phone: str = ""
    email: str = ""
    note: str = ""


class Event(NamedTuple):
    at: datetime
    # The name of a move.
    kind: str
    by: str = ""
    # A note, or a tracking number.
    text: str = ""
    # What was paid, refunded or taken off the bill.
    amount: Decimal = ZERO

    @property
    def move(self) -> Move:
        return MOVES[self.kind]


class Return(NamedTuple):
    id: str
    at: datetime
    # For each of the order's lines in turn.
    units: tuple[int, ...]
    restocked: bool
    # What it took off the bill.
    credit: Bill


class Payment(NamedTuple):
    # The provider's name for it. Blank for one that staff marked, which they also refund by hand.
    id: str
    at: datetime
    amount: Decimal


class Refund(NamedTuple):
    # Unique among all orders, so that it serves a provider as an idempotency key.
    id: str
    payment_id: str
    amount: Decimal
    at: datetime
    # None until the money has gone back.
    done_at: datetime | None = None
    # The provider could not send it, so it is owed until staff pay it back themselves.
    failed: bool = False
    # Made on the provider's own pages, and so perhaps for goods that the buyer keeps.
    outside: bool = False

    @property
    def is_to_send(self) -> bool:
        return not (self.done_at or self.failed)
