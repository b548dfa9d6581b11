from decimal import Decimal

import pytest

from catalog.models import Product, products
from catalog.money import money, rounded
from catalog.samples import populate
from tablestock import Invalid


@pytest.mark.parametrize(
    ("code", "amount", "written", "charged"),
    [
        ("USD", "1200.005", "$1,200.01", "1200.01"),
        ("USD", "-0.00", "$0.00", "-0.00"),
        ("USD", "1e30", f"${10**30:,}.00", f"{10**30}.00"),
        ("EUR", "-3.3000000000000003", "-€3.30", "-3.30"),
        ("JPY", "1200.5", "¥1,201", "1201"),
        ("KWD", "1.2345", "KWD1.235", "1.235"),
    ],
)
def test_money_is_written_and_rounded_as_its_currency_is(settings, code, amount, written, charged):
    settings.TABLESTOCK_CURRENCY = code
    assert (money(Decimal(amount)), str(rounded(Decimal(amount)))) == (written, charged)


@pytest.mark.parametrize(
    ("code", "finest", "finer"),
    [("JPY", "1200", "1200.5"), ("USD", "1.50", "1.505"), ("KWD", "1.505", "1.5055")],
)
def test_a_price_is_held_to_the_smallest_unit(settings, code, finest, finer):
    settings.TABLESTOCK_CURRENCY = code
    products.create(Product(id="x", name="x", price=Decimal(finest)))
    assert str(products.get("x").price) == finest
    with pytest.raises(Invalid, match="decimals"):
        products.merge(products.get("x"), price=Decimal(finer))


def test_the_samples_fit_a_currency_without_decimals(settings):
    settings.TABLESTOCK_CURRENCY = "JPY"
    populate()
    assert money(products.get("p#0").price) == "¥10"


@pytest.mark.parametrize(
    ("code", "typed", "shown"), [("JPY", "1,200", "¥1,200"), ("KWD", "1.250", "KWD1.250")]
)
def test_staff_type_a_price_as_its_currency_writes_it(staff, settings, code, typed, shown):
    settings.TABLESTOCK_CURRENCY = code
    page = staff.open("/products/p%232/edit/").press("Save", price=typed, tax_rate="10")
    assert (page.status, shown in page.text) == (200, True)
    assert page.follow("Edit").form("Save")[1]["tax_rate"] == "10"
