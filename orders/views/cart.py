"""Looking at the cart and changing it. Strangers have one too."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from catalog.models import products
from orders.cart import Cart
from orders.conflicts import find_faults
from orders.forms.ordering import OrderForm
from orders.offers import Offer, as_they_are
from orders.views.reviews import bad_quantity
from orders.views.shoppers import buyer_id, cart_behind, cart_to_fill, sign_in_again
from tablestock.web import post_only


@require_safe
@never_cache
def show(request: HttpRequest) -> HttpResponse:
    cart, buyer = Cart(request.session), buyer_id(request)
    held = cart.quantities
    current = products.get_many(held)
    offer = Offer(buyer, as_they_are(held, current), held, cart.last_order_id)
    faults = find_faults(offer.wants, current, strict=False, buyer_id=buyer)
    most = {fault.want.product_id: fault.available for fault in faults}
    context = {
        "title": "Cart",
        "form": OrderForm(offer, most=most, products=current),
        "problems": [fault.message for fault in faults] + cart.price_changes(offer.wants),
    }
    return render(request, "orders/cart.html", context)


@post_only
def add(request: HttpRequest) -> HttpResponse:
    form = OrderForm.posted(request.POST)
    if not form.is_valid():
        return bad_quantity(request, form, "Add to cart")
    cart = cart_to_fill(request)
    for want in form.shown.with_quantities(form.edits()).wants:
        price = want.seen.price if want.seen else None
        if cart.add_once(form.shown.order_id, want.product_id, want.quantity, price):
            messages.success(request, "Added to your cart.")
        else:
            messages.info(request, "That was already added to your cart.")
    return redirect("cart")


@post_only
def update(request: HttpRequest) -> HttpResponse:
    form = OrderForm.posted(request.POST)
    if sign_in := sign_in_again(request, form.shown):
        return sign_in
    if not form.is_valid():
        return bad_quantity(request, form, "Update quantities")
    cart_behind(request, form.shown).change(form.edits())
    return redirect("cart")


@require_POST
def remove(request: HttpRequest, id: str) -> HttpResponse:
    # The cart's page sends its quantities along. A script need not.
    if "offer" in request.POST:
        form = OrderForm.posted(request.POST)
        if sign_in := sign_in_again(request, form.shown):
            return sign_in
        cart_behind(request, form.shown).change(form.edits())
        if any(line.field.errors and line.want.product_id != id for line in form.lines()):
            messages.warning(request, "A quantity that was no whole number was left as it was.")
    Cart(request.session).change({id: 0})
    return redirect("cart")
