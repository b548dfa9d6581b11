"""The capacity figures in docs/shop/capacity.md, measured again."""

import math
from collections import Counter
from decimal import Decimal
from functools import partial

import pytest

from api.guards import BATCH
from benchmarks.measures.visitors import photograph
from catalog import caches, stock
from catalog.models import Product, products
from catalog.operations import add_product
from catalog.samples import populate
from catalog.shop import shop_settings
from orders.models import Delivery, orders
from orders.operations import place_order
from orders.wants import Want
from storefront.pictures import set_picture
from tablestock.tasks import run_due
from tests.payments.cards import started
from tests.support import faults, journeys, walking
from tests.support.api import caller
from tests.support.commands import ROOT
from tests.support.faulty_wire import faulty_table
from tests.support.stripe import stripe  # noqa: F401
from tests.support.visitors import Visitor

PAGES = {
    "Storefront, a page of cards": "/",
    "Storefront search that finds 10": "/?q=product+p1",
    "Product list, 25 rows": "/products/",
    "Product page": "/products/p%230/",
    "User list": "/users/",
    "User page": "/users/U1/",
    "A user's games": "/users/U1/games/",
    "Project page": "/projects/P1/",
    "`/healthz`": "/healthz",
}
FORMS = {
    "Order one product": journeys.order_the_last_unit,
    "Check out a cart of 2": journeys.check_out,
    "Add to cart": journeys.add_to_cart,
    "Cancel an order of 2 lines": journeys.cancel,
    "Ship an order": journeys.ship,
    "Edit a product": journeys.edit,
    "Create a product with stock": journeys.create_product,
    "Record a stock movement": journeys.receive_stock,
    "Add a member to a project": journeys.add_member,
    "Sign up": journeys.sign_up,
    "Sign in, with a cart": journeys.sign_in_with_a_cart,
}


@pytest.fixture
def wire(tmp_path, monkeypatch):
    # So that no figure depends on how long the test takes. A page is measured as a cache's miss.
    monkeypatch.setattr("catalog.shop.FRESH_FOR", math.inf)
    monkeypatch.setattr("tablestock.table.upgrading.record.SECONDS_ON_AWS", 3600)
    monkeypatch.setattr(caches, "MAX_AGE", 0)
    with faulty_table(tmp_path) as wire:
        populate()
        shop_settings()
        yield wire


def measure(wire, label, action, *args, skip=lambda call: False):
    """A line of the table: calls, then reads and writes on the table and on the index."""
    units = Counter()

    def metered(call):
        status, reply = call.carry_out(ReturnConsumedCapacity="INDEXES")
        kind = "write" if call.operation in faults.WRITES else "read"
        consumed = reply["ConsumedCapacity"]
        for part in consumed if isinstance(consumed, list) else [consumed]:
            units[kind, "table"] += part["Table"]["CapacityUnits"]
            units[kind, "index"] += part["CapacityUnits"] - part["Table"]["CapacityUnits"]
        return status, reply

    with wire.inject(lambda call: None if skip(call) else metered) as calls:
        result = action(*args)
    assert getattr(result, "status_code", 200) < 400
    figures = [units[kind, part] for kind in ("read", "write") for part in ("table", "index")]
    return " | ".join([f"| {label}", str(len(calls)), *(f"{n:g}" for n in figures)]) + " |"


def assert_documented(lines):
    manual = (ROOT / "docs/shop/capacity.md").read_text().splitlines()
    stale = [line for line in lines if line not in manual]
    assert not stale, "\n".join(["docs/shop/capacity.md should have:", *stale])


def test_figures_for_pages_and_large_orders_are_current(wire):
    wants = [Want(f"p{n:02}", 1) for n in range(90)]
    for want in wants:
        product = Product(id=want.product_id, name="Product 00", price=Decimal("9.99"), quantity=9)
        add_product(product, by="test")
    get = Visitor().client.get
    # What a process asks once, and then remembers.
    for url in PAGES.values():
        get(url)
    lines = [measure(wire, label, get, url) for label, url in PAGES.items()]
    for size in (1, 10, 90):
        label = f"`place_order` alone, {size} line{'s' * (size > 1)}"
        lines.append(measure(wire, label, place_order, "U1", wants[:size]))

    people = walking.People()
    order = place_order("U1", wants[:1]).order
    walking.fill_cart(people.buyer)
    for label, visitor, url in [
        ("Product page, signed in", people.buyer, "/products/p%230/"),
        ("Cart of 2, signed in", people.buyer, "/cart/"),
        ("Own orders, 4 of them", people.buyer, "/orders/"),
        ("One order", people.buyer, f"/orders/{order.id}/"),
        ("Stock page", people.staff, "/products/p%230/stock/"),
    ]:
        visitor.client.get(url)
        lines.append(measure(wire, label, visitor.client.get, url))
    assert_documented(lines)


