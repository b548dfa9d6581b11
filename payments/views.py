"""Stripe's webhook, and the page that a buyer returns to. Both are only cues to ask Stripe."""

from contextlib import suppress

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST, require_safe

from orders.models import CANCELLED, Order, orders
from orders.views.order import back_to, with_order
from orders.ways import ProviderError
from payments import gateway
from payments.operations import order_behind, reconcile
from payments.tasks import ask_stripe


@csrf_exempt
@require_POST
def webhook(request: HttpRequest) -> HttpResponse:
    if not gateway.cards_are_on():
        return _plain(403, "Card payment is off.")
    event = gateway.verified_event(request.body, request.headers.get("Stripe-Signature", ""))
    if event is None:
        return _plain(400, "The signature is wrong or old. Check the webhook’s secret.")
    subject = event.get("data", {}).get("object", {})
    if not (order := order_behind(subject)):
        return _plain(200, "This matches no order of this shop.")
    session_id = subject["id"] if subject["object"] == "checkout.session" else ""
    try:
        reconcile(order, session_id)
    except ProviderError:
        # Sooner than Stripe would send it again.
        ask_stripe.enqueue(order.parent_id, order.id, session_id)
    return _plain(200, "Received.")


@require_safe
@with_order
def returned(request: HttpRequest, order: Order) -> HttpResponse:
    with suppress(ProviderError):
        reconcile(order)
    order = orders.get(*order.ids)
    if order.payments and order.status != CANCELLED:
        messages.success(request, "Thank you. Your order is paid.")
    elif order.payments:
        messages.warning(request, "This order is cancelled, so your payment is refunded.")
    elif order.way_to_pay.online:
        messages.info(
            request,
            "Stripe has not confirmed a payment yet. If you have paid, this page will soon say so. "
            "You cannot be charged twice.",
        )
    return back_to(request, order)


def _plain(status: int, text: str) -> HttpResponse:
    return HttpResponse(f"{text}\n", "text/plain; charset=utf-8", status)
