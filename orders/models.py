"""Orders, and the claims that keep a file's orders from being placed twice."""

from decimal import Decimal

from catalog.models import User
from orders.attributes import Delivery as Delivery
from orders.attributes import DeliveryDetails, Lines
from orders.attributes import Line as Line
from orders.numbers import new_number, shown_number
from tablestock import (
    Children,
    Entity,
    Integer,
    Text,
    TextList,
    Timestamp,
    child_of,
    sorted_by,
)

PLACED, SHIPPED, CANCELLED = STATUSES = ("placed", "shipped", "cancelled")


class Order(Entity):
    # One index key takes about 1,000 writes a second, hence the shards.
    key = child_of(User, "ORDER", protect=True, grouped_by="status", shards=4)

    number: Text = Text(unique=True, default=new_number, guarded=True)
    lines: Lines = Lines()
    status: Text = Text(required=True, choices=STATUSES, guarded=True)
    placed_at: Timestamp = Timestamp()
    # When it was shipped or cancelled, and by whom.
    closed_at: Timestamp = Timestamp(guarded=True)
    closed_by: Text = Text(guarded=True)
    # Its name in the file that it came from.
    reference: Text = Text()
    delivery: DeliveryDetails = DeliveryDetails()
    # How many of its lines the stock has followed since it was shipped or cancelled; 0 if
    # release 1 closed it.
    settled: Integer = Integer("ts_settled", guarded=True)
    # The drops whose limit for each buyer it counts against.
    drops: TextList = TextList("ts_drops", max_items=90, guarded=True)

    # Each index is one more row in every checkout. One serves the queues, the reports and the
    # search by date, with shards enough for a drop.
    by_time = sorted_by("placed_at", within="status", shards=8)
    by_reference = sorted_by("reference", when=lambda reference: bool(reference))

    def __str__(self) -> str:
        return self.label

    @property
    def label(self) -> str:
        """What people call it. An order has no number until the table is upgraded."""
        return shown_number(self.number) if self.number else self.id

    @property
    def total(self) -> Decimal:
        return sum((line.total for line in self.lines), Decimal(0))

    @property
    def quantities(self) -> dict[str, int]:
        return {line.product_id: line.quantity for line in self.lines}


class OrderReference(Entity):
    key = child_of(User, "REFERENCE", protect=True)

    order_id: Text = Text(required=True)


orders = Children(Order)
references = Children(OrderReference)
