"""A seeded walk through all that buyers, staff, Stripe and a dying server can do, in any order."""

import random
import threading
from collections import Counter
from contextlib import suppress
from decimal import Decimal

import pytest

from catalog.models import products
from catalog.shop import change_shop
from orders.audit import audit_stock
from orders.conflicts import MoveRefused, OrderConflict
from orders.models import Order
from orders.operations import cancel_order, finish, mark_paid_back, return_units, ship_order
from orders.ways import ProviderError
from payments import gateway
from payments.operations import reconcile
from tablestock import Invalid, scan
from tablestock.tasks import run_due
from tests.support.paying import POST, order_of
from tests.support.stock import add
from tests.support.stripe import FAULTS, send_event

STOCK = {"last": 1, "few": 4, "many": 60}


class Killed(BaseException):
    """No handler in the shop catches it, and nothing more reaches the table after it."""


class Machine:
    def __init__(self, seed, stripe, later, table, monkeypatch):
        self.random, self.stripe, self.later = random.Random(seed), stripe, later
        self.monkeypatch, self.calls_left, self.running_tasks = monkeypatch, None, False
        self.urls, self.delayed, self.in_dashboard = [], [], Counter()
        self.seen, call = Counter(), table.call

        def mortal(name, **params):
            # The runner's own thread stands for the next runner, which finds the lease run out.
            spared = self.running_tasks and threading.current_thread().name != "task"
            if self.calls_left is not None and not spared:
                self.calls_left -= 1
                if self.calls_left < 0:
                    self.seen["killed"] += 1
                    raise Killed
            return call(name, **params)

        monkeypatch.setattr(table, "call", mortal)
        change_shop(tax_rate=Decimal(20), delivery_options=(POST,))
        for id, units in STOCK.items():
            add(id, units)

    def step(self):
        weights = {
            self.place: 5,
            self.pay_now: 1,
            self.pay: 6,
            self.confirm_delayed: 1,
            self.come_back: 2,
            self.webhook: 6,
            self.cancel: 2,
            self.ship: 3,
            self.take_back: 3,
            self.refund_in_dashboard: 1,
            self.end_refund: 2,
            self.pay_back: 1,
            self.wait: 4,
        }
        (move,) = self.random.choices(list(weights), list(weights.values()))
        self.stripe.refund_status = self.random.choice(["succeeded", "succeeded", "pending"])
        with self.monkeypatch.context() as patch:
            if (trouble := self.random.random()) < 0.2:
                self.stripe.faults.extend(self.random.choices([None, *FAULTS], k=3))
            elif trouble < 0.25:
                patch.setattr(gateway, "TIMEOUT", 0.02)
                self.stripe.answering.clear()
            elif trouble < 0.45:
                self.calls_left = self.random.randrange(1, 8)
            with suppress(Killed, ProviderError, MoveRefused, OrderConflict, Invalid):
                move()
        self.calls_left = None
        self.stripe.faults.clear()
        self.stripe.recover()

    def one_of(self, things):
        if not (things := list(things)):
            raise Invalid("There is none yet.")
        return self.random.choice(things[-4:])

    def order(self, wanted=lambda order: True):
        left, self.calls_left = self.calls_left, None
        found = sorted(filter(wanted, scan(Order)), key=lambda order: order.id)
        self.calls_left = left
        return self.one_of(found)

    def place(self):
        wants = {"many": self.random.randint(1, 3), self.random.choice(list(STOCK)): 1}
        order = order_of(wants, buyer=self.random.choice(["U1", "U2"]))
        self.urls.append(order.way_to_pay.start(order))

    def pay_now(self):
        order = self.order(lambda order: order.is_unpaid)
        self.urls.append(order.way_to_pay.start(order))

    def pay(self):
        delayed = self.random.random() < 0.25
        session = self.stripe.pay(self.one_of(filter(None, self.urls)), delayed=delayed)
        if session and delayed:
            self.delayed.append(session)

    def confirm_delayed(self):
        self.delayed.remove(session := self.one_of(self.delayed))
        self.stripe.confirm_delayed(session)

    def come_back(self):
        reconcile(self.order())

    def webhook(self):
        """Any event may come again, however old, and many never come."""
        old = self.random.sample(self.stripe.events, min(1, len(self.stripe.events)))
        for event in [self.one_of(self.stripe.events), *old]:
            assert send_event(event) == 200

    def cancel(self):
        cancel_order(self.order(lambda order: order.status == "placed"), by="kim")

    def ship(self):
        order = self.order(lambda order: order.status == "placed")
        ship_order(order, by="kim", unpaid=self.random.random() < 0.2)

    def take_back(self):
        order = self.order(lambda order: order.status == "shipped")
        units = {self.one_of(order.quantities): 1}
        return_units(order, units, by="kim", restock=self.random.random() < 0.7)

    def refund_in_dashboard(self):
        id = self.one_of(self.stripe.charges)
        if left := self.stripe.charges[id] - sum(self.stripe.refunded(id)):
            amount = self.random.choice([left, min(left, 100)])
            self.stripe.refund_in_dashboard(id, amount)
            self.in_dashboard[id] += amount

    def end_refund(self):
        refund = self.one_of(it for it in self.stripe.refunds if it["status"] != "failed")
        self.stripe.end_refund(refund, self.random.choice(["succeeded", "failed"]))

    def pay_back(self):
        mark_paid_back(self.order(lambda order: order.refund_failed), by="kim")

    def wait(self, minutes=0):
        self.later(minutes=minutes or self.random.choice([1, 1, 10, 31, 100, 1500]))
        self.running_tasks = True
        report = run_due()
        self.running_tasks = False
        return report

    def check(self):
        audit, orders = audit_stock(), list(scan(Order))
        assert (audit.mismatches, audit.money_faults) == ([], {})
        for id, units in STOCK.items():
            sold = sum(
                order.quantities.get(id, 0) - order.restocked[id]
                for order in orders
                if order.status != "cancelled"
            )
            assert 0 <= products.get(id).quantity == units - sold
        for order in orders:
            assert len(order.payments) <= 1
            for payment in order.payments:
                assert self.stripe.charges[payment.id] == payment.amount * 100
                ours = sum(it["amount"] for it in self.stripe.refunds if self.is_ours(it, payment))
                assert ours <= (order.total - order.kept.total) * 100
        made = [str(it["metadata"]) for it in self.stripe.refunds if it["metadata"]]
        assert len(made) == len(set(made))

    def is_ours(self, refund, payment):
        live = refund["status"] != "failed"
        return live and refund["payment_intent"] == payment.id and bool(refund["metadata"])

    def settle(self):
        """Stripe is well again and time passes. No lost event about a payment is ever sent."""
        self.stripe.refund_status = "succeeded"
        for session in self.delayed:
            self.stripe.confirm_delayed(session)
        for refund in self.stripe.refunds:
            if refund["status"] == "pending":
                self.stripe.end_refund(refund, "succeeded")
        self.wait(61)
        assert not self.wait(61).waiting
        # Only an event can tell of what happens to a refund after the shop has last looked.
        for event in list(self.stripe.events):
            if event["type"].startswith("refund."):
                send_event(event)
        self.wait(1)

    def check_the_end(self):
        orders = [finish(order) for order in scan(Order)]
        by_payment = {payment.id: order for order in orders for payment in order.payments}
        assert by_payment.keys() == self.stripe.charges.keys()
        assert not any(order.awaits_payment for order in orders)
        for id, order in by_payment.items():
            failed = sum(refund.amount for refund in order.refunds if refund.failed)
            held = Decimal(self.stripe.charges[id] - sum(self.stripe.refunded(id))) / 100
            assert order.refund_pending == order.refund_failed
            assert held - failed == order.kept.total - order.goodwill
            assert order.goodwill * 100 <= self.in_dashboard[id]
        self.seen.update(event.kind for order in orders for event in order.events)


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2))])
def test_no_unit_is_sold_twice_and_each_payment_ends_as_an_order_or_one_refund(
    shop, stripe, later, table, monkeypatch, seed
):
    machine = Machine(seed, stripe, later, table, monkeypatch)
    for number in range(300):
        machine.step()
        if number % 10 == 0:
            machine.check()
    machine.settle()
    machine.check()
    machine.check_the_end()
    assert machine.seen.keys() >= {"killed", "paid", "expired", "cancelled", "returned", "refunded"}
