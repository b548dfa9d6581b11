"""A buyer's orders, and one order: its page, shipping it and cancelling it."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from accounts.models import signed_in
from catalog.models import users
from orders import operations, queries
from orders.models import CANCELLED, PLACED, SHIPPED, Order, orders
from tablestock import Conflict
from tablestock.web import post_only, staff_only


@login_required
@require_safe
def order_list(request: HttpRequest) -> HttpResponse:
    page = queries.of_customer(signed_in(request).user_id, request.GET.get("cursor"))
    return render(request, "orders/list.html", {"title": "Your orders", "page": page})


@login_required
@require_safe
def order_detail(request: HttpRequest, id: str) -> HttpResponse:
    return _order_page(request, _load(request, id))


@staff_only
@post_only
def ship(request: HttpRequest, id: str) -> HttpResponse:
    return _close(request, _load(request, id), operations.ship_order, SHIPPED)


@login_required
def cancel(request: HttpRequest, id: str) -> HttpResponse:
    order = _load(request, id)
    if request.method == "POST":
        return _close(request, order, operations.cancel_order, CANCELLED)
    if order.status != PLACED:
        return redirect(_url(request, order))
    return _order_page(request, order, asking=True)


def _load(request: HttpRequest, id: str) -> Order:
    account = signed_in(request)
    if account.is_staff:
        return queries.any_order(id, request.GET.get("buyer") or account.user_id)
    return orders.get(account.user_id, id)


def _is_own(request: HttpRequest, order: Order) -> bool:
    return order.parent_id == signed_in(request).user_id


def _url(request: HttpRequest, order: Order) -> str:
    query = None if _is_own(request, order) else {"buyer": order.parent_id}
    return reverse("order-detail", args=[order.id], query=query)


def _close(
    request: HttpRequest, order: Order, operation: Callable[..., Order], status: str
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
    return redirect(_url(request, order))


def _order_page(request: HttpRequest, order: Order, **context: Any) -> HttpResponse:
    own = _is_own(request, order)
    crumb = ("Your orders", reverse("order-list")) if own else ("Order queue", reverse("queue"))
    context |= {
        "title": f"Order {order}",
        "crumbs": [crumb],
        "order": order,
        "url": _url(request, order),
        "buyer": None if own else users.get_or_none(order.parent_id) or order.parent_id,
        "short": queries.short_for([order]) if signed_in(request).is_staff else [],
        "unfinished": operations.is_unfinished(order),
    }
    status = 409 if "too_late_for" in context else 200
    return render(request, "orders/detail.html", context, status=status)
