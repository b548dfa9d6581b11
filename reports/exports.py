"""Products and orders as spreadsheet rows."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from decimal import Decimal

from catalog.models import Product, products
from catalog.models.product import DETAILS
from catalog.money import currency, rounded
from catalog.shop import shop_settings
from orders.bills import ZERO, Bill
from orders.models import CANCELLED, Order
from orders.queries import Buyer, buyers
from tablestock.sheets import batches

Cells = tuple[str | int | Decimal | None, ...]

_DETAILS = (*DETAILS, "tax_rate")
PRODUCT_HEADER = (
    *("id", "name", "description", "price", "stock", "archived"),
    *_DETAILS,
    *("on_hand", "counted"),
)
ORDER_HEADER = (
    *("order", "reference", "user", "status", "placed_at_utc"),
    *("product", "name", "quantity", "price", "total"),
    *("order_number", "shop_day", "revenue"),
    *("customer", "address", "sku", "payment", "paid_on", "shipped_on"),
    *("returned", "tax_rate", "tax", "delivery", "delivery_tax"),
    *("paid", "refunded", "due", "currency"),
)


def product_rows() -> Iterator[Cells]:
    for product in products.all():
        price = None if product.price is None else rounded(product.price)
        archived = "yes" if product.archived else ""
        levels = product.levels
        stock, on_hand = (levels.available, levels.on_hand) if product.counted else (None, None)
        first = product.id, product.name, product.description, price, stock, archived
        details = (getattr(product, name) for name in _DETAILS)
        yield *first, *details, on_hand, "yes" if product.counted else "no"


def order_rows(orders: Iterable[Order]) -> Iterator[Cells]:
    """One for each line. What belongs to a whole order is on its first, so every column adds up."""
    for batch in batches(orders, 100):
        unnamed = buyers({order.parent_id for order in batch if not order.delivery})
        # Older orders did not keep the SKU.
        older = (order for order in batch if not order.stored_bill)
        stocked = products.get_many({line.product_id for order in older for line in order.lines})
        for order in batch:
            id, to = order.parent_id, order.delivery
            for row in _rows_of(order, Buyer(id, to.name) if to else unnamed[id], stocked):
                yield tuple(row.get(column) for column in ORDER_HEADER)


def _rows_of(
    order: Order, customer: Buyer, stocked: Mapping[str, Product]
) -> Iterator[dict[str, str | int | Decimal]]:
    kept, returned, standing = order.kept, order.returned, order.status != CANCELLED
    values = [
        line.price * (line.quantity - returned[line.product_id]) * standing for line in order.lines
    ]
    rates = [line.tax_rate for line in order.lines]
    *taxes, delivery_tax = _tax_shares(kept, [*rates, kept.delivery_rate], [*values, kept.delivery])
    once = {"delivery": kept.delivery, "delivery_tax": delivery_tax}
    once |= {"paid": order.paid, "refunded": order.refunded, "due": order.due}
    about = _about(order, customer)
    for line, value, tax in zip(order.lines, values, taxes, strict=True):
        added = ZERO if kept.tax_included else tax + once["delivery_tax"]
        amounts = once | {"price": line.price, "total": line.total, "tax": tax}
        amounts["revenue"] = value + once["delivery"] + added
        product = stocked.get(line.product_id)
        yield {
            **about,
            **{name: rounded(amount, order.currency) for name, amount in amounts.items()},
            "product": line.product_id,
            "name": line.name,
            "sku": line.sku or (product.sku if product else ""),
            "quantity": line.quantity,
            "returned": returned[line.product_id],
            "tax_rate": line.tax_rate,
        }
        once = dict.fromkeys(once, ZERO)


def _about(order: Order, customer: Buyer) -> dict[str, str]:
    return {
        "order": order.id,
        "order_number": order.label if order.number else "",
        "reference": order.reference,
        "user": customer.id,
        "customer": customer.name,
        "address": order.delivery.address if order.delivery else "",
        "status": order.status,
        "payment": order.payment,
        "currency": order.currency or currency(),
        # Spreadsheets read this as a time, and ISO 8601 with a zone as text.
        "placed_at_utc": f"{order.placed_at:%Y-%m-%d %H:%M:%S}" if order.placed_at else "",
        "shop_day": _day(order.placed_at),
        "paid_on": _day(order.paid_at),
        "shipped_on": _day(order.shipped_at),
    }


def _day(moment: datetime | None) -> str:
    return str(moment.astimezone(shop_settings().zone).date()) if moment else ""


def _tax_shares(bill: Bill, rates: list[Decimal], values: list[Decimal]) -> list[Decimal]:
    """Tax was rounded once for each rate. This spreads it so that the shares add up exactly."""
    tax_left = {tax.rate: tax.amount for tax in bill.taxes}
    value_left = dict.fromkeys(rates, ZERO)
    for rate, value in zip(rates, values, strict=True):
        value_left[rate] += value
    shares = []
    for rate, value in zip(rates, values, strict=True):
        tax = tax_left.get(rate, ZERO)
        shares.append(rounded(tax * value / value_left[rate], bill.currency) if value else ZERO)
        tax_left[rate], value_left[rate] = tax - shares[-1], value_left[rate] - value
    return shares
