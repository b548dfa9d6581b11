"""Lets the catalogue's templates show order forms, though `catalog` cannot import `orders`."""

from typing import Any

from django import template
from django.http import HttpRequest

from catalog import stock
from catalog.models import Product
from orders.forms.ordering import OrderForm
from orders.forms.selection import tick_value
from orders.offers import Offer, as_they_are
from orders.views.shoppers import buyer_id

register = template.Library()
register.filter(tick_value)


@register.simple_tag
def order_form(request: HttpRequest, product: Product) -> OrderForm:
    wants = as_they_are({product.id: 1}, {product.id: product})
    form = OrderForm(Offer(buyer_id(request), wants, totalled=False))
    # What a stranger had typed before being sent to sign in.
    form.initial["quantity"] = request.GET.get("quantity", 1)
    return form


@register.inclusion_tag("orders/_box.html")
def order_box(request: HttpRequest, product: Product) -> dict[str, Any]:
    if not product.available:
        return {}
    buyer = buyer_id(request)
    allowance = stock.allowance(product, buyer) if buyer else None
    return {"form": order_form(request, product), "drop": product.drop, "allowance": allowance}
