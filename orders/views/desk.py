"""The staff's order desk: the queues, the search, packing slips and shipping many at once."""

from collections.abc import Collection
from functools import partial
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_safe

from accounts.queries import findable_user
from catalog.models import products
from catalog.shop import shop_settings
from orders import queries
from orders.forms.selection import ticked
from orders.models import PLACED, Order
from orders.operations import ship_orders
from orders.queries import TABS
from orders.search import MAX_LENGTH, find_orders
from orders.states import SHIP
from tablestock import Page, side_by_side
from tablestock.web import needs_permission

_NONE_TICKED = "No order was ticked. Tick some, then press the button again."


@needs_permission("orders.view_order")
@require_safe
def queue(request: HttpRequest, status: str = PLACED) -> HttpResponse:
    if status not in TABS:
        raise Http404
    cursor = request.GET.get("cursor")
    if query := request.GET.get("q", "").strip():
        found = find_orders(query, timezone.localdate(timezone=shop_settings().zone), cursor)
        days = {"from": found.day, "to": found.day} if found.day else None
        return _list(request, found.page, days, found.with_more, query=query, found=found)
    if id := request.GET.get("customer", ""):
        reads = partial(findable_user, id), partial(queries.of_customer, id, cursor)
        customer, page = side_by_side(*reads)
        return _list(request, page, {"customer": id}, customer=customer)
    return _list(request, queries.queue_page(status, cursor), {"tab": status}, tab=status)


@needs_permission("orders.view_order")
@require_http_methods(["GET", "HEAD", "POST"])
def slips(request: HttpRequest) -> HttpResponse:
    chosen = queries.with_ids(ticked(request.POST or request.GET))
    if not chosen:
        messages.warning(request, _NONE_TICKED)
        return redirect("queue")
    stocked = products.get_many({line.product_id for order in chosen for line in order.lines})
    buyers = queries.buyers({order.parent_id for order in chosen})
    sheets = [
        (order, buyers[order.parent_id], [(it, stocked.get(it.product_id)) for it in order.lines])
        for order in chosen
    ]
    context = {
        "title": f"Packing slip{pluralize(len(chosen))}",
        "crumbs": [("Order queue", reverse("queue"))],
        "sheets": sheets,
        "short": queries.short_for(chosen),
        "waiting": [order for order in chosen if order.allows(SHIP)],
    }
    return render(request, "orders/slips.html", context)


@needs_permission("orders.ship_order")
def ship_many(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return redirect("queue")
    chosen = queries.with_ids(ticked(request.POST))
    shipment = ship_orders(chosen, by=request.user.get_username(), unpaid="unpaid" in request.POST)
    if not chosen:
        messages.warning(request, _NONE_TICKED)
    if count := len(shipment.shipped):
        messages.success(request, f"Shipped {count} order{pluralize(count)}.")
    if count := len(shipment.shipped_before):
        messages.info(request, f"{count} {pluralize(count, 'was,were')} already shipped.")
    if shipment.cancelled:
        labels = ", ".join(order.label for order in shipment.cancelled)
        messages.warning(request, f"Cancelled meanwhile, so do not send: {labels}.")
    if shipment.unpaid:
        crumbs = [("Order queue", reverse("queue"))]
        context = {"title": "Ship without payment?", "crumbs": crumbs, "unpaid": shipment.unpaid}
        return render(request, "orders/_desk_unpaid.html", context, status=409)
    return redirect("queue")


def _list(
    request: HttpRequest,
    page: Page[Order],
    download: dict[str, Any] | None,
    with_more: Collection[str] = (),
    **context: Any,
) -> HttpResponse:
    """`download` is the query that gives the same orders as a file, if there is one."""
    ids = {order.parent_id for order in page}.union(with_more)
    buyers, short = side_by_side(partial(queries.buyers, ids), partial(queries.short_for, page))
    context |= {
        "title": "Order queue",
        "page": page,
        "rows": [(order, buyers[order.parent_id]) for order in page],
        "with_more": [(id, buyers[id]) for id in with_more],
        "short": short,
        "tabs": TABS,
        "can_ship": any(order.allows(SHIP) for order in page),
        "download": download and reverse("order-export", query=download),
        "longest": MAX_LENGTH,
        "tick_all": "all" in request.GET,
    }
    return render(request, "orders/queue.html", context)
