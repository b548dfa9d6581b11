"""The stock page, with its drop."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from catalog import stock
from catalog.forms import DropForm, MovementForm
from catalog.models import MAX_STOCK, Movement, Product, products
from catalog.models.stocked import Levels
from catalog.stock.drops import is_in_step, opening
from catalog.stock.history import history
from catalog.stock.movements import OutOfRange
from tablestock import AlreadyExists, Conflict, Invalid, TableError
from tablestock.web import crumbs_to, post_only, staff_only


@staff_only
def product_stock(request: HttpRequest, id: str) -> HttpResponse:
    product = products.get(id)
    if request.method != "POST":
        return _stock_page(request, product)
    form = MovementForm(product, data=request.POST)
    if not form.is_valid():
        if "seen" in form.errors:
            form.renew()
        return _stock_page(request, product, 400, form=form)
    data = form.cleaned_data
    movement_id, stamp = data["seen"]
    by = request.user.get_username()
    movement = stock.new_movement(
        id, data["kind"], data["units"], by=by, reason=data["reason"], id=movement_id
    )
    try:
        stock.record(product, movement, seen=stamp)
    except (AlreadyExists, Conflict, Invalid) as error:
        product = products.get(id)
        form = MovementForm(product, data=request.POST)
        form.add_error(None, _explain(error, product.levels, movement))
        form.renew()
        return _stock_page(request, product, 409, form=form)
    messages.success(request, "The movement is recorded.")
    return redirect("product-stock", id)


@staff_only
@post_only
def start_drop(request: HttpRequest, id: str) -> HttpResponse:
    product = products.get(id)
    form = DropForm(product, data=request.POST)
    if not form.is_valid():
        return _stock_page(request, product, 400, drop_form=form)
    data = form.cleaned_data
    try:
        stock.start_drop(product, opens_at=data["opens_at"], limit=data["limit"] or 0)
    except Invalid as error:
        form.add_error(None, str(error))
        return _stock_page(request, product, 409, drop_form=form)
    done = "The drop is saved." if product.drop else "The drop is started."
    messages.success(request, f"{done} It {opening(data['opens_at'])}.")
    return redirect("product-stock", id)


@staff_only
@post_only
def end_drop(request: HttpRequest, id: str) -> HttpResponse:
    stock.end_drop(products.get(id))
    messages.success(request, "The drop has ended. What is left sells as an ordinary product.")
    return redirect("product-stock", id)


def _explain(error: TableError, levels: Levels, movement: Movement) -> str:
    match error:
        case AlreadyExists():
            return "This form already recorded another movement. Send it again to add this one."
        case OutOfRange() if movement.kind == "received":
            return f"A product holds at most {MAX_STOCK:,} units, so nothing was recorded."
        case OutOfRange():
            advice = " If units that orders are waiting for are lost too, record a count."
            return (
                f"Only {levels.available} are in stock and in no order, so nothing was written off."
                + ("" if levels.waiting == 0 else advice)
            )
        case Conflict():
            return (
                f"Units came or went after you opened this page, and {levels.available} are now "
                "in stock and in no order. Nothing was recorded. Check your number against the "
                "figures above, then send it again."
            )
    return str(error)


def _stock_page(
    request: HttpRequest, product: Product, status: int = 200, **sent: forms.Form
) -> HttpResponse:
    context = {
        "title": "Stock",
        "crumbs": crumbs_to(product),
        "product": product,
        "levels": product.levels,
        "in_step": is_in_step(product.levels),
        "form": MovementForm(product),
        "drop_form": DropForm(product),
        "page": history(product, request.GET.get("cursor")),
    }
    return render(request, "product/stock.html", context | sent, status=status)
