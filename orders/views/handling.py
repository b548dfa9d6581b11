"""What staff do to one order: ship it, mark it paid, correct it, note it and take units back."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from orders import operations, states
from orders.conflicts import AwaitsPayment, MoveRefused
from orders.forms.handling import CorrectionForm, NoteForm, ReturnForm, TrackingForm
from orders.models import CANCELLED, SHIPPED, Order
from orders.views.order import (
    back_to,
    frame,
    order_page,
    say_what_is_refunded,
    too_late,
    with_order,
)
from tablestock import Invalid
from tablestock.web import needs_permission, post_only, staff_only


@needs_permission("orders.ship_order")
@post_only
@with_order
def ship(request: HttpRequest, order: Order) -> HttpResponse:
    form = TrackingForm(request.POST)
    if not form.is_valid():
        return order_page(request, order, 400, tracking_form=form)
    tracking, unpaid = form.cleaned_data["tracking"], "unpaid" in request.POST
    try:
        operations.ship_order(order, by=_name(request), tracking=tracking, unpaid=unpaid)
    except AwaitsPayment as refusal:
        return order_page(request, refusal.order, asking="ship", tracking_form=form)
    except MoveRefused as refusal:
        return too_late(request, refusal, SHIPPED)
    messages.success(request, "The order is shipped.")
    return back_to(request, order)


@needs_permission("orders.ship_order")
@post_only
@with_order
def tracking(request: HttpRequest, order: Order) -> HttpResponse:
    form = TrackingForm(request.POST)
    if not form.is_valid():
        return order_page(request, order, 400, tracking_form=form)
    operations.set_tracking(order, form.cleaned_data["tracking"], by=_name(request))
    messages.success(request, "The tracking number is saved.")
    return back_to(request, order)


@staff_only
@with_order
def mark_paid(request: HttpRequest, order: Order) -> HttpResponse:
    if not operations.can_mark_paid(order):
        messages.info(request, "This order has no payment due. Nothing was changed.")
    elif request.method != "POST":
        return order_page(request, order, asking="paid")
    else:
        try:
            paid = operations.mark_paid(order, by=_name(request))
        except MoveRefused:
            messages.warning(request, "This order was paid meanwhile, so it was not marked again.")
            return back_to(request, order)
        if paid.status == CANCELLED:
            messages.warning(request, "The order stays cancelled, since its units cannot be had.")
        else:
            messages.success(request, "The order is paid.")
        say_what_is_refunded(request, order, paid)
    return back_to(request, order)


@staff_only
@post_only
@with_order
def paid_back(request: HttpRequest, order: Order) -> HttpResponse:
    if order.refund_failed:
        operations.mark_paid_back(order, by=_name(request))
        messages.success(request, "The refund is recorded as paid back.")
    return back_to(request, order)


@staff_only
@post_only
@with_order
def note(request: HttpRequest, order: Order) -> HttpResponse:
    form = NoteForm(request.POST)
    if not form.is_valid():
        return order_page(request, order, 400, note_form=form)
    operations.add_note(order, form.cleaned_data["note"], by=_name(request))
    messages.success(request, "The note is added.")
    return back_to(request, order)


@staff_only
@with_order
def correct(request: HttpRequest, order: Order) -> HttpResponse:
    form, status, problem = CorrectionForm(order, request.POST or None), 200, ""
    if delivery := form.details():
        try:
            operations.correct_delivery(order, delivery, by=_name(request), seen=form.seen())
        except MoveRefused as refusal:
            order, status, problem = refusal.order, 409, f"{refusal} Check them, then save again."
            form = CorrectionForm(order)
            form.initial = form.values_of(delivery)
        else:
            messages.success(request, "The delivery details are saved.")
            return back_to(request, order)
    if not order.allows(states.CORRECT):
        problem = f"This order is {order.status}, so its details cannot be corrected."
        return order_page(request, order, 409, problem=problem)
    context = frame(request, order, "Correct the delivery details")
    context |= {"form": form, "problem": problem}
    return render(request, "orders/correct.html", context, status=400 if form.errors else status)


@staff_only
@with_order
def take_back(request: HttpRequest, order: Order) -> HttpResponse:
    if not order.allows(states.RETURN):
        return order_page(request, order, 409, problem="Only a shipped order can be taken back.")
    form = ReturnForm(order, request.POST or None)
    if form.is_valid():
        chosen = {name: form.cleaned_data[name] for name in ("restock", "delivery", "id")}
        try:
            after = operations.return_units(order, form.units(), by=_name(request), **chosen)
        except MoveRefused as refusal:
            problem = f"{refusal} Yours was not recorded. Check the history first."
            return order_page(request, refusal.order, 409, problem=problem)
        except Invalid as error:
            form.add_error(None, str(error))
        else:
            if len(after.returns) == len(order.returns):
                messages.info(request, "That return was already recorded. Nothing was done twice.")
            else:
                messages.success(request, "The return is recorded.")
            say_what_is_refunded(request, order, after)
            return back_to(request, order)
    context = frame(request, order, "Take back and refund") | {"form": form}
    return render(request, "orders/return.html", context, status=400 if form.errors else 200)


def _name(request: HttpRequest) -> str:
    return request.user.get_username()
