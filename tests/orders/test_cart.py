import time
from decimal import Decimal
from functools import partial

from accounts.operations import open_account
from catalog.models import Product, products
from catalog.operations import add_product
from catalog.shop import change_shop
from orders.models import orders
from orders.operations import cancel_order, place_order
from orders.views import shoppers
from orders.wants import Want
from tests.support.rows import all_rows, at_once, put_own_row
from tests.support.shopping import fill, held, total
from tests.support.visitors import Visitor


def test_a_cart_open_in_two_tabs_is_ordered_again_only_on_purpose(buyer):
    first, second = fill(buyer, {"p#0": 2}), buyer.open("/cart/")
    first.press("Place order")
    (order,) = orders.of("U1")
    refusal = second.press("Place order")
    assert (refusal.status, order.label in refusal.text) == (409, True)
    assert products.get("p#0").quantity == 8
    assert "Your order is placed" in refusal.press("Place a second order").text
    assert order.id in first.press("Place order").url
    assert (len(list(orders.of("U1"))), products.get("p#0").quantity) == (2, 6)


def test_a_cart_becomes_one_order_and_is_emptied(buyer):
    fill(buyer, {"p#0": 1})
    cart = fill(buyer, {"p#0": 1, "p#1": 1, "p#2": 1})
    cart.press("Update quantities", **{"quantity-1": 3, "quantity-2": 0}).press("Place order")
    assert [order.quantities for order in orders.of("U1")] == [{"p#0": 2, "p#1": 3}]
    assert "Your cart is empty" in buyer.open("/cart/").text


def test_lines_can_be_changed_and_removed(stranger):
    cart = fill(stranger, {"p#0": 1, "p#1": 1})
    cart.press("Update quantities", **{"quantity-1": 4}).press("Remove")
    assert held(stranger) == [4]
    assert stranger.open("/cart/").press("Update quantities", **{"quantity-0": "x"}).status == 400


def test_a_conflict_lists_every_line_at_fault_and_one_click_takes_the_rest(buyer):
    cart = fill(buyer, {"p#0": 1, "p#1": 4, "p#2": 1, "p#3": 1, "p#4": 1})
    place_order("U2", [Want("p#1", 1), Want("p#4", 1)])
    products.update(products.get("p#2"), price=Decimal(6))
    products.delete(products.get("p#3"))
    conflict = cart.press("Place order")
    assert conflict.status == 409
    assert [item.get_text() for item in conflict.html.select("[role=alert] li")] == [
        "Product 1: only 3 left, and you asked for 4.",
        "The price of Product 2 changed from $5.00 to $6.00.",
        "Product 3 is no longer in the catalogue.",
        "Product 4 is sold out.",
    ]
    assert held(buyer) == [1, 4, 1, 1, 1]
    conflict.press("Order what is available")
    (order,) = orders.of("U1")
    assert (order.quantities, order.total) == ({"p#0": 1, "p#1": 3, "p#2": 1}, Decimal("89.49"))
    assert "Product 4 is sold out" in buyer.open("/cart/").text


def test_the_cart_survives_signing_in(stranger):
    open_account("abel", "his password", user_id="U1")
    sign_in = fill(stranger, {"p#0": 2}).press("Sign in to place the order", **{"quantity-0": 3})
    sign_in.press("Sign in", username="abel", password="his password").press("Place order")
    assert products.get("p#0").quantity == 7


def test_an_old_checkout_sent_again_leaves_a_new_cart_alone(buyer):
    old = fill(buyer, {"p#0": 1})
    old.press("Place order")
    fill(buyer, {"p#0": 5})
    assert "already placed" in old.press("Place order").text
    assert held(buyer) == [5]


def test_a_full_cart_says_so(buyer):
    for number in range(90):
        put_own_row("PRODUCT", str(number), price=1, quantity=1)
    session = buyer.client.session
    session.update({f"cart:{number}": 1 for number in range(90)})
    session.save()
    assert "The cart is full" in fill(buyer, {"p#0": 1}).text
    assert "at most 1,000,000" in fill(buyer, {"0": 1_000_000}).text
    assert "$90.00" in buyer.open("/cart/").press("Place order").text


def test_what_another_tab_added_stays_in_the_cart(buyer):
    shown = fill(buyer, {"p#0": 1})
    fill(buyer, {"p#0": 3})
    shown.press("Place order")
    assert held(buyer) == [3]


def test_putting_a_bad_quantity_right_does_what_was_first_asked(buyer):
    cart = fill(buyer, {"p#0": "x"}).press("Add to cart", quantity=2)
    refused = cart.press("Update quantities", **{"quantity-0": -1})
    refused.press("Update quantities", **{"quantity-0": 3})
    assert (held(buyer), len(orders.of("U1").page())) == ([3], 0)


def test_a_price_rise_is_named_until_the_line_is_ordered(stranger):
    open_account("abel", "his password", user_id="U1")
    fill(stranger, {"p#0": 1})
    products.update(products.get("p#0"), price=Decimal(12))
    pages = [stranger.open("/cart/"), stranger.open("/cart/"), fill(stranger, {"p#0": 1})]
    pages.append(pages[-1].press("Update quantities", **{"quantity-0": 3}))
    sign_in = pages[-1].press("Sign in to place the order")
    pages.append(sign_in.press("Sign in", username="abel", password="his password"))
    pages.append(pages[-1].press("Place order", **{"quantity-0": 4}))
    assert ["from $9.99 to $12.00" in page.text for page in pages] == [True] * 6
    assert "$48.00" in pages[-1].press("Place order").text
    assert "$9.99" not in fill(stranger, {"p#0": 1}).text


