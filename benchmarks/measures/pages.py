"""Each page in a large shop against the same page in a small one."""

import random
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from unittest.mock import patch

from benchmarks.support import bulk, catalogue, shop
from benchmarks.support.results import Result, check, ratio
from benchmarks.support.timing import interleave, timed
from catalog.models import Membership, memberships
from catalog.operations import arrange
from catalog.samples import populate
from orders.operations import place_order
from orders.wants import Want
from tablestock.table.batching import batches
from tablestock.table.transport import connection
from tablestock.table.transport.connection import Connection

# {product}, its {name} and {order} are drawn anew for each request, so that the whole file is in
# play. One word of {name} is in every name.
BUYER_PAGES = (
    "/",
    "/?sort=-price",
    f"/?category={catalogue.CATEGORY}&sort=newest",
    "/?q={name}",
    f"/?q={catalogue.COMMON_WORD}",
    "/?q=no+such+thing",
    "/products/",
    "/products/?q={name}",
    f"/products/?q={catalogue.COMMON_WORD}",
    "/products/?q={product}&jump=1",
    "/products/?q=no+such+thing",
    "/products/{product}/",
    "/users/",
    "/users/U1/",
    "/users/U1/games/",
    "/projects/",
    "/projects/P1/",
    "/cart/",
    "/orders/",
    "/orders/{order}/",
)
STAFF_PAGES = (
    "/products/{product}/edit/",
    "/products/{product}/delete/",
    "/products/{product}/stock/",
    f"/users/{shop.BUYER}/",
    "/queue/",
    "/queue/shipped/",
    "/orders/{order}/?as=staff",
    "/table/?index=PRODUCT",
    f"/table/?pk=USER%23{shop.BUYER}",
)


def measure(
    folder: Path, rounds: int = 7, views: int = 5, small: int = 1_000, large: int = 100_000
) -> Iterator[Result]:
    with shop.table_in(folder / "small") as first, shop.table_in(folder / "large") as second:
        shops = [_Shop(first, small), _Shop(second, large)]
        for page in (*BUYER_PAGES, *STAFF_PAGES):
            sides = interleave(rounds * views, *(partial(each.view, page) for each in shops))
            few, many = ([median(times) for times in batches(side, views)] for side in sides)
            subject = (
                f"{page}, {median(many) * 1000:.1f} ms at {large:,} "
                f"to {median(few) * 1000:.1f} ms at {small:,}"
            )
            yield ratio(subject, many, few, at_most=1.3)


def million(folder: Path) -> Iterator[Result]:
    return measure(folder, large=1_000_000)


class _Shop:
    """`size` products and as many orders. One buyer has them all, which is the worst case."""

    def __init__(self, table: Connection, size: int) -> None:
        self._size, self._random = size, random.Random(0)
        # Not `using`, which would open the table anew for each request.
        self._in_use = patch.object(connection, "_in_use", table)
        with self._in_use:
            _fill(size)
            buyer, staff = shop.signed_in_client(), shop.signed_in_client(staff=True)
            buyer.post("/cart/add/", shop.order_form(buyer, "tea"))
        self._clients = dict.fromkeys(BUYER_PAGES, buyer) | dict.fromkeys(STAFF_PAGES, staff)

    def view(self, page: str) -> float:
        number = self._random.randrange(self._size)
        product, name = bulk.product_id(number), catalogue.product_name(number)
        url = page.format(product=product, name=name, order=catalogue.order_id(number))
        with self._in_use:
            seconds, response = timed(lambda: self._clients[page].get(url, follow=True))
        check(f"Status of {url}", response.status_code, 200)
        check(f"Sent to sign in from {url}", b'name="password"' in response.content, False)
        if "{name}" in page:
            check(f"Found by {url}", f"/products/{product}/" in response.text, True)
        return seconds


def _fill(size: int) -> None:
    populate()
    memberships.create(Membership(parent_id="U1", id="P1", role="Lead"))
    shop.add_buyer()
    product = shop.stock_product("tea")
    order = place_order(shop.BUYER, [Want("tea", 1)]).order
    catalogue.add_products(product, size)
    catalogue.add_orders(order, size)
    arrange(categories=[catalogue.CATEGORY])
