"""Who is shopping, and their cart."""

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse

from accounts.models import signed_in
from orders.cart import Cart
from orders.offers import Offer
from tablestock.auth import Throttle

# In a quarter of an hour. A school or a phone network shares one address among many people.
NEW_CARTS_AT_ADDRESS = 100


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
