"""The orders that staff tick on a list."""

from urllib.parse import quote, unquote

from django.http import QueryDict

from orders.models import Order
from tablestock import Invalid

# Each is read and shipped by itself, and all must fit in one request's deadline.
MOST_TICKED = 100


def tick_value(order: Order, buyer_id: str | None = None) -> str:
    """With the buyer, so that reading the order needs no index, unless `buyer_id` is blank."""
    ids = order.parent_id if buyer_id is None else buyer_id, order.id
    return "/".join(quote(id, safe="") for id in ids)


def ticked(data: QueryDict) -> list[tuple[str, str]]:
    """The buyer's ID and the order's, for each."""
    values = dict.fromkeys(data.getlist("order"))
    if len(values) > MOST_TICKED:
        raise Invalid(f"Tick at most {MOST_TICKED} orders at a time. Nothing was done.")
    pairs = (value.partition("/") for value in values)
    return [(unquote(buyer_id), unquote(id)) for buyer_id, _, id in pairs]
