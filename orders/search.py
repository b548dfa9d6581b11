"""Finding orders by whatever staff were told: a number, a reference, a name, a phone or a date.

Delivery details have no index, since that would be more rows in every checkout. So a search reads
the orders themselves, a stretch at a time, and its cursor leads on to the older ones.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import partial
from itertools import accumulate, dropwhile, islice
from typing import Any, NamedTuple

from django.core import signing

from accounts.queries import guest_with
from catalog.models import User, users
from orders.models import STATUSES, Order, orders, typed_number
from orders.periods import Period
from orders.queries import BAD_CURSOR, PAGE_SIZE, placed_between, turn
from tablestock import Invalid, Listing, NeedsUpgrade, NotFound, Page, plain_words, side_by_side
from tablestock.auth import Account, accounts

MAX_LENGTH = 200
# How many orders of each status one page reads, and about how many it shows of each kind of hit.
STRETCH = 300
SHOWN = 50
# Where both could be meant, the day comes before the month. The page names the day that it took.
_DAYS = ("%d %b", "%d %B", "%b %d", "%B %d", "%d %m", "%m %d")
_DATES = ("%Y %m %d", *(f"{day} {year}" for year in ("%Y", "%y") for day in _DAYS))
_NUMBER = re.compile(r"(?<!\d)\d{4}[ \-‐‑–—]?\d{4}(?!\d)")
_PHONE = re.compile(r"\+?[\d\s().\-/]{5,}")


@dataclass
class Found:
    page: Page[Order] = field(default_factory=lambda: Page([]))
    day: date | None = None
    # What this page leaves out: these customers' older orders, more customers, and older orders.
    with_more: list[str] = field(default_factory=list)
    more_customers: bool = False
    read_back_to: Order | None = None
    # The indexes were not there to ask, so customers were not found by their names.
    needs_upgrade: bool = False


class _Places(NamedTuple):
    """Where each part of a search goes on: "" at its start, and `None` once it is finished."""

    references: str | None = ""
    names: str | None = ""
    accounts: str | None = ""
    before_id: str | None = ""


def find_orders(text: str, today: date, cursor: str | None = None) -> Found:
    if len(text) > MAX_LENGTH:
        raise Invalid(f"Search for at most {MAX_LENGTH} characters.")
    day, number = typed_day(text, today), _typed_number(text)
    with suppress(NeedsUpgrade):
        # A reference can look like either.
        if day:
            others, page = side_by_side(_with_reference(text).first, partial(_of_day, day, cursor))
            if not others:
                return Found(page, day)
            day = None
        elif number:
            others, hits = side_by_side(_with_reference(text).first, partial(_with_number, number))
            if hits and not others:
                return Found(Page(hits))
    return _search(text, day, _places(cursor))


def typed_day(text: str, today: date) -> date | None:
    """With no year, it is the last such day."""
    if (word := text.casefold()) in ("today", "yesterday"):
        return today - timedelta(days=word == "yesterday")
    bare = re.sub(r"(?<=\d)(st|nd|rd|th)\b|(?<=\bsep)t\b|\bof\b", "", word)
    spaced = " ".join(re.sub(r"[-/.,]", " ", bare).split())
    if day := _parsed(spaced, _DATES):
        return day
    forms = [f"{form} %Y" for form in _DAYS]
    days = (_parsed(f"{spaced} {today.year - ago}", forms) for ago in range(9))
    return next((day for day in days if day and day <= today), None)


def _parsed(text: str, forms: list[str] | tuple[str, ...]) -> date | None:
    for form in forms:
        with suppress(ValueError):
            if 1970 <= (day := datetime.strptime(text, form).date()).year < 9000:
                return day
    return None


def _typed_number(text: str) -> str:
    """Also within a line such as a mail's subject."""
    found = _NUMBER.search(text)
    alone = found and not any(map(str.isdigit, text.replace(found[0], "")))
    return typed_number(re.sub(r"\D", "", found[0])) if found and alone else ""


def _of_day(day: date, cursor: str | None) -> Page[Order]:
    period = Period(day, day)
    start, end = period.start, period.end
    assert start and end
    match _unpacked(cursor) if cursor else [start.isoformat(), ""]:
        case [moment, id]:
            first = max(datetime.fromisoformat(moment), start), id
        case _:  # that of a search for a reference that looks like this day
            return Page([])
    onward = dropwhile(lambda order: turn(order) < first, placed_between(first[0], end))
    items = list(islice(onward, PAGE_SIZE + 1))
    if len(items) <= PAGE_SIZE:
        return Page(items)
    placed_at, id = turn(items.pop())
    return Page(items, _packed([placed_at.isoformat(), id]))


