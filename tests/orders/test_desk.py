import csv
from datetime import UTC, datetime, timedelta

import pytest

from benchmarks.support.rounds import calls_in_a_row
from catalog.models import users
from catalog.shop import change_shop
from orders.forms.selection import tick_value
from orders.models import Delivery, orders
from orders.operations import Choices, cancel_order, mark_paid, place_order, ship_order
from orders.wants import Want
from tests.support.shopping import listed, stored_order
from tests.support.signing_in import new_packer
from tests.support.stock import buy, move

NOON = datetime(2030, 1, 31, 12, tzinfo=UTC)


def backwards(count, **values):
    """The labels of orders, oldest first, whose forms were opened the other way round."""
    return [
        stored_order(f"{999 - number}", NOON + timedelta(seconds=number), **values).label
        for number in range(count)
    ]


def all_pages(page, link="Next"):
    pages = [page]
    while pages[-1].links(link):
        pages.append(pages[-1].follow(link))
    return pages


def all_listed(page):
    return [label for each in all_pages(page) for label in listed(each)]


def press_for(page, button, chosen):
    url, data = page.form(button)
    return page.visitor.post(url, data | {"order": [tick_value(order) for order in chosen]})


def test_every_list_is_in_the_order_of_placing(staff, buyer):
    labels = backwards(28)
    assert all_listed(staff.open("/queue/")) == labels
    assert all_listed(staff.open("/queue/?q=2030-01-31")) == labels
    assert all_listed(staff.open("/queue/?customer=U1")) == labels[::-1]
    assert all_listed(buyer.open("/orders/")) == labels[::-1]


def test_a_customer_s_many_orders_page_both_ways(buyer):
    made = [stored_order(f"{n:03}", NOON + timedelta(seconds=n)).label for n in range(80)]
    forth = all_pages(buyer.open("/orders/"))
    assert [label for page in forth for label in listed(page)] == made[::-1]
    assert list(map(listed, all_pages(forth[-1], "Previous"))) == list(map(listed, forth))[::-1]


def test_each_queue_holds_its_status_and_names_the_customers(staff):
    first, second = (place_order(id, [Want("p#0", 1)]).order for id in ("U1", "U2"))
    ship_order(first, by="admin")
    queue = staff.open("/queue/")
    assert (listed(queue), listed(queue.follow("Shipped"))) == ([second.label], [first.label])
    assert (users.get("U2").name in queue.text, "U2" in queue.text) == (True, False)
    assert "no cancelled orders" in queue.follow("Cancelled").text
    assert staff.open("/queue/lost/").status == 404


def test_a_date_is_a_day_in_the_shop_s_time_zone(staff):
    change_shop(time_zone="Pacific/Auckland")
    before, after = (stored_order(str(h), NOON.replace(hour=h)).label for h in (10, 11))
    assert listed(staff.open("/queue/?q=31/1/2030")) == [before]
    assert listed(staff.open("/queue/?q=2030-02-01")) == [after]


@pytest.mark.parametrize(
    ("url", "status"),
    [
        ("/queue/?q=nobody", 200),
        ("/queue/?q=%00%0A%23", 200),
        ("/queue/?q=9999-12-31", 200),
        ("/queue/?q=" + "茶" * 200, 200),
        ("/queue/?q=" + "x" * 201, 400),
        ("/queue/?q=2030-01-31&cursor=soon", 400),
        ("/queue/?q=2030-01-31&cursor=2030-01-31", 400),
        ("/queue/?customer=U1&cursor=7.", 400),
        ("/queue/?customer=nobody", 404),
        ("/queue/-/slips/?order=junk", 200),
        ("/queue/-/slips/?" + "&".join(f"order=U1/{n}" for n in range(101)), 400),
    ],
    ids=range(11),
)
def test_odd_requests_get_an_answer_and_no_orders(staff, url, status):
    page = staff.open(url)
    assert (page.status, listed(page)) == (status, [])


def test_shipping_many_names_those_that_must_not_be_sent(staff):
    made = [place_order(id, [Want("p#0", 1)]).order for id in ("U1", "U2", "U1", "U2", "U1")]
    queue = staff.open("/queue/")
    cancel_order(made[0], by="abel")
    ship_order(made[1], by="boss")
    done = press_for(queue, "Ship ticked orders", made[:4])
    assert "Shipped 2 orders. 1 was already shipped." in done.text
    assert f"do not send: {made[0].label}" in done.text
    statuses = [orders.get(*order.ids).status for order in made]
    assert statuses == ["cancelled", "shipped", "shipped", "shipped", "placed"]
    assert "No order was ticked" in done.press("Ship ticked orders").text


