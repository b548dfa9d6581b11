"""How many calls each page makes one after another, which is what a visitor waits for on AWS."""

from collections.abc import Iterator
from pathlib import Path

from django.test import Client

from benchmarks.support import shop
from benchmarks.support.results import Result, check
from benchmarks.support.rounds import calls_in_a_row
from catalog import stock
from catalog.caches import JUST_WROTE
from catalog.models import products
from orders.models import Delivery, Order
from orders.operations import place_order, ship_order
from orders.wants import Want
from storefront.demo import open_demo_shop

BUYER_PAGES = (
    "/",
    "/?category=Kitchen&sort=-price",
    "/categories/",
    "/products/",
    "/products/teapot/",
    "/products/shirt-m/",
    "/products/drop/",
    "/products/mug-green/",
    "/cart/",
    "{checkout}",
    "/orders/",
    "/orders/{order.id}/",
    "/orders/{order.id}/receipt/",
    "/accounts/",
)
STAFF_PAGES = (
    "/",
    "/products/",
    "/products/shirt-m/",
    "/products/shirt-m/edit/",
    "/products/shirt-m/variants/",
    "/products/tea/stock/",
    "/products/drop/stock/",
    "/users/",
    f"/users/{shop.BUYER}/",
    "/projects/P1/",
    f"/orders/{{order.id}}/?buyer={shop.BUYER}",
    "/queue/",
    "/queue/unpaid/",
    "/queue/shipped/",
    f"/queue/?customer={shop.BUYER}",
    "/settings/",
    "/tasks/",
)
BUYER_SEARCHES = ("/?q=striped+shirt", "/?q=mug", "/?q=no+such+thing", "/products/?q=tea")
STAFF_SEARCHES = (
    "/products/?q=tea",
    "/users/?q=buyer",
    "/queue/?q={order.number}",
    "/queue/?q=buyer",
    "/queue/?q=york",
    "/queue/?q=zoe@example.com",
    "/queue/?q={order.placed_at:%Y-%m-%d}",
    "/reports/",
    "/reports/stock/",
)


def measure(folder: Path, orders: int = 60) -> Iterator[Result]:
    with shop.table_in(folder):
        order = _fill(orders)
        buyer, staff = shop.signed_in_client(), shop.signed_in_client(staff=True)
        form = shop.order_form(buyer, "tea")
        checkout = buyer.post("/checkout/", form)["Location"]
        for id in ("tea", "shirt-m", "drop"):
            buyer.post("/cart/add/", shop.order_form(buyer, id))
        # So that no cache answers.
        buyer.cookies[JUST_WROTE] = "1"
        for subject, client, pages, most in [
            ("A buyer's pages", buyer, BUYER_PAGES, 4),
            ("Staff's pages and the desk", staff, STAFF_PAGES, 4),
            ("A buyer's searches", buyer, BUYER_SEARCHES, 6),
            ("Staff's searches and reports", staff, STAFF_SEARCHES, 6),
        ]:
            counts = {it: _count(client, it.format(order=order, checkout=checkout)) for it in pages}
            worst = max(counts.values())
            yield Result(subject, str(worst), f"at most {most}", worst <= most)
            for count in sorted(set(counts.values())):
                yield Result(f"  {count}", " ".join(it for it in pages if counts[it] == count))


def _fill(orders: int) -> Order:
    """The demo, with a drop by itself and one among variants. Half of the orders are shipped."""
    open_demo_shop()
    shop.add_buyer()
    shop.stock_product("tea")
    stock.start_drop(shop.stock_product("drop"), limit=2)
    stock.start_drop(products.get("mug-green"), limit=2)
    delivery = Delivery("Zoë", "1 Mill Lane, York", email="zoe@example.com")
    for number in range(orders):
        order = place_order(shop.BUYER, [Want("tea", 1)], delivery=delivery).order
        if number % 2 == 0:
            ship_order(order, by="benchmark")
    return order


def _count(client: Client, url: str) -> int:
    """The least of three, which leaves out what a process reads only every few seconds."""
    counts = []
    for _ in range(3):
        with calls_in_a_row() as count:
            status = client.get(url).status_code
        check(f"Status of {url}", status, 200)
        counts.append(count.longest)
    return int(min(counts))
