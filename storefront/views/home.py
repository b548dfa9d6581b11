"""The storefront, and the list of its categories."""

from functools import lru_cache
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_safe

from catalog.caches import needs_the_truth
from catalog.models import Product
from storefront.middleware import shop_of
from storefront.queries import SORTS, Browse
from tablestock import Invalid

MAX_QUERY = 200
# The menu of a shop that has more categories leads to a page of all.
MAX_IN_MENU = 300


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    shop = shop_of(request)
    query, category, sort, cursor = (
        request.GET.get(name, "").strip() for name in ("q", "category", "sort", "cursor")
    )
    if len(query) > MAX_QUERY:
        raise Invalid(f"A search takes at most {MAX_QUERY} characters. Try fewer words.")
    category = category[: Product.category.max_length]
    sort = sort if sort in SORTS else "name"
    recent = not needs_the_truth(request)
    browse = Browse(shop, query, category, SORTS[sort], cursor, recent)
    found = browse.find_recent() if recent and not request.user.is_authenticated else browse.find()
    # With those on the page, which another program may have written since the menu was made.
    menu = {"", *shop.categories[:MAX_IN_MENU], *(card.category for card in found.page)}
    sorting = "" if sort == "name" else sort
    context = {
        "title": f"Search for “{query}”" if query else category or "Shop",
        **found._asdict(),
        "named": browse.categories_named()[:MAX_IN_MENU],
        "query": query,
        "category": category,
        "sort": sort,
        "is_front_page": not (query or category or cursor),
        "categories": [
            (name or "All", _link(q=query, sort=sorting, category=name), name == category)
            for name in sorted(menu, key=str.casefold)
        ],
        "more_categories": len(shop.categories) > MAX_IN_MENU,
        "sorts": [
            (each.label, _link(q=query, category=category, sort=value), value == sort)
            for value, each in SORTS.items()
        ],
    }
    return render(request, "storefront/home.html", context)


@require_safe
def categories(request: HttpRequest) -> HttpResponse:
    return render(request, "storefront/categories.html", {"title": "Categories"})


@lru_cache(maxsize=2048)
def _link(**parameters: str) -> str:
    """Made of what was understood, so that no page repeats a long address in each of its links."""
    query = urlencode({name: value for name, value in parameters.items() if value})
    return f"?{query}" if query else reverse("home")
