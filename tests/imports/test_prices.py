from decimal import Decimal

import pytest
from django.core.exceptions import ValidationError

from catalog.models import products
from catalog.prices import PriceField

WRITTEN = [
    "1234.5",
    "1.234,50",
    "$1,234.50",
    "US$ 1234.5",
    "1 234,50 $",
    "USD 1234,5",
    "＄１２３４．５",
]


@pytest.mark.parametrize("typed", WRITTEN)
def test_the_price_field_takes_what_the_importer_does(typed, load):
    load(f"id;name;price\na;A;{typed}\n")
    assert PriceField().clean(typed) == products.get("a").price == Decimal("1234.50")


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("1,234", "two ways"),
        ("12 zł", "not in the shop’s currency"),
        ("-$3", "from 0"),
        ("($3)", "from 0"),
        ("0.125", "more decimals than the 2 of USD"),
        ("50¢", "not a number"),
    ],
)
def test_the_price_field_guesses_nothing(typed, cause):
    with pytest.raises(ValidationError, match=cause):
        PriceField().clean(typed)


def test_a_blank_price_is_none_and_the_same_price_is_no_change():
    field = PriceField(required=False)
    assert field.clean(" ") is None
    assert not field.has_changed(Decimal("2.50"), "2,5")


@pytest.mark.parametrize(
    ("currency", "typed", "price"),
    [("JPY", "¥1,200", "1200"), ("CLP", "12.500", "12500"), ("KWD", "1.250", "1.25")],
)
def test_the_currency_settles_a_mark_before_three_digits(currency, typed, price, load, settings):
    settings.TABLESTOCK_CURRENCY = currency
    load(f"id;name;price\na;A;{typed}\n")
    assert PriceField().clean(typed) == products.get("a").price == Decimal(price)


def test_a_list_s_tax_rates_are_read_once_their_column_is_named(load, refused):
    rows, named = (
        "sku,name,price,stock,VAT rate\nA,Book,9,1,5%\nB,Bread,2,1,0\n",
        "tax_rate=VAT rate",
    )
    (warning,) = load(rows)["warning_messages"]
    assert "--column tax_rate=" in warning
    assert [it.tax_rate for it in products.all()] == [None, None]
    assert load(rows, "--column", named)["warning_messages"] == []
    assert [it.tax_rate for it in products.all()] == [5, 0]
    assert "could be 20% or 0.2%" in refused(f"{rows}C,Cup,4,1,0.2\n", "--column", named)
