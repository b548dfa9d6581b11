"""Asking Stripe again when it did not answer, and telling the shop of a refund that failed."""

from catalog.money import money
from catalog.shop import read_shop
from mail.operations import queue_mail
from orders.models import Order, orders
from orders.ways import ProviderError
from payments.operations import is_under_way, reconcile
from tablestock import Transaction, on_write
from tablestock.tasks import GiveUp, TryLater, task


@task
def ask_stripe(buyer_id: str, order_id: str, session_id: str = "") -> None:
    order = orders.get(buyer_id, order_id)
    try:
        session = reconcile(order, session_id)
    except ProviderError as error:
        raise TryLater(str(error)) from error
    if is_under_way(session):
        raise TryLater(f"Stripe has not confirmed the payment for the order {order}.")


@on_write(Order)
def enqueue_report(writes: Transaction, old: Order | None, new: Order | None) -> None:
    if old and new and new.refund_failed > old.refund_failed:
        report_failed_refund.enqueue(*new.ids)


@task
def report_failed_refund(buyer_id: str, order_id: str) -> None:
    """It ends as a failed task, which staff see even in a shop without mail."""
    order, shop = orders.get(buyer_id, order_id), read_shop()
    if order.refund_failed:
        queue_mail(buyer_id, shop.orders_email, "payments/refund_failed.txt", {"order": order})
        owed = money(order.refund_failed, order.currency)
        raise GiveUp(f"Stripe could not refund {owed} for the order {order}. See its page.")
