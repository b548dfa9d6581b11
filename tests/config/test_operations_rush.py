"""200 buyers over real HTTP, on two servers that share one table, for 50 units."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest

from accounts.operations import open_account
from catalog.models import Product, products
from catalog.operations import add_product
from orders.audit import audit_stock
from tablestock.table.schema.tables import create_table
from tablestock.table.settings import TableSettings
from tablestock.table.transport.connection import current_table, using
from tests.support.deployments import form_at, http_client, on_endpoint
from tests.support.engines import point_at, serve_ministack

pytestmark = pytest.mark.slow

BUYERS, STOCK = 200, 50


@pytest.fixture(params=["embedded", "ministack"])
def deployment(request, manage, monkeypatch):
    if request.param == "embedded":
        yield manage
        return
    with serve_ministack() as url, using(TableSettings("aws")):
        point_at(url, monkeypatch)
        create_table(current_table())
        yield on_endpoint(manage, url)


def test_two_servers_sell_exactly_the_stock_and_tell_the_rest_it_sold_out(deployment):
    add_product(Product(id="hot", name="Hot", price=Decimal(5), quantity=STOCK), by="test")
    clients = [http_client(open_account(f"buyer{n}", None)) for n in range(BUYERS)]
    barrier = threading.Barrier(BUYERS, timeout=120)

    def buy(client, server):
        with client:
            path, data = form_at(client, f"{server.url}/products/hot/", "quantity")
            barrier.wait()
            reply = client.post(server.url + path, data, timeout=120)
        if reply.status_code == 200 and "Your order is placed" in reply.text:
            return "placed"
        sold_out = reply.status_code == 409 and "Hot is sold out" in reply.text
        return "sold out" if sold_out else reply.status_code

    with (
        deployment.serve("--workers", 2) as first,
        deployment.serve("--workers", 2) as second,
        ThreadPoolExecutor(BUYERS) as pool,
    ):
        results = list(pool.map(buy, clients, [first, second] * (BUYERS // 2)))
        logs = first.output + second.output

    assert Counter(results) == {"placed": 50, "sold out": 150}
    assert "ERROR" not in logs
    audit = audit_stock()
    assert (audit.orders, audit.mismatches, products.get("hot").quantity) == (STOCK, [], 0)
