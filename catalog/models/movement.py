"""Changes to stock other than sales."""

from catalog.models.product import Product
from tablestock import Children, Entity, Integer, Text, Timestamp, child_of, sorted_by

KINDS = {
    "opening": "Opening",
    "received": "Received",
    "counted": "Counted",
    "written_off": "Written off",
    "set": "Available set to",
    "uncounted": "No longer counted",
}


class Movement(Entity):
    key = child_of(Product, "MOVEMENT")

    kind: Text = Text(required=True, choices=KINDS)
    # The number entered, and what it did to the stock.
    units: Integer = Integer()
    change: Integer = Integer(guarded=True)
    by: Text = Text()
    at: Timestamp = Timestamp()
    reason: Text = Text()
    # The product's units sold until then. An order has no room for a row for each of its lines,
    # so the history shows the sales between two movements as the difference.
    sold_before: Integer = Integer("ts_sold_before", guarded=True)

    # The ID tells only when the form was opened.
    by_time = sorted_by("at", within="parent_id")


movements = Children(Movement)
