"""Gives each request the shop's settings, and puts it in the shop's time zone."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from catalog.models import Shop
from catalog.shop import read_shop, shop_settings
from tablestock import Unavailable

# Whoever has just changed the settings carries this cookie until every process has them.
JUST_CHANGED = "shop_changed"

Handler = Callable[[HttpRequest], HttpResponse]


def with_shop(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        try:
            shop = read_shop() if JUST_CHANGED in request.COOKIES else shop_settings()
        except Unavailable:
            # The view will meet the same fault, and its 503 page needs a frame.
            shop = Shop()
        request.shop = shop  # type: ignore[attr-defined]
        with timezone.override(shop.zone):
            return get_response(request)

    return middleware


def shop_of(request: HttpRequest) -> Shop:
    """The defaults, for a request that was refused before it reached the middleware."""
    return getattr(request, "shop", None) or Shop()
