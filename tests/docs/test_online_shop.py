"""examples/online_shop.py answers each access pattern, in at most 3 calls and with no Scan."""

import ast
import runpy
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

import tablestock
from tablestock import Entity, transaction
from tablestock.table.schema.entities import entity_types
from tablestock.testing import count_calls
from tests.support.commands import ROOT

EXAMPLE = ROOT / "examples/online_shop.py"
JUNE = (datetime(2030, 6, 1, tzinfo=UTC), datetime(2030, 6, 30, tzinfo=UTC))

PATTERNS = [
    ("customer", ["ann"], ["ann"]),
    ("product", ["mug"], ["mug"]),
    ("warehouse", ["east"], ["east"]),
    ("invoice", ["i2"], ["o2/i2"]),
    ("shipment", ["s3"], ["o3/s3"]),
    ("inventory_of_product", ["mug"], ["mug/east", "mug/west"]),
    ("inventory_of_warehouse", ["west"], ["mug/west", "pot/west"]),
    ("whole_order", ["o2"], ["o2", "o2/i2", "o2/mug", "o2/pot", "o2/p2a", "o2/p2b", "o2/s2"]),
    ("products_of_order", ["o2"], ["o2/mug", "o2/pot"]),
    ("invoices_of_order", ["o2"], ["o2/i2"]),
    ("shipments_of_order", ["o2"], ["o2/s2"]),
    ("payments_of_invoice", ["i2"], ["o2/p2a", "o2/p2b"]),
    ("shipments_of_warehouse", ["east"], ["o1/s1", "o3/s3"]),
    ("orders_of_product", ["mug", *JUNE], ["o3/mug", "o2/mug"]),
    ("invoices_of_customer", ["ann", *JUNE], ["o2/i2"]),
    ("products_of_customer", ["ann", *JUNE], ["o2/mug", "o2/pot"]),
]


@pytest.fixture(scope="module")
def example():
    # It is a site of its own, whose entities must not meet the shop's.
    before = list(entity_types)
    entity_types.clear()
    yield SimpleNamespace(**runpy.run_path(str(EXAMPLE)))
    entity_types[:] = before


def fill(shop):
    with transaction() as writes:
        for id in ("ann", "bob"):
            writes.create(shop.Customer(id=id, name=id, email=f"{id}@example.com"))
        for id in ("mug", "pot"):
            writes.create(shop.Product(id=id, name=id))
        for id in ("east", "west"):
            writes.create(shop.Warehouse(id=id))
        for product, warehouse in [("mug", "east"), ("mug", "west"), ("pot", "west")]:
            writes.create(shop.Inventory(parent_id=product, id=warehouse, quantity=5))
    for n, customer, day, products, warehouse in [
        (1, "ann", (5, 31), ["mug"], "east"),
        (2, "ann", (6, 20), ["mug", "pot"], "west"),
        (3, "bob", (6, 2), ["mug"], "east"),
        (4, "ann", (7, 1), ["mug"], "west"),
    ]:
        at, order = datetime(2030, *day, tzinfo=UTC), {"parent_id": f"o{n}"}
        with transaction() as writes:
            writes.create(shop.Order(id=f"o{n}", customer=customer))
            for id in products:
                writes.create(
                    shop.OrderItem(**order, id=id, quantity=1, customer=customer, placed=at)
                )
            writes.create(shop.Invoice(**order, id=f"i{n}", customer=customer, issued=at))
            writes.create(shop.Shipment(**order, id=f"s{n}", warehouse=warehouse))
            for part in "ab":
                writes.create(shop.Payment(**order, id=f"p{n}{part}", invoice=f"i{n}", amount=1))


def entities_in(answer):
    return [answer] if isinstance(answer, Entity) else [e for it in answer for e in entities_in(it)]


def test_each_of_the_16_patterns_is_answered_in_at_most_3_calls_with_no_scan(example):
    assert len({name for name, *_ in PATTERNS}) == 16
    fill(example)
    for name, arguments, expected in PATTERNS:
        with count_calls() as usage:
            found = entities_in(getattr(example, name)(*arguments))
        assert ["/".join(entity.ids) for entity in found] == expected, name
        assert (len(usage.calls) <= 3, "Scan" in usage.calls) == (True, False), name


def test_it_is_under_150_lines_on_the_public_api_alone():
    source = EXAMPLE.read_text()
    nodes = ast.walk(ast.parse(source))
    imports = [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
    assert [node.module for node in imports] == ["datetime", "tablestock"]
    assert {alias.name for alias in imports[1].names} <= set(tablestock.__all__)
    assert len(source.splitlines()) < 150
