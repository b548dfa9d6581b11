"""The waiting units of products that release 1 sold."""

import subprocess
import time

import pytest

from catalog.models import products
from orders.audit import audit_stock
from orders.conflicts import OrderConflict
from orders.models import orders
from orders.operations import cancel_order, ship_order
from tests.support.rows import just_before, tamper
from tests.support.stock import add, buy, levels, move, put_release_1_product


@pytest.fixture(autouse=True)
def vases(shop):
    put_release_1_product("vase", 10, shipped=2, placed=3, cancelled=1)


def test_the_upgrade_derives_the_waiting_units_once(manage):
    checked = manage("upgrade_table", "--check")
    assert (checked.returncode, "“vase”" in checked.stdout + checked.stderr) == (1, True)
    assert products.get("vase").levels.waiting == 5
    manage.json("upgrade_table")
    assert levels("vase") == (8, 3, 5, 0)
    assert manage("upgrade_table", "--check").returncode == 0
    move("vase", "counted", 8)
    assert levels("vase") == (8, 3, 5, 0)


@pytest.mark.parametrize(
    ("close", "after"), [(ship_order, (5, 1, 4, 0)), (cancel_order, (8, 1, 7, 0))]
)
@pytest.mark.parametrize("when", ["before", "during"])
def test_orders_closed_and_placed_before_or_during_the_upgrade_count_once(
    manage, close, after, when
):
    def trade():
        close(orders.get("U1", "vase-placed"), by="test")
        buy("vase")

    trade() if when == "before" else just_before("UpdateItem", trade)
    manage.json("upgrade_table")
    assert levels("vase") == after


def test_an_order_that_release_1_ships_after_the_upgrade_is_caught_by_the_next(manage):
    manage.json("upgrade_table")
    tamper(orders.get("U1", "vase-placed"), status="shipped", GSI1="ORDER#shipped#0")
    assert "'vase' has 3 waiting; placed orders hold 0" in manage("check_stock").stdout
    manage.json("upgrade_table")
    assert levels("vase") == (5, 0, 5, 0)


@pytest.mark.slow
def test_the_upgrade_is_killed_three_times_while_orders_flow(manage):
    ids = [f"jug{number}" for number in range(150)]
    for id in ids:
        put_release_1_product(id, 1000, shipped=2, placed=3)

    def derived():
        return sum(it.levels.waiting == 3 for it in products.get_many(ids).values())

    process, done = manage.process, 0
    for _ in range(3):
        command = [*process.program, "upgrade_table"]
        with subprocess.Popen(command, env=process.environment, stdout=subprocess.DEVNULL) as run:
            while run.poll() is None and derived() == done:
                ship_order(buy(ids[done % 150]), by="test")
                time.sleep(0.005)
            run.kill()
        done = derived()
        assert done > 0
    manage.json("upgrade_table")
    assert {it.levels.waiting for it in products.get_many(ids).values()} == {3}
    assert (audit_stock().mismatches, manage("upgrade_table", "--check").returncode) == ([], 0)


@pytest.mark.parametrize(("cancelled", "left"), [(3, 0), (200, 197)])
def test_units_that_release_1_puts_back_fill_a_shortfall_first(cancelled, left):
    add("jug", 300)
    order = buy("jug", cancelled)
    buy("jug", 300 - cancelled)
    move("jug", "counted", 297)
    tamper(order, status="cancelled", GSI1="ORDER#cancelled#0")
    tamper(products.get("jug"), quantity=cancelled, ts_units_sold=300 - cancelled)
    assert (products.get("jug").available, products.get("jug").levels.shortfall) == (left, 0)
    with pytest.raises(OrderConflict):
        buy("jug", left + 1)
    if left:
        buy("jug", 1)
        assert (products.get("jug").quantity, products.get("jug").shortfall) == (left - 1, 0)
