"""What follows from an order's events."""

from accounts.queries import email_of
from catalog.shop import shop_settings
from mail.outbox import mail_is_on, stage_mail
from orders.models import Order
from tablestock import Transaction
from tablestock.table.writing.transactions import on_write


@on_write(Order)
def tell_buyer(writes: Transaction, old: Order | None, new: Order | None) -> None:
    if new and mail_is_on() and not (old and old.status == new.status):
        to = (new.delivery and new.delivery.email) or email_of(new.parent_id)
        context = {"order": new, "shop": shop_settings()}
        stage_mail(writes, new.parent_id, to, f"orders/mail/{new.status}.txt", context)
