"""Units that come back after shipping."""

import pytest

from catalog import stock
from catalog.models import products
from orders.operations import return_units, ship_order
from tests.support.stock import buy, levels, move

pytestmark = pytest.mark.usefixtures("shop", "few_lanes")


@pytest.fixture
def shipped(shop):
    return ship_order(buy("p#0", 4), by="test")


def test_they_fill_a_shortfall_before_any_goes_on_sale(shipped):
    buy("p#0", 6)
    move("p#0", "counted", 4)
    return_units(shipped, {"p#0": 3}, by="test", restock=True)
    assert levels("p#0") == (7, 6, 1, 0)


def test_they_sell_in_a_drop_that_began_since_and_outlast_it(shipped):
    stock.start_drop(products.get("p#0"))
    return_units(shipped, {"p#0": 3}, by="test", restock=True)
    buy("p#0", 8)
    assert (levels("p#0"), products.get("p#0").levels.sold_in_drop) == ((9, 8, 1, 0), 8)
    stock.end_drop(products.get("p#0"))
    assert levels("p#0") == (9, 8, 1, 0)
