"""Two members of staff on one product's stock page, with JavaScript off."""

import pytest

from catalog.models import products
from tests.support.browser import press, text

pytestmark = pytest.mark.slow


def test_a_stale_page_neither_opens_a_scheduled_drop_nor_restarts_an_ended_one(visit):
    first, second = (visit(name, "/products/p%230/stock/") for name in ("admin", "boss"))
    first.get_by_label("Opens at").fill("2999-01-02T10:00")
    first.get_by_label("Limit for each buyer").fill("2")
    press(first, "Start a drop")
    assert (press(second, "Start a drop"), "at most 2" in text(second)) == (409, True)
    drop = products.get("p#0").drop
    assert (drop.is_open, drop.limit) == (False, 2)
    press(first, "End the drop")
    assert (press(second, "Save the drop"), "ended the drop" in text(second)) == (409, True)
    assert products.get("p#0").drop is None
