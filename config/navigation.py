"""What the frame of every page shows: the shop's name and logo, and the links."""

from functools import lru_cache
from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.http import HttpRequest
from django.urls import get_script_prefix, reverse

from orders.cart import Cart
from storefront.middleware import shop_of
from tablestock.web import is_staff, permits

CATALOGUE = {"Products": "product-list", "Users": "user-list", "Projects": "project-list"}
OWN = {"Your orders": "order-list", "Account": "account"}
PACKER = {"Order queue": "queue"}
STAFF = PACKER | {
    "Products": "product-list",
    "Users": "user-list",
    "Reports": "reports",
    "Mail": "mail",
    "Tasks": "tasks",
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
    else:
        frame["way_back"] = _way_back(request)
    if is_staff(request):
        links["staff"] = _links(request, STAFF)
    elif permits(request, "orders.view_order"):
        links["staff"] = _links(request, PACKER)
    return frame | {"navigation": links, "cart_lines": len(Cart(request.session).quantities)}


def _way_back(request: HttpRequest) -> str:
    """The query that leads back here after signing in or up. Those pages check where it leads."""
    if request.path.startswith(reverse("login").removesuffix("login/")):
        back = request.POST.get("next") or request.GET.get("next")
    else:
        # The answer to a form cannot be opened again.
        back = request.get_full_path() if request.method == "GET" else None
    return f"?{urlencode({'next': back}, safe='/')}" if back and back != reverse("home") else ""


@lru_cache(maxsize=2048)
def _address(prefix: str, name: str, *ids: str) -> str:
    """Every page has these links, and `reverse` is slow. Its result depends on the prefix."""
    return reverse(name, args=ids)


def _links(request: HttpRequest, pages: dict[str, str], *ids: str) -> list[tuple[str, str, bool]]:
    urls = {label: _address(get_script_prefix(), name, *ids) for label, name in pages.items()}
    # Someone else's order belongs under the queue, though its address is among one's own.
    here = reverse("queue") if "buyer" in request.GET else request.path
    return [(label, url, here.startswith(url)) for label, url in urls.items()]
