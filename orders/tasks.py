"""What follows from an order's events: mail, expiry and refunds."""

from django.utils import timezone

from accounts.queries import email_of
from catalog.models import users
from catalog.shop import read_shop
from mail.operations import mail_is_on, queue_mail
from orders.models import Event, Order, orders
from orders.operations import expire_order, send_refunds
from orders.states import PLACE
from orders.ways import ProviderError
from tablestock import Transaction, on_write, transaction
from tablestock.tasks import TryLater, task


@on_write(Order)
def enqueue_follow_up(writes: Transaction, old: Order | None, new: Order | None) -> None:
    """One task for each event, since a checkout has few rows to spare, and none for nothing."""
    if not (new and (new.way or mail_is_on())):
        return
    known = len(old.history) if old else 0
    if not (events := new.history[known:]):
        return
    owes = new.refund_pending > (old.refund_pending if old else 0)
    expires = old is None and new.awaits_payment
    if owes or expires or (events[0].move.tells_buyer and mail_is_on()):
        follow_up.enqueue(new.parent_id, new.id, known)


@task
def follow_up(buyer_id: str, order_id: str, event_number: int) -> None:
    # Read afresh, so that a mail has the corrected address, and none is written after an erasure.
    if not (order := orders.get_or_none(buyer_id, order_id)):
        return
    event = order.history[event_number]
    with transaction():
        if event.move is PLACE and order.due_at:
            expire.using(run_after=order.due_at).enqueue(buyer_id, order_id)
        if order.refund_pending:
            refund.enqueue(buyer_id, order_id)
        if event.move.tells_buyer and mail_is_on():
            _queue_mails(order, event)


@task
def expire(buyer_id: str, order_id: str) -> None:
    try:
        expire_order(orders.get(buyer_id, order_id))
    except ProviderError as error:
        raise TryLater(str(error)) from error


@task
def refund(buyer_id: str, order_id: str) -> None:
    try:
        send_refunds(orders.get(buyer_id, order_id))
    except ProviderError as error:
        raise TryLater(str(error)) from error


def _queue_mails(order: Order, event: Event) -> None:
    buyer, shop = users.get(order.parent_id), read_shop()
    context = {"order": order, "event": event, "shop": shop, "buyer": buyer}
    to = (order.delivery and order.delivery.email) or email_of(buyer.id)
    with timezone.override(shop.zone):
        queue_mail(buyer.id, to, f"orders/mail/{event.kind}.txt", context)
    # A file's orders are ones that the shop knows of.
    if event.move is PLACE and not order.reference:
        queue_mail(buyer.id, shop.orders_email, "orders/mail/new_order.txt", context)
