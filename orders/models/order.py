"""An order: what is stored of it, and the figures that follow from that."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal
from functools import reduce
from secrets import randbelow

from django.urls import reverse

from catalog.models import User
from orders import states
from orders.bills import ZERO, Bill, Line
from orders.models.fields import Record, Records
from orders.models.records import Delivery, Event, Payment, Refund, Return
from orders.states import CANCELLED, DUE, PAYMENTS, SHIPPED, STATUSES, WAITING, Move
from orders.ways import WAYS, Way
from tablestock import Children, Entity, Integer, Text, TextList, Timestamp, child_of, sorted_by

MAX_TRACKING = 250
_NUMBER = re.compile(r"#?\s*([1-9][0-9]{3})[\s-]*([0-9]{4})")


def new_number() -> str:
    """Eight random digits, since a counter would be one row that every order writes."""
    # Never with a leading zero, which a spreadsheet would drop.
    return str(10_000_000 + randbelow(90_000_000))


def typed_number(text: str) -> str:
    """The number as it is stored, or "" if the text is none."""
    match = _NUMBER.fullmatch(text)
    return "".join(match.groups()) if match else ""


def _units(lines: Iterable[Line]) -> Counter[str]:
    units: Counter[str] = Counter()
    for line in lines:
        units[line.product_id] += line.quantity
    return units


class Order(Entity):
    # One index key takes about 1,000 writes a second, hence the shards.
    key = child_of(User, "ORDER", protect=True, grouped_by="status", shards=4)

    number: Text = Text(unique=True, default=new_number, guarded=True)
    lines: Records[Line] = Records(Line)
    status: Text = Text(required=True, choices=STATUSES, guarded=True)
    placed_at: Timestamp = Timestamp()
    # The member of staff who took it by phone.
    placed_by: Text = Text(guarded=True)
    # When it was shipped or cancelled, and by whom.
    closed_at: Timestamp = Timestamp(guarded=True)
    closed_by: Text = Text(guarded=True)
    # Its name in the file that it came from.
    reference: Text = Text()
    delivery: Record[Delivery] = Record(Delivery)
    tracking: Text = Text(max_length=MAX_TRACKING, guarded=True)
    # What opens a guest's order without an account.
    secret: Text = Text("ts_secret", guarded=True, secret=True)
    # Read it as `history`.
    events: Records[Event] = Records(Event)

    # Read it as `bill`.
    stored_bill: Record[Bill] = Record(Bill, "bill")
    # The name of the way to pay, or blank if no payment was asked for.
    way: Text = Text(guarded=True)
    payment: Text = Text(choices=PAYMENTS, guarded=True)
    # When it expires, unless it is paid or shipped by then.
    due_at: Timestamp = Timestamp(guarded=True)
    payments: Records[Payment] = Records(Payment)
    refunds: Records[Refund] = Records(Refund)
    returns: Records[Return] = Records(Return)

    # How many of its lines the stock has followed since it was shipped or cancelled; 0 if
    # release 1 closed it.
    settled: Integer = Integer("ts_settled", guarded=True)
    # The drops whose limit for each buyer it counts against.
    drops: TextList = TextList("ts_drops", max_items=90, guarded=True)

    # Each index is one more row in the checkouts that it takes in. One serves the queues, the
    # reports and the search by date, with shards enough for a drop.
    by_time = sorted_by("placed_at", within="status", shards=8)
    by_reference = sorted_by("reference", when=lambda reference: bool(reference))
    by_due = sorted_by("placed_at", when=lambda payment: payment == "due", shards=8)

    def __str__(self) -> str:
        return self.label

    @property
    def label(self) -> str:
        """What people call it. Another program's order has no number."""
        return f"{self.number[:4]}-{self.number[4:]}" if self.number else self.id

    @property
    def guest_key(self) -> str:
        return f"{self.parent_id}.{self.secret}" if self.secret else ""

    @property
    def buyer_url(self) -> str:
        """Its page. A guest's address for it holds the secret."""
        query = {"key": self.guest_key} if self.secret else None
        return reverse("order-detail", args=[self.id], query=query)

    def allows(self, move: Move) -> bool:
        return self.status in move.starts and self.payment in move.payments

    @property
    def history(self) -> list[Event]:
        """Oldest first. Placing is not among the stored events, nor is an older order's closing."""
        known = [Event(self.placed_at, states.PLACE.name, self.placed_by)] if self.placed_at else []
        recorded = any(event.move.to for event in self.events)
        if self.closed_at and self.status in states.MOVES and not recorded:
            known.append(Event(self.closed_at, self.status, self.closed_by))
        return [*known, *self.events]

    @property
    def taken_at(self) -> datetime | None:
        """When it last took its units."""
        revivals = [event.at for event in self.events if event.move is states.REVIVE]
        return max(revivals, default=self.placed_at)

    @property
    def shipped_at(self) -> datetime | None:
        return self.closed_at if self.status == SHIPPED else None

    @property
    def quantities(self) -> dict[str, int]:
        return {line.product_id: line.quantity for line in self.lines}

    @property
    def returned(self) -> Counter[str]:
        return _units(line for _, lines in self.returned_lines for line in lines)

    @property
    def restocked(self) -> Counter[str]:
        return _units(line for it, lines in self.returned_lines if it.restocked for line in lines)

    @property
    def returned_lines(self) -> list[tuple[Return, list[Line]]]:
        """Each return, with the lines that came back in it."""
        return [
            (
                it,
                [
                    line._replace(quantity=n)
                    for line, n in zip(self.lines, it.units, strict=True)
                    if n
                ],
            )
            for it in self.returns
        ]

    @property
    def bill(self) -> Bill:
        """As it was placed. An order of layout 1 or 2 had nothing but its lines."""
        return self.stored_bill or Bill().made_out_for(self.lines, ZERO)

    @property
    def total(self) -> Decimal:
        return self.bill.total

    @property
    def currency(self) -> str:
        return self.bill.currency

    @property
    def kept(self) -> Bill:
        """The bill less its returns, which is what the shop has a claim to."""
        if self.status == CANCELLED:
            return self.bill.less(self.bill)
        return reduce(Bill.less, (each.credit for each in self.returns), self.bill)

    @property
    def way_to_pay(self) -> Way:
        return WAYS.get(self.way, Way())

    @property
    def way_label(self) -> str:
        return self.way_to_pay.label

    @property
    def is_unpaid(self) -> bool:
        """Whether it holds units that nobody has paid for."""
        return self.payment == DUE and self.status in WAITING

    @property
    def awaits_payment(self) -> bool:
        """Whether it should be paid before it is shipped."""
        return self.is_unpaid and self.due_at is not None

    @property
    def paid(self) -> Decimal:
        return sum((payment.amount for payment in self.payments), ZERO)

    @property
    def paid_at(self) -> datetime | None:
        return self.payments[0].at if self.payments else None

    @property
    def refunded(self) -> Decimal:
        return sum((refund.amount for refund in self.refunds if refund.done_at), ZERO)

    @property
    def refund_pending(self) -> Decimal:
        return sum((refund.amount for refund in self.refunds if not refund.done_at), ZERO)

    @property
    def refund_failed(self) -> Decimal:
        """The part of `refund_pending` that staff have to pay back themselves."""
        return sum((it.amount for it in self.refunds if it.failed and not it.done_at), ZERO)

    @property
    def goodwill(self) -> Decimal:
        """What was refunded on a provider's own pages, and no return or cancellation explains."""
        outside = sum((refund.amount for refund in self.refunds if refund.outside), ZERO)
        held = self.paid - self.refunded - self.refund_pending
        return outside and max(ZERO, min(outside, self.kept.total - held))

    @property
    def due(self) -> Decimal:
        return self.kept.total if self.payment == DUE else ZERO

    def payment_state(self) -> str:
        """What `payment` must be, given the bill, the payments and the refunds."""
        if not self.payments:
            return DUE if self.way and self.kept.total else ""
        if self.refunded >= self.paid:
            return states.REFUNDED
        # A second payment that has gone back leaves the first whole.
        whole = not self.refunded or self.paid - self.refunded >= self.total
        return states.PAID if whole else states.PART_REFUNDED


orders = Children(Order)
