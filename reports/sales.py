"""What sold in a range of days. An order counts on the day it was placed, less what came back."""

import heapq
import time
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

from django.conf import settings

from orders.models import CANCELLED, Order
from orders.periods import Period
from orders.queries import placed_between
from orders.takings import Takings

USUAL_DAYS = 30
MAX_DAYS = 366
MAX_ORDERS = 10_000
BEST_SELLERS = 10


class TooMuch(Exception):
    """The range cannot be added up in one request."""


@dataclass
class Day:
    date: date
    orders: int = 0
    units: int = 0
    revenue: Decimal = Decimal(0)


@dataclass
class Seller:
    product_id: str
    name: str = ""
    units: int = 0
    revenue: Decimal = Decimal(0)


class Sales:
    def __init__(self, first: date, last: date) -> None:
        dates = (first + timedelta(days=n) for n in range((last - first).days + 1))
        self.days = {day: Day(day) for day in dates}
        self.sellers: dict[str, Seller] = {}
        self.takings = Takings()
        self.cancelled = 0

    def add(self, order: Order, placed: date) -> None:
        self.cancelled += order.status == CANCELLED
        if (revenue := self.takings.add(order)) is None:
            return
        day, returned = self.days[placed], order.returned
        day.orders += 1
        day.revenue += revenue
        for line in order.lines:
            if units := line.quantity - returned[line.product_id]:
                seller = self.sellers.setdefault(line.product_id, Seller(line.product_id))
                # Orders come oldest first, so this ends as the latest name.
                seller.name = line.name
                seller.units += units
                seller.revenue += line.price * units
                day.units += units

    @property
    def units(self) -> int:
        return sum(day.units for day in self.days.values())

    @property
    def best_sellers(self) -> list[Seller]:
        return heapq.nlargest(
            BEST_SELLERS, self.sellers.values(), key=lambda seller: (seller.units, seller.revenue)
        )


def days_of(period: Period, today: date) -> tuple[date, date]:
    """The first and last days of a report, for a period whose ends may be open."""
    last = period.last or max(today, period.first or today)
    return period.first or date.fromordinal(max(last.toordinal() - USUAL_DAYS + 1, 1)), last


def sales_between(first: date, last: date) -> Sales:
    """The whole range, or `TooMuch`: never a part of it."""
    if (last - first).days >= MAX_DAYS:
        raise TooMuch(f"A report covers at most {MAX_DAYS} days.")
    period, sales = Period(first, last), Sales(first, last)
    # The other half of the request's time is for the stock and for drawing the page.
    give_up = time.monotonic() + settings.TABLESTOCK["DEADLINE"] / 2
    for count, order in enumerate(placed_between(period.start, period.end), 1):
        if count > MAX_ORDERS:
            raise TooMuch(f"These days have more than {MAX_ORDERS:,} orders, too many to add up.")
        if time.monotonic() > give_up:
            raise TooMuch("These days have more orders than could be added up in time.")
        assert order.placed_at is not None
        sales.add(order, period.day_of(order.placed_at))
    return sales
