"""One month's orders, as the report, the export and the audit each add them up."""

import csv
from decimal import Decimal

import pytest

from catalog.models import DeliveryOption, Product
from catalog.operations import add_product
from catalog.shop import change_shop
from orders import operations
from orders.audit import audit_stock
from orders.models import Delivery, orders
from orders.wants import Want


def month(included=False):
    """Mugs at 10.00 and 20% tax, books at 7.00 and 5%, and delivery at 4.00 and 20%."""
    change_shop(
        pay_by_transfer=True,
        transfer_instructions="IBAN",
        tax_rate=Decimal(20),
        prices_include_tax=included,
        delivery_options=(DeliveryOption("Post", Decimal(4), None, False),),
    )
    add_product(Product(id="mug", name="Mug", sku="M-1", price=Decimal(10), quantity=9), by="a")
    book = Product(id="book", name="Book", price=Decimal(7), tax_rate=Decimal(5), quantity=9)
    add_product(book, by="a")

    def place(**units):
        wants = [Want(id, count) for id, count in units.items()]
        details = {"choices": operations.Choices(), "delivery": Delivery("Zoë", "1 Mill Lane")}
        return operations.place_order("U1", wants, **details).order

    sent = operations.ship_order(operations.mark_paid(place(mug=3, book=1), by="a"), by="a")
    sent = operations.return_units(sent, {"mug": 1}, by="a", restock=True)
    operations.cancel_order(operations.mark_paid(place(mug=1), by="a"), by="a")
    return sent, place(book=2)


def table(page, selector):
    found = page.html.select(f"{selector} tbody tr")
    return [[cell.get_text() for cell in row.select("td")] for row in found]


def exported(staff):
    text = staff.client.get("/queue/-/export/").getvalue().decode("utf-8-sig")
    return list(csv.DictReader(text.splitlines()))


def test_the_report_shows_goods_delivery_tax_refunds_and_what_is_due(staff):
    month()
    page = staff.open("/reports/")
    assert [it.get_text() for it in page.html.select(".totals dd")] == ["$55.65", "2", "5"]
    assert dict(table(page, "#revenue")) == {
        "Goods": "$41.00",
        "Delivery": "$8.00",
        "Tax added to prices": "$6.65",
    }
    assert table(page, "#taxes") == [["5%", "$21.00", "$1.05"], ["20%", "$28.00", "$5.60"]]
    assert dict(table(page, "#payments")) == {
        "Paid": "$64.95",
        "Less refunds": "$28.80",
        "Still due": "$19.50",
    }


@pytest.mark.parametrize("included", [False, True])
def test_the_export_and_the_audit_agree_with_the_report(included, staff, manage):
    month(included)
    rows, audit = exported(staff), manage.json("check_stock")
    sums = {
        name: str(sum(Decimal(row[name]) for row in rows))
        for name in ("revenue", "delivery", "paid", "refunded", "due")
    }
    sums["tax"] = str(sum(Decimal(row["tax"]) + Decimal(row["delivery_tax"]) for row in rows))
    assert sums == {name: audit[name] for name in sums}
    report = staff.open("/reports/").text
    assert all(f"${amount}" in report for amount in sums.values())


def test_the_export_names_the_customer_the_sku_and_the_days(staff):
    sent, _ = month()
    row = next(row for row in exported(staff) if (row["order"], row["product"]) == (sent.id, "mug"))
    day = str(sent.shipped_at.date())
    names = ("customer", "address", "sku", "payment", "returned", "shipped_on")
    assert [row[name] for name in names] == ["Zoë", "1 Mill Lane", "M-1", "part refunded", "1", day]
    assert row["paid_on"] == str(sent.paid_at.date())


@pytest.mark.parametrize(
    ("changed", "cause"),
    [
        (lambda it: {"refunds": (), "payment": "paid"}, "payments less its refunds"),
        (lambda it: {"payment": "due"}, "payment state"),
        (lambda it: {"stored_bill": it.bill._replace(total=Decimal(1))}, "its bill"),
        (lambda it: {"returns": (it.returns[0]._replace(units=(4, 0)),)}, "more units came back"),
        (lambda it: {"returns": (it.returns[0]._replace(units=(2, 0)),)}, "another amount"),
    ],
)
def test_the_audit_names_an_order_whose_money_does_not_add_up(changed, cause, shop, manage):
    sent, _ = month()
    orders.update(orders.get(*sent.ids), **changed(sent))
    done = manage("check_stock")
    assert (done.returncode, sent.id in done.stdout, cause in done.stdout) == (1, True, True)


def test_orders_in_an_earlier_currency_are_not_added_to_today_s(staff, settings):
    month()
    settings.TABLESTOCK_CURRENCY = "JPY"
    assert "none of these figures: 3 orders" in staff.open("/reports/").text
    assert (audit_stock().revenue, exported(staff)[0]["currency"]) == (0, "USD")
