"""Any mix of orders, edits, movements and drops, from fresh or stale reads, beside a real shelf."""

from collections import Counter
from contextlib import suppress
from decimal import Decimal
from itertools import count

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    Bundle,
    RuleBasedStateMachine,
    initialize,
    invariant,
    multiple,
    rule,
    run_state_machine_as_test,
)

from catalog import stock
from catalog.models import Product, User, products, users
from catalog.operations import add_product, remove_product
from catalog.stock.history import history
from orders.audit import audit_stock
from orders.conflicts import AlreadyOrdered, OrderConflict
from orders.models import orders
from orders.operations import POLICIES, cancel_order, place_order, ship_order
from orders.wants import Seen, Want
from tablestock import Invalid, Refused
from tablestock.table.settings import TableSettings
from tablestock.table.transport.connection import using
from tests.support.rows import put_own_row

IDS = ["ours", "second", "theirs"]
units = st.integers(1, 4)


@pytest.mark.usefixtures("few_lanes")
@pytest.mark.slow
def test_the_shop_never_owes_more_than_the_shelf_holds_unless_a_count_said_so(tmp_path):
    runs, happened = count(), Counter()

    class Shop(RuleBasedStateMachine):
        reads, placed = Bundle("reads"), Bundle("placed")

        def __init__(self):
            super().__init__()
            self.table = using(TableSettings(table=f"run{next(runs)}", data_dir=tmp_path))
            self.table.__enter__()
            self.shelf = dict.fromkeys(IDS, 6)
            self.owed = dict.fromkeys(IDS, 0)
            # The most by which a count has found the shelf short, less what has filled it since.
            self.reported = dict.fromkeys(IDS, 0)

        def teardown(self):
            self.table.__exit__(None, None, None)

        @initialize(target=reads, dropped=st.sampled_from(IDS))
        def open_shop(self, dropped):
            users.create(User(id="U", name="Buyer"))
            for id in IDS[:2]:
                add_product(Product(id=id, name=id, price=Decimal(2), quantity=6), by="test")
            put_own_row("PRODUCT", "theirs", price=2, quantity=6)
            stock.start_drop(products.get(dropped))
            return multiple(*products.get_many(IDS).values())

        @initialize(target=placed)
        def first_order(self):
            return self.order_one_of_each(3)

        @rule(target=reads)
        def read(self):
            return multiple(*products.get_many(IDS).values())

        @rule(
            target=placed,
            lines=st.lists(st.tuples(reads, units), min_size=1, max_size=2),
            policy=st.sampled_from(POLICIES),
            order_id=st.sampled_from(["", "", "again"]),
        )
        def order(self, lines, policy, order_id):
            wants = [Want(product.id, n, Seen.of(product)) for product, n in lines]
            try:
                placed = place_order("U", wants, policy=policy, order_id=order_id)
            except (OrderConflict, AlreadyOrdered):
                return multiple()
            for want in [] if placed.repeated else wants:
                self.owed[want.product_id] += want.quantity
                happened["sale in a drop" if products.get(want.product_id).drop else "sale"] += 1
            return orders.get("U", placed.order.id)

        @rule(target=placed, n=units)
        def order_one_of_each(self, n):
            lines = [
                (product, n) for product in products.get_many(IDS).values() if product.available
            ]
            return self.order(lines, "resolve", "") if lines else multiple()

        @rule(order=placed)
        def cancel(self, order):
            with suppress(Refused):
                cancel_order(order, by="test")
                for id, quantity in order.quantities.items():
                    self.owed[id] -= quantity

        @rule(order=placed)
        def ship(self, order):
            with suppress(Refused):
                ship_order(order, by="test")
                for id, quantity in order.quantities.items():
                    self.owed[id] -= quantity
                    self.shelf[id] -= quantity

        @rule(product=reads, values=st.sampled_from([{"name": "New"}, {"price": Decimal(3)}]))
        def edit(self, product, values):
            with suppress(Refused):
                stock.sync_drop(products.merge(product, **values))

        @rule(product=reads, kind=st.sampled_from(["received", "counted", "written_off"]), n=units)
        def move(self, product, kind, n):
            movement = stock.new_movement(product.id, kind, n, by="test", reason="")
            with suppress(Refused, Invalid):
                stock.record(product, movement, seen=product.levels.stamp)
                had = self.shelf[product.id]
                outcomes = {"received": had + n, "counted": n, "written_off": had - n}
                self.shelf[product.id] = outcomes[kind]
                if kind == "counted":
                    self.reported[product.id] = max(self.owed[product.id] - n, 0)

        @rule(id=st.sampled_from(IDS), lost=st.sampled_from([5, 0, 2]))
        def count_the_shelf(self, id, lost):
            if product := products.get_or_none(id):
                self.move(product, "counted", max(self.shelf[id] - lost, 0))

        @rule(product=reads, change=st.sampled_from([stock.start_drop, stock.end_drop]))
        def drop(self, product, change):
            with suppress(Invalid):
                change(product)

        @rule(product=reads.filter(lambda product: product.id == "second"))
        def remove(self, product):
            with suppress(Refused):
                if remove_product(product) is None:
                    del self.shelf[product.id]

        @invariant()
        def stock_adds_up(self):
            found = products.get_many(IDS)
            assert found.keys() == self.shelf.keys()
            for id, product in found.items():
                levels, spare = product.levels, self.shelf[id] - self.owed[id]
                assert (levels.on_hand, levels.waiting) == (self.shelf[id], self.owed[id])
                assert (levels.available, levels.shortfall) == (max(spare, 0), max(-spare, 0))
                assert levels.shortfall <= self.reported[id]
                self.reported[id] = levels.shortfall
                happened["shortfall"] += bool(levels.shortfall)
                assert sum(event.change for event in history(product)) == spare
            assert audit_stock().mismatches == []

    run_state_machine_as_test(Shop, settings=settings(max_examples=40, stateful_step_count=30))
    assert (+happened).keys() == {"sale", "sale in a drop", "shortfall"}
