"""A table in layout 1 upgrades itself through three kills, and again while it sells."""

import itertools
import shutil
import signal
import sys
import threading
import zlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path

import pytest

from catalog.models import Product, products
from orders.audit import audit_stock
from orders.models import Order, orders
from orders.operations import cancel_order, place_order, ship_order
from orders.wants import Want
from tablestock import is_upgraded, scan
from tablestock.table.upgrading import record
from tests.support.commands import ROOT, Manage
from tests.support.rows import put_own_row, put_row
from tests.support.visitors import Visitor

OLD_PRODUCTS = 60

# It dies just after its second write that holds the given text.
DYING = """
import os, signal, sys
from config.cli import main
from tablestock.table.transport.connection import Connection

text, call, seen = sys.argv.pop(), Connection.call, []

def call_then_die(self, operation, **params):
    reply = call(self, operation, **params)
    if "Get" not in operation and operation not in ("Query", "Scan") and text in repr(params):
        seen.append(operation)
        if len(seen) == 2:
            os.kill(os.getpid(), signal.SIGKILL)
    return reply

Connection.call = call_then_die
main()
"""


def add_old_product(number):
    """As layout 1 holds one of 1,000 units with 2 shipped and 3 waiting."""
    id, ours = f"old{number}", {"version": 1, "ts_life": f"life{number}"}
    counts = {"quantity": 995, "ts_opening": 0, "ts_units_moved": 1000, "ts_units_sold": 5}
    put_own_row("PRODUCT", id, Name=f"Old vase {number}", price=2, ts_sold=True, **counts, **ours)
    put_row(f"PRODUCT#{id}", "MOVEMENT#0", kind="opening", units=1000, change=1000, **ours)
    for status, units in (("shipped", 2), ("placed", 3)):
        order = f"{status}-{number}"
        put_row(
            "USER#U1",
            f"ORDER#{order}",
            GSI1=f"ORDER#{status}#{zlib.crc32(order.encode()) % 4}",
            status=status,
            placed_at="2026-01-01T10:00:00.000000+00:00",
            lines=[{"product": id, "name": "Old vase", "quantity": units, "price": Decimal(2)}],
            **ours,
        )


def trade(stop, started):
    placed = []
    for turn in itertools.count():
        number = turn % OLD_PRODUCTS
        placed.append(place_order("U2", [Want(f"old{number}", 1)]).order.id)
        if turn < OLD_PRODUCTS and turn % 3:
            close = ship_order if turn % 3 == 1 else cancel_order
            close(orders.get("U1", f"placed-{number}"), by="staff")
        started.set()
        if stop.wait(0.05):
            break
    return placed


@pytest.mark.slow
def test_nothing_is_lost_and_the_check_is_clean(table, manage):
    table.settings.data_dir.mkdir(exist_ok=True)
    shutil.copy(Path(__file__).parent / "format-1.sqlite3", table.settings.file)
    for number in range(OLD_PRODUCTS):
        add_old_product(number)
    dying = Manage(manage.env, (sys.executable, "-c", DYING, "check_stock"), ROOT)
    for text in ("#INDEX#PRODUCT#", "#INDEX#USER#ORDER#", "ts_shipped_earlier"):
        assert dying(text).returncode == -signal.SIGKILL
    assert "Old vase 7" in Visitor().open("/products/?q=vase+7").text
    stored = len(list(scan(Order)))
    # As after a rollback, so that the next upgrade has indexes to build while the shop sells.
    record.change(lambda now: now.without(lambda _, mark: mark.startswith("Sorted")))
    stop, started = threading.Event(), threading.Event()
    with ThreadPoolExecutor(1) as pool:
        trading = pool.submit(trade, stop, started)
        try:
            assert started.wait(30)
            assert not is_upgraded()
            assert manage.process.json("upgrade_table")["changed"] > 0
        finally:
            stop.set()
        placed = trading.result()
    # Not in this process, where other tests have declared types of their own.
    assert manage.process.json("upgrade_table", "--check")["drift"] == []
    assert manage.process.json("upgrade_table")["changed"] == 0
    assert audit_stock().mismatches == []
    every, waiting = list(scan(Order)), Counter()
    assert set(placed) <= {order.id for order in every}
    assert len(every) == stored + len(placed)
    for order in orders.through(Order.by_time, "placed"):
        waiting.update(order.quantities)
    assert {it.id: it.levels.waiting for it in scan(Product) if it.levels.waiting} == waiting
    assert len(list(products.through(Product.words, "vase"))) == OLD_PRODUCTS
