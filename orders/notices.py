"""The mail that tells a buyer that their order was placed, shipped or cancelled."""

from orders.models import Order
from tablestock import Transaction


def stage_notice(writes: Transaction, order: Order, status: str) -> None:
    """Add the mail to the transaction that gives the order this status."""
