"""The stock page."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from catalog import stock
from catalog.models import MAX_STOCK, Movement, Product, movements, products
from catalog.stock.forms import MovementForm
from tablestock import AlreadyExists, Conflict
from tablestock.web.access import staff_only
from tablestock.web.views.base import crumbs_to


@staff_only
def product_stock(request: HttpRequest, id: str) -> HttpResponse:
    product = products.get(id)
    if request.method != "POST":
        return _stock_page(request, product, MovementForm(product))
    form = MovementForm(product, data=request.POST)
    if not form.is_valid():
        if "seen" in form.errors:
            form.renew()
        return _stock_page(request, product, form, 400)
    data = form.cleaned_data
    movement_id, stamp = data["seen"]
    by = request.user.get_username()
    movement = stock.new_movement(
        id, data["kind"], data["units"], by=by, reason=data["reason"], id=movement_id
    )
    try:
        stock.record(product, movement, seen=stamp)
    except (AlreadyExists, Conflict) as error:
        product = products.get(id)
        form = MovementForm(product, data=request.POST)
        form.add_error(None, _explain(error, product, movement))
        form.renew()
        return _stock_page(request, product, form, 409)
    messages.success(request, "The movement is recorded.")
    return redirect("product-stock", id)


def _explain(error: AlreadyExists | Conflict, product: Product, movement: Movement) -> str:
    if isinstance(error, AlreadyExists):
        return "This form already recorded another movement. Send it again to record this one too."
    if movement.kind == "written_off" and movement.units > product.quantity:
        return f"Only {product.quantity} are in stock, so nothing was written off."
    if movement.kind == "received" and product.quantity + movement.units > MAX_STOCK:
        return f"A product holds at most {MAX_STOCK:,} units, so nothing was recorded."
    return (
        f"The product changed after you opened this page, and now has {product.quantity} in stock. "
        "Nothing was recorded. Check your number, then send it again."
    )


def _stock_page(
    request: HttpRequest, product: Product, form: forms.Form, status: int = 200
) -> HttpResponse:
    context = {
        "title": "Stock",
        "crumbs": crumbs_to(product),
        "product": product,
        "form": form,
        "page": movements.of(product.id).reversed().page(request.GET.get("cursor")),
    }
    return render(request, "product/stock.html", context, status=status)