@pytest.mark.slow
def test_figures_for_forms_are_current(wire):
    samples, lines = wire.carry_out("Scan", {"TableName": "tablestock"})[1]["Items"], []
    for label, journey in FORMS.items():
        # The second time, so that what a process asks only once is left out.
        for _ in range(2):
            wire.replace_rows(samples)
            visitor, url, data = next(journey(walking.People()))
            line = measure(wire, label, visitor.client.post, url, data)
        lines.append(line)
    people = walking.People()
    place_order("U1", [Want("p#0", 1)])
    people.staff.client.get("/queue/")
    lines.append(measure(wire, "Order queue, 1 order", people.staff.client.get, "/queue/"))
    assert_documented(lines)


def test_figures_for_indexes_and_drops_are_current(wire):
    def change(**values):
        return partial(products.merge, products.get("mug"), **values)

    mug = Product(id="mug", name="Blue Ceramic Mug", price=Decimal(9), category="Mugs", sku="K17")
    lines = [measure(wire, "Create it: 4 words and 6 sorted lists", products.create, mug)]
    for label, values in {
        "Change its description": {"description": "Holds a pint."},
        "Change its price": {"price": Decimal(8)},
        "Change one word of its name": {"name": "Red Ceramic Mug"},
        "Archive it": {"archived": True},
    }.items():
        lines.append(measure(wire, label, change(**values)))
    add_product(Product(id="gig", name="Gig", price=Decimal(9), quantity=1000), by="test")
    stock.start_drop(products.get("gig"))
    buyer = walking.People().buyer
    buyer.open("/products/gig/").press("Order now")
    order = buyer.open("/products/gig/").form("Order now")
    lines.append(measure(wire, "A drop's page, signed in", buyer.client.get, "/products/gig/"))
    lines.append(measure(wire, "Order one unit of a drop", buyer.client.post, *order))
    assert_documented(lines)


def test_figures_for_pictures_are_current(wire):
    set_picture("p#0", photograph(0))
    get, name = Visitor().client.get, products.get("p#0").picture
    lines = [
        measure(wire, label, get, f"/pictures/p%230/{name}-{size}.webp")
        for label, size in [
            ("A card's picture", "small"),
            ("A picture that the process has", "small"),
        ]
    ]
    # Its exact size depends on the encoder's version.
    *_, reads, _, _, _, _ = lines[0].split("|")
    assert 10 <= float(reads) <= 30
    assert_documented(lines[1:])


def test_figures_for_the_api_are_current(wire):
    api, order = caller("abel", user_id="U1"), {"lines": [{"product": "p#1", "quantity": 1}]}
    api.make("/api/orders/", order, key="first")
    lines = [
        measure(wire, "API: one product", api.get, "/api/products/p%231/"),
        measure(wire, "API: an order", api.post, "/api/orders/", order),
        measure(
            wire,
            "API: the same, with an idempotency key",
            partial(api.post, key="k"),
            "/api/orders/",
            order,
        ),
    ]
    for _ in range(BATCH - 5):
        api.get("/api/products/p%231/")
    label = f"API: one product, as the {BATCH}th request"
    assert_documented([*lines, measure(wire, label, api.get, "/api/products/p%231/")])


def runs(wire, label):
    """Without the looks for work, since a busy runner finds many tasks with one."""
    return measure(wire, label, run_due, skip=lambda call: "IndexName" in call.request)


def test_figures_for_mail_are_current(wire, postbox):
    delivery = Delivery("Abel", "York", email="abel@example.com")
    place = partial(place_order, "U1", [Want("p#1", 1)], delivery=delivery)
    place()
    run_due()
    lines = [
        measure(wire, "`place_order` with mail on", place),
        runs(wire, "Its tasks: write the mail, and send it"),
    ]
    assert len(postbox.received) == 2
    assert_documented(lines)


def test_figures_for_cards_are_current(wire, stripe):  # noqa: F811
    started({"p#1": 1})
    run_due()
    lines = [measure(wire, "Place an order, and open Stripe's page", started, {"p#1": 1})]
    lines.append(runs(wire, "Its tasks: set the expiry"))
    order, url = started({"p#1": 1})
    stripe.pay(url)
    lines.append(measure(wire, "The webhook that it is paid", stripe.deliver))
    assert orders.get(*order.ids).payment == "paid"
    assert_documented(lines)