def test_each_order_gets_a_slip_with_its_address_and_no_prices(staff):
    first = place_order("U1", [Want("p#0", 3)], delivery=Delivery("Zoë", "York")).order
    second = place_order("U2", [Want("p#1", 1)], order_id="an/odd id").order
    cancel_order(second, by="nestor")
    page = press_for(staff.open("/queue/"), "Packing slips", [first, second])
    one, two = (" ".join(slip.get_text(" ").split()) for slip in page.html.select(".slip"))
    assert all(part in one for part in (first.label, "Send to Zoë York", "3 Product 0"))
    assert ("Do not send it" in two, "$" in page.text) == (True, False)
    assert "Shipped 1 order." in page.press("Ship 1 order").text
    assert (
        second.label
        in staff.open("/queue/cancelled/").follow(second.label).follow("Packing slip").text
    )


def test_a_reference_that_looks_like_a_date_is_found(staff):
    order = stored_order("1", NOON, reference="2026-11-3")
    assert listed(staff.open("/queue/?q=2026-11-3")) == [order.label]


def test_staff_hear_of_a_shortfall_wherever_they_can_ship_and_the_buyer_does_not(staff, buyer):
    order = buy("p#0", 8)
    move("p#0", "counted", 2)
    queue, url = staff.open("/queue/"), f"/orders/{order.id}/"
    for page in (queue, press_for(queue, "Packing slips", [order]), staff.open(url)):
        assert "The shelf has 6 too few of Product 0" in page.text
    assert "too few" not in buyer.open(url).text


@pytest.fixture
def unpaid(shop):
    """An order that awaits a transfer, and one that is paid on delivery."""
    change_shop(pay_by_transfer=True, transfer_instructions="IBAN", pay_on_delivery=True)
    ways = (Choices(way=way) for way in ("transfer", "on_delivery"))
    return [place_order("U1", [Want("p#0", 1)], choices=way).order for way in ways]


def test_orders_that_await_payment_are_kept_apart_until_they_are_paid(staff, unpaid):
    def tabs():
        queue = staff.open("/queue/")
        return listed(queue), listed(queue.follow("Awaiting payment"))

    transfer, on_delivery = unpaid
    assert tabs() == ([on_delivery.label], [transfer.label])
    mark_paid(transfer, by="admin")
    ship_order(on_delivery, by="admin")
    assert tabs() == ([transfer.label], [on_delivery.label])


def test_shipping_an_unpaid_order_asks_first(staff, unpaid):
    question = press_for(staff.open("/queue/unpaid/"), "Ship ticked orders", unpaid)
    assert f"{unpaid[0].label}: $9.99 is due" in question.text
    assert [orders.get(*order.ids).status for order in unpaid] == ["placed", "shipped"]
    question.press("Ship without payment")
    assert orders.get(*unpaid[0].ids).status == "shipped"


def test_the_download_holds_the_list_that_is_on_screen(staff, unpaid):
    ship_order(place_order("U2", [Want("p#0", 1)]).order, by="admin")
    stored_order("later", NOON, "U2")
    tabs = ["", "unpaid/", "shipped/", "cancelled/", "?q=2030-01-31", "?customer=U2"]
    for page in (staff.open(f"/queue/{tab}") for tab in tabs):
        text = staff.client.get(page.links("Download CSV")[0]).getvalue().decode("utf-8-sig")
        numbers = [row["order_number"] for row in csv.DictReader(text.splitlines())]
        assert sorted(numbers) == sorted(listed(page))


def test_a_packer_searches_prints_and_ships_and_is_led_to_nothing_else(shop):
    packer, order = new_packer(), buy("p#0", 8)
    move("p#0", "counted", 2)
    queue = packer.open(f"/queue/?q={order.label}")
    links = [link["href"] for link in queue.html.main.select("a[href^='/']")]
    assert {packer.open(link).status for link in links} == {200}
    assert (
        "Shipped 1 order" in press_for(queue, "Packing slips", [order]).press("Ship 1 order").text
    )
    closed = ("/reports/", "/queue/-/export/", "/products/-/export/", "/products/-/import/")
    assert {packer.open(url).status for url in closed} == {403}


@pytest.mark.parametrize(
    ("url", "most"),
    [
        *((f"/queue/{tab}", 4) for tab in ("", "unpaid/", "shipped/", "?customer=U1")),
        *(
            (f"/queue/?q={text}", 6)
            for text in ("abel", "york", "a@b.example", "4821-7730", "31/1/30")
        ),
        ("/reports/?from=2030-01-31", 6),
    ],
)
def test_a_page_makes_few_calls_one_after_another(url, most, staff, buyer, unpaid):
    stored_order("A", NOON, number="48217730", delivery=Delivery("Zoë", "York"))
    stored_order("B", NOON, status="shipped")
    staff.open(url)
    with calls_in_a_row() as count:
        assert staff.open(url).status == 200
    assert 2 <= count.longest <= most
