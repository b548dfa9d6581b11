"""The staff's order desk: the queues, the search, packing slips and shipping many at once."""

from collections.abc import Iterable
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_safe

from catalog.models import products, users
from orders import queries
from orders.forms.selection import ticked
from orders.models import PLACED, STATUSES, Order
from orders.searching import RECENT, find_orders
from orders.shipping import ship_orders
from tablestock import Page
from tablestock.web import staff_only

_NONE_TICKED = "No order was ticked. Tick some, then press the button again."


@staff_only
@require_safe
def queue(request: HttpRequest, status: str = PLACED) -> HttpResponse:
    if id := request.GET.get("order", "").strip():
        # An ID read over the phone may be typed in lower case.
        return redirect("order-detail", id.upper())
    if status not in STATUSES:
        raise Http404
    cursor = request.GET.get("cursor")
    if query := request.GET.get("q", "").strip():
        found = find_orders(query, cursor)
        return _list(request, found.page, query=query, found=found, recent=RECENT)
    if customer_id := request.GET.get("customer"):
        customer = users.get(customer_id)
        return _list(request, queries.of_customer(customer.id, cursor), customer=customer)
    return _list(request, queries.queue_page(status, cursor), status=status)


@staff_only
@require_http_methods(["GET", "HEAD", "POST"])
def slips(request: HttpRequest) -> HttpResponse:
    chosen = queries.with_ids(ticked(request.POST or request.GET))
    if not chosen:
        messages.warning(request, _NONE_TICKED)
        return redirect("queue")
    stocked = products.get_many({line.product_id for order in chosen for line in order.lines})
    sheets = [
        (order, buyer, [(line, stocked.get(line.product_id)) for line in order.lines])
        for order, buyer in _with_buyers(chosen)
    ]
    context = {
        "title": f"Packing slip{pluralize(len(chosen))}",
        "crumbs": [("Order queue", reverse("queue"))],
        "sheets": sheets,
        "short": queries.short_for(chosen),
        "waiting": [order for order in chosen if order.status == PLACED],
    }
    return render(request, "orders/slips.html", context)


@staff_only
def ship_many(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return redirect("queue")
    chosen = queries.with_ids(ticked(request.POST))
    shipment = ship_orders(chosen, by=request.user.get_username())
    if not chosen:
        messages.warning(request, _NONE_TICKED)
    if count := len(shipment.shipped):
        messages.success(request, f"Shipped {count} order{pluralize(count)}.")
    if count := len(shipment.shipped_before):
        messages.info(request, f"{count} {pluralize(count, 'was,were')} already shipped.")
    if shipment.cancelled:
        labels = ", ".join(order.label for order in shipment.cancelled)
        messages.warning(request, f"Cancelled meanwhile, so do not send: {labels}.")
    return redirect("queue")


def _with_buyers(chosen: Iterable[Order]) -> list[tuple[Order, str]]:
    buyers = users.get_many({order.parent_id for order in chosen})
    return [(order, str(buyers.get(order.parent_id, order.parent_id))) for order in chosen]


def _list(request: HttpRequest, page: Page[Order], **context: Any) -> HttpResponse:
    context |= {
        "title": "Order queue",
        "page": page,
        "rows": _with_buyers(page),
        "short": queries.short_for(page),
        "statuses": STATUSES,
        "tick_all": "all" in request.GET,
    }
    return render(request, "orders/queue.html", context)
