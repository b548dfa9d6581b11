"""Parts of an order as pages show them, and the order form for the catalogue's templates."""

from datetime import datetime
from decimal import Decimal
from functools import cache
from typing import Any, NamedTuple

from django import template
from django.http import HttpRequest
from django.utils.html import format_html, format_html_join

from catalog.models import Product
from orders import states
from orders.bills import Bill
from orders.checkout.offers import Offer, as_they_are
from orders.forms.ordering import OrderForm
from orders.forms.selection import tick_value
from orders.models import Order
from orders.views.shoppers import buyer_id

register = template.Library()
register.filter(tick_value)


_TONES = {
    states.PLACED: "warning",
    states.DUE: "warning",
    states.SHIPPED: "success",
    states.PAID: "success",
}


# A list calls these three for each of its rows, where included templates took most of its time.
@register.filter
def badges(order: Order) -> str:
    return _badges(order.status, order.payment)


@cache
def _badges(status: str, payment: str) -> str:
    labels = [
        (status, status or "unknown"),
        (payment, "payment due" if payment == states.DUE else payment),
    ]
    shown = ((_TONES.get(state, ""), label.capitalize()) for state, label in labels if label)
    return format_html_join(" ", '<span class="badge {}">{}</span>', shown)


@register.filter
def summary(order: Order) -> str:
    if not order.lines:
        return ""
    first, *others = order.lines
    name = first.name if len(first.name) <= 60 else f"{first.name[:59]}…"
    more = f" and {len(others)} more" if others else ""
    html = '<br><span class="hint">{} × <bdi>{}</bdi>{}</span>'
    return format_html(html, first.quantity, name, more)


@register.filter(expects_localtime=True)
def moment(at: datetime | None) -> str:
    return f"{at.day} {at:%b %Y, %H:%M %Z}" if at else ""


class BillRow(NamedTuple):
    label: str
    amount: Decimal
    is_total: bool = False


@register.filter
def bill_rows(bill: Bill) -> list[BillRow]:
    """The same for every page and mail. Tax that the prices include comes after the total."""
    charges = [BillRow(f"Delivery ({bill.option})", bill.delivery)] if bill.option else []
    word = "Includes tax" if bill.tax_included else "Tax"
    taxes = [BillRow(f"{word} at {tax.rate.normalize():f}%", tax.amount) for tax in bill.taxes]
    if not bill.tax_included:
        charges, taxes = charges + taxes, []
    goods = [BillRow("Goods", bill.goods)] if charges else []
    return [*goods, *charges, BillRow("Total", bill.total, is_total=True), *taxes]


@register.inclusion_tag("orders/_box.html")
def order_box(request: HttpRequest, product: Product, allowance: int | None) -> dict[str, Any]:
    if not product.available:
        return {}
    buyer = buyer_id(request)
    form = OrderForm(Offer(buyer, as_they_are({product.id: 1}, {product.id: product})))
    # What a stranger had typed before being sent to sign in.
    form.initial["quantity"] = request.GET.get("quantity", 1)
    return {"form": form, "drop": product.drop, "allowance": allowance}
