import itertools
import json
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from accounts.operations import open_account
from catalog.models import products
from orders.audit import audit_stock
from orders.models import orders
from orders.operations import cancel_order, place_order
from orders.wants import Want
from tablestock import Conflict, current_table
from tablestock.backup.backups import export_items
from tablestock.table.schema.entities import is_derived
from tablestock.table.schema.tables import Address
from tablestock.table.settings import TableSettings
from tablestock.table.transport import rows
from tablestock.table.transport.connection import using
from tests.support.engines import point_at, serve_ministack
from tests.support.files import figures, refusal, run, saved
from tests.support.visitors import Visitor

NUMBERS = st.builds(
    lambda digits, exponent: Decimal(f"{digits}E{exponent}"),
    st.integers(-(10**38) + 1, 10**38 - 1),
    st.integers(-100, 80),
)
VALUES = st.recursive(
    st.one_of(
        st.text().map(lambda text: {"S": text}),
        NUMBERS.map(lambda number: {"N": str(number)}),
        st.binary().map(lambda raw: {"B": raw}),
        st.booleans().map(lambda flag: {"BOOL": flag}),
        st.just({"NULL": True}),
        st.sets(st.text(), min_size=1).map(lambda texts: {"SS": sorted(texts)}),
        st.sets(NUMBERS, min_size=1).map(lambda numbers: {"NS": sorted(map(str, numbers))}),
        st.sets(st.binary(), min_size=1).map(lambda raws: {"BS": sorted(raws)}),
    ),
    lambda inner: (
        st.lists(inner, max_size=3).map(lambda members: {"L": members})
        | st.dictionaries(st.sampled_from(["M", "S", "L"]) | st.text(), inner, max_size=3).map(
            lambda members: {"M": members}
        )
    ),
    max_leaves=8,
)
KEYS = st.text(min_size=1, max_size=20).map(lambda text: {"S": text})
NAMES = st.sampled_from(["Item", "Items", "version", "DeleteRequest"]) | st.text(min_size=1)
ITEMS = st.builds(
    lambda rest, pk, sk: rest | {"PK": pk, "SK": sk},
    st.dictionaries(NAMES.filter(lambda name: name != "GSI1"), VALUES, max_size=5),
    KEYS,
    KEYS,
)
_folders = itertools.count()


def another_table(tmp_path):
    return using(TableSettings(data_dir=tmp_path / f"table-{next(_folders)}"))


def originals():
    return [item for item in rows.scan() if not is_derived(item)]


@pytest.fixture
def backup(shop, tmp_path):
    run("export_items", tmp_path / "backup")
    return tmp_path / "backup"


# Each example builds two tables, so shrinking a failure would take minutes.
@settings(max_examples=12, phases=[Phase.generate])
@given(st.lists(ITEMS, min_size=5, max_size=10))
def test_any_items_survive_export_and_import(tmp_path, items):
    with another_table(tmp_path) as table:
        for item in items:
            table.call("PutItem", TableName=table.name, Item=item)
        original = originals()
        run("export_items", tmp_path / "backup")
    with another_table(tmp_path):
        assert figures("import_items", tmp_path / "backup")["items"] == len(original)
        assert originals() == original


def test_large_items_are_spread_over_transactions(tmp_path):
    big = [{"PK": {"S": "a"}, "SK": {"S": str(n)}, "x": {"S": "x" * 400_000}} for n in range(12)]
    assert figures("import_items", saved(tmp_path, json.dumps(big)))["created"] == 12


def test_a_backup_has_accounts_but_no_sessions(buyer, tmp_path):
    kinds = [item["PK"]["S"].partition("#")[0] for item in originals()]
    sessions = kinds.count("WEB_SESSION")
    assert sessions > 0
    assert figures("export_items", tmp_path / "backup")["items"] == len(kinds) - sessions
    text = (tmp_path / "backup").read_text()
    assert "abel" in text
    assert "SESSION" not in text


def test_a_backup_is_one_moment_even_while_orders_flow(shop, table, tmp_path):
    for number in range(4):  # enough that the scan takes several pages
        item = {"PK": {"S": f"Q{number}"}, "SK": {"S": "x"}, "x": {"S": "x" * 390_000}}
        table.call("PutItem", TableName=table.name, Item=item)

    def order_between_rows(items, label):
        with ThreadPoolExecutor(1) as other_thread:
            for number, item in enumerate(items):
                if number < 5:
                    other_thread.submit(place_order, "U1", [Want("p#0", 1)]).result()
                yield item

    export_items(tmp_path / "backup", order_between_rows)
    assert audit_stock().orders == 5
    with another_table(tmp_path):
        run("import_items", tmp_path / "backup")
        assert (audit_stock().orders, audit_stock().mismatches) == (0, [])


