"""The audit while orders flow: no false alarm, and no tampering missed."""

import threading
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from itertools import count

import pytest

from catalog.models import Product, products
from catalog.operations import add_product
from catalog.samples import populate
from orders.audit import audit_stock
from orders.operations import cancel_order, place_order
from orders.wants import Want
from tablestock.table.schema.entities import key_item
from tablestock.table.settings import TableSettings
from tablestock.table.transport.connection import current_table, using
from tests.support import faults


def sell(id="p#0"):
    return place_order("U1", [Want(id, 1)]).order


def tamper(id, change):
    table = current_table()
    table.call(
        "UpdateItem",
        TableName=table.name,
        Key=key_item(Product.key.address(id)),
        UpdateExpression="ADD quantity :change",
        ExpressionAttributeValues={":change": {"N": str(change)}},
    )


def during_each_scan(action):
    """Each scan reads the products, then `action` happens, then it reads the orders."""

    def split(call):
        items = call.carry_out()[1]["Items"]
        early = [item for item in items if not item["SK"]["S"].startswith(("ORDER", "MOVEMENT"))]
        action()
        items = call.carry_out()[1]["Items"]
        late = [item for item in items if item["SK"]["S"].startswith(("ORDER", "MOVEMENT"))]
        return 200, {"Items": early + late}

    return faults.always(split, "Scan")


def flagged(audit):
    return [mismatch.product for mismatch in audit.mismatches]


def test_sales_during_a_scan_raise_no_alarm(wire, shop):
    with wire.inject(during_each_scan(sell)):
        audit = audit_stock()
    assert (audit.mismatches, audit.busy) == ([], ["p#0"])


def test_cancellations_during_a_scan_raise_no_alarm(wire, shop):
    placed = [sell() for _ in range(5)]
    with wire.inject(during_each_scan(lambda: cancel_order(placed.pop(), by="abel"))):
        assert audit_stock().mismatches == []


def test_products_added_during_a_scan_raise_no_alarm(wire, shop):
    ids = count()

    def add():
        add_product(Product(id=f"new{next(ids)}", name="N", price=Decimal(1), quantity=3), by="a")

    with wire.inject(during_each_scan(add)):
        assert audit_stock().mismatches == []


def test_products_deleted_during_a_scan_raise_no_alarm(wire, shop):
    ids = ["p#1", "p#2", "p#3"]
    with wire.inject(during_each_scan(lambda: products.delete(products.get(ids.pop())))):
        assert audit_stock().mismatches == []


@pytest.mark.parametrize("tampered", ["p#0", "p#3"], ids=["selling", "idle"])
@pytest.mark.parametrize("change", [5, -1])
def test_tampering_is_caught_while_sales_flow(wire, shop, tampered, change):
    """With -1, the sale that a scan half sees makes the tampered quantity add up."""
    tamper(tampered, change)
    with wire.inject(during_each_scan(sell)):
        assert flagged(audit_stock()) == [tampered]


def test_tampering_is_caught_on_a_product_that_sells_only_in_the_second_scan(wire, shop):
    tamper("p#3", 5)
    ids = iter(["p#0", "p#3"])
    with wire.inject(during_each_scan(lambda: sell(next(ids)))):
        assert flagged(audit_stock()) == ["p#3"]


@pytest.mark.parametrize("fault", [faults.throttled, faults.lost_reply, faults.empty_page])
def test_passing_faults_do_not_change_the_audit(wire, shop, fault):
    sell()
    tamper("p#3", 1)
    expected = audit_stock()
    with wire.inject(faults.first_tries(fault)) as hit:
        assert audit_stock() == expected
    assert hit


def test_embedded_audit_is_exact_while_other_threads_order_and_cancel(tmp_path):
    barrier, done = threading.Barrier(3), threading.Event()

    def churn():
        barrier.wait()
        rounds = 0
        while not done.is_set():
            cancel_order(place_order("U1", [Want("p#0", 2), Want("p#3", 1)]).order, by="abel")
            rounds += 1
        return rounds

    with using(TableSettings(data_dir=tmp_path / "flow")), pytest.MonkeyPatch.context() as patch:
        # Small pages, so that writes land between the pages of one scan.
        patch.setattr("tablestock.table.transport.rows.scan.__defaults__", (10,))
        populate()
        tamper("p#2", 1)
        with ThreadPoolExecutor(2) as pool:
            writers = [pool.submit(churn) for _ in range(2)]
            barrier.wait()
            try:
                audits = [audit_stock() for _ in range(5)]
            finally:
                done.set()
    assert all(writer.result() for writer in writers)
    for audit in audits:
        assert (flagged(audit), audit.busy) == (["p#2"], [])
        assert audit.units + 3 * audit.orders == 24
