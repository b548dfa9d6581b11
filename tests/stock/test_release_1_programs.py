"""Calls that a program written for release 1 makes, on a table that release 1 filled."""

from decimal import Decimal

import pytest

from catalog import stock
from catalog.models import is_scratch, movements, products
from orders import timeline
from orders.audit import Audit, audit_stock
from orders.conflicts import OrderConflict, find_faults, what_moved
from orders.models import Line, orders
from orders.operations import STRICT, cancel_order, new_order, place_order, ship_order
from orders.race import run_race, scratch_rows
from orders.wants import Seen, Want, merged
from tablestock import Conflict, transaction
from tests.support.stock import levels, open_release_1_shop, put_release_1_product


@pytest.fixture
def vase(table):
    open_release_1_shop(table)
    put_release_1_product("vase", 10, shipped=2, placed=3)
    return products.get("vase")


def movement(kind, units):
    return stock.new_movement("vase", kind, units, by="program", reason="")


def test_movements_are_staged_and_recorded(vase):
    with transaction() as writes:
        stock.stage(writes, vase, movement("counted", 7), name="Blue vase")
    # Only a count needs a fresh read.
    stock.record(vase, movement("received", 9), seen=vase.stamp)
    stock.record(vase, movement("written_off", 12), seen=vase.stamp)
    with pytest.raises(Conflict):
        stock.record(vase, movement("counted", 1), seen=vase.stamp)
    now = products.get("vase")
    assert (now.name, now.quantity, now.available, now.book_quantity) == ("Blue vase", 1, 1, 1)
    assert sorted(each.change for each in movements.of("vase")) == [-12, -1, 9, 10]
    assert levels("vase") == (4, 3, 1, 0)


def test_orders_are_placed_closed_and_audited(vase):
    seen = Seen(vase.stamp, "vase", Decimal(2), 5)
    wants = merged([Want("vase", 1, seen), Want("vase", 1)])
    lines = (Line("vase", "vase", 2, Decimal(2)),)
    assert new_order("U1", "draft", wants, {"vase": vase}, "R7").lines == lines
    placed = place_order("U1", wants, policy=STRICT, reference="R7")
    assert (placed.order.lines, placed.repeated, placed.notes) == (lines, False, [])
    assert place_order("U1", wants, reference="R7").repeated
    with pytest.raises(OrderConflict) as refusal:
        place_order("U1", wants, policy=STRICT)
    now = refusal.value.products
    assert refusal.value.faults == find_faults(wants, now, strict=True)
    assert what_moved(seen, now["vase"]) == "The stock of vase moved from 5 to 3 meanwhile."
    ship_order(orders.get("U1", "vase-placed"), by="program")
    cancel_order(placed.order, by="program")
    with pytest.raises(Conflict):
        ship_order(placed.order, by="program")
    assert (products.get("vase").quantity, audit_stock().mismatches) == (5, [])
    assert Audit(1, 2, Decimal(3), 4, Decimal(5), [], ["theirs"]).unaudited == ["theirs"]


def test_a_race_is_run_and_drawn(vase):
    with scratch_rows(2) as id:
        race = run_race(id, id, 3, "resolve")
    assert (is_scratch(id), race.before.quantity, race.after.quantity) == (True, 2, 0)
    bars = timeline.drawing(*timeline.summarise([race]))["bars"]
    assert sorted(bar["label"] for bar in bars) == ["placed", "placed", "sold out"]
