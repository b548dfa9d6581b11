"""Ordering from a product page or the cart, and the page between a form and its order."""

from dataclasses import replace
from typing import Any, NamedTuple

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.text import Truncator
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from accounts.models import signed_in
from catalog.shop import shop_settings
from orders.bills import option_named
from orders.cart import Cart
from orders.checkout.drafts import Draft
from orders.checkout.offers import GUEST, OWN, PHONE, Offer
from orders.checkout.reviews import Reason, Review
from orders.checkout.till import last_delivery, needs_a_page, needs_details
from orders.forms.delivery import DeliveryForm
from orders.forms.ordering import OrderForm
from orders.models import CANCELLED, Delivery
from orders.operations import Placed
from orders.views.order import go_to_pay, url_of
from orders.views.shoppers import cart_behind, count_guest_order, drafts_of, sign_in_again, till_for
from orders.ways import ways_offered
from tablestock import Refused, side_by_side
from tablestock.web import error_page, is_staff, post_only, staff_only


class _Wording(NamedTuple):
    status: int
    title: str
    advice: str
    button: str = "Place order"


_CHECK = "Check the order, then place it."
_NOT_PLACED = "Your order was not placed"
_SECOND = ("You can place this as a second order:", "Place a second order")
_BAD_DETAILS = _Wording(400, "Check the delivery details", "Put them right, then place the order.")
_WORDINGS = {
    Reason.SIGNED_IN_SINCE: _Wording(200, "Check your order", f"You are signed in now. {_CHECK}"),
    Reason.OTHER_BUYER: _Wording(
        400, "Check your order", f"This form was opened under another sign-in. {_CHECK}"
    ),
    Reason.NEW_TOTAL: _Wording(200, "Check the total", "This is what the order now comes to:"),
    Reason.NEEDS_DETAILS: _Wording(200, "Checkout", "Fill in the details, then place the order."),
    Reason.BAD_INPUT: _Wording(400, "Check the quantity", _CHECK),
    Reason.CONFLICT: _Wording(
        409, _NOT_PLACED, "This is what you can have, at today’s prices:", "Order what is available"
    ),
    Reason.REFUSED: _Wording(409, _NOT_PLACED, ""),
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


def checkout(request: HttpRequest, kind: str = "") -> HttpResponse:
    if request.method != "POST":
        return redirect("cart")
    form, shop = OrderForm.posted(request.POST), shop_settings()
    if sign_in := sign_in_again(request, form.shown):
        return sign_in
    till, offer = till_for(request, cart_behind(request, form.shown)), form.entered()
    # Another's form, sent again on a shared browser, must not show or keep what they typed.
    typed = DeliveryForm.typed(request.POST) if till.owns(offer) else {}
    if form.errors and not typed:
        return bad_quantity(request, form, "Place order")
    if offer.from_cart:
        till.cart.change(form.edits(), offer.option)
    if not offer.wants:
        return redirect("cart")
    if not (till.user_id or offer.is_open_to_guests(shop)):
        return _ask_to_sign_in(request, offer)
    offer = replace(offer, kind=kind or (offer.kind if till.user_id else GUEST))
    if offer.kind == PHONE and till.owns(offer) and not is_staff(request):
        raise PermissionDenied
    if form.errors:
        problems = [str(error) for errors in form.errors.values() for error in errors]
        return _show(request, Review(Reason.BAD_INPUT, offer, problems), typed)
    delivery = _delivery_form(offer, typed).details() if typed else None
    complete = bool(delivery) or not (typed or needs_details(shop, offer))
    complete &= bool(offer.way) or len(ways_offered(shop)) < 2
    if complete and offer.kind == GUEST:
        count_guest_order(request)
    try:
        outcome = till.place(form.shown, offer, delivery, complete=complete)
    except Refused as error:
        return error_page(request, 409, "Nothing was ordered", f"{error} Ask the shop’s staff.")
    if isinstance(outcome, Review):
        return _show(request, outcome, typed)
    if typed or needs_a_page(shop, offer):
        drafts_of(request).clear()
    return _after_placing(request, outcome, delivery)


@staff_only
@post_only
def by_phone(request: HttpRequest) -> HttpResponse:
    return checkout(request, PHONE)


@require_safe
@never_cache
def page(request: HttpRequest, id: str) -> HttpResponse:
    """It has an address of its own, so that Back and reloading send no form again."""
    till = till_for(request, Cart(request.session))
    drafts = drafts_of(request)
    order, draft = side_by_side(
        lambda: till.order_placed(id), lambda: drafts.get(id, till.order_placed)
    )
    if order:
        messages.info(request, "This order was already placed. Nothing was ordered twice.")
        return HttpResponseRedirect(url_of(request, order))
    if not draft:
        messages.info(request, "That checkout is no longer open. Go on from your cart.")
        return redirect("cart")
    review = draft.review.brought_up_to_date()
    asked = review.offer.wants and (draft.sent or needs_details(shop_settings(), review.offer))
    return _render(request, review, _filled_in(request, review.offer, draft) if asked else None)


def bad_quantity(request: HttpRequest, form: OrderForm, button: str) -> HttpResponse:
    context = _Wording(400, "Check the quantity", "", button)._asdict()
    context |= {"form": form, "offer": form.shown, "action": request.path}
    return render(request, "orders/review.html", context, status=400)


def _ask_to_sign_in(request: HttpRequest, offer: Offer) -> HttpResponse:
    if shop_settings().allow_guests:
        messages.info(request, "A product with a limit for each buyer needs an account.")
    return redirect_to_login(_way_back(offer))


def _way_back(offer: Offer) -> str:
    if offer.from_cart or not offer.wants:
        return reverse("cart")
    (want,) = offer.wants
    query = {"quantity": want.quantity}
    return reverse("product-detail", args=[want.product_id], query=query)


def _delivery_form(offer: Offer, typed: dict[str, str] | None, **options: Any) -> DeliveryForm:
    option = option_named(shop_settings(), offer.option)
    return DeliveryForm(typed, option=option, guest=offer.kind == GUEST, **options)


def _filled_in(request: HttpRequest, offer: Offer, draft: Draft) -> DeliveryForm:
    if draft.sent:
        return _delivery_form(offer, draft.typed)
    initial = DeliveryForm.values_in(draft.typed)
    if offer.kind == OWN and not initial:
        buyer = signed_in(request)
        initial = DeliveryForm.values_of(last_delivery(buyer.user_id, buyer.email))
    return _delivery_form(offer, None, initial=initial)


def _show(request: HttpRequest, review: Review, typed: dict[str, str]) -> HttpResponse:
    if typed or needs_a_page(shop_settings(), review.offer):
        drafts_of(request, start=True).keep(review, typed)
        return redirect("checkout-page", review.offer.order_id)
    response = _render(request, review, None)
    # Nothing on it is personal, and a form's answer that is not kept makes Back an error page.
    response["Cache-Control"] = "private, no-cache"
    return response


def _render(request: HttpRequest, review: Review, details: DeliveryForm | None) -> HttpResponse:
    offer, wording = review.offer, _WORDINGS[review.reason]
    if wording.status == 200 and details and details.errors:
        wording = _BAD_DETAILS
    elif offer.kind == PHONE and review.reason is Reason.NEEDS_DETAILS:
        wording = wording._replace(title="Order for a customer")
    changes = Cart(request.session).price_changes(offer.wants) if offer.from_cart else []
    said = " ".join(review.problems)
    context = wording._asdict() | {
        "form": OrderForm(offer) if offer.wants else None,
        "offer": offer,
        "action": reverse("checkout"),
        "details": details,
        "sign_in_url": reverse("login", query={"next": _way_back(offer)}),
        # A caller is not at Stripe's page, so a card is not the first choice for them.
        "ways": sorted(
            ways_offered(shop_settings()), key=lambda way: way.online and offer.kind == PHONE
        ),
        "problems": [*review.problems, *(each for each in changes if each not in said)],
        "earlier": review.earlier,
        "earlier_url": review.earlier and url_of(request, review.earlier),
    }
    return render(request, "orders/review.html", context, status=wording.status)


def _after_placing(request: HttpRequest, placed: Placed, delivery: Delivery | None) -> HttpResponse:
    order = placed.order
    if placed.repeated:
        _say_it_was_placed(request, placed, delivery)
    elif order.placed_by:
        messages.success(request, "The order is placed for the customer.")
    elif not order.way_to_pay.online:
        messages.success(request, "Thank you. Your order is placed.")
    if placed.notes and not order.way_to_pay.online:
        notes = Truncator(" ".join(placed.notes)).chars(200)
        messages.info(request, f"{notes} There was enough, at the price you saw.")
    if order.placed_by:
        return HttpResponseRedirect(url_of(request, order))
    return go_to_pay(request, order)


def _say_it_was_placed(request: HttpRequest, placed: Placed, delivery: Delivery | None) -> None:
    if placed.order.status == CANCELLED:
        messages.warning(
            request,
            "That form placed this order, which was cancelled since. Nothing new was ordered. "
            "To order again, open the product’s page anew.",
        )
        return
    messages.info(request, "This order was already placed. Nothing was ordered twice.")
    if delivery and delivery != placed.order.delivery:
        messages.warning(
            request,
            "It keeps the delivery details that you gave first. Ask the shop to change them.",
        )
