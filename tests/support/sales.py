"""Orders of other days, stored with no effect on the stock."""

from decimal import Decimal

from ulid import ULID

from orders.models import Line, Order, orders


def sell(moment, status="placed", lines=(("p#1", 1, "1.00"),)):
    lines = tuple(Line(id, f"Name of {id}", units, Decimal(price)) for id, units, price in lines)
    order = Order(parent_id="U1", id=str(ULID()), status=status, placed_at=moment, lines=lines)
    return orders.create(order)
