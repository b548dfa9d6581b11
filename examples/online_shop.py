"""AWS's online-shop design as it is, with its 16 access patterns. Each is one call for a page.

The table is AnOnlineShop_14.json in aws-samples/amazon-dynamodb-design-patterns. To try it:

    python manage.py import_items AnOnlineShop_14.json --as-table
"""

from datetime import datetime
from typing import Any

from tablestock import Amount, Email, Entity, Integer, Listing, Map, Rows, Table, Text, Timestamp

TIME = "%Y-%m-%dT%H:%M:%S"

shop = Table(
    "OnlineShop",
    pk="PK",
    sk="SK",
    indexes={"GSI1": ("GSI1-PK", "GSI1-SK"), "GSI2": ("GSI2-PK", "GSI2-SK")},
)


class Customer(Entity):
    key = shop.keyed(pk="c#{customer}", sk="c#{customer}", where={"EntityType": "customer"})

    customer: Text = Text()
    name: Text = Text("Name")
    email: Email = Email("Email")


class Product(Entity):
    key = shop.keyed(pk="p#{product}", sk="p#{product}", where={"EntityType": "product"})

    product: Text = Text()
    detail: Map = Map("Detail")
    price: Amount = Amount("Price", stored_as="S", minimum=0)


class Warehouse(Entity):
    key = shop.keyed(pk="w#{warehouse}", sk="w#{warehouse}", where={"EntityType": "warehouse"})

    warehouse: Text = Text()
    address: Map = Map("Address")


class WarehouseItem(Entity):
    key = shop.keyed(pk="p#{product}", sk="w#{warehouse}", where={"EntityType": "warehouseItem"})

    product: Text = Text()
    warehouse: Text = Text()
    quantity: Integer = Integer("Quantity", stored_as="S", minimum=0)

    by_warehouse = shop.index("GSI2", pk="w#{warehouse}", sk="p#{product}")


class Order(Entity):
    key = shop.keyed(pk="o#{order}", sk="c#{customer}", where={"EntityType": "order"})

    order: Text = Text()
    customer: Text = Text()
    placed: Timestamp = Timestamp("Date", format=TIME)


class OrderItem(Entity):
    key = shop.keyed(pk="o#{order}", sk="p#{product}", where={"EntityType": "orderItem"})

    order: Text = Text()
    product: Text = Text()
    # Only the keys of the indexes hold these two.
    customer: Text = Text()
    placed: Timestamp = Timestamp(format=TIME)
    price: Amount = Amount("Price", stored_as="S", minimum=0)
    quantity: Integer = Integer("Quantity", stored_as="S", minimum=1)

    by_product = shop.index("GSI1", pk="p#{product}", sk="{placed}")
    by_customer = shop.index("GSI2", pk="c#{customer}", sk="{placed}")


class Invoice(Entity):
    key = shop.keyed(pk="o#{order}", sk="i#{invoice}", where={"EntityType": "invoice"})

    order: Text = Text()
    invoice: Text = Text()
    customer: Text = Text()
    issued: Timestamp = Timestamp("Date", format=TIME)
    amount: Amount = Amount("Amount", stored_as="S", minimum=0)
    detail: Map = Map("Detail")

    by_id = shop.index("GSI1", pk="i#{invoice}", sk="i#{invoice}")
    by_customer = shop.index("GSI2", pk="c#{customer}", sk="{issued}")


class Shipment(Entity):
    key = shop.keyed(pk="o#{order}", sk="sh#{shipment}", where={"EntityType": "shipment"})

    order: Text = Text()
    shipment: Text = Text()
    warehouse: Text = Text()
    address: Map = Map("Address")
    service: Text = Text("Type")
    sent: Timestamp = Timestamp("Date", format=TIME)

    by_id = shop.index("GSI1", pk="sh#{shipment}", sk="sh#{shipment}")
    by_warehouse = shop.index("GSI2", pk="w#{warehouse}", sk="sh#{shipment}")


class ShipmentItem(Entity):
    key = shop.keyed(pk="o#{order}", sk="shp#{item}", where={"EntityType": "shipmentItem"})

    order: Text = Text()
    item: Text = Text()
    shipment: Text = Text()
    product: Text = Text()
    quantity: Integer = Integer("Quantity", stored_as="S", minimum=1)

    by_shipment = shop.index("GSI1", pk="sh#{shipment}", sk="p#{product}")


customers, products, warehouses = Rows(Customer), Rows(Product), Rows(Warehouse)
inventory, orders, items = Rows(WarehouseItem), Rows(Order), Rows(OrderItem)
invoices, shipments, shipment_items = Rows(Invoice), Rows(Shipment), Rows(ShipmentItem)

# By the table's own key
customer, product, warehouse = customers.get, products.get, warehouses.get
inventory_of_product, whole_order = inventory.of, orders.partition
products_of_order, invoices_of_order, shipments_of_order = items.of, invoices.of, shipments.of


# Through GSI1
def orders_of_product(id: str, start: datetime, end: datetime) -> Listing[OrderItem]:
    return items.through(OrderItem.by_product, id).between(start, end)


def invoice(id: str) -> Invoice | None:
    return invoices.through(Invoice.by_id, id).first()


def payments_of_invoice(id: str) -> list[dict[str, Any]]:
    found = invoice(id)
    return list(found.detail.get("Payments", [])) if found else []


def whole_shipment(id: str) -> Listing[Entity]:
    """Its items, and then the shipment itself."""
    return shipments.partition(id, through=Shipment.by_id)


# Through GSI2
def shipments_of_warehouse(id: str) -> Listing[Shipment]:
    return shipments.through(Shipment.by_warehouse, id)


def inventory_of_warehouse(id: str) -> Listing[WarehouseItem]:
    return inventory.through(WarehouseItem.by_warehouse, id)


def invoices_of_customer(id: str, start: datetime, end: datetime) -> Listing[Invoice]:
    return invoices.through(Invoice.by_customer, id).between(start, end)


def products_of_customer(id: str, start: datetime, end: datetime) -> Listing[OrderItem]:
    return items.through(OrderItem.by_customer, id).between(start, end)
