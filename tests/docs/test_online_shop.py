"""examples/online_shop.py answers each of AWS's access patterns in one call, with no Scan."""

from datetime import UTC, datetime
from decimal import Decimal

import pytest

from tablestock import Entity, as_json, from_json, repository_for, scan, transaction
from tablestock.testing import count_calls
from tests.inspecting.support import SHOP, fill, published, running, stored
from tests.support.commands import ROOT


def at(hour, minute=0):
    return datetime(2020, 6, 21, hour, minute, tzinfo=UTC)


@pytest.fixture
def example():
    with running((ROOT / "examples/online_shop.py").read_text()) as example:
        yield example


def answer(example, pattern, arguments):
    with count_calls() as usage:
        found = getattr(example, pattern)(*arguments)
        found = [found] if isinstance(found, Entity) else list(found)
    assert usage.calls in (["GetItem"], ["Query"])
    return " ".join(it["Type"] if isinstance(it, dict) else it.row_key.sk for it in found)


# Each pattern's arguments, and the sort keys of its answer.
PUBLISHED = {
    "customer": (["23456"], "c#23456"),
    "product": (["99887"], "p#99887"),
    "warehouse": (["12376"], "w#12376"),
    "inventory_of_product": (["99887"], "w#12345 w#12376"),
    "whole_order": (
        ["12345"],
        "c#12345 i#55443 p#12345 p#99887 sh#88899 sh#98765 shp#12345 shp#54321 shp#55555",
    ),
    "products_of_order": (["12345"], "p#12345 p#99887"),
    "invoices_of_order": (["12345"], "i#55443"),
    "shipments_of_order": (["12345"], "sh#88899 sh#98765"),
    "orders_of_product": (["99887", at(0), at(23)], "p#99887"),
    "invoice": (["55443"], "i#55443"),
    "payments_of_invoice": (["55443"], "GiftCard MasterCard"),
    "whole_shipment": (["98765"], "shp#55555 shp#12345 sh#98765"),
    "shipments_of_warehouse": (["12345"], "sh#98765"),
    "inventory_of_warehouse": (["12345"], "w#12345 w#12345"),
    "invoices_of_customer": (["12345", at(0), at(23)], "i#55443"),
    "products_of_customer": (["12345", at(19, 19), at(23)], "p#99887"),
}
OWN = {
    "customer": (["ann"], "c#ann"),
    "product": (["mug"], "p#mug"),
    "warehouse": (["east"], "w#east"),
    "inventory_of_product": (["mug"], "w#east w#west"),
    "whole_order": (["1"], "c#ann i#1 p#mug sh#1 shp#1"),
    "products_of_order": (["2"], "p#mug"),
    "invoices_of_order": (["2"], "i#2"),
    "shipments_of_order": (["2"], "sh#2"),
    "orders_of_product": (["mug", at(2), at(3)], "p#mug p#mug"),
    "invoice": (["3"], "i#3"),
    "payments_of_invoice": (["3"], "Card3"),
    "whole_shipment": (["2"], "shp#2 sh#2"),
    "shipments_of_warehouse": (["east"], "sh#1 sh#2 sh#3"),
    "inventory_of_warehouse": (["west"], "w#west"),
    "invoices_of_customer": (["ann", at(0), at(2)], "i#1 i#2"),
    "products_of_customer": (["ann", at(3), at(9)], "p#mug"),
}


def trade(it):
    with transaction() as writes:
        writes.create(it.Customer(customer="ann", name="Ann"))
        writes.create(it.Product(product="mug", price=Decimal("4.50")))
        for place in ("east", "west"):
            writes.create(it.Warehouse(warehouse=place))
            writes.create(it.WarehouseItem(product="mug", warehouse=place, quantity=3))
        for id in "123":
            order, when = {"order": id, "customer": "ann"}, at(int(id))
            paid = {"Payments": [{"Type": f"Card{id}"}]}
            writes.create(it.Order(**order, placed=when))
            writes.create(it.OrderItem(**order, product="mug", placed=when, quantity=1))
            writes.create(it.Invoice(**order, invoice=id, issued=when, detail=paid))
            writes.create(it.Shipment(order=id, shipment=id, warehouse="east"))
            writes.create(it.ShipmentItem(order=id, item=id, shipment=id, product="mug"))


def test_all_16_patterns_are_answered_from_the_published_rows(example):
    fill(published(SHOP))
    found = {name: answer(example, name, asked) for name, (asked, _) in PUBLISHED.items()}
    assert found == {name: keys for name, (_, keys) in PUBLISHED.items()}
    assert len(found) == 16


def test_all_16_patterns_are_answered_from_rows_that_the_example_wrote(example):
    trade(example)
    found = {name: answer(example, name, OWN[name][0]) for name in PUBLISHED}
    assert found == {name: keys for name, (_, keys) in OWN.items()}


def test_values_in_text_and_in_index_keys_are_read_with_their_types(example):
    fill(published(SHOP))
    item = example.items.get("12345", "99887")
    assert (item.customer, item.placed, item.price, item.quantity) == ("12345", at(19, 20), 40, 5)


def test_new_item_is_the_row_that_the_design_has_for_it(example):
    values = {"customer": "ann", "placed": at(9), "price": Decimal(40), "quantity": 5}
    example.items.create(example.OrderItem(order="1", product="mug", **values))
    texts = {"PK": "o#1", "SK": "p#mug", "EntityType": "orderItem", "Price": "40", "Quantity": "5"}
    texts |= {"GSI1-PK": "p#mug", "GSI1-SK": "2020-06-21T09:00:00"}
    texts |= {"GSI2-PK": "c#ann", "GSI2-SK": "2020-06-21T09:00:00"}
    assert stored("OnlineShop") == [{name: ("S", text) for name, text in texts.items()}]


def test_each_published_row_is_the_same_when_made_again_from_its_json(example):
    before = stored(fill(published(SHOP)))
    entities = [entity for kind in example.shop.entity_types for entity in scan(kind)]
    for entity in entities:
        repository_for(type(entity)).delete(entity)
        repository_for(type(entity)).create(from_json(type(entity), as_json(entity)))
    assert len(entities) == 19
    assert stored("OnlineShop") == before
