import json

from catalog import stock
from catalog.models import movements, products
from orders.audit import Mismatch, audit_stock
from orders.operations import place_order
from orders.wants import Want
from tests.support.rows import erase, put_own_row, stored, tamper
from tests.support.stock import move


def test_check_stock_reports_the_totals(shop, manage):
    place_order("U1", [Want("p#1", 2)])
    figures = manage.json("check_stock")
    expected = {"products": 6, "units": 21, "value": "384.40", "orders": 1, "revenue": "49.00"}
    assert figures.items() >= (expected | {"mismatches": []}).items()


def test_check_stock_catches_a_quantity_changed_behind_the_app_s_back(shop, manage):
    tamper(products.get("p#1"), quantity=40)
    done = manage("check_stock")
    assert done.returncode == 1
    assert "'p#1' has 40; movements and orders leave 4" in done.stdout


def test_a_count_mends_such_a_quantity(shop):
    tamper(products.get("p#1"), quantity=40)
    product = products.get("p#1")
    count = stock.new_movement("p#1", "counted", 5, by="admin", reason="Recount")
    stock.record(product, count, seen=product.levels.stamp)
    assert (products.get("p#1").quantity, audit_stock().mismatches) == (5, [])


def test_a_lost_order_movement_or_product_is_a_mismatch(shop):
    erase(place_order("U1", [Want("p#0", 1)]).order)
    erase(movements.of("p#1").page().items[0])
    erase(products.get("p#2"))
    put_own_row("PRODUCT", "p#3", quantity=60)
    assert audit_stock().mismatches == [
        Mismatch("p#0", 9, 10),
        Mismatch("p#1", 4, 0),
        Mismatch("p#2", None, 2),
        Mismatch("p#3", 60, 6),
    ]


def test_another_program_s_product_is_unaudited_until_we_first_sell_it(shop):
    put_own_row("PRODUCT", "theirs", price=1, quantity=7)
    assert (audit_stock().unaudited, audit_stock().mismatches) == (["theirs"], [])
    place_order("U1", [Want("theirs", 2)])
    assert (audit_stock().unaudited, audit_stock().mismatches) == ([], [])
    tamper(products.get("theirs"), quantity=7)
    assert audit_stock().mismatches == [Mismatch("theirs", 7, 5)]


def test_another_program_s_own_counters_are_neither_used_nor_changed(shop):
    theirs = {"sold": 120, "units_sold": 120, "opening": "9 am", "life": "long", "deleting": False}
    put_own_row("PRODUCT", "theirs", price=1, quantity=7, **theirs)
    place_order("U1", [Want("theirs", 2)])
    assert stored("PRODUCT#theirs", "METADATA#theirs").items() >= theirs.items()
    assert audit_stock().mismatches == []


def test_waiting_units_that_the_placed_orders_do_not_hold_are_a_mismatch(shop, manage):
    place_order("U1", [Want("p#0", 3)])
    tamper(products.get("p#0"), ts_units_shipped=1)
    done = manage("check_stock", "--json")
    waiting = {"product": "p#0", "quantity": 2, "expected": 3, "figure": "waiting"}
    assert (done.returncode, json.loads(done.stdout)["mismatches"]) == (1, [waiting])


def test_a_shortfall_is_reported_but_is_no_mismatch(shop, manage):
    place_order("U1", [Want("p#0", 3)])
    move("p#0", "counted", 1)
    figures = manage.json("check_stock")
    assert (figures["waiting"], figures["shortfalls"], figures["mismatches"]) == (3, {"p#0": 2}, [])


def test_an_order_that_an_older_server_left_without_entries_is_named(shop, manage):
    order = place_order("U1", [Want("p#0", 1)]).order
    # Release 1 writes the row alone, and knows of no index.
    tamper(order, placed_at="2030-01-31T12:00:00+00:00")
    done = manage("check_stock")
    assert (done.returncode, f"order '{order.id}' has no index entries" in done.stdout) == (1, True)
    manage.json("upgrade_table")
    assert manage.json("check_stock")["unlisted"] == []
