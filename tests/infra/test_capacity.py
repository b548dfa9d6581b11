"""The capacity figures in docs/backend/aws.md, measured again."""

from collections import Counter
from decimal import Decimal
from functools import partial

import pytest

from catalog import stock
from catalog.models import Product, products
from catalog.operations import add_product
from catalog.samples import populate
from catalog.shop import shop_settings
from mail.models import WAITING, Mail, mails
from mail.sending import send_due
from orders.operations import place_order
from orders.wants import Want
from tests.support import faults, journeys, walking
from tests.support.commands import ROOT
from tests.support.faulty_wire import faulty_table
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
def wire(tmp_path):
    with faulty_table(tmp_path) as wire:
        populate()
        shop_settings()
        yield wire


def measure(wire, label, action, *args):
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

    with wire.inject(faults.always(metered)) as calls:
        result = action(*args)
    assert getattr(result, "status_code", 200) < 400
    figures = [units[kind, part] for kind in ("read", "write") for part in ("table", "index")]
    return " | ".join([f"| {label}", str(len(calls)), *(f"{n:g}" for n in figures)]) + " |"


def assert_documented(lines):
    manual = (ROOT / "docs/backend/aws.md").read_text().splitlines()
    stale = [line for line in lines if line not in manual]
    assert not stale, "\n".join(["docs/backend/aws.md should have:", *stale])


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


def test_figures_for_indexes_drops_and_mail_are_current(wire, postbox):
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
    mail = Mail(parent_id="U1", state=WAITING, to="abel@example.com")
    mails.create(mail)
    lines.append(measure(wire, "A sender's look that finds one mail, and sends it", send_due))
    lines.append(measure(wire, "A sender's look that finds none", send_due))
    assert_documented(lines)