def test_a_dry_run_counts_and_writes_nothing(backup, tmp_path):
    with another_table(tmp_path):
        assert figures("import_items", backup, "--dry-run")["created"] > 10
        assert current_table().is_empty()


def test_a_differing_row_is_not_replaced_without_overwrite(backup):
    products.delete(products.get("p#5"))
    products.update(products.get("p#0"), name="Renamed")
    message = refusal("import_items", backup)
    assert '"PRODUCT#p#0" / "METADATA#p#0" differs in "Name"' in message
    assert "--overwrite" in message


def test_overwrite_restores_a_name_but_not_sold_stock_and_moves_the_version_on(backup):
    place_order("U1", [Want("p#0", 3)])
    opened = products.update(products.get("p#0"), name="Renamed")
    done = figures("import_items", backup, "--overwrite")
    now = products.get("p#0")
    assert (now.name, now.quantity, now.version) == ("Product 0", 7, opened.version + 1)
    assert (done["replaced"], done["kept"]["quantity"]) == (1, 1)
    assert audit_stock().mismatches == []
    with pytest.raises(Conflict):
        products.update(opened, name="From a stale form")
    assert figures("import_items", backup, "--overwrite")["replaced"] == 0


def test_overwrite_does_not_give_stock_to_a_row_that_has_none(backup, table):
    bare = {"PK": {"S": "PRODUCT#p#0"}, "SK": {"S": "METADATA#p#0"}}
    table.call("PutItem", TableName=table.name, Item=bare)
    run("import_items", backup, "--overwrite")
    assert (products.get("p#0").name, products.get("p#0").quantity) == ("Product 0", 0)


def test_overwrite_does_not_reopen_a_cancelled_order(shop, tmp_path):
    order = place_order("U1", [Want("p#0", 3)]).order
    run("export_items", tmp_path / "backup")
    cancel_order(orders.get("U1", order.id), by="admin")
    run("import_items", tmp_path / "backup", "--overwrite")
    assert [found.status for found in orders.in_group("cancelled")] == ["cancelled"]
    assert list(orders.in_group("placed")) == []


def test_overwrite_never_lowers_the_version_of_an_unknown_row(tmp_path):
    for version, text in ((5, "new"), (2, "old")):
        item = {
            "PK": {"S": "a"},
            "SK": {"S": "a"},
            "version": {"N": str(version)},
            "x": {"S": text},
        }
        run("import_items", saved(tmp_path, json.dumps([item])), "--overwrite")
    assert rows.get(Address("a", "a")) == item | {"version": {"N": "6"}}


def test_a_sale_between_reading_and_overwriting_is_not_undone(backup, table, monkeypatch):
    products.update(products.get("p#0"), name="Renamed")
    call = table.call

    def sell_first(operation, **params):
        if operation == "TransactWriteItems":
            monkeypatch.setattr(table, "call", call)
            place_order("U1", [Want("p#0", 3)])
        return call(operation, **params)

    monkeypatch.setattr(table, "call", sell_first)
    run("import_items", backup, "--overwrite")
    assert (products.get("p#0").name, products.get("p#0").quantity) == ("Product 0", 7)


def test_adding_to_a_table_in_use_warns_about_its_stock(shop, tmp_path):
    path = saved(tmp_path, "PK,SK\na,b\n")
    assert "check_stock" in figures("import_items", path)["warning_messages"][0]


@pytest.mark.slow
def test_a_shop_moves_to_another_engine_with_its_books_and_accounts(shop, tmp_path, monkeypatch):
    open_account("abel", "a long pass phrase", user_id="U1")
    order = place_order("U1", [Want("p#0", 3), Want("p#1", 1)]).order
    books = run("check_stock")
    run("export_items", tmp_path / "backup")
    with serve_ministack() as url:
        point_at(url, monkeypatch)
        with using(TableSettings(backend="aws", data_dir=tmp_path / "unused")):
            run("create_table")
            run("import_items", tmp_path / "backup")
            assert run("check_stock") == books
            visitor = Visitor()
            visitor.open("/accounts/login/").press(
                "Sign in", username="abel", password="a long pass phrase"
            )
            assert "Product 1" in visitor.open(f"/orders/{order.id}/").text
