import pytest

from catalog.models import products
from orders.audit import audit_stock
from orders.models import orders
from orders.operations import cancel_order, place_order, ship_order
from orders.wants import Want
from tablestock import Conflict
from tests.support.rows import at_once, erase, put_row
from tests.support.signing_in import new_packer


@pytest.fixture
def order(shop):
    placed = place_order("U1", [Want("p#0", 2), Want("p#1", 1)])
    return orders.get("U1", placed.order.id)


def stock():
    return [product.quantity for product in products.get_many(["p#0", "p#1"]).values()]


def test_racing_cancellations_return_the_stock_once(order):
    results = at_once(*[lambda: cancel_order(order, by="abel")] * 8)
    assert sorted(isinstance(result, Conflict) for result in results) == [False] + [True] * 7
    assert (stock(), audit_stock().mismatches) == ([10, 4], [])


def test_when_ship_and_cancel_race_one_wins(order):
    shipped, cancelled = at_once(
        lambda: ship_order(order, by="admin"), lambda: cancel_order(order, by="abel")
    )
    status = orders.get("U1", order.id).status
    lost = isinstance(shipped, Conflict)
    assert (shipped if lost else cancelled).current.status == status
    assert (status, stock()) == (("cancelled", [10, 4]) if lost else ("shipped", [8, 3]))


def test_the_loser_is_told_what_happened(order, buyer, staff):
    url = f"/orders/{order.id}/"
    page = buyer.open(url).follow("Cancel order")
    assert "The order is shipped" in staff.open(url).press("Ship order").text
    late = page.press("Cancel order")
    assert (late.status, "already shipped, so it cannot be cancelled" in late.text) == (409, True)
    assert stock() == [8, 3]


def test_cancelling_twice_is_no_conflict(order, buyer):
    page = buyer.open("/orders/").follow(order.label).follow("Cancel order")
    assert [page.press("Cancel order").status for _ in "ab"] == [200, 200]
    assert stock() == [10, 4]


def test_an_order_can_be_cancelled_though_another_program_erased_a_product(order):
    erase(products.get("p#1"))
    cancel_order(order, by="abel")
    assert stock() == [10]


@pytest.mark.parametrize("person", ["buyer", "staff"])
def test_cancelling_asks_first(order, person, request):
    question = request.getfixturevalue(person).open(f"/orders/{order.id}/").follow("Cancel order")
    assert ("Cancel this order?" in question.text, stock()) == (True, [8, 3])
    assert "Cancel this order?" not in question.follow("Keep it").text
    assert "The order is cancelled" in question.press("Cancel order").text
    assert stock() == [10, 4]


def test_another_program_s_order_row_breaks_no_page(buyer):
    put_row("USER#U1", "ORDER#theirs", lines=[{"sku": 1}], status=7)
    assert buyer.open("/orders/").follow("theirs").status == 200
    assert audit_stock().orders == 0


def test_a_packer_ships_and_is_offered_nothing_else(order):
    page = new_packer().open(order.buyer_url)
    assert [label for label in ("Cancel order", "Their orders") if page.links(label)] == []
    url, sent = page.form("Ship order")
    assert page.visitor.post(url.replace("/ship/", "/cancel/"), sent).status == 403
    assert "RR1" in page.press("Ship order", tracking="RR1").text
