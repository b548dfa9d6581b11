"""Looking at the cart and changing it. Strangers have one too."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from catalog.models import products
from orders.cart import Cart
from orders.checkout.offers import Offer
from orders.checkout.till import needs_a_page
from orders.conflicts import find_faults
from orders.forms.ordering import OrderForm
from orders.operations import selling_terms
from orders.views.checkout import bad_quantity
from orders.views.shoppers import buyer_id, cart_behind, cart_to_fill, sign_in_again
from orders.ways import ways_offered
from tablestock import side_by_side
from tablestock.web import post_only


@require_safe
@never_cache
def show(request: HttpRequest) -> HttpResponse:
    cart, buyer = Cart(request.session), buyer_id(request)
    held = cart.quantities
    current, shop = side_by_side(lambda: products.get_many(held), selling_terms)
    wants = cart.wants(current)
    faults = find_faults(wants, current, strict=False, buyer_id=buyer)
    short = {fault.want.product_id: fault.available for fault in faults}
    offer = Offer(buyer, wants, held, cart.last_order_id, short=short, option=cart.option)
    offer = offer.priced(shop)
    context = {
        "title": "Cart",
        "form": OrderForm(offer, products=current),
        "offer": offer,
        "ways": ways_offered(shop),
        "must_sign_in": not (buyer or offer.is_open_to_guests(shop)),
        "goes_on": not buyer or needs_a_page(shop, offer),
        "problems": [fault.message for fault in faults] + cart.price_changes(wants),
    }
    return render(request, "orders/cart.html", context)


@post_only
def add(request: HttpRequest) -> HttpResponse:
    form = OrderForm.posted(request.POST)
    if not form.is_valid():
        return bad_quantity(request, form, "Add to cart")
    cart = cart_to_fill(request)
    for want in form.entered().wants:
        if cart.add_once(form.shown.order_id, want):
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
    cart_behind(request, form.shown).change(form.edits(), form.entered().option)
    return redirect("cart")


@require_POST
def remove(request: HttpRequest, id: str) -> HttpResponse:
    # The cart's page sends its quantities along. A script need not.
    if "offer" in request.POST:
        form = OrderForm.posted(request.POST)
        if sign_in := sign_in_again(request, form.shown):
            return sign_in
        cart_behind(request, form.shown).change(form.edits(), form.entered().option)
        if any(line.field.errors and line.want.product_id != id for line in form.lines()):
            messages.warning(request, "A quantity that was no whole number was left as it was.")
    Cart(request.session).change({id: 0})
    return redirect("cart")
