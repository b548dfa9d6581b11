"""However the shop changes under its open pages, an order comes to what its page showed."""

from datetime import UTC, datetime
from decimal import Decimal
from itertools import count

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from accounts.operations import open_account
from catalog import stock
from catalog.models import products
from catalog.money import money
from catalog.operations import edit_product
from catalog.shop import change_shop
from orders.models import orders
from orders.operations import cancel_order
from tests.support.paying import COLLECTION, POST, bill_on
from tests.support.shopping import DETAILS, fill
from tests.support.stock import add, buy, move
from tests.support.visitors import Visitor

PRODUCTS = st.sampled_from([0, 1])
_runs = count()


class Shopping(RuleBasedStateMachine):
    placed = 0

    @initialize(units=st.integers(1, 3), taken=st.integers(0, 3))
    def fill_a_cart_that_a_rival_may_have_made_short(self, units, taken):
        run = next(_runs)
        change_shop(tax_rate=None, delivery_options=())
        account = open_account(f"buyer{run}", None)
        self.buyer, self.buyer_id = Visitor(account), account.user_id
        self.ids = [add(f"{run}-{name}", 3).id for name in "ab"]
        fill(self.buyer, dict.fromkeys(self.ids, units))
        self.rivals = [buy(self.ids[0], taken, "U2")] if taken else []
        self.page = self.buyer.open("/cart/")

    @rule(product=PRODUCTS, units=st.integers(1, 3))
    def add_to_the_cart(self, product, units):
        if products.get(self.ids[product]).available:
            self.page = fill(self.buyer, {self.ids[product]: units})

    @rule(product=PRODUCTS)
    def sell_to_a_rival(self, product):
        now = products.get(self.ids[product])
        if now.available and not (now.drop and not now.drop.is_open):
            self.rivals.append(buy(now.id, 1, "U2"))

    @precondition(lambda self: self.rivals)
    @rule()
    def cancel_a_rival_s_order(self):
        cancel_order(self.rivals.pop(), by="rival")

    @rule(product=PRODUCTS)
    def restock(self, product):
        move(self.ids[product], "received", 2)

    @rule(product=PRODUCTS, price=st.sampled_from([0, 2, 30]), rate=st.sampled_from([None, 5]))
    def reprice(self, product, price, rate):
        edit_product(products.get(self.ids[product]), price=Decimal(price), tax_rate=rate)

    @rule(product=PRODUCTS)
    def schedule_a_drop_or_end_it(self, product):
        if (now := products.get(self.ids[product])).drop:
            stock.end_drop(now)
        elif now.available:
            stock.start_drop(now, opens_at=datetime(2099, 1, 1, tzinfo=UTC))

    @rule(rate=st.sampled_from([None, 20]), options=st.sampled_from([(), (POST, COLLECTION)]))
    def change_the_charges(self, rate, options):
        change_shop(tax_rate=rate, delivery_options=options)

    @rule(
        quantity=st.sampled_from([None, None, 2]), collect=st.booleans(), presses=st.integers(1, 3)
    )
    def go_on(self, quantity, collect, presses):
        typed = {"quantity-0": quantity, "option": collect and "Collection", **DETAILS}
        for _ in range(presses):
            self._press(typed)

    def teardown(self):
        if hasattr(self, "page"):
            self._press(DETAILS)

    def _press(self, typed):
        page, before = self.page, {order.id for order in orders.of(self.buyer_id)}
        if not (button := page.html.select_one("main .actions button.primary")):
            return
        on_page = {k: v for k, v in typed.items() if v and page.html.find(attrs={"name": k})}
        self.page = page.press(button.get_text().strip(), **on_page)
        assert self.page.status < 500
        for order in orders.of(self.buyer_id):
            if order.id not in before:
                assert f"Total {money(order.total)}" in bill_on(page)
                assert (bill_on(self.page), "Not included" in page.text) == (bill_on(page), False)
                Shopping.placed += 1
                self.page = self.buyer.open("/cart/")


@pytest.mark.slow
def test_no_order_is_placed_at_another_total_than_the_last_one_shown(shop):
    run_state_machine_as_test(Shopping, settings=settings(max_examples=40, stateful_step_count=15))
    assert Shopping.placed >= 10
