"""A product's row that another program changes while an order waits for it."""

import pytest

from catalog.models import MAX_STOCK, products
from orders.operations import cancel_order, ship_order
from tests.support.rows import just_before, put_own_row, tamper
from tests.support.stock import add, buy, move


@pytest.fixture
def waiting(shop):
    add("vase", 10)
    return buy("vase", 3)


def figures():
    levels = products.get("vase").levels
    return levels.on_hand, levels.waiting, levels.available


def test_an_order_can_be_cancelled_when_the_quantity_is_no_number(waiting):
    tamper(products.get("vase"), quantity="seven")
    cancel_order(waiting, by="test")
    assert figures() == (3, 0, 3)


def test_a_quantity_above_the_largest_stock_can_be_lowered_and_takes_a_cancellation(waiting):
    tamper(products.get("vase"), quantity=2 * MAX_STOCK)
    move("vase", "written_off", 1)
    cancel_order(waiting, by="test")
    assert products.get("vase").available == 2 * MAX_STOCK + 2


def test_the_upgrade_finds_the_waiting_units_of_a_row_that_was_replaced(waiting, manage):
    put_own_row("PRODUCT", "vase", price=2, quantity=7)
    assert manage("upgrade_table", "--check").returncode == 1
    manage.json("upgrade_table")
    move("vase", "counted", 10)
    assert figures() == (10, 3, 7)
    ship_order(waiting, by="test")
    assert (figures(), manage.json("upgrade_table")["changed"]) == ((7, 0, 7), 0)


def test_two_upgrades_at_once_correct_the_waiting_units_once(waiting, manage):
    tamper(products.get("vase"), ts_units_shipped=1)
    just_before("TransactWriteItems", lambda: manage.json("upgrade_table"))
    just_before("UpdateItem", lambda: manage.json("upgrade_table"))
    manage.json("upgrade_table")
    assert figures() == (10, 3, 7)
