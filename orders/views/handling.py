"""A buyer's orders, the staff's queues, and shipping and cancelling."""

from collections.abc import Callable

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from accounts.models import signed_in
from orders import operations, queries
from orders.models import CANCELLED, PLACED, SHIPPED, STATUSES, Order, orders
from tablestock import Conflict
from tablestock.web.access import post_only, staff_only


@login_required
@require_safe
def order_list(request: HttpRequest) -> HttpResponse:
    page = orders.of(signed_in(request).user_id).reversed().page(request.GET.get("cursor"))
    return render(request, "orders/list.html", {"title": "Your orders", "page": page})


@login_required
@require_safe
def order_detail(request: HttpRequest, id: str) -> HttpResponse:
    return _order_page(request, _load(request, id))


@staff_only
@require_safe
def queue(request: HttpRequest, status: str = PLACED) -> HttpResponse:
    if id := request.GET.get("order", "").strip():
        # An ID read over the phone may be typed in lower case.
        return redirect("order-detail", id.upper())
    if status not in STATUSES:
        raise Http404
    page = queries.queue(status, request.GET.get("cursor"))
    context = {"title": "Order queue", "page": page, "status": status, "statuses": STATUSES}
    return render(request, "orders/queue.html", context)


@staff_only
@post_only
def ship(request: HttpRequest, id: str) -> HttpResponse:
    return _close(request, _load(request, id), operations.ship_order, SHIPPED)


@login_required
@post_only
def cancel(request: HttpRequest, id: str) -> HttpResponse:
    return _close(request, _load(request, id), operations.cancel_order, CANCELLED)


def _load(request: HttpRequest, id: str) -> Order:
    account = signed_in(request)
    if account.is_staff:
        return queries.any_order(id, request.GET.get("buyer") or account.user_id)
    return orders.get(account.user_id, id)


def _close(
    request: HttpRequest, order: Order, operation: Callable[..., None], status: str
) -> HttpResponse:
    try:
        operation(order, by=request.user.get_username())
    except Conflict as conflict:
        if not isinstance(conflict.current, Order):
            raise
        if conflict.current.status != status:
            return _order_page(request, conflict.current, too_late_for=status)
        messages.info(request, f"This order was already {status}.")
    else:
        messages.success(request, f"The order is {status}.")
    own = order.parent_id == signed_in(request).user_id
    query = None if own else {"buyer": order.parent_id}
    return redirect(reverse("order-detail", args=[order.id], query=query))


def _order_page(request: HttpRequest, order: Order, too_late_for: str = "") -> HttpResponse:
    own = order.parent_id == signed_in(request).user_id
    crumb = ("Your orders", reverse("order-list")) if own else ("Order queue", reverse("queue"))
    context = {"title": "Order", "crumbs": [crumb], "order": order, "too_late_for": too_late_for}
    return render(request, "orders/detail.html", context, status=409 if too_late_for else 200)
