"""Orders whose products pass the 4 MB of a transaction."""

import pytest

from catalog.models import products
from orders.audit import audit_stock
from orders.models import orders
from orders.operations import cancel_order, moves, place_order, ship_order
from orders.wants import Want
from tablestock import Conflict, TooLarge
from tests.support.rows import put_own_row, tamper
from tests.support.stock import levels

IDS = [str(number) for number in range(90)]
WANTS = [Want(id, 2) for id in IDS]
both_ways = pytest.mark.parametrize(("close", "left"), [(ship_order, 3), (cancel_order, 5)])


@pytest.fixture
def order(shop):
    """Placed before its products grew."""
    for id in IDS:
        put_own_row("PRODUCT", id, price=1, quantity=5)
    order = place_order("U1", WANTS).order
    for product in products.get_many(IDS).values():
        tamper(product, Description="茶" * 20_000)
    return order


def all_levels():
    return {(it.levels.on_hand, it.levels.waiting) for it in products.get_many(IDS).values()}


def test_the_buyer_is_told_to_split_it_and_each_half_can_be_ordered(order):
    with pytest.raises(TooLarge, match="Split it"):
        place_order("U1", WANTS)
    assert all_levels() == {(5, 2)}
    place_order("U1", WANTS[:45])
    assert levels("0") == (5, 4, 1, 0)


@both_ways
def test_it_is_shipped_or_cancelled_exactly_once(order, close, left):
    close(order, by="test")
    with pytest.raises(Conflict):
        close(order, by="test")
    assert (all_levels(), audit_stock().mismatches) == ({(left, 0)}, [])


@pytest.mark.parametrize("finisher", ["the same button", "the upgrade"])
@both_ways
def test_an_interrupted_one_adds_up_and_can_be_finished(order, manage, close, left, finisher):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(moves, "finish", lambda order: order)
        close(order, by="test")
    audit = audit_stock()
    assert (audit.unfinished, audit.mismatches) == ([order.id], [])
    if finisher == "the upgrade":
        manage.json("upgrade_table")
    else:
        close(orders.get("U1", order.id), by="test")
    assert (all_levels(), audit_stock().unfinished) == ({(left, 0)}, [])
