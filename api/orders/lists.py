"""The lists of orders that the API pages through."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from accounts.queries import findable_user
from orders.models import STATUSES, Order, orders, typed_number
from orders.queries import BAD_CURSOR, UNPAID, awaited, by_time
from tablestock import Invalid, Listing, NotFound, Page


def for_the_desk(status: str = "", customer: str = "", number: str = "") -> Any:
    if customer:
        return orders.of(findable_user(customer).id).reversed()
    if number:
        return _Numbered(typed_number(number))
    if status:
        return awaited() if status == UNPAID else by_time(status)
    return _InTurn([by_time(status) for status in STATUSES])


@dataclass(frozen=True)
class _Numbered:
    number: str

    def page(self, cursor: str | None, size: int) -> Page[Order]:
        with suppress(NotFound):
            return Page([orders.get_by(number=self.number)])
        return Page([])


@dataclass(frozen=True)
class _InTurn:
    """One list after another. A cursor is a list's position, a dot, and that list's own."""

    lists: list[Listing[Order]]

    def page(self, cursor: str | None, size: int) -> Page[Order]:
        first, _, inner = (cursor or "0").partition(".")
        if first not in map(str, range(len(self.lists))):
            raise Invalid(BAD_CURSOR)
        found: list[Order] = []
        for at in range(int(first), len(self.lists)):
            if len(found) == size:
                return Page(found, f"{at}.")
            page = self.lists[at].page(inner or None, size - len(found))
            found, inner = [*found, *page], ""
            if page.next_cursor:
                return Page(found, f"{at}.{page.next_cursor}")
        return Page(found)
