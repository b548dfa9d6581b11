"""The page between a form and its order: why nothing was ordered yet, and the way on."""

from typing import Any, NamedTuple

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers

from accounts.models import signed_in
from catalog.shop import shop_settings
from orders import queries
from orders.cart import Cart
from orders.checkout import Reason, Review
from orders.forms.delivery import DeliveryForm
from orders.forms.ordering import OrderForm


class _Wording(NamedTuple):
    status: int
    title: str
    advice: str
    button: str = "Place order"


_CHECK = "Check the order, then place it."
_SECOND = ("You can place this as a second order:", "Place a second order")
_WORDINGS = {
    Reason.SIGNED_IN_SINCE: _Wording(200, "Check your order", f"You are signed in now. {_CHECK}"),
    Reason.OTHER_BUYER: _Wording(
        400, "Check your order", f"This form was opened under another sign-in. {_CHECK}"
    ),
    Reason.NEW_TOTAL: _Wording(
        200, "Check the new total", "You changed a quantity, so this is what the order comes to:"
    ),
    Reason.NEEDS_DELIVERY: _Wording(200, "Checkout", "Fill in the details, then place the order."),
    Reason.CONFLICT: _Wording(
        409,
        "Your order was not placed",
        "This is what you can have, at today’s prices:",
        "Order what is available",
    ),
    Reason.SOLD_OUT: _Wording(409, "Sold out", ""),
    Reason.TOO_LARGE: _Wording(
        409,
        "Please split this order",
        "You can order this part now, and the rest afterwards:",
        "Order this part",
    ),
    Reason.CART_WAS_ORDERED: _Wording(409, "This cart already placed an order", *_SECOND),
    Reason.FORM_WAS_ORDERED: _Wording(409, "This form already placed an order", *_SECOND),
}


def review_page(request: HttpRequest, review: Review, typed: DeliveryForm | None) -> HttpResponse:
    offer, wording = review.offer, _WORDINGS[review.reason]
    if wording.status == 200 and typed and typed.errors:
        wording = _Wording(
            400, "Check the delivery details", "Put them right, then place the order."
        )
    changes = Cart(request.session).price_changes(offer.wants) if offer.from_cart else []
    said = " ".join(review.problems)
    return _page(
        request,
        wording,
        form=OrderForm(offer) if offer.wants else None,
        details=(typed or _details_to_ask(request)) if offer.wants else None,
        problems=[*review.problems, *(each for each in changes if each not in said)],
        earlier=review.earlier,
        from_cart=offer.from_cart,
    )


def bad_quantity(
    request: HttpRequest, form: OrderForm, button: str, typed: DeliveryForm | None = None
) -> HttpResponse:
    wording = _Wording(400, "Check the quantity", "", button)
    return _page(request, wording, form=form, details=typed, from_cart=form.shown.from_cart)


def _details_to_ask(request: HttpRequest) -> DeliveryForm | None:
    if not shop_settings().ask_for_delivery:
        return None
    buyer = signed_in(request)
    return DeliveryForm.starting_from(queries.last_delivery(buyer.user_id), buyer.email)


def _page(request: HttpRequest, wording: _Wording, **context: Any) -> HttpResponse:
    context |= wording._asdict()
    response = render(request, "orders/review.html", context, status=wording.status)
    if context["details"]:
        # Or Back would show the address to whoever uses this browser next.
        add_never_cache_headers(response)
    return response
