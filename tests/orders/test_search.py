from datetime import UTC, date, datetime, timedelta
from urllib.parse import quote

import pytest

from accounts.operations import guest_for, open_account
from catalog.models import User, users
from catalog.models.user import ERASED
from catalog.shop import change_shop
from orders import search
from orders.models import Delivery, orders
from tablestock.table.upgrading import record
from tests.support.shopping import listed, stored_order

NOON = datetime(2030, 1, 31, 12, tzinfo=UTC)
ZOE = Delivery(
    "Zoë Müller", "1 D’Arcy Lane, York YO1 7HH", "+44 (0)1904 555 010", "zm@post.example"
)


def pages(page):
    found = [page]
    while found[-1].links("Search the rest"):
        found.append(found[-1].follow("Search the rest"))
    return found


def all_found(staff, query):
    return [label for page in pages(staff.open(f"/queue/?q={query}")) for label in listed(page)]


def test_staff_find_an_order_by_what_they_are_told(staff):
    open_account("kit", None, user_id="U2")
    stored_order("other", NOON, reference="INV-70", delivery=Delivery("Al", "Dunmuller", "555 999"))
    details = {"number": "48217730", "reference": "INV-7", "delivery": ZOE}
    stored_order("01AB", NOON + timedelta(days=1), "U2", "shipped", **details)
    queries = [
        *("4821-7730", "#4821 7730", "48217730", "Order 4821-7730", "Re: order no. 4821–7730"),
        *("01ab", "inv-7", "U2", "kit", "1 Feb 2030"),
        *("york zoë", "Muller", "d'arcy", "darcy", "arcy", "yo17hh", "zm@post.example"),
        *("01904555010", "555010", "00441904555010", "01904 555 010"),
    ]
    found = {query: listed(staff.open(f"/queue/?q={quote(query)}")) for query in queries}
    assert found == dict.fromkeys(queries, ["4821-7730"])  # noqa: RUF024


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("28 Dec", date(2029, 12, 28)),
        ("january 31st", date(2030, 1, 31)),
        ("29/2", date(2028, 2, 29)),
        ("3rd of Sept", date(2029, 9, 3)),
        ("28.12.29", date(2029, 12, 28)),
        ("Yesterday", date(2030, 1, 30)),
        ("12 May Street", None),
    ],
)
def test_a_day_with_no_year_is_the_last_such_day(text, day):
    assert search.typed_day(text, NOON.date()) == day


def test_the_hour_that_comes_twice_before_midnight_belongs_to_its_day(staff):
    change_shop(time_zone="America/Santiago")
    late = stored_order("1", datetime(2026, 4, 5, 3, 30, tzinfo=UTC))
    assert listed(staff.open("/queue/?q=2026-04-04")) == [late.label]
    day = {"from": "2026-04-04", "to": "2026-04-04"}
    assert b"$9.99" in staff.client.get("/reports/", day).content
    assert late.label.encode() in staff.client.get("/queue/-/export/", day).getvalue()


def test_a_number_or_a_reference_is_found_however_old_its_order(staff, monkeypatch):
    monkeypatch.setattr(search, "STRETCH", 1)
    old, *_ = (stored_order(id, NOON, reference=f"INV-{id}") for id in "123")
    for query in (old.label, "INV-1"):
        assert listed(staff.open(f"/queue/?q={query}")) == [old.label]


def test_every_customer_of_a_name_is_reached(staff):
    for number in range(30):
        users.create(User(id=f"c{number:02}", name=f"Ana{number} Patel"))
    made = [stored_order(id, NOON, id).label for id in ("c07", "c29")]
    first = staff.open("/queue/?q=Patel")
    assert (listed(first), "More customers" in first.text) == (made[:1], True)
    assert all_found(staff, "Patel") == made


def test_a_customer_with_more_orders_than_are_shown_is_named(staff, monkeypatch):
    monkeypatch.setattr(search, "SHOWN", 10)
    made = [stored_order(str(n), NOON + timedelta(seconds=n), "U2").label for n in range(6)]
    page = staff.open("/queue/?q=U2")
    assert listed(page) == made[:0:-1]
    assert listed(staff.open(page.html.select_one(".notice a")["href"])) == made[::-1]


@pytest.mark.parametrize("limit", ["STRETCH", "SHOWN"])
def test_older_orders_details_are_searched_page_by_page_and_each_is_met_once(
    limit, staff, monkeypatch
):
    monkeypatch.setattr(search, limit, 2)
    statuses = ["placed", "shipped", "shipped", "cancelled", "shipped", "placed", "placed"]
    made = [
        stored_order(str(n), NOON + timedelta(days=n), status=status, delivery=ZOE).label
        for n, status in enumerate(statuses)
    ]
    assert all_found(staff, "york") == made[::-1]


def test_an_order_that_ships_between_two_pages_is_still_found(staff, monkeypatch):
    monkeypatch.setattr(search, "STRETCH", 2)
    old = stored_order("1", NOON, delivery=ZOE)
    for id in "234":
        stored_order(id, NOON)
    first = staff.open("/queue/?q=york")
    assert ("No order was found" in first.text, "searched back to" in first.text) == (False, True)
    orders.update(old, status="shipped")
    assert listed(pages(first)[-1]) == [old.label]


def test_the_desk_works_on_a_table_that_another_program_has_filled(staff):
    order = stored_order("A", NOON, reference="INV-7", delivery=ZOE)
    record.change(lambda _: record.Record(record.LAYOUT, record.LAYOUT))
    assert listed(staff.open("/queue/")) == [order.label]
    for query in (order.label, "a", "inv-7", "U1", "york", "2030-01-31"):
        page = staff.open(f"/queue/?q={query}")
        assert (listed(page), "upgrade_table" in page.text) == ([order.label], True)


def test_a_guest_s_order_is_found_by_their_address(staff):
    order = stored_order("A", NOON, guest_for("gil@post.example").id)
    assert listed(staff.open("/queue/?q=Gil@post.example")) == [order.label]


def test_the_id_of_an_erased_customer_finds_nothing(staff):
    user = users.create(User(id="jane.doe", name="Jane Doe"))
    stored_order("A", NOON, user.id, "shipped")
    users.update(user, name=ERASED, archived=True, erased=True)
    assert [listed(staff.open(f"/queue/?q={query}")) for query in ("jane.doe", "doe")] == [[], []]
