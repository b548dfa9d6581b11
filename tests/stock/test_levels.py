"""On hand, waiting, available and the shortfall."""

import pytest

from catalog import stock
from catalog.models import products
from orders.conflicts import OrderConflict
from orders.operations import cancel_order, ship_order
from tablestock import Conflict, transaction
from tests.support.rows import just_before
from tests.support.stock import add, buy, levels, move


@pytest.fixture
def waiting(shop):
    """Of 10 vases, 2 are shipped and this order waits for 3."""
    add("vase", 10)
    ship_order(buy("vase", 2), by="test")
    return buy("vase", 3)


def set_level(units):
    with transaction() as writes:
        stock.stage_level(writes, products.get("vase"), units, by="test", reason="")


def test_a_count_does_not_put_waiting_units_back_on_sale(waiting):
    assert levels("vase") == (8, 3, 5, 0)
    move("vase", "counted", 8)
    assert levels("vase") == (8, 3, 5, 0)
    move("vase", "counted", 7)
    assert levels("vase") == (7, 3, 4, 0)


def test_a_count_below_what_is_waiting_leaves_a_shortfall_and_nothing_to_order(waiting):
    move("vase", "counted", 1)
    assert levels("vase") == (1, 3, 0, 2)
    with pytest.raises(OrderConflict, match="sold out"):
        buy("vase")


def test_a_delivery_fills_the_shortfall_first(waiting):
    move("vase", "counted", 1)
    move("vase", "received", 1)
    assert levels("vase") == (2, 3, 0, 1)
    move("vase", "received", 4)
    assert levels("vase") == (6, 3, 3, 0)


def test_a_cancellation_fills_a_shortfall_that_lands_just_before_it(waiting):
    just_before("TransactWriteItems", lambda: move("vase", "counted", 1))
    cancel_order(waiting, by="test")
    assert levels("vase") == (1, 0, 1, 0)


def test_an_order_ships_despite_a_shortfall_which_the_next_delivery_fills(waiting):
    move("vase", "counted", 1)
    ship_order(waiting, by="test")
    move("vase", "received", 5)
    assert levels("vase") == (3, 0, 3, 0)


def test_a_sale_that_lands_just_before_a_count_is_not_undone(waiting):
    just_before("TransactWriteItems", lambda: buy("vase", 2))
    move("vase", "counted", 8)
    assert levels("vase") == (8, 5, 3, 0)


def test_a_shipment_that_lands_just_before_a_count_is_a_conflict(waiting):
    just_before("TransactWriteItems", lambda: ship_order(waiting, by="test"))
    with pytest.raises(Conflict):
        move("vase", "counted", 7)
    assert levels("vase") == (5, 0, 5, 0)


def test_setting_what_is_available_leaves_the_waiting_units_on_top(waiting):
    set_level(8)
    assert levels("vase") == (11, 3, 8, 0)


def test_only_a_level_above_nothing_clears_a_shortfall(waiting):
    move("vase", "counted", 1)
    assert not stock.level_differs(products.get("vase"), 0)
    set_level(4)
    assert levels("vase") == (7, 3, 4, 0)
