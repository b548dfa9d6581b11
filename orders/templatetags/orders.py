"""A bill's rows, and the order form for the catalogue, which cannot import `orders`."""

from decimal import Decimal
from typing import Any, NamedTuple

from django import template
from django.http import HttpRequest

from catalog import stock
from catalog.models import Product
from orders.bills import Bill
from orders.checkout.offers import Offer, as_they_are
from orders.forms.ordering import OrderForm
from orders.forms.selection import tick_value
from orders.views.shoppers import buyer_id

register = template.Library()
register.filter(tick_value)


class BillRow(NamedTuple):
    label: str
    amount: Decimal
    is_total: bool = False


@register.filter
def bill_rows(bill: Bill) -> list[BillRow]:
    """The same for every page and mail. Tax that the prices include comes after the total."""
    charges = [BillRow(f"Delivery: {bill.option}", bill.delivery)] if bill.option else []
    word = "Includes tax" if bill.tax_included else "Tax"
    taxes = [BillRow(f"{word} at {tax.rate.normalize():f}%", tax.amount) for tax in bill.taxes]
    if not bill.tax_included:
        charges, taxes = charges + taxes, []
    goods = [BillRow("Goods", bill.goods)] if charges else []
    return [*goods, *charges, BillRow("Total", bill.total, is_total=True), *taxes]


@register.inclusion_tag("orders/_box.html")
def order_box(request: HttpRequest, product: Product) -> dict[str, Any]:
    if not product.available:
        return {}
    buyer = buyer_id(request)
    form = OrderForm(Offer(buyer, as_they_are({product.id: 1}, {product.id: product})))
    # What a stranger had typed before being sent to sign in.
    form.initial["quantity"] = request.GET.get("quantity", 1)
    allowance = stock.allowance(product, buyer) if buyer else None
    return {"form": form, "drop": product.drop, "allowance": allowance}