def _search(text: str, day: date | None, at: _Places) -> Found:
    found = Found(day=day)

    def page_of(listing: Listing[Any], cursor: str | None) -> Page[Any]:
        try:
            return Page([]) if cursor is None else listing.page(cursor)
        except NeedsUpgrade:
            found.needs_upgrade = True
            return Page([])

    (hits, customers), (stretch, edge), (references, names, logins) = side_by_side(
        lambda: _exact(text) if at == _Places() else ([], []),
        partial(_stretch, at.before_id, _matcher(text, day)),
        lambda: side_by_side(
            partial(page_of, _with_reference(text), at.references),
            partial(
                page_of, users.through(User.words, text).where(lambda it: it.findable), at.names
            ),
            partial(page_of, accounts.through(Account.words, text), at.accounts),
        ),
    )
    customers += [user.id for user in names] + [it.user_id for it in logins if it.user_id]
    for id, page in _newest_of(list(dict.fromkeys(customers))).items():
        hits += page
        found.with_more += [id] * bool(page.next_cursor)
    cursors = (page.next_cursor for page in (references, names, logins))
    onward = [*cursors, edge.id if edge else None]
    found.more_customers, found.read_back_to = any(onward[:-1]), edge
    once = {order.ids: order for order in (*stretch, *references, *hits)}
    newest = sorted(once.values(), key=turn, reverse=True)
    found.page = Page(newest, _packed(onward) if any(onward) else None, stopped_early=any(onward))
    return found


def _exact(text: str) -> tuple[list[Order], list[str]]:
    """The orders that have this ID or number, and the customer with this ID or guest's address."""
    # An ID read over the phone may be typed in lower case.
    by_id = [partial(_with_id, id) for id in dict.fromkeys([text.upper(), text])]
    by_number = partial(_with_number, _typed_number(text))
    hits, *people = side_by_side(
        lambda: side_by_side(by_number, *by_id), partial(_user, text), partial(guest_with, text)
    )
    ids = [user.id for user in people if user and user.findable]
    return [order for each in hits for order in each], ids


def _with_id(id: str) -> list[Order]:
    with suppress(NotFound, Invalid, NeedsUpgrade):
        return [orders.find(id)]
    return []


def _with_number(number: str) -> list[Order]:
    with suppress(NotFound, NeedsUpgrade):
        return [orders.get_by(number=number)] if number else []
    return []


def _with_reference(text: str) -> Listing[Order]:
    return orders.through(Order.by_reference).between(text, text)


def _user(id: str) -> User | None:
    with suppress(Invalid):
        return users.get_or_none(id)
    return None


def _newest_of(ids: list[str]) -> dict[str, Page[Order]]:
    size = max(SHOWN // max(len(ids), 2), 5)
    pages = side_by_side(*(partial(orders.of(id).reversed().page, size=size) for id in ids))
    return dict(zip(ids, pages, strict=True))


def _stretch(
    before_id: str | None, matches: Callable[[Order], bool]
) -> tuple[list[Order], Order | None]:
    """The hits among the next orders, and the last one read, unless it is the oldest.

    All statuses stop at the same ID, so an order that ships between two pages is not missed.
    """
    if before_id is None:
        return [], None
    lists = (orders.in_group(status).between(None, before_id or None) for status in STATUSES)
    pages = side_by_side(*(partial(each.reversed().page, size=STRETCH) for each in lists))
    read = (order for page in pages for order in page if order.id != before_id)
    ends = [page.items[-1] for page in pages if page.next_cursor and page.items]
    edge = max(ends, key=lambda order: order.id, default=None)
    hits = [order for order in read if (not edge or order.id >= edge.id) and matches(order)]
    hits.sort(key=lambda order: order.id, reverse=True)
    return (hits[:SHOWN], hits[SHOWN - 1]) if len(hits) > SHOWN else (hits, edge)


def _matcher(text: str, day: date | None) -> Callable[[Order], bool]:
    number, sought = _typed_number(text), plain_words(text)
    phone = _digits(text) if _PHONE.fullmatch(text) else ""

    def matches(order: Order) -> bool:
        if day:
            return Period(day, day).holds(order.placed_at)
        if (number and order.number == number) or order.reference.casefold() == text.casefold():
            return True
        if len(phone) >= 5 and order.delivery and _same_phone(phone, _digits(order.delivery.phone)):
            return True
        # Split at apostrophes too, so that Angelo finds D'Angelo.
        details = " ".join([*(order.delivery or ()), order.tracking])
        return _has_words(details.replace("'", " ").replace("’", " "), sought)

    return matches


def _digits(phone: str) -> str:
    """Without the zeros that are dialled only at home, or only from abroad."""
    return re.sub(r"\D", "", phone.replace("(0)", "")).lstrip("0")


def _same_phone(typed: str, stored: str) -> bool:
    """Either may lack the country's code."""
    return typed in stored or (len(stored) >= 7 and typed.endswith(stored))


def _has_words(text: str, sought: list[str]) -> bool:
    """Each starts at a word and may run on through the next, so that YO17HH finds YO1 7HH."""
    words = plain_words(text)
    joined, starts = "".join(words), [0, *accumulate(map(len, words))]

    def has(word: str) -> bool:
        # Some scripts put no space between words.
        return word in joined and (
            not word.isascii() or any(joined.startswith(word, start) for start in starts)
        )

    return bool(sought) and (all(map(has, sought)) or has("".join(sought)))


def _places(cursor: str | None) -> _Places:
    places = _unpacked(cursor) if cursor else _Places()
    if len(places) != len(_Places._fields):
        raise Invalid(BAD_CURSOR)
    return _Places(*places)


def _packed(parts: list[Any]) -> str:
    return signing.Signer(salt=__name__).sign_object(parts)


def _unpacked(cursor: str) -> Any:
    try:
        return signing.Signer(salt=__name__).unsign_object(cursor)
    except signing.BadSignature:
        raise Invalid(BAD_CURSOR) from None
