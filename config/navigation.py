"""What the frame of every page shows: the shop's name and logo, and the links."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

from orders.cart import Cart
from storefront.middleware import shop_of
from tablestock.web import is_staff

CATALOGUE = {"Products": "product-list", "Users": "user-list", "Projects": "project-list"}
OWN = {"Orders": "order-list"}
STAFF = {
    "Queue": "queue",
    "Products": "product-list",
    "Users": "user-list",
    "Reports": "reports",
    "Mail": "mail",
    "Settings": "settings",
    "Race": "race",
    "Table": "table",
}


def navigation(request: HttpRequest) -> dict[str, Any]:
    shop = shop_of(request)
    frame = {"shop": shop, "logo_url": shop.logo and reverse("logo", args=[f"{shop.logo}-small"])}
    if settings.TABLESTOCK_REQUIRE_LOGIN and not request.user.is_authenticated:
        return frame
    links = {"catalogue": _links(request, CATALOGUE)}
    if request.user.is_authenticated:
        links["own"] = _links(request, OWN)
        user_id = request.user.user_id  # type: ignore[attr-defined]
        links["catalogue"] += _links(request, {"Your games": "game-list"}, user_id)
    if is_staff(request):
        links["staff"] = _links(request, STAFF)
    return frame | {"navigation": links, "cart_lines": len(Cart(request.session).quantities)}


def _links(request: HttpRequest, pages: dict[str, str], *ids: str) -> list[tuple[str, str, bool]]:
    urls = {label: reverse(name, args=ids) for label, name in pages.items()}
    return [(label, url, request.path.startswith(url)) for label, url in urls.items()]
