"""A buyer's orders, and one order: its page, its receipt, paying for it and cancelling it."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.urls import reverse
from django.utils.crypto import constant_time_compare
from django.utils.http import urlencode
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from accounts.models import signed_in
from catalog.models import users
from catalog.money import money
from orders import operations, queries, states
from orders.conflicts import MoveRefused
from orders.forms.handling import NoteForm, TrackingForm
from orders.models import CANCELLED, Order, orders
from orders.views.shoppers import buyer_id
from orders.ways import ProviderError
from tablestock.web import is_staff, permits

OrderView = Callable[[HttpRequest, Order], HttpResponse]


def with_order(view: OrderView) -> Callable[[HttpRequest, str], HttpResponse]:
    """For its buyer, for whoever has a guest's secret link, and for those who work the desk."""

    @never_cache
    @wraps(view)
    def load(request: HttpRequest, id: str) -> HttpResponse:
        if key := request.GET.get("key"):
            order = orders.get_or_none(key.rpartition(".")[0] or key, id)
            if not (order and order.secret and constant_time_compare(order.guest_key, key)):
                raise Http404
        elif not request.user.is_authenticated:
            return redirect_to_login(request.get_full_path())
        elif _at_the_desk(request):
            order = queries.any_order(id, request.GET.get("buyer") or buyer_id(request))
        else:
            order = orders.get(buyer_id(request), id)
        try:
            return view(request, order)
        except ProviderError as error:
            problem = f"{error} Nothing was changed. Try again in a moment."
            return order_page(request, order, 503, problem=problem)

    return load


@login_required
@require_safe
def order_list(request: HttpRequest) -> HttpResponse:
    page = queries.of_customer(signed_in(request).user_id, request.GET.get("cursor"))
    return render(request, "orders/list.html", {"title": "Your orders", "page": page})


@require_safe
@with_order
def detail(request: HttpRequest, order: Order) -> HttpResponse:
    return order_page(request, order)


@require_safe
@with_order
def receipt(request: HttpRequest, order: Order) -> HttpResponse:
    context = frame(request, order, f"Receipt for order {order}")
    context["buyer"] = None if order.delivery else users.get_or_none(order.parent_id)
    return render(request, "orders/receipt.html", context)


@with_order
def pay(request: HttpRequest, order: Order) -> HttpResponse:
    return go_to_pay(request, order) if request.method == "POST" else back_to(request, order)


@with_order
def cancel(request: HttpRequest, order: Order) -> HttpResponse:
    if request.method != "POST":
        may = _may_cancel(request, order)
        return order_page(request, order, asking="cancel") if may else back_to(request, order)
    by, by_buyer = request.user.get_username(), not is_staff(request)
    if by_buyer and not _is_buyer(request, order):
        return order_page(request, order, 403, problem="You have no right to cancel orders.")
    try:
        cancelled = operations.cancel_order(order, by=by, by_buyer=by_buyer)
    except MoveRefused as refusal:
        return too_late(request, refusal, CANCELLED)
    messages.success(request, "The order is cancelled.")
    say_what_is_refunded(request, order, cancelled)
    return back_to(request, order)


def go_to_pay(request: HttpRequest, order: Order) -> HttpResponse:
    """To the provider's page, if the order has one, and otherwise to its own."""
    try:
        if order.is_unpaid and (url := order.way_to_pay.start(order)):
            return HttpResponseRedirect(url)
    except ProviderError as error:
        messages.warning(request, f"{error} Your order is kept. Press “Pay now” to try again.")
    return back_to(request, order)


def too_late(request: HttpRequest, refusal: MoveRefused, wanted: str) -> HttpResponse:
    """For someone who wanted to give the order this status."""
    order = refusal.order
    if order.status == wanted:
        messages.info(request, f"This order was already {wanted}.")
        return back_to(request, order)
    if order.status in states.WAITING:
        return order_page(request, order, 409, problem=str(refusal))
    problem = f"This order was already {order.status}, so it cannot be {wanted}."
    if order.status == CANCELLED:
        problem += " Its stock is back on sale, so do not send it."
    elif not is_staff(request):
        problem += " To send it back, get in touch with the shop."
    return order_page(request, order, 409, problem=problem)


