"""`place_order` under both policies, with the change landing before it reads or just after."""

from decimal import Decimal

import pytest

from catalog.models import Product, products, users
from catalog.operations import add_product
from orders.conflicts import AlreadyOrdered, OrderConflict
from orders.models import Line, orders
from orders.operations import POLICIES, Placed, place_order
from orders.wants import Want
from tablestock import Invalid, NotFound, Refused
from tablestock.testing import count_calls
from tests.support.rows import at_once, just_before, put_own_row, tamper
from tests.support.stock import add, buy, want

pytestmark = pytest.mark.usefixtures("shop")
both_policies = pytest.mark.parametrize("policy", POLICIES)


@pytest.fixture(params=["before the read", "after the read"])
def meanwhile(request):
    if request.param == "before the read":
        return lambda change: change()
    return lambda change: just_before("TransactWriteItems", change)


def sell(id, quantity):
    return lambda: place_order("U2", [Want(id, quantity)])


def edit(id, **values):
    return lambda: products.update(products.get(id), **values)


def recreate(id):
    old = products.get(id)
    products.delete(old)
    add_product(Product(id=id, name="Other", price=old.price, quantity=old.quantity), by="test")


@both_policies
def test_an_order_lowers_every_product_and_records_what_was_paid(policy):
    placed = place_order("U1", [want("p#0", 2), want("p#1"), want("p#0")], policy=policy)
    order = orders.get("U1", placed.order.id)
    assert (order.quantities, order.total) == ({"p#0": 3, "p#1": 1}, Decimal("54.47"))
    assert [(p.quantity, p.version) for p in products.get_many(order.quantities).values()] == [
        (7, 2),
        (3, 2),
    ]
    assert placed.notes == []


def test_under_strict_a_moved_version_is_a_conflict_that_says_what_changed(meanwhile):
    wants = [want("p#0")]
    meanwhile(sell("p#0", 2))
    with pytest.raises(OrderConflict, match="stock of Product 0 moved from 10 to 8"):
        place_order("U1", wants, policy="strict")
    assert products.get("p#0").quantity == 8


def test_under_resolve_a_moved_version_is_placed_with_a_note():
    wants = [want("p#0"), want("p#1")]
    edit("p#0", name="Renamed")()
    assert place_order("U1", wants).notes == ["Product 0 was renamed to Renamed meanwhile."]
    assert (products.get("p#0").quantity, products.get("p#0").version) == (9, 3)


@both_policies
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (edit("p#1", price=Decimal(30)), r"price of Product 1 changed from \$24.50 to \$30.00"),
        (sell("p#1", 2), "Product 1: only 2 left"),
        (sell("p#1", 4), "Product 1 is sold out"),
        (edit("p#1", archived=True), "Product 1 was archived"),
        (edit("p#1", price=None), "Product 1 has no price"),
        (lambda: products.delete(products.get("p#1")), "Product 1 is no longer in the catalogue"),
        (lambda: recreate("p#1"), "Product 1 was replaced"),
        (lambda: tamper(products.get("p#1"), quantity=2), "only 2 left"),
        (lambda: tamper(products.get("p#1"), price=1), "price of Product 1 changed"),
        (lambda: tamper(products.get("p#1"), archived=True), "Product 1 was archived"),
    ],
)
def test_a_line_at_fault_stops_the_whole_order(policy, meanwhile, change, message):
    wants = [want("p#0"), want("p#1", 3)]
    meanwhile(change)
    with pytest.raises(OrderConflict, match=message):
        place_order("U1", wants, policy=policy)
    assert (products.get("p#0").quantity, len(orders.of("U1").page())) == (10, 0)


def test_stock_that_runs_out_under_a_stale_form_is_not_oversold():
    wants = [want("p#2")]
    sell("p#2", 1)()
    just_before("TransactWriteItems", sell("p#2", 1))
    with pytest.raises(OrderConflict, match="sold out"):
        place_order("U1", wants)
    assert products.get("p#2").quantity == 0


@both_policies
@pytest.mark.parametrize("id", ["p#0", "p#4"])
def test_the_same_order_id_again_takes_nothing_twice(policy, meanwhile, id):
    wants, stock = [want(id)], products.get(id).quantity
    meanwhile(lambda: place_order("U1", wants, policy=policy, order_id="A"))
    again = place_order("U1", wants, policy=policy, order_id="A")
    assert (again.repeated, again.order.id, products.get(id).quantity) == (True, "A", stock - 1)


