"""A scratch shop: its table, its buyer, and the check of what was sold."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path

from django.test import Client

from accounts.models import SignedIn
from accounts.operations import open_account
from benchmarks.support.results import check
from catalog.models import Product, User, products, users
from catalog.operations import add_product
from orders.models import orders
from tablestock.table.settings import TableSettings
from tablestock.table.transport.connection import Connection, using

BUYER = "buyer"
STOCK = 1_000_000


@contextmanager
def table_in(folder: Path) -> Iterator[Connection]:
    with using(TableSettings(data_dir=folder)) as table:
        table.create()
        yield table


def add_buyer(id: str = BUYER) -> None:
    users.create(User(id=id, name=id))


def stock_product(id: str) -> Product:
    product = Product(
        id=id, name=f"Tea {id}", description="Loose leaf.", price=Decimal("9.99"), quantity=STOCK
    )
    add_product(product, by="benchmark")
    return products.get(id)


def signed_in_client(*, staff: bool = False) -> Client:
    """For the buyer, or for a new member of staff."""
    name = "staff" if staff else BUYER
    account = open_account(name, None, staff=staff, user_id="" if staff else BUYER)
    client = Client(enforce_csrf_checks=True, HTTP_HOST="127.0.0.1")
    client.force_login(SignedIn.of(account))
    return client


def order_form(client: Client, product_id: str) -> dict[str, str]:
    """What a browser would send from the product's page."""
    page = client.get(f"/products/{product_id}/").content.decode()
    return dict(re.findall(r'name="(csrfmiddlewaretoken|offer|quantity)" value="([^"]*)"', page))


def units_ordered(buyer: str = BUYER) -> int:
    return sum(line.quantity for order in orders.of(buyer) for line in order.lines)


def units_gone(product_id: str) -> int:
    return STOCK - products.get(product_id).quantity


def check_sold(product_id: str, units: int, buyer: str = BUYER) -> None:
    check("Units in stored orders", units_ordered(buyer), units)
    check("Units taken from stock", units_gone(product_id), units)