def say_what_is_refunded(request: HttpRequest, before: Order, after: Order) -> None:
    for refund in after.refunds[len(before.refunds) :]:
        amount = money(refund.amount, after.currency)
        if refund.payment_id:
            messages.info(request, f"{amount} is being refunded.")
        else:
            messages.warning(request, f"{amount} is recorded as refunded. Pay it back yourself.")


def url_of(request: HttpRequest, order: Order) -> str:
    return reverse("order-detail", args=[order.id]) + _query(request, order)


def back_to(request: HttpRequest, order: Order) -> HttpResponse:
    return HttpResponseRedirect(url_of(request, order))


def frame(request: HttpRequest, order: Order, title: str = "") -> dict[str, Any]:
    """The context of the order's own page, or with a `title` of one below it."""
    crumbs = []
    if order.parent_id == buyer_id(request):
        crumbs.append(("Your orders", reverse("order-list")))
    elif _at_the_desk(request):
        crumbs.append(("Order queue", reverse("queue")))
    if title:
        crumbs.append((f"Order {order}", url_of(request, order)))
    query = _query(request, order)
    return {"title": title or f"Order {order}", "crumbs": crumbs, "order": order, "query": query}


def order_page(request: HttpRequest, order: Order, status: int = 200, **own: Any) -> HttpResponse:
    at_the_desk, staff = _at_the_desk(request), is_staff(request)
    ships = permits(request, "orders.ship_order")
    context = frame(request, order) | {
        "at_the_desk": at_the_desk,
        "history": [it for it in order.history if at_the_desk or it.move.tells_buyer],
        "is_buyer": _is_buyer(request, order),
        "may_cancel": _may_cancel(request, order),
    }
    if at_the_desk:
        buyer = queries.buyers([order.parent_id])[order.parent_id]
        context |= {
            "buyer": buyer,
            "short": queries.short_for([order]),
            "unfinished": staff and operations.is_unfinished(order),
            "may_ship": ships and order.allows(states.SHIP),
            "may_track": ships and order.allows(states.TRACK),
            "may_correct": staff and buyer.id and order.allows(states.CORRECT),
            "may_return": staff and order.allows(states.RETURN),
            "may_mark_paid": staff and operations.can_mark_paid(order),
            "tracking_form": TrackingForm(initial={"tracking": order.tracking}),
            "note_form": staff and NoteForm(),
            "guest_link": staff and order.secret and request.build_absolute_uri(order.buyer_url),
        }
    return render(request, "orders/detail.html", context | own, status=status)


def _at_the_desk(request: HttpRequest) -> bool:
    return permits(request, "orders.view_order")


def _is_buyer(request: HttpRequest, order: Order) -> bool:
    return order.parent_id == buyer_id(request) or bool(request.GET.get("key"))


def _may_cancel(request: HttpRequest, order: Order) -> bool:
    if is_staff(request):
        return order.allows(states.CANCEL)
    return _is_buyer(request, order) and operations.buyer_may_cancel(order)


def _query(request: HttpRequest, order: Order) -> str:
    """What this visitor's links to the order need."""
    if order.parent_id == buyer_id(request):
        return ""
    if not _at_the_desk(request):
        return f"?{urlencode({'key': order.guest_key})}"
    # The desk's links leave out an erased buyer's ID, and the order's own must not bring it back.
    on_its_page = request.path.startswith(reverse("order-detail", args=[order.id]))
    buyer_shown = request.GET.get("buyer", "") if on_its_page else order.parent_id
    return f"?{urlencode({'buyer': buyer_shown})}"
