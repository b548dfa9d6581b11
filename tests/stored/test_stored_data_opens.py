"""One small shop in each released format. These files are never made again, only added to."""

import shutil
from pathlib import Path

import pytest

from orders.audit import audit_stock
from orders.operations import place_order
from orders.wants import Want
from tests.support.visitors import Visitor

HERE = Path(__file__).parent


@pytest.mark.parametrize("name", ["format-1.sqlite3", "layout-1.jsonl"])
def test_a_stored_shop_opens_whole_and_goes_on_working(table, manage, name):
    if name.endswith(".jsonl"):
        manage.json("import_items", HERE / name)
    else:
        table.settings.data_dir.mkdir(exist_ok=True)
        shutil.copy(HERE / name, table.settings.file)
    abel = Visitor()
    abel.open("/accounts/login/").press("Sign in", username="abel", password="a stored password")
    assert "Abel Lead" in abel.open("/projects/P1/").text
    assert abel.open("/projects/P1/delete/").press("Delete").status == 409
    assert "Delivery" in abel.open("/products/p%235/stock/").text
    assert place_order("U2", [Want("p#2", 1)], reference="10248").order.status == "shipped"
    waiting = abel.open("/orders/WAITING/")
    assert "$44.48" in waiting.follow("Cancel order").press("Cancel order").text
    audit = audit_stock()
    assert (audit.units, audit.orders, audit.mismatches, audit.unaudited) == (29, 1, [], [])
