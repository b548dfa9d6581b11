"""A drop's rules, with one thing happening at a time."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import count

import pytest

from catalog import stock
from catalog.models import products
from catalog.operations import remove_product
from catalog.stock.drops import is_in_step
from orders.audit import Mismatch, audit_stock
from orders.conflicts import OrderConflict
from orders.operations import cancel_order, place_order, ship_order
from tablestock import Invalid, TooLarge, current_table
from tablestock.testing import count_calls
from tests.support.rows import all_rows, just_before, put_own_row, tamper
from tests.support.stock import add, buy, levels, move, want

pytestmark = pytest.mark.usefixtures("shop", "few_lanes")
# With plenty a checkout trusts its form, and with few it reads first. The rules are the same.
plenty_or_few = pytest.mark.parametrize("units", [1000, 10])


def drop(units, id="tee", **terms):
    stock.start_drop(add(id, units), **terms)
    return products.get(id)


def edit(**values):
    stock.sync_drop(products.merge(products.get("tee"), **values))


def test_starting_moves_the_stock_onto_lanes_and_ending_brings_the_rest_back():
    product = drop(10)
    assert (product.quantity, [lane.quantity for lane in product.levels.lanes]) == (0, [3, 3, 2, 2])
    ship_order(buy("tee", 2), by="test")
    waiting = buy("tee", 3)
    stock.end_drop(product)
    assert (levels("tee"), products.get("tee").quantity) == ((8, 3, 5, 0), 5)
    assert not [row for row in all_rows() if "LANE" in row["PK"]["S"]]
    cancel_order(waiting, by="test")
    assert (levels("tee"), products.get("tee").deletable) == ((8, 0, 8, 0), False)


@plenty_or_few
def test_selling_shipping_and_cancelling_stay_off_the_product_s_row(units):
    product = drop(units)
    ship_order(buy("tee", 2), by="test")
    cancel_order(buy("tee"), by="test")
    assert (products.get("tee").stamp, levels("tee")) == (
        product.stamp,
        (units - 2, 0, units - 2, 0),
    )


def test_with_plenty_a_sale_is_one_call():
    drop(1000, limit=2)
    wants = [want("tee")]
    with count_calls() as usage:
        place_order("U1", wants)
    assert usage.calls == ["TransactWriteItems"]


def test_a_large_quantity_takes_from_several_lanes_and_sold_out_needs_all_empty():
    drop(10)
    buy("tee", 9)
    late = [want("tee")]
    buy("tee")
    with count_calls() as usage, pytest.raises(OrderConflict, match="tee is sold out"):
        place_order("U1", late)
    assert ("TransactWriteItems" in usage.calls, levels("tee")) == (False, (10, 10, 0, 0))


def test_a_form_that_saw_plenty_finds_the_last_unit():
    drop(1000)
    early = [want("tee")]
    buy("tee", 999)
    place_order("U1", early)
    assert levels("tee") == (1000, 1000, 0, 0)


@plenty_or_few
def test_nobody_orders_before_it_opens_even_from_an_older_form(units):
    product = drop(units)
    older = [want("tee")]
    stock.start_drop(product, opens_at=datetime(2999, 1, 2, 10, tzinfo=UTC))
    for wants in (older, [want("tee")]):
        with pytest.raises(OrderConflict, match="opens on 2 Jan 2999, 10:00 UTC"):
            place_order("U1", wants)
    stock.start_drop(product, opens_at=datetime.now(UTC) - timedelta(seconds=1))
    assert place_order("U1", older).order.total == 2


@plenty_or_few
def test_the_limit_holds_across_orders_and_a_cancellation_gives_it_back(units):
    product = drop(units, limit=3)
    with pytest.raises(OrderConflict, match="limited to 3 for each buyer"):
        buy("tee", 4)
    first = buy("tee", 2)
    with pytest.raises(OrderConflict, match="you may take 1 more") as refusal:
        buy("tee", 2)
    assert (refusal.value.faults[0].available, stock.allowance(product, "U2")) == (1, 3)
    cancel_order(first, by="test")
    assert buy("tee", 3).quantities == {"tee": 3}


@plenty_or_few
def test_a_limit_set_later_binds_older_forms_and_older_orders_give_nothing_back(units):
    product = drop(units)
    older_order, older_form = buy("tee", 2), [want("tee")]
    stock.start_drop(product, limit=1)
    place_order("U1", older_form)
    cancel_order(older_order, by="test")
    with pytest.raises(OrderConflict, match="you have yours"):
        place_order("U1", older_form)


@plenty_or_few
@pytest.mark.parametrize(
    ("values", "message"),
    [({"price": Decimal(3)}, r"from \$2.00 to \$3.00"), ({"archived": True}, "was archived")],
)
def test_an_edit_that_lands_just_before_a_sale_stops_it(units, values, message):
    drop(units)
    wants = [want("tee")]
    just_before("TransactWriteItems", lambda: edit(**values))
    with pytest.raises(OrderConflict, match=message):
        place_order("U1", wants)


@plenty_or_few
def test_forms_outlive_the_start_and_the_end(units):
    product = add("tee", units)
    buy("tee")
    before = [want("tee")]
    stock.start_drop(product)
    during = [want("tee")]
    place_order("U1", before)
    stock.end_drop(product)
    place_order("U1", during)
    assert levels("tee") == (units, 3, units - 3, 0)


def test_a_sale_that_beats_the_start_is_kept():
    product = add("tee", 10)
    just_before("TransactWriteItems", lambda: buy("tee", 3))
    stock.start_drop(product)
    assert (levels("tee"), products.get("tee").quantity) == ((10, 3, 7, 0), 0)


def test_a_page_that_read_the_product_before_the_end_does_not_say_sold_out():
    product = drop(10)
    stock.end_drop(product)
    assert product.available == 10


def test_a_cart_mixes_drops_and_ordinary_products_or_orders_nothing():
    drop(10)
    wants = [want("tee", 4), want("p#4")]
    just_before("TransactWriteItems", lambda: buy("p#4", buyer="U2"))
    with pytest.raises(OrderConflict, match="Product 4 is sold out"):
        place_order("U1", wants)
    assert levels("tee") == (10, 0, 10, 0)
    place_order("U1", [want("tee", 4), want("p#0")])
    assert (levels("tee"), levels("p#0")) == ((10, 4, 6, 0), (10, 1, 9, 0))


def test_an_order_past_100_rows_is_to_be_split(monkeypatch):
    monkeypatch.setattr("catalog.stock.drops.LANES", 64)
    wants = [want(drop(64, id).id, 60) for id in ("tee", "cap")]
    with pytest.raises(TooLarge, match="Split it"):
        place_order("U1", wants)
    cancel_order(place_order("U1", wants[:1]).order, by="test")
    assert levels("tee") == (64, 0, 64, 0)


def test_deliveries_write_offs_and_counts_work_unless_they_leave_orders_short():
    drop(10)
    buy("tee", 3)
    move("tee", "received", 9)
    move("tee", "written_off", 6)
    assert (levels("tee"), products.get("tee").quantity) == ((13, 3, 10, 0), 0)
    move("tee", "counted", 4)
    with pytest.raises(Invalid, match="End the drop first"):
        move("tee", "counted", 2)
    assert levels("tee") == (4, 3, 1, 0)


def test_a_product_with_a_shortfall_or_no_price_cannot_start_one():
    buy("p#1", 3)
    move("p#1", "counted", 1)
    products.merge(products.get("p#2"), price=None)
    for id, advice in [("p#1", "Record a delivery"), ("p#2", "give it a price")]:
        with pytest.raises(Invalid, match=advice):
            stock.start_drop(products.get(id))


@pytest.mark.parametrize(("theirs", "units"), [({"quantity": 4}, 4), ({"quantity": "x"}, 0)])
def test_another_program_s_product_can_have_one(theirs, units):
    put_own_row("PRODUCT", "tee", price=Decimal("3.3000000000000003"), **theirs)
    stock.start_drop(products.get("tee"))
    move("tee", "received", 1)
    assert (buy("tee").total, levels("tee")) == (Decimal("3.30"), (units + 1, 1, units, 0))


def test_deleting_archives_it_and_stops_the_sale():
    product = drop(1000)
    wants = [want("tee")]
    assert remove_product(product).archived
    with pytest.raises(OrderConflict, match="archived"):
        place_order("U1", wants)


def test_the_audit_counts_the_lanes_and_catches_one_that_was_changed():
    lane = drop(10).levels.lanes[0]
    assert audit_stock().units == 23 + 10
    tamper(lane, quantity=5)
    assert audit_stock().mismatches == [Mismatch("tee", 12, 10)]
    move("tee", "counted", 10)
    assert levels("tee") == (10, 0, 10, 0)


CHANGES = {
    "price": lambda: edit(price=Decimal(3)),
    "delivery": lambda: move("tee", "received", 4),
    "end": lambda: stock.end_drop(products.get("tee")),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("writes", [1, 2, 4])
def test_a_buyer_finishes_a_change_that_was_interrupted(monkeypatch, change, writes):
    drop(10)
    table, numbers = current_table(), count()
    call = table.call

    def dying(operation, **request):
        if operation in ("UpdateItem", "TransactWriteItems") and next(numbers) == writes:
            raise KeyboardInterrupt
        return call(operation, **request)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(table, "call", dying)
        CHANGES[change]()
    product, units = products.get("tee"), 14 if change == "delivery" else 10
    assert (is_in_step(product.levels), levels("tee")) == (False, (units, 0, units, 0))
    assert buy("tee", units).total == product.price * units
    assert (is_in_step(products.get("tee").levels), levels("tee")[2]) == (True, 0)


def test_a_level_can_be_lowered_while_an_interrupted_end_has_closed_the_lanes(manage, tmp_path):
    for lane in drop(10).levels.lanes:
        tamper(lane, closed=True)
    (tmp_path / "list.csv").write_text("id,name,stock\ntee,tee,4\n")
    manage.json("import_products", tmp_path / "list.csv", "--set-stock")
    assert (levels("tee"), products.get("tee").drop) == ((4, 0, 4, 0), None)
