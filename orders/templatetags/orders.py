"""Lets the catalogue's templates show order forms, though `catalog` cannot import `orders`."""

from typing import Any

from django import template
from django.http import HttpRequest

from catalog.models import Product
from orders.forms import Offer, OrderForm

register = template.Library()


@register.simple_tag
def order_form(request: HttpRequest, product: Product) -> OrderForm:
    form = OrderForm(request, Offer.of({product.id: 1}, {product.id: product}))
    # What a stranger had typed before being sent to sign in.
    form.initial["quantity"] = request.GET.get("quantity", 1)
    return form


@register.inclusion_tag("orders/_box.html", takes_context=True)
def order_box(context: Any, request: HttpRequest, product: Product) -> dict[str, Any]:
    form = order_form(request, product) if product.available else None
    return {"form": form, "csrf_token": context.get("csrf_token")}
