"""Many buyers at once, on the model of DynamoDB's contention."""

import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from functools import partial

import pytest

from catalog import stock
from catalog.models import User, products, users
from catalog.models.lane import lanes
from catalog.stock.drops import is_in_step
from orders.conflicts import OrderConflict
from orders.models import orders
from orders.operations import Placed, cancel_order, place_order
from tests.support.contention import contended
from tests.support.deployments import on_endpoint
from tests.support.rows import at_once
from tests.support.stock import add, buy, levels, move, want

BUYERS = [f"B{number}" for number in range(24)]


@pytest.fixture(autouse=True)
def crowd(table):
    for id in BUYERS:
        users.create(User(id=id, name=id))


def rush(wants, *others):
    return at_once(*(partial(place_order, id, wants) for id in BUYERS), *others)


def outcomes(results):
    return Counter("placed" if isinstance(it, Placed) else str(it) for it in results)


def stored_lines():
    standing = (order for id in BUYERS for order in orders.of(id) if order.status != "cancelled")
    return [(order.parent_id, line) for order in standing for line in order.lines]


def test_a_queue_for_one_row_costs_one_transaction_each_and_none_once_it_is_sold_out():
    add("tee", 10)
    wants = [want("tee")]
    with contended(hold=0.01) as model:
        results = rush(wants)
    assert outcomes(results) == {"placed": 10, "tee is sold out.": 14}
    # One buyer has to find out.
    assert model.counts["TransactWriteItems"] <= 11
    assert levels("tee") == (10, 10, 0, 0)


@pytest.mark.usefixtures("few_lanes")
def test_a_drop_sells_exactly_its_stock():
    stock.start_drop(add("tee", 15))
    wants = [want("tee")]
    with contended(hold=0.01):
        results = rush(wants)
    assert outcomes(results) == {"placed": 15, "tee is sold out.": 9}
    assert levels("tee") == (15, 15, 0, 0)


@pytest.mark.usefixtures("few_lanes")
@pytest.mark.parametrize("units", [1000, 50])
def test_a_buyer_s_many_tabs_do_not_pass_the_limit(units):
    stock.start_drop(add("tee", units), limit=2)
    wants = [want("tee")]
    with contended(hold=0.01):
        results = at_once(*[partial(place_order, "B0", wants)] * 8)
    assert outcomes(results)["placed"] == len(stored_lines()) == 2


CHANGES = {
    "start": lambda: stock.start_drop(products.get("tee")),
    "price": lambda: stock.sync_drop(products.merge(products.get("tee"), price=Decimal(3))),
    "delivery": lambda: move("tee", "received", 7),
    "end": lambda: stock.end_drop(products.get("tee")),
}


@pytest.mark.slow
@pytest.mark.usefixtures("few_lanes")
@pytest.mark.parametrize("units", [1000, 26])
@pytest.mark.parametrize("change", CHANGES)
def test_a_change_in_mid_rush_loses_no_unit_and_turns_nobody_away(change, units):
    product = add("tee", units)
    earlier = buy("tee", 2, "B0")
    if change != "start":
        stock.start_drop(product)
    wants = [want("tee")]
    with contended(hold=0.01):
        *results, changed, cancelled = rush(
            wants, CHANGES[change], partial(cancel_order, earlier, by="test")
        )
    repriced = {"The price of tee changed from $2.00 to $3.00."} if change == "price" else set()
    assert (changed, cancelled.status) == (None, "cancelled")
    assert outcomes(results).keys() <= {"placed"} | repriced
    placed, units = outcomes(results)["placed"], units + 7 * (change == "delivery")
    assert [line.price for _, line in stored_lines()] == [2] * placed
    assert levels("tee") == (units, placed, units - placed, 0)


REPRICE = """
from catalog import stock; from catalog.models import products
stock.sync_drop(products.merge(products.get("tee"), price=3))
"""
COMMANDS = {
    "start": ["start_drop", "tee", "--limit", "2"],
    "price": ["shell", "--no-imports", "-c", REPRICE],
    "end": ["end_drop", "tee"],
}


@pytest.mark.slow
@pytest.mark.parametrize("change", COMMANDS)
def test_kill_9_in_mid_change_loses_no_unit_passes_no_limit_and_charges_what_was_shown(
    manage, change
):
    product, shown = add("tee", 200), {}
    if change != "start":
        stock.start_drop(product, limit=2)

    def shop_around(id):
        for _ in range(3):
            wants = [want("tee")]
            try:
                shown[place_order(id, wants).order.id] = wants[0].seen.price
            except OrderConflict:
                continue

    with contended(hold=0.04) as model:
        aws = on_endpoint(manage, model.url)
        command = [*aws.program, *COMMANDS[change]]
        with subprocess.Popen(command, env=aws.environment, stdout=sys.stderr) as process:
            while process.poll() is None and not _is_in_mid_change(model, change):
                time.sleep(0.002)
            process.kill()
        time.sleep(0.1)
        assert change == "start" or not is_in_step(products.get("tee").levels)
        with ThreadPoolExecutor(6) as pool:
            list(pool.map(shop_around, BUYERS[:6]))
    placed = [order for id in BUYERS for order in orders.of(id)]
    assert {order.id: order.total for order in placed} == shown
    # Until a buyer has finished the ending, the lanes that are still open sell under the limit.
    assert set(Counter(order.parent_id for order in placed if order.drops).values()) <= {1, 2}
    counts = Counter(order.parent_id for order in placed)
    assert {counts[id] for id in BUYERS[:6]} <= ({2, 3} if change == "end" else {2})
    assert levels("tee") == (200, len(placed), 200 - len(placed), 0)
    assert manage(*COMMANDS[change]).returncode == 0
    assert is_in_step(products.get("tee").levels)


def _is_in_mid_change(model, change):
    return (
        model.counts["TransactWriteItems"] if change == "start" else model.counts["UpdateItem"] > 20
    )


def test_buyers_read_a_drop_s_lanes_at_the_same_time(monkeypatch):
    stock.start_drop(add("tee", 10))
    both_reading, read = threading.Barrier(2, timeout=10), lanes.get_many

    def meet_and_read(ids):
        both_reading.wait()
        return read(ids)

    monkeypatch.setattr(lanes, "get_many", meet_and_read)
    assert at_once(*[lambda: products.get("tee").available] * 2) == [10, 10]
