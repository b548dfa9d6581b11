"""Changes to stock other than sales."""

from catalog.models.product import Product
from tablestock import Children, Entity, Integer, Text, Timestamp, child_of


class Movement(Entity):
    key = child_of(Product, "MOVEMENT")

    kind: Text = Text(required=True, choices=("opening", "received", "counted", "written_off"))
    # The number entered, and what it did to the stock.
    units: Integer = Integer()
    change: Integer = Integer(guarded=True)
    by: Text = Text()
    at: Timestamp = Timestamp()
    reason: Text = Text()


movements = Children(Movement)
