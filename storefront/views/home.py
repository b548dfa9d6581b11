"""The storefront."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from catalog.models import Product
from storefront.browsing import SORTS, Browse
from storefront.middleware import shop_of


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    shop = shop_of(request)
    query, category, sort, cursor = (
        request.GET.get(name, "").strip() for name in ("q", "category", "sort", "cursor")
    )
    query, category = query[:250], category[: Product.category.max_length]
    sort = sort if sort in SORTS else "name"
    browse = Browse(shop, query, category, SORTS[sort], cursor)
    found = browse.find()
    # With those on the page, which another program may have written since the menu was made.
    categories = {*shop.categories, *(card.product.category for card in found.page)} - {""}
    context = {
        "title": f"Search for “{query}”" if query else category or "Shop",
        **found._asdict(),
        "named": browse.categories_named(),
        "query": query,
        "category": category,
        "categories": sorted(categories, key=str.casefold),
        "sort": sort,
        "sorts": SORTS,
    }
    return render(request, "storefront/home.html", context)