def test_a_removed_line_forgets_its_old_price(buyer):
    fill(buyer, {"p#0": 1})
    products.update(products.get("p#0"), price=Decimal(12))
    buyer.open("/cart/").press("Remove")
    assert "$9.99" not in fill(buyer, {"p#0": 1}).text


def test_a_rise_between_the_product_s_page_and_adding_it_is_named(buyer):
    page = buyer.open("/products/p%230/")
    products.update(products.get("p#0"), price=Decimal(12))
    assert "from $9.99 to $12.00" in page.press("Add to cart").text


def test_a_changed_quantity_shows_its_total_before_anything_is_charged(buyer):
    review = fill(buyer, {"p#0": 1}).press("Place order", **{"quantity-0": 9})
    assert (total(review), list(orders.of("U1")), held(buyer)) == ("$89.91", [], [9])
    review = review.press("Place order", **{"quantity-0": 8})
    assert (total(review), list(orders.of("U1"))) == ("$79.92", [])
    review.press("Place order")
    assert ([order.total for order in orders.of("U1")], held(buyer)) == ([Decimal("79.92")], [])


def test_a_new_total_is_for_no_more_than_there_is(buyer):
    review = fill(buyer, {"p#0": 1}).press("Place order", **{"quantity-0": 12})
    assert (review.status, "only 10 left" in review.text, total(review)) == (409, True, "$99.90")


def test_the_total_leaves_out_what_cannot_be_ordered(buyer):
    fill(buyer, {"p#0": 1, "p#1": 6, "p#2": 1, "p#4": 1})
    place_order("U2", [Want("p#4", 1)])
    products.update(products.get("p#2"), archived=True)
    cart = buyer.open("/cart/")
    assert (total(cart), "$98.00 for 4" in cart.text) == ("$107.99", True)
    assert total(cart.press("Place order").press("Order what is available")) == "$107.99"


def test_remove_keeps_the_quantities_typed_on_other_lines(stranger):
    cart = fill(stranger, {"p#0": 1, "p#1": 1, "p#2": 1})
    cart = cart.press("Remove", **{"quantity-0": "", "quantity-1": 3, "quantity-2": "x"})
    assert (held(stranger), "no whole number was left as it was" in cart.text) == ([3, 1], True)


def test_a_line_can_be_removed_without_the_cart_s_form(buyer):
    _, data = fill(buyer, {"p#0": 1, "p#1": 2}).form("Remove")
    buyer.post("/cart/p%230/remove/", {"csrfmiddlewaretoken": data["csrfmiddlewaretoken"]})
    assert held(buyer) == [2]


def test_strangers_at_one_address_can_start_only_so_many_carts(shop, buyer, monkeypatch):
    monkeypatch.setattr(shoppers, "NEW_CARTS_AT_ADDRESS", 3)
    # So that the throttle's quarter of an hour does not end half-way.
    now = time.time()
    monkeypatch.setattr("time.time", lambda: now)

    def sessions():
        return sum(row["PK"]["S"].startswith("WEB_SESSION#") for row in all_rows())

    before, strangers = sessions(), [Visitor() for _ in range(8)]
    forms = [(each, each.open("/products/p%230/").form("Add to cart")) for each in strangers]
    answers = at_once(*(partial(each.client.post, *form) for each, form in forms))
    statuses = [answer.status_code for answer in answers]
    assert (sorted(statuses), sessions() - before) == ([302] * 3 + [429] * 5, 3)
    shopper = strangers[statuses.index(302)]
    elsewhere = Visitor(REMOTE_ADDR="127.0.0.2")
    assert [fill(each, {"p#1": 1}).status for each in (shopper, buyer, elsewhere)] == [200] * 3


def test_a_stranger_s_cart_that_expired_is_put_back_from_its_page(stranger):
    cart = fill(stranger, {"p#0": 1, "p#1": 1})
    stranger.client.session.delete()
    cart.press("Update quantities", **{"quantity-1": 3})
    assert held(stranger) == [1, 3]


def test_units_that_came_back_since_the_cart_was_shown_are_not_ordered_unseen(buyer):
    fill(buyer, {"p#1": 4})
    rival = place_order("U2", [Want("p#1", 3)]).order
    cart = buyer.open("/cart/")
    cancel_order(rival, by="nestor")
    review = cart.press("Place order")
    assert (total(cart), review.status, list(orders.of("U1"))) == ("$24.50", 409, [])
    assert total(review) == total(review.press("Order what is available")) == "$98.00"


def test_a_free_line_that_was_not_included_is_not_ordered_unseen(buyer):
    products.update(products.get("p#4"), price=Decimal(0))
    fill(buyer, {"p#0": 1, "p#4": 1})
    rival = place_order("U2", [Want("p#4", 1)]).order
    cart = buyer.open("/cart/")
    cancel_order(rival, by="nestor")
    assert "Product 4: 1 can be ordered now" in cart.press("Place order").text
    assert list(orders.of("U1")) == []


def test_a_product_that_is_gone_keeps_its_name_in_the_cart(buyer):
    fill(buyer, {"p#3": 1})
    products.delete(products.get("p#3"))
    assert "Product 3 is no longer in the catalogue" in buyer.open("/cart/").text


def test_every_line_names_its_variant(buyer, staff, postbox):
    add_product(
        Product(id="s", name="Men's tee", variant="S", price=Decimal(9), quantity=2), by="x"
    )
    change_shop(orders_email="shop@example.com")
    cart = fill(buyer, {"s": 1})
    order = cart.press("Place order")
    slip = staff.open(order.url).follow("Packing slip")
    texts = [cart.text, order.text, slip.text, postbox.deliver()[0].get_content()]
    assert ["Men's tee (S)" in text for text in texts] == [True] * 4
