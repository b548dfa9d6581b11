"""The stock page, with its drop."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from catalog import stock
from catalog.forms import CountingForm, DropForm, MovementForm
from catalog.models import MAX_STOCK, Movement, Product, products
from catalog.stock.drops import DropChanged, is_in_step, opening
from catalog.stock.history import history
from catalog.stock.movements import OutOfRange
from tablestock import AlreadyExists, Conflict, Invalid, TableError
from tablestock.web import crumbs_to, post_only, staff_only


@staff_only
def product_stock(request: HttpRequest, id: str) -> HttpResponse:
    product = products.get(id)
    if request.method != "POST":
        return _stock_page(request, product)
    return _record(request, product, MovementForm, "form", "The movement is recorded.")


@staff_only
@post_only
def counting(request: HttpRequest, id: str) -> HttpResponse:
    product = products.get(id)
    done = (
        "Its stock is no longer counted." if product.counted else "Its stock is counted from now."
    )
    return _record(request, product, CountingForm, "counting_form", done)


def _record(
    request: HttpRequest, product: Product, form_class: type[MovementForm], name: str, done: str
) -> HttpResponse:
    form = form_class(product, data=request.POST)
    if not form.is_valid():
        if form_class is CountingForm and "kind" in form.errors:
            return _stock_page(request, product, 409, problem="That is done already.")
        if "seen" in form.errors:
            form.renew()
        return _stock_page(request, product, 400, **{name: form})
    data = form.cleaned_data
    movement_id, stamp = data["seen"]
    by = request.user.get_username()
    movement = stock.new_movement(
        product.id, data["kind"], data["units"], by=by, reason=data["reason"], id=movement_id
    )
    try:
        stock.record(product, movement, seen=stamp)
    except (AlreadyExists, Conflict, Invalid) as error:
        product = products.get(product.id)
        form = form_class(product, data=request.POST)
        form.renew()
        problem = _explain(error, product, movement)
        return _stock_page(request, product, 409, problem=problem, **{name: form})
    messages.success(request, done)
    return redirect("product-stock", product.id)


@staff_only
@post_only
def start_drop(request: HttpRequest, id: str) -> HttpResponse:
    product = products.get(id)
    form = DropForm(product, data=request.POST)
    if not form.is_valid():
        return _drop_refused(request, product, form)
    data = form.cleaned_data
    try:
        stock.start_drop(
            product, opens_at=data["opens_at"], limit=data["limit"] or 0, seen=form.opened
        )
    except DropChanged:
        return _drop_changed(request, form, id)
    except Invalid as error:
        form.add_error(None, str(error))
        return _stock_page(request, product, 409, drop_form=form)
    done = "The drop is saved." if product.drop else "The drop is started."
    messages.success(request, f"{done} It {opening(data['opens_at'])}.")
    return redirect("product-stock", id)


@staff_only
@post_only
def end_drop(request: HttpRequest, id: str) -> HttpResponse:
    product = products.get(id)
    form = DropForm(product, data=request.POST)
    if "opened" in form.errors:
        return _drop_refused(request, product, form)
    try:
        stock.end_drop(product, seen=form.opened)
    except DropChanged:
        return _drop_changed(request, form, id)
    messages.success(request, "The drop has ended. What is left sells as an ordinary product.")
    return redirect("product-stock", id)


def _drop_refused(request: HttpRequest, product: Product, form: DropForm) -> HttpResponse:
    if "opened" in form.errors:
        return _stock_page(request, product, 400, problem=form.errors["opened"][0])
    return _stock_page(request, product, 400, drop_form=form)


def _drop_changed(request: HttpRequest, form: DropForm, id: str) -> HttpResponse:
    product = products.get(id)
    now = "ended the drop after you opened this page"
    if drop := product.drop:
        limit = f"at most {drop.limit:,} for each buyer" if drop.limit else "no limit"
        terms = f"It {opening(drop.opens_at)}, with {limit}"
        now = f"changed the drop after you opened this page. {terms}"
    problem = f"Someone {now}. Nothing of yours was saved. Check the drop below, then try again."
    return _stock_page(request, product, 409, problem=problem, drop_form=form.renewed(product))


def _explain(error: TableError, product: Product, movement: Movement) -> str:
    levels = product.levels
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
    request: HttpRequest, product: Product, status: int = 200, **sent: Any
) -> HttpResponse:
    # First, since it reads a drop's lanes beside the movements.
    page = history(product, request.GET.get("cursor"))
    context = {
        "title": "Stock",
        "crumbs": crumbs_to(product),
        "product": product,
        "levels": product.levels,
        "in_step": is_in_step(product.levels),
        "form": MovementForm(product),
        "drop_form": DropForm(product),
        "counting_form": CountingForm(product),
        "page": page,
    }
    return render(request, "product/stock.html", context | sent, status=status)
