"""DynamoDB calls are what a shop pays for, so each page has a budget."""

import pytest

from catalog.models import Membership, memberships
from orders.operations import place_order
from orders.wants import Want
from tablestock.testing import count_calls
from tests.support.rows import put_own_row, put_row

SIGNED_IN = 1


@pytest.fixture
def crowd(shop):
    for number in map(str, range(90)):
        put_own_row("PRODUCT", number, price=1, quantity=9)
    for number in map(str, range(30)):
        put_own_row("USER", number)
        put_own_row("PROJECT", number)
        put_row("USER#U1", f"GAME#{number}")
        memberships.create(Membership(parent_id="U1", id=number, role="Member"))
        memberships.create(Membership(parent_id=number, id="P1", role="Member"))
        place_order("U1", [Want(number, 1)])


def calls(action, *args):
    with count_calls() as usage:
        assert action(*args).status_code in (200, 302)
    return usage.calls


def test_pages_cost_the_same_however_many_rows_they_show(crowd, stranger, staff):
    budgets = {
        "/": 2,
        "/products/": 1,
        "/users/": 1,
        "/projects/": 1,
        "/products/p%230/": 1,
        "/users/U1/": 4,
        "/projects/P1/": 3,
        "/users/U1/games/": 2,
    }
    assert {url: len(calls(stranger.client.get, url)) for url in budgets} == budgets
    budgets |= {"/projects/P1/": 4, "/users/U1/": 5, "/queue/": 11}
    assert {url: len(calls(staff.client.get, url)) - SIGNED_IN for url in budgets} == budgets


def test_ordering_is_two_reads_and_one_transaction_even_from_a_stale_page(buyer):
    fresh, stale = (buyer.open("/products/p%230/").form("Order now") for _ in "ab")
    for form in (fresh, stale):
        assert calls(buyer.client.post, *form) == ["BatchGetItem", "GetItem", "TransactWriteItems"]


def test_a_cart_of_90_lines_makes_no_more_calls_than_a_cart_of_2(crowd, buyer):
    def checkout(lines):
        session = buyer.client.session
        session.update({f"cart:{number}": 1 for number in range(lines)})
        session.save()
        form = buyer.open("/cart/").form("Place order")
        return calls(buyer.client.get, "/cart/"), calls(buyer.client.post, *form)

    assert checkout(90) == checkout(2)
