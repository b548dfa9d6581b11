"""Gives each request the shop's settings and time zone, and notes who has just sent a form."""

from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from catalog import caches
from catalog.models import Shop
from catalog.shop import read_shop, shop_settings
from tablestock import Unavailable

# Whoever may have changed the settings or the categories carries this cookie until every process
# has them.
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
            response = get_response(request)
        # A browser's form, and no call to the API.
        if request.method == "POST" and settings.CSRF_COOKIE_NAME in request.COOKIES:
            _mark(response, caches.JUST_WROTE)
            if request.path_info.startswith(("/settings/", "/products/")):
                _mark(response, JUST_CHANGED)
        return response

    return middleware


def _mark(response: HttpResponse, cookie: str) -> None:
    secure = settings.SESSION_COOKIE_SECURE
    response.set_cookie(
        cookie, "1", caches.MAX_AGE + 1, secure=secure, httponly=True, samesite="Lax"
    )


def shop_of(request: HttpRequest) -> Shop:
    """The defaults, for a request that was refused before it reached the middleware."""
    return getattr(request, "shop", None) or Shop()
