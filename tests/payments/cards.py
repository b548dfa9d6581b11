"""Steps that the tests of card payment share."""

from orders.audit import audit_stock
from tests.support.paying import order_of, stored


def started(quantities=None, **choices):
    """An order, by default of 2 at 9.99, and the address of Stripe's page for it."""
    order = order_of(quantities or {"p#0": 2}, **choices)
    return order, order.way_to_pay.start(order)


def paid(stripe, quantities=None):
    order, url = started(quantities)
    stripe.pay(url)
    stripe.deliver()
    return stored(order)


def state(order):
    """The audit must have no fault to find with it."""
    audit, order = audit_stock(), stored(order)
    assert (audit.mismatches, audit.money_faults, audit.takings.unasked) == ([], {}, 0)
    return order.status, order.payment


def submit(page, button, **typed):
    """Where pressing the button leads, without going there."""
    return page.visitor.client.post(*page.form(button, **typed))["Location"]
