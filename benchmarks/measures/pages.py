"""Each page in a large shop against the same page in a small one."""

import json
import random
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from unittest.mock import patch

from ulid import ULID

from benchmarks.support import bulk, shop
from benchmarks.support.results import Result, check, ratio
from benchmarks.support.timing import interleave, timed
from catalog.models import Membership, memberships
from catalog.samples import populate
from orders.models import STATUSES, Order
from orders.operations import place_order
from orders.wants import Want
from tablestock.sheets.spool import batches
from tablestock.table import connection
from tablestock.table.connection import Table
from tablestock.table.entity import INDEX, Item, key_item
from tablestock.table.keys import ChildKey

# {product} and {order} are drawn anew for each request, so that the whole file is in play.
BUYER_PAGES = (
    "/",
    "/products/",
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


class _Shop:
    """`size` products and as many orders. One buyer has them all, which is the worst case."""

    def __init__(self, table: Table, size: int) -> None:
        self._size, self._random = size, random.Random(0)
        # Not `using`, which would open the table anew for each request.
        self._in_use = patch.object(connection, "_table", table)
        with self._in_use:
            _fill(table, size)
            buyer, staff = shop.signed_in_client(), shop.signed_in_client(staff=True)
            buyer.post("/cart/add/", shop.order_form(buyer, "tea"))
        self._clients = dict.fromkeys(BUYER_PAGES, buyer) | dict.fromkeys(STAFF_PAGES, staff)

    def view(self, page: str) -> float:
        number = self._random.randrange(self._size)
        url = page.format(product=bulk.product_id(number), order=_order_id(number))
        with self._in_use:
            seconds, response = timed(lambda: self._clients[page].get(url, follow=True))
        check(f"Status of {url}", response.status_code, 200)
        check(f"Sent to sign in from {url}", b'name="password"' in response.content, False)
        return seconds


def _fill(table: Table, size: int) -> None:
    populate()
    memberships.create(Membership(parent_id="U1", id="P1", role="Lead"))
    shop.add_buyer()
    product = shop.stock_product("tea")
    order = place_order(shop.BUYER, [Want("tea", 1)]).order
    before = bulk.item_count(table.client, table.name)
    _write(table, bulk.product_copies(bulk.stored_item(product), range(size)))
    _write(table, _order_copies(bulk.stored_item(order), size))
    check("Items added", bulk.item_count(table.client, table.name) - before, 2 * size)


def _write(table: Table, items: Iterator[Item]) -> None:
    """Straight to the engine, which is quicker, since filling is not what is measured."""
    assert table.engine
    for batch in batches(items, bulk.MAX_BATCH_WRITES):
        request = {"RequestItems": {table.name: [{"PutRequest": {"Item": i}} for i in batch]}}
        table.engine.handle("BatchWriteItem", json.dumps(request).encode())


def _order_id(number: int) -> str:
    return str(ULID.from_int(number))


def _order_copies(item: Item, count: int) -> Iterator[Item]:
    assert isinstance(Order.key, ChildKey)
    for number in range(count):
        id, status = _order_id(number), STATUSES[number % len(STATUSES)]
        texts = {"ID": id, "status": status, INDEX: Order.key.group_key(status, id)}
        own = {name: {"S": text} for name, text in texts.items()}
        yield item | key_item(Order.key.address(shop.BUYER, id)) | own
