"""Worked cases, and the same figures wherever they are shown."""

from decimal import Decimal

import pytest

from catalog.models import DeliveryOption, products
from catalog.shop import change_shop
from orders.bills import Tax
from orders.conflicts import BillChanged, OrderConflict
from orders.models import orders
from orders.operations import Choices, cancel_order, place_order, return_units, ship_order
from orders.wants import Want
from tablestock import Invalid
from tests.support.paying import COLLECTION, POST, ZOE, bill_on, order_of
from tests.support.rows import put_own_row
from tests.support.shopping import DETAILS, fill, total
from tests.support.stock import add, buy, want

pytestmark = pytest.mark.usefixtures("shop")


def taxes(*rows):
    return tuple(Tax(*map(Decimal, row.split())) for row in rows)


def edit(id, **values):
    products.update(products.get(id), **values)


@pytest.fixture
def charging(shop):
    """Product 0 costs 9.99 at 20%, and Product 1 24.50 at 5%."""
    change_shop(tax_rate=Decimal(20), delivery_options=(POST, COLLECTION))
    edit("p#1", tax_rate=Decimal(5))


def test_added_tax_is_rounded_once_for_each_rate_and_covers_delivery(charging):
    bill = order_of({"p#0": 2, "p#1": 1}).bill
    assert (bill.goods, bill.delivery) == (Decimal("44.48"), Decimal("4.50"))
    assert bill.taxes == taxes("5 24.50 1.23", "20 24.48 4.90")
    assert bill.total == Decimal("55.11")


def test_included_tax_is_taken_out_of_the_prices(charging):
    change_shop(prices_include_tax=True)
    bill = order_of({"p#0": 2, "p#1": 1}).bill
    assert (bill.taxes, bill.total) == (taxes("5 23.33 1.17", "20 20.40 4.08"), Decimal("48.98"))


def test_a_product_s_rate_of_nothing_overrides_the_shop_s(charging):
    edit("p#0", tax_rate=Decimal(0))
    bill = order_of({"p#0": 1}, option="Collection").bill
    assert (bill.taxes, bill.total) == ((), Decimal("9.99"))


@pytest.mark.parametrize(("units", "charge"), [(9, "4.50"), (10, "0")])
def test_delivery_is_free_from_its_amount(charging, units, charge):
    add("tea", 20)
    edit("tea", price=Decimal(5))
    assert order_of({"tea": units}).bill.delivery == Decimal(charge)


@pytest.mark.parametrize(
    ("included", "tax", "due"), [(False, "8 999 80", 1079), (True, "8 925 74", 999)]
)
def test_yen_have_no_fractions(settings, buyer, included, tax, due):
    settings.TABLESTOCK_CURRENCY = "JPY"
    change_shop(tax_rate=Decimal(8), prices_include_tax=included)
    edit("p#0", price=Decimal(333))
    order = order_of({"p#0": 3})
    assert (order.bill.taxes, order.total) == (taxes(tax), due)
    settings.TABLESTOCK_CURRENCY = "USD"
    assert total(buyer.open(order.buyer_url)) == f"¥{due:,}"


@pytest.mark.parametrize(
    ("included", "credits"),
    [(False, ["11.99", "11.99", "31.13"]), (True, ["9.99", "9.99", "29.00"])],
)
def test_partial_returns_add_up_to_the_order_exactly(charging, included, credits):
    change_shop(prices_include_tax=included)
    order = ship_order(order_of({"p#0": 2, "p#1": 1}), by="kim")
    for units, delivery in [({"p#0": 1}, False), ({"p#0": 1}, False), ({"p#1": 1}, True)]:
        order = return_units(order, units, by="kim", restock=True, delivery=delivery)
    assert [each.credit.total for each in order.returns] == list(map(Decimal, credits))
    assert sum(each.credit.tax for each in order.returns) == order.bill.tax
    assert (order.kept.total, order.kept.taxes) == (0, ())


def test_cart_checkout_order_receipt_and_mail_show_the_same_figures(charging, buyer, postbox):
    change_shop(orders_email="shop@example.com")
    cart = fill(buyer, {"p#0": 2, "p#1": 1})
    checkout = cart.press("Continue to checkout")
    order = checkout.press("Place order", **DETAILS, **{"delivery-email": "zoe@example.com"})
    rows = ["Goods $44.48", "Delivery (Post) $4.50", "Tax at 5% $1.23", "Tax at 20% $4.90"]
    rows.append("Total $55.11")
    pages = (cart, checkout, order, order.follow("Receipt"))
    assert [bill_on(page) for page in pages] == [rows] * 4
    mails = {mail["To"]: mail.get_content() for mail in postbox.deliver()}
    assert mails.keys() == {"zoe@example.com", "shop@example.com"}
    assert all("\n".join(rows).replace(" $", ": $") in text for text in mails.values())


