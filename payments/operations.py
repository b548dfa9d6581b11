"""An order's Checkout Session: opening it, asking Stripe what became of it, and closing it.

Each of these raises `ProviderError`, and can be called late, twice and in any order.
"""

import logging
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.urls import reverse
from django.utils import timezone

from catalog.shop import shop_settings
from orders.models import Order, orders
from orders.operations import expire_order, record_payment
from payments import gateway
from payments.amounts import to_stripe
from payments.gateway import Failed, Rejected, Reply
from payments.models import CardPayment, CardSession, card_payments, card_sessions
from payments.refunds import reconcile_refunds, refund_whole
from tablestock import AlreadyExists, Conflict, retrying

# Stripe wants 30 minutes or more. The rest is for a repeated request and a clock that is behind.
SESSION_LIFE = timedelta(minutes=34)
# Another request has written the row since it was read.
_OVERTAKEN = (AlreadyExists, Conflict)

logger = logging.getLogger("tablestock.payments")


def open_session(order: Order) -> str:
    """The address of Stripe's page for the order, or "" if it can no longer be paid there."""

    def attempt() -> str:
        row = card_sessions.get_or_none(*order.ids)
        if row and (row.session_id or row.closed):
            session = reconcile(order)
            if row.closed and (not session or session["status"] == "expired"):
                # Whoever closed it was interrupted, and nobody can pay any more.
                expire_order(order)
            return str(session["url"]) if session and session["status"] == "open" else ""
        if row:
            # The earlier request may have made a session. If it ended in an error, so will this.
            with suppress(Failed):
                return _create_session(order, row)
        ends = int((timezone.now() + SESSION_LIFE).timestamp())
        if row:
            row = card_sessions.update(row, attempt=row.attempt + 1, ends=ends)
        else:
            row = card_sessions.create(_new_row(order, ends=ends))
        return _create_session(order, row)

    return retrying(attempt, "the payment", on=_OVERTAKEN)


def reconcile(order: Order, session_id: str = "") -> Reply | None:
    """Ask Stripe what is true, and bring the order into line. Returns its session, if it has one.

    The webhook, the buyer's return and the expiry task all come here, and believe nothing else.
    """
    row = card_sessions.get_or_none(*order.ids)
    if not (row and (session_id := session_id or row.session_id)):
        return None
    session = gateway.retrieve_session(session_id)
    if _is_paid(session) and is_for_total(session, order):
        order = _receive(order, session["payment_intent"])
    elif _is_paid(session):
        logger.error("%s was paid with another amount than the order %s.", session_id, order)
    elif session["status"] == "expired" and session_id == row.session_id and not row.closed:
        expire_order(order)
    for payment in order.payments:
        if payment.id:
            order, _ = reconcile_refunds(order, payment.id)
    return session


def close_session(order: Order) -> Reply | None:
    """Nobody can start to pay after this, and a payment that came first is recorded."""

    def mark() -> CardSession:
        if not (row := card_sessions.get_or_none(*order.ids)):
            return card_sessions.create(_new_row(order, closed=True))
        return row if row.closed else card_sessions.update(row, closed=True)

    retrying(mark, "the payment", on=_OVERTAKEN)
    session = reconcile(order)
    if session and session["status"] == "open":
        try:
            gateway.expire_session(session["id"])
        except Rejected:
            # It was paid, or it expired, a moment ago.
            session = reconcile(order)
            if session and session["status"] == "open":
                raise
    if session and _is_paid(session) and not is_for_total(session, order):
        refund_whole(session["payment_intent"])
    return session


def is_under_way(session: Reply | None) -> bool:
    """The buyer has finished, but the money has not arrived, and may never."""
    return bool(session and session["status"] == "complete" and not _is_paid(session))


def is_for_total(session: Reply, order: Order) -> bool:
    total = to_stripe(order.total, order.currency), order.currency.lower()
    return (session.get("amount_total"), session.get("currency")) == total


def order_behind(subject: Reply) -> Order | None:
    """For a session, charge or refund in an event. Other shops may use the same Stripe account."""
    if subject.get("object") != "checkout.session":
        payment_id = subject.get("payment_intent")
        payment = card_payments.get_or_none(payment_id) if payment_id else None
        return orders.get_or_none(payment.buyer_id, payment.order_id) if payment else None
    marks = subject.get("metadata") or {}
    ids = marks.get("tablestock_buyer"), marks.get("tablestock_order")
    if not (all(ids) and (row := card_sessions.get_or_none(*map(str, ids)))):
        return None
    # A copy of the shop has the same orders, at another address.
    ours = subject.get("id") == row.session_id or marks.get("tablestock_site") == _site()
    order = orders.get(*row.ids)
    return order if ours and is_for_total(subject, order) else None


def _create_session(order: Order, row: CardSession) -> str:
    query = {"key": order.guest_key} if order.secret else None
    name = f"Order {order} at {shop_settings().name}"
    # One line, whatever the order has: Stripe takes only 100, and would round tax in its own way.
    price = {
        "currency": order.currency.lower(),
        "unit_amount": to_stripe(order.total, order.currency),
        "product_data": {"name": name},
    }
    params = {
        "mode": "payment",
        # Others can take days to be confirmed, and the units are held for minutes.
        "allowed_payment_method_types": ["card"],
        "line_items": [{"price_data": price, "quantity": 1}],
        "client_reference_id": order.id,
        "metadata": {
            "tablestock_site": _site(),
            "tablestock_buyer": order.parent_id,
            "tablestock_order": order.id,
        },
        "payment_intent_data": {"description": name},
        "expires_at": row.ends,
        "success_url": _site() + reverse("card-return", args=[order.id], query=query),
        "cancel_url": _site() + order.buyer_url,
    }
    key = f"{order.id}-session-{row.attempt}" if row.attempt else order.id
    session = gateway.create_session(params, key)
    card_sessions.update(row, session_id=session["id"])
    return str(session["url"])


def _receive(order: Order, payment_id: str) -> Order:
    if any(payment.id == payment_id for payment in order.payments):
        return order
    with suppress(AlreadyExists):
        card_payments.create(
            CardPayment(id=payment_id, buyer_id=order.parent_id, order_id=order.id)
        )
    return record_payment(order, payment_id, order.total)


def _is_paid(session: Reply) -> bool:
    return session.get("payment_status") == "paid"


def _new_row(order: Order, **values: Any) -> CardSession:
    return CardSession(parent_id=order.parent_id, id=order.id, **values)


def _site() -> str:
    return str(settings.TABLESTOCK_SITE_URL).rstrip("/")
