"""Backups that meet a drop, or a table whose stock has moved on."""

from decimal import Decimal

import pytest

from accounts.operations import open_account
from catalog import stock
from catalog.models import products
from catalog.operations import edit_product
from orders.conflicts import OrderConflict
from orders.operations import place_order
from tablestock import current_table
from tests.support.files import refusal
from tests.support.rows import all_rows
from tests.support.stock import add, buy, levels, want

pytestmark = pytest.mark.usefixtures("shop", "few_lanes")


@pytest.fixture
def backup(manage, tmp_path):
    """Of a running drop of 1,000, from which one buyer has taken their limit of 2."""
    stock.start_drop(add("tee", 1000), limit=2)
    buy("tee", 2)
    manage.json("export_items", tmp_path / "backup.jsonl")
    return tmp_path / "backup.jsonl"


def empty_the_table():
    for row in (row for row in all_rows() if row["SK"] != {"S": "COMPLETE"}):
        key = {name: row[name] for name in ("PK", "SK")}
        current_table().call("DeleteItem", TableName=current_table().name, Key=key)


def test_a_backup_holds_a_running_drop(manage, backup):
    empty_the_table()
    manage.json("import_items", backup)
    assert (levels("tee"), stock.allowance(products.get("tee"), "U1")) == ((1000, 2, 998, 0), 0)


def test_the_restored_lanes_of_a_drop_that_has_ended_sell_nothing(manage, backup):
    old_form = [want("tee")]
    stock.end_drop(products.get("tee"))
    manage.json("import_items", backup, "--overwrite")
    place_order("U2", old_form)
    assert levels("tee") == (1000, 3, 997, 0)


def test_a_restored_price_reaches_the_lanes(manage, backup):
    edit_product(products.get("tee"), price=Decimal(1))
    old_form = [want("tee")]
    manage.json("import_items", backup, "--overwrite")
    with pytest.raises(OrderConflict, match=r"from \$1.00 to \$2.00"):
        place_order("U2", old_form)


def test_an_order_is_not_restored_beside_stock_that_never_gave_its_units(backup):
    empty_the_table()
    add("tee", 5)
    for flags in ([], ["--overwrite"]):
        assert "The table is in use" in refusal("import_items", backup, *flags)


def test_a_later_backup_is_not_laid_over_an_earlier_one(manage, backup, tmp_path):
    buy("p#0", 1)
    manage.json("export_items", tmp_path / "later.jsonl")
    empty_the_table()
    manage.json("import_items", backup)
    assert "The table is in use" in refusal("import_items", tmp_path / "later.jsonl", "--overwrite")


def test_a_shop_that_has_only_an_account_is_not_in_use(manage, backup):
    empty_the_table()
    open_account("first", None, staff=True)
    manage.json("import_items", backup)
    assert levels("tee") == (1000, 2, 998, 0)
