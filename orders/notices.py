"""The mail that tells a buyer that their order was placed, shipped or cancelled."""

from accounts.queries import email_of
from catalog.shop import shop_settings
from mail.outbox import mail_is_on, stage_mail
from orders.models import Order
from tablestock import Transaction


def stage_notice(writes: Transaction, order: Order, status: str) -> None:
    """Add the mail to the transaction that gives the order this status."""
    if mail_is_on():
        to = email_of(order.parent_id) or (order.delivery.email if order.delivery else "")
        context = {"order": order, "shop": shop_settings()}
        stage_mail(writes, order.parent_id, to, f"orders/mail/{status}.txt", context)