@pytest.mark.parametrize(
    ("change", "message", "new_total"),
    [
        ({"tax_rate": Decimal(10)}, "The tax changed from $2.90 to $1.45", "$15.94"),
        ({"delivery_options": (POST._replace(price=Decimal(6)),)}, "from $4.50 to $6.00", "$19.19"),
        ({"delivery_options": (DeliveryOption("Van"),)}, "“Post” is no longer offered", "$11.99"),
        ({"prices_include_tax": True}, "The tax changed", "$14.49"),
    ],
)
def test_a_change_of_charges_during_checkout_is_a_conflict(
    charging, buyer, change, message, new_total
):
    checkout = fill(buyer, {"p#0": 1}).press("Continue to checkout")
    change_shop(**change)
    conflict = checkout.press("Place order", **DETAILS)
    assert (conflict.status, message in conflict.text, list(orders.of("U1"))) == (409, True, [])
    assert total(conflict) == total(conflict.press("Order what is available")) == new_total


def test_a_product_s_new_rate_stops_even_a_form_that_needs_no_read():
    add("tea", 1000)
    buy("tea")
    wants = [want("tea")]
    edit("tea", tax_rate=Decimal(7))
    with pytest.raises(OrderConflict, match="tax rate of tea changed"):
        place_order("U1", wants)


def test_another_delivery_option_shows_its_total_first(charging, buyer):
    checkout = fill(buyer, {"p#0": 1}).press("Continue to checkout")
    again = checkout.press("Place order", option="Collection", **DETAILS)
    assert (again.status, total(again), list(orders.of("U1"))) == (200, "$11.99", [])
    assert "To be collected by" in again.press("Place order").text


def test_a_product_s_page_shows_added_tax_before_it_orders(buyer):
    change_shop(tax_rate=Decimal(20))
    review = buyer.open("/products/p%230/").press("Order now")
    assert (review.status, total(review), list(orders.of("U1"))) == (200, "$11.99", [])
    assert total(review.press("Place order")) == "$11.99"


def test_a_caller_that_names_a_total_or_a_price_gets_that_or_nothing(charging):
    asked = {"delivery": ZOE, "choices": Choices()}
    with pytest.raises(BillChanged, match=r"comes to \$17.39"):
        place_order("U1", [Want("p#0", 1)], total=Decimal("9.99"), **asked)
    with pytest.raises(OrderConflict, match=r"is \$9.99, not \$9.00"):
        place_order("U1", [Want("p#0", 1, price=Decimal(9))], **asked)
    assert list(orders.of("U1")) == []


@pytest.mark.parametrize(
    ("choices", "delivery", "message"),
    [
        (Choices(option="Drone"), ZOE, "“Drone” is not offered"),
        (Choices(way="transfer"), ZOE, "way to pay is not offered"),
        (Choices(), None, "needs delivery details"),
        (Choices(), ZOE._replace(address=""), "“Post” needs an address"),
    ],
)
def test_choices_that_the_shop_does_not_offer_are_refused(charging, choices, delivery, message):
    with pytest.raises(Invalid, match=message):
        place_order("U1", [Want("p#0", 1)], choices=choices, delivery=delivery)


def test_90_products_fit_with_everything_on(charging, postbox):
    change_shop(pay_by_transfer=True, orders_email="shop@example.com")
    ids = [str(number) for number in range(90)]
    for id in ids:
        put_own_row("PRODUCT", id, price=1, quantity=2)
    first, second = (order_of(dict.fromkeys(ids, 1), address="10.0.0.1") for _ in "ab")
    cancel_order(first, by="kim")
    shipped = ship_order(second, by="kim", unpaid=True)
    assert return_units(shipped, shipped.quantities, by="kim", restock=True).kept.total == 0
    assert {product.quantity for product in products.get_many(ids).values()} == {2}


@pytest.mark.parametrize(
    ("included", "own_rate", "said"), [(False, None, True), (False, 0, False), (True, None, False)]
)
def test_a_product_s_page_says_if_tax_comes_on_top(stranger, included, own_rate, said):
    change_shop(tax_rate=Decimal(20), prices_include_tax=included)
    edit("p#0", tax_rate=own_rate)
    assert ("Tax is added" in stranger.open("/products/p%230/").text) is said