@pytest.mark.parametrize("identity", [{"order_id": "A"}, {"reference": "10248"}])
def test_the_same_identity_with_other_lines_names_the_first_order(identity):
    first = place_order("U1", [Want("p#0", 1)], **identity)
    assert place_order("U1", [Want("p#0", 1)], **identity).order.id == first.order.id
    for quantity in (2, 99):
        with pytest.raises(AlreadyOrdered, match=first.order.id):
            place_order("U1", [Want("p#0", quantity)], **identity)
    assert products.get("p#0").quantity == 9


def test_a_file_s_order_pays_the_price_of_the_moment():
    just_before("TransactWriteItems", edit("p#0", price=Decimal(11)))
    assert place_order("U1", [Want("p#0", 1)]).order.total == 11


@pytest.mark.parametrize("quantity", [0, -3, 1.0, 1.5, "2", True, None, 10**7])
def test_a_quantity_that_is_no_positive_whole_number_is_refused(quantity):
    with pytest.raises(Invalid, match="whole number"):
        place_order("U1", [Want("p#0", 5), Want("p#0", quantity)])
    assert products.get("p#0").quantity == 10


def test_an_order_takes_90_products_and_refuses_91():
    for number in range(91):
        put_own_row("PRODUCT", str(number), price=1, quantity=1)
    wants = [Want(str(number), 1) for number in range(91)]
    with pytest.raises(Invalid, match="1 to 90 different products, not 91"):
        place_order("U1", wants)
    assert place_order("U1", wants[:90], reference="big").order.total == 90


def test_a_buyer_who_is_gone_or_archived_cannot_order():
    with pytest.raises(NotFound, match="user “U9”"):
        place_order("U9", [Want("p#0", 1)])
    users.update(users.get("U1"), archived=True)
    with pytest.raises(Refused, match="archived"):
        place_order("U1", [Want("p#0", 1)])
    assert products.get("p#0").quantity == 10


def test_another_program_s_inexact_price_is_charged_as_shown():
    put_own_row("PRODUCT", "float", price=Decimal("3.3000000000000003"), quantity=5)
    assert place_order("U1", [want("float", 3)]).order.total == Decimal("9.90")


def test_under_resolve_racing_buyers_take_all_the_stock_in_one_transaction_each():
    wants = [want("p#0")]

    def order():
        with count_calls() as usage:
            try:
                return place_order("U1", wants)
            finally:
                transactions.append(usage.calls.count("TransactWriteItems"))

    transactions = []
    results = at_once(*[order] * 30)
    refusals = {str(result) for result in results if not isinstance(result, Placed)}
    assert (len(orders.of("U1").page()), products.get("p#0").quantity) == (10, 0)
    assert (refusals, max(transactions)) == ({"Product 0 is sold out."}, 1)


@pytest.fixture
def plenty():
    """What a form carries for a product that has been sold before, and has plenty left."""
    add("tea", 1000)
    buy("tea")
    return [want("tea", 3)]


def test_with_plenty_left_even_a_stale_form_needs_no_read(plenty):
    buy("tea")
    with count_calls() as usage:
        assert place_order("U1", plenty).order.lines == (Line("tea", "tea", 3, 2),)
    assert (usage.calls, products.get("tea").quantity) == (["TransactWriteItems"], 995)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (edit("tea", price=Decimal(3)), "price of tea changed"),
        (edit("tea", archived=True), "tea was archived"),
        (sell("tea", 997), "only 2 left"),
        (lambda: recreate("tea") or sell("tea", 1)(), "tea was replaced"),
    ],
)
def test_a_form_that_is_trusted_meets_every_condition_and_fails_a_write_only_once(
    plenty, change, message
):
    change()
    with count_calls() as usage:
        for _ in "abc":
            with pytest.raises(OrderConflict, match=message):
                place_order("U1", plenty)
    assert usage.calls.count("TransactWriteItems") == 1


def test_once_the_stock_is_gone_a_buyer_is_told_so_with_no_write():
    wants = [want("p#0")]
    sell("p#0", 10)()
    with count_calls() as usage, pytest.raises(OrderConflict, match="sold out"):
        place_order("U1", wants)
    assert set(usage.calls) == {"GetItem"}
