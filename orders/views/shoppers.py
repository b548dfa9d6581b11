"""Who is shopping, with their cart and their checkout."""

import secrets

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse

from accounts.models import signed_in
from orders.cart import Cart
from orders.checkout.drafts import Drafts
from orders.checkout.offers import Offer
from orders.checkout.till import Till
from tablestock.auth import Throttle, client_address

# In a quarter of an hour. A school or a phone network shares one address among many people.
NEW_CARTS_AT_ADDRESS = 100
# Each stores a guest, and mails an address that nobody has proved.
GUEST_ORDERS_AT_ADDRESS = 50


def buyer_id(request: HttpRequest) -> str:
    """Empty for a stranger."""
    return signed_in(request).user_id if request.user.is_authenticated else ""


def cart_to_fill(request: HttpRequest) -> Cart:
    """Raises `TooManyAttempts` rather than let strangers store carts without limit."""
    cart = Cart(request.session)
    if cart.never_used and not request.user.is_authenticated:
        Throttle.for_address(request, "new cart", NEW_CARTS_AT_ADDRESS).count()
    return cart


def cart_behind(request: HttpRequest, offer: Offer) -> Cart:
    """The cart that a page showed, even if the session that held it has ended."""
    if not offer.from_cart or offer.buyer_id not in ("", buyer_id(request)):
        return Cart(request.session)
    cart = cart_to_fill(request)
    cart.recover(offer.wants)
    return cart


def sign_in_again(request: HttpRequest, offer: Offer) -> HttpResponse | None:
    """For a buyer whose session has ended. Signing in offers the form again, as it was sent."""
    if offer.buyer_id and not request.user.is_authenticated:
        return redirect_to_login(request.get_full_path())
    return None


def till_for(request: HttpRequest, cart: Cart) -> Till:
    username, policy = request.user.get_username(), settings.TABLESTOCK_ORDER_POLICY
    return Till(buyer_id(request), username, client_address(request), cart, policy)


def drafts_of(request: HttpRequest, *, start: bool = False) -> Drafts:
    """With `start`, a stranger gets the token under which theirs are kept."""
    if owner := buyer_id(request) or request.session.get("guest"):
        return Drafts(owner)
    token = secrets.token_urlsafe()
    if start:
        cart_to_fill(request)
        request.session["guest"] = token
    return Drafts(token)


def count_guest_order(request: HttpRequest) -> None:
    Throttle.for_address(request, "guest order", GUEST_ORDERS_AT_ADDRESS).count()
