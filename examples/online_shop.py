"""The 16 access patterns of AWS's online-shop design, on the public API alone.

Each question takes at most 3 calls for a page of answers, and none scans the table.
"""

from datetime import datetime

from tablestock import (
    Amount,
    Children,
    Email,
    Entity,
    Independents,
    Integer,
    Links,
    Listing,
    Reference,
    Text,
    Timestamp,
    child_of,
    independent,
    link,
    sorted_by,
    unique,
)


class Customer(Entity):
    key = independent("CUSTOMER")
    name: Text = Text(required=True)
    email: Email = Email(unique=True)


class Product(Entity):
    key = independent("PRODUCT")
    name: Text = Text(required=True)
    price: Amount = Amount(minimum=0)


class Warehouse(Entity):
    key = independent("WAREHOUSE")
    address: Text = Text()


class Inventory(Entity):
    key = link(Product, Warehouse, "INVENTORY")
    quantity: Integer = Integer(minimum=0)


class Order(Entity):
    key = independent("ORDER")
    customer: Reference = Reference(Customer, required=True)


class OrderItem(Entity):
    key = link(Order, Product, "ITEM")
    quantity: Integer = Integer(minimum=1)
    # Copied from the order, so that each list below is one index.
    customer: Text = Text(required=True)
    placed: Timestamp = Timestamp()

    by_product = sorted_by("placed", within="id")
    by_customer = sorted_by("placed", within="customer")


class Invoice(Entity):
    key = child_of(Order, "INVOICE")
    customer: Text = Text(required=True)
    issued: Timestamp = Timestamp()

    # Finds it without knowing its order.
    one_id = unique("id")
    by_customer = sorted_by("issued", within="customer")


class Payment(Entity):
    key = child_of(Order, "PAYMENT")
    invoice: Text = Text(required=True)
    amount: Amount = Amount(minimum=0)

    by_invoice = sorted_by("id", within="invoice")


class Shipment(Entity):
    key = child_of(Order, "SHIPMENT")
    warehouse: Reference = Reference(Warehouse, required=True)

    one_id = unique("id")


customers, products = Independents(Customer), Independents(Product)
warehouses, orders = Independents(Warehouse), Independents(Order)
inventory, items = Links(Inventory), Links(OrderItem)
invoices, payments, shipments = Children(Invoice), Children(Payment), Children(Shipment)

# By ID
customer, product, warehouse = customers.get, products.get, warehouses.get


def invoice(id: str) -> Invoice:
    return invoices.get_by(id=id)


def shipment(id: str) -> Shipment:
    return shipments.get_by(id=id)


# Of a product, a warehouse, an order or an invoice
inventory_of_product, inventory_of_warehouse = inventory.of, inventory.to
products_of_order, invoices_of_order, shipments_of_order = items.of, invoices.of, shipments.of


def whole_order(id: str) -> tuple[Order, Listing[Entity]]:
    """The order, with its items, invoices, payments and shipments."""
    return orders.get(id), orders.children(id)


def payments_of_invoice(id: str) -> Listing[Payment]:
    return payments.through(Payment.by_invoice, id)


def shipments_of_warehouse(id: str) -> Listing[Shipment]:
    return shipments.through(Shipment.warehouse, id)


# By a range of dates
def orders_of_product(id: str, start: datetime, end: datetime) -> Listing[OrderItem]:
    """Each item's `parent_id` is its order."""
    return items.through(OrderItem.by_product, id).between(start, end)


def invoices_of_customer(id: str, start: datetime, end: datetime) -> Listing[Invoice]:
    return invoices.through(Invoice.by_customer, id).between(start, end)


def products_of_customer(id: str, start: datetime, end: datetime) -> Listing[OrderItem]:
    """Each item's `id` is its product."""
    return items.through(OrderItem.by_customer, id).between(start, end)
