from datetime import UTC, datetime
from decimal import Decimal

import pytest
from pynamodb.attributes import ListAttribute, MapAttribute, UnicodeAttribute

from catalog.models import Movement, Product, products
from tablestock import Entity, Independents, Invalid, Text, independent
from tablestock.table.schema.entities import entity_types
from tests.support.rows import put_own_row, stored


@pytest.mark.parametrize(
    ("entity_type", "values", "cause"),
    [
        (Product, {"name": ""}, "cannot be empty"),
        (Product, {"name": "x" * 251}, "at most 250"),
        (Product, {"name": "\ud800"}, "not valid Unicode"),
        (Product, {"quantity": True}, "takes int"),
        (Product, {"quantity": -1}, "at least 0"),
        (Product, {"quantity": 10**10}, "at most"),
        (Product, {"price": Decimal("NaN")}, "is a number"),
        (Product, {"price": Decimal("1.005")}, "at most 2 decimals"),
        (Product, {"archived": "no"}, "takes bool"),
        (Movement, {"kind": "stolen"}, "is one of"),
        (Movement, {"at": datetime(2030, 1, 1)}, "time zone"),
    ],
)
def test_a_value_that_breaks_its_attribute_s_rule_is_refused(entity_type, values, cause):
    with pytest.raises(Invalid, match=cause):
        entity_type(**values)


@pytest.mark.parametrize("choices", ["ab", [("a", "A")]])
def test_choices_that_are_no_list_of_strings_are_refused(choices):
    with pytest.raises(TypeError, match="list of strings"):
        Text(choices=choices)


def test_a_required_attribute_cannot_be_left_out():
    with pytest.raises(Invalid, match="Name cannot be empty"):
        products.create(Product(id="p"))


def test_values_of_other_types_read_as_missing_and_stay_stored():
    put_own_row("PRODUCT", "odd", Name=1984, Description=None, price="cheap", quantity=["many"])
    odd = products.get("odd")
    assert (odd.name, odd.description, odd.price, odd.quantity) == ("1984", "", None, 0)
    products.merge(odd, name="Book")
    assert stored(*odd.row_key)["price"] == "cheap"


def test_clearing_a_value_removes_it():
    product = products.create(Product(id="p", name="P", price=Decimal(1), archived=True))
    cleared = products.update(product, price=None, archived=False)
    assert not {"price", "archived"} & stored(*cleared.row_key).keys()


def test_a_moment_stored_without_a_zone_is_utc():
    assert Movement.at.deserialize("2030-01-01T10:00") == datetime(2030, 1, 1, 10, tzinfo=UTC)


def test_pynamodb_s_own_attributes_are_stored_with_their_defaults():
    class Crate(Entity):
        key = independent("CRATE")
        grade = UnicodeAttribute(default_for_new="B")
        marks = ListAttribute(default=list)
        sizes = MapAttribute(default=dict)

    try:
        crates, first = Independents(Crate), Crate(id="a", sizes={"depth": 3})
        first.marks.append("fragile")
        assert first.sizes.depth == 3
        crates.create(first)
        crates.create(Crate(id="b", grade="A"))
        found = [(crate.grade, crate.marks, crate.sizes.as_dict()) for crate in crates.all()]
    finally:
        entity_types.remove(Crate)
    assert found == [("B", ["fragile"], {"depth": 3}), ("A", [], {})]
