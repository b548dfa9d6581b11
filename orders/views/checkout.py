"""Ordering from a product page or the cart."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.text import Truncator

from catalog.shop import shop_settings
from orders.checkout import Checkout, Review
from orders.forms.delivery import DeliveryForm
from orders.forms.ordering import OrderForm
from orders.models import CANCELLED, Delivery
from orders.offers import Offer
from orders.operations import Placed
from orders.views.reviews import bad_quantity, review_page
from orders.views.shoppers import buyer_id, cart_behind, sign_in_again
from tablestock import Refused
from tablestock.web import error_page


def checkout(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return redirect("cart")
    form, details = OrderForm.posted(request.POST), DeliveryForm.posted(request.POST)
    if sign_in := sign_in_again(request, form.shown):
        return sign_in
    if not form.is_valid():
        return bad_quantity(request, form, "Place order", details)
    edits, cart = form.edits(), cart_behind(request, form.shown)
    if form.shown.from_cart:
        cart.change(edits)
    if not any((form.shown.quantities | edits).values()):
        return redirect("cart")
    if not request.user.is_authenticated:
        return redirect_to_login(_way_back(form.shown.with_quantities(edits)))
    delivery = details.details() if details else None
    complete = bool(delivery) or not (details or shop_settings().ask_for_delivery)
    till = Checkout(buyer_id(request), cart, settings.TABLESTOCK_ORDER_POLICY)
    try:
        outcome = till.place(form.shown, edits, delivery, complete=complete)
    except Refused as error:
        return error_page(request, 409, "Nothing was ordered", f"{error} Ask the shop’s staff.")
    if isinstance(outcome, Review):
        return review_page(request, outcome, details)
    _announce(request, outcome, delivery)
    return HttpResponseRedirect(reverse("order-detail", args=[outcome.order.id]))


def _way_back(offer: Offer) -> str:
    if offer.from_cart:
        return reverse("cart")
    (want,) = offer.wants
    return reverse("product-detail", args=[want.product_id], query={"quantity": want.quantity})


def _announce(request: HttpRequest, placed: Placed, delivery: Delivery | None) -> None:
    if placed.repeated and placed.order.status == CANCELLED:
        messages.warning(
            request,
            "That form placed this order, which was cancelled since. Nothing new was ordered. "
            "To order again, open the product’s page anew.",
        )
        return
    if placed.repeated:
        messages.info(request, "This order was already placed. Nothing was ordered twice.")
        if delivery and delivery != placed.order.delivery:
            messages.warning(
                request,
                "It keeps the delivery details that you gave first. "
                "To change them, cancel it and order again.",
            )
        return
    messages.success(request, "Thank you. Your order is placed.")
    if placed.notes:
        notes = Truncator(" ".join(placed.notes)).chars(200)
        messages.info(request, f"{notes} There was enough, at the price you saw.")
