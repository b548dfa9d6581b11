"""Finding orders by whatever staff were told: a number, an ID, a reference, a name or a date."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from itertools import dropwhile, islice

from accounts.queries import find_people
from catalog.models import User, users
from orders.models import STATUSES, Order, orders
from orders.numbers import typed_number
from orders.period import Period
from orders.queries import BAD_CURSOR, PAGE_SIZE, of_customer, placed_between, turn
from tablestock import Invalid, NeedsUpgrade, NotFound, Page

MAX_LENGTH = 250
# The delivery details have no index, so only this many of the newest of each status are read.
RECENT = 200
_CUSTOMERS_SHOWN = 5
# Where both could be meant, the day comes before the month. The page names the day that it took.
_DATE_FORMATS = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %m %Y", "%m %d %Y")


@dataclass
class Found:
    page: Page[Order] = field(default_factory=lambda: Page([]))
    day: date | None = None
    customers: list[User] = field(default_factory=list)
    # An index was not there to ask, so older orders may be missing.
    needs_upgrade: bool = False


def find_orders(text: str, cursor: str | None = None) -> Found:
    if len(text) > MAX_LENGTH:
        raise Invalid(f"Search for at most {MAX_LENGTH} characters.")
    found = Found(day=_typed_day(text))
    hits = _with_id(text)
    try:
        # A reference can look like a date.
        if found.day and not _with_reference(text):
            found.page = _of_day(found.day, cursor)
            return found
        found.day = None
        hits += _with_number_or_reference(text)
        found.customers = find_people(text)
    except NeedsUpgrade:
        found.needs_upgrade = True
    if not hits:
        hits = [order for order in _recent() if _matches(order, text, found.day)]
    if user := _user_with_id(text):
        found.customers = [user, *(other for other in found.customers if other.id != user.id)]
    for customer in found.customers[:_CUSTOMERS_SHOWN]:
        hits += of_customer(customer.id)
    once = {order.ids: order for order in hits}
    found.page = Page(sorted(once.values(), key=turn, reverse=True))
    return found


def _typed_day(text: str) -> date | None:
    spaced = " ".join(text.translate(str.maketrans("-/.,", "    ")).split())
    for form in _DATE_FORMATS:
        with suppress(ValueError):
            if 1970 <= (day := datetime.strptime(spaced, form).date()).year < 9000:
                return day
    return None


def _of_day(day: date, cursor: str | None) -> Page[Order]:
    """A cursor is the moment at which the page's first order was placed, then that order's ID."""
    period = Period(day, day)
    start, end = period.start, period.end
    assert start and end
    moment, _, id = (cursor or start.isoformat()).partition(" ")
    try:
        first = min(max(datetime.fromisoformat(moment), start), end - timedelta.resolution), id
    except (ValueError, TypeError):
        raise Invalid(BAD_CURSOR) from None
    onward = dropwhile(lambda order: turn(order) < first, placed_between(first[0], end))
    items = list(islice(onward, PAGE_SIZE + 1))
    if len(items) <= PAGE_SIZE:
        return Page(items)
    placed_at, id = turn(items.pop())
    return Page(items, f"{placed_at.isoformat()} {id}")


def _with_id(text: str) -> list[Order]:
    # An ID read over the phone may be typed in lower case.
    for id in dict.fromkeys([text.upper(), text]):
        with suppress(NotFound, Invalid):
            return [orders.find(id)]
    return []


def _user_with_id(text: str) -> User | None:
    with suppress(Invalid):
        return users.get_or_none(text)
    return None


def _with_reference(text: str) -> list[Order]:
    return orders.through(Order.by_reference).between(text, text).page().items


def _with_number_or_reference(text: str) -> list[Order]:
    hits = _with_reference(text)
    with suppress(NotFound):
        if number := typed_number(text):
            hits.append(orders.get_by(number=number))
    return hits


def _recent() -> list[Order]:
    pages = (orders.in_group(status).reversed().page(size=RECENT) for status in STATUSES)
    return [order for page in pages for order in page]


def _matches(order: Order, text: str, day: date | None) -> bool:
    if day:
        return Period(day, day).holds(order.placed_at)
    if order.number and order.number == typed_number(text):
        return True
    details = " ".join(order.delivery or ()).casefold()
    words = text.casefold().split()
    return order.reference.casefold() == text.casefold() or all(word in details for word in words)
