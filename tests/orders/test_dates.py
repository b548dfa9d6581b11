from datetime import UTC, datetime, timedelta

import pytest

from orders.models import orders
from orders.queries import placed_between
from tablestock.testing import count_calls
from tests.support.shopping import stored_order

NOON = datetime(2030, 1, 31, 12, tzinfo=UTC)


def at(minute):
    return NOON + timedelta(minutes=minute)


@pytest.fixture(autouse=True)
def twelve(shop, monkeypatch):
    monkeypatch.setattr("orders.queries._READ_AT_ONCE", 2)
    for minute in range(12):
        stored_order(f"{99 - minute}", at(minute), status=("placed", "shipped")[minute % 2])


def minutes(found):
    return [order.placed_at.minute for order in found]


def test_a_range_has_its_start_and_not_its_end():
    assert minutes(placed_between(at(2), at(9))) == list(range(2, 9))
    assert minutes(placed_between(None, at(4))) == [0, 1, 2, 3]
    assert minutes(placed_between(at(10), None)) == [10, 11]


@pytest.mark.parametrize("read_before", range(1, 12, 3))
def test_orders_that_ship_during_the_reading_are_each_met_once(read_before):
    reading = placed_between(None, None)
    found = [next(reading) for _ in range(read_before)]
    for order in list(orders.in_group("placed")):
        orders.update(order, status="shipped")
    assert minutes([*found, *reading]) == list(range(12))


def test_a_range_reads_no_order_outside_it():
    def cost():
        with count_calls() as usage:
            assert minutes(placed_between(at(3), at(5))) == [3, 4]
        return usage.capacity

    cost()
    before = cost()
    for day in range(1, 40):
        stored_order(f"far {day}", NOON + timedelta(days=day * (-1) ** day), reference="x" * 250)
    assert cost() == before
