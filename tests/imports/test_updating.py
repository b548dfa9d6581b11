import threading
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest

from catalog.models import Product, movements, products
from catalog.operations import add_product
from orders.audit import audit_stock
from orders.operations import place_order
from orders.wants import Want
from tablestock import Conflict, Unavailable
from tablestock.table.settings import TableSettings
from tablestock.table.transport import rows
from tablestock.table.transport.connection import using
from tablestock.testing import count_calls
from tests.support.files import figures, run, saved


def numbered(count, name="Item", stock=1000):
    return "id,name,price,stock\n" + "".join(f"n{n},{name},2,{stock}\n" for n in range(count))


@pytest.fixture
def before_write(table, monkeypatch):
    """Do something just before the import's nth write."""

    def arrange(action, nth=1):
        call, writes = table.call, []

        def intercept(operation, **params):
            if operation in ("TransactWriteItems", "UpdateItem", "PutItem"):
                writes.append(operation)
                if len(writes) == nth:
                    action()
            return call(operation, **params)

        monkeypatch.setattr(table, "call", intercept)

    return arrange


def test_importing_the_same_list_again_writes_nothing(load):
    load(numbered(3))
    before = list(rows.scan())
    assert load(numbered(3), "--set-stock")["unchanged"] == 3
    assert list(rows.scan()) == before


def test_importing_again_updates_name_and_price_and_leaves_stock_alone(shop, load):
    opened = products.get("p#0")
    done = load("id,name,price,stock\np#0,Zero,7.25,99\n")
    now = products.get("p#0")
    assert (now.name, now.price, now.levels.available) == ("Zero", Decimal("7.25"), 10)
    assert (done["updated"], done["stock_kept"]) == (1, 1)
    with pytest.raises(Conflict):
        products.update(opened, name="From a stale form")


def test_a_blank_cell_erases_nothing(load, catalogue):
    load("id,name,description,price\na,Apple,Crisp,2\n")
    assert load("id,name,description,price\na,,,\n")["unchanged"] == 1
    assert catalogue() == [("a", "Apple", "Crisp", "2.00", 0)]


def test_set_stock_records_a_count(shop, load):
    place_order("U1", [Want("p#0", 3)])
    load("sku,qty\np#0,20\n", "--set-stock")
    assert products.get("p#0").levels.available == 20
    assert ("set", 13) in [(move.kind, move.change) for move in movements.of("p#0")]
    assert audit_stock().mismatches == []


def test_set_stock_without_a_stock_column_is_refused(shop, refused):
    assert "--column stock=" in refused("id,name\np#0,Zero\n", "--set-stock")


@pytest.mark.parametrize(("flags", "left"), [([], 7), (["--set-stock"], 17)])
def test_a_sale_between_reading_and_writing_stays_in_the_books(
    flags, left, shop, load, before_write
):
    before_write(lambda: place_order("U1", [Want("p#0", 3)]))
    assert load("id,name,stock\np#0,Zero,20\n", *flags)["updated"] == 1
    assert (products.get("p#0").name, products.get("p#0").levels.available) == ("Zero", left)
    assert audit_stock().mismatches == []


def test_a_product_that_someone_creates_meanwhile_keeps_its_stock(load, before_write):
    before_write(lambda: add_product(Product(id="n1", name="Theirs", quantity=5), by="admin"))
    done = load(numbered(3))
    assert (done["created"], done["updated"], products.get("n1").levels.available) == (2, 1, 5)


def test_an_interrupted_import_is_finished_by_running_it_again(load, before_write):
    def fail():
        raise Unavailable("down")

    before_write(fail, nth=4)
    with pytest.raises(Exception, match="down"):
        load(numbered(120))
    done, audit = load(numbered(120)), audit_stock()
    assert done["unchanged"] + done["created"] == 120 > done["created"]
    assert (audit.units, audit.mismatches) == (120_000, [])


def test_imports_and_orders_at_the_same_time_lose_no_unit(shop, load):
    load(numbered(60))
    start = threading.Barrier(3)

    def buy():
        start.wait()
        for number in range(30):
            place_order("U1", [Want("n0", 1), Want(f"n{number + 1}", 1)])

    with ThreadPoolExecutor(2) as pool:
        buyers = [pool.submit(buy) for _ in range(2)]
        start.wait()
        for round in range(5):
            assert load(numbered(60, f"Round {round}"))["updated"] == 60
        for buyer in buyers:
            buyer.result()
    assert (products.get("n0").levels.available, audit_stock().mismatches) == (940, [])


def test_products_are_read_and_written_many_at_a_time(load):
    load(numbered(1))
    with count_calls() as usage:
        load(numbered(100))
    written = sum(1 for _ in rows.scan())
    assert usage.calls.count("BatchGetItem") == 1
    assert usage.calls.count("TransactWriteItems") <= written / 80


def test_a_blank_stock_cell_leaves_an_existing_products_stock_alone(shop, load):
    load("sku,price,stock\np#0,3,\np#1,3,9\n", "--set-stock")
    assert [products.get(id).levels.available for id in ("p#0", "p#1")] == [10, 9]


@pytest.mark.parametrize(
    ("header", "flag", "available"),
    [("stock", "--set-stock", 8), ("stock", "--count", 5), ("On hand", "--set-stock", 5)],
)
def test_a_shelf_count_leaves_waiting_units_off_sale(header, flag, available, shop, load):
    place_order("U1", [Want("p#0", 3)])
    done = load(f"sku,price,{header}\np#0,1,8\n", flag)
    assert products.get("p#0").levels.available == available
    assert ["3 waiting units" in text for text in done["warning_messages"]] == [True] * (
        available == 8
    )
    assert audit_stock().mismatches == []


def test_what_is_ignored_for_existing_products_is_said(shop, tmp_path):
    output = run("import_products", saved(tmp_path, "sku,stock,published\np#0,3,no\n"))
    assert "other stock for 1 existing product," in output
    assert "archives no existing product" in output
    assert products.get("p#0").on_sale


def test_imports_and_exports_work_during_a_drop(shop, load, tmp_path):
    run("start_drop", "p#0")
    load("sku,price,stock\np#0,7.00,30\n", "--set-stock")
    assert place_order("U1", [Want("p#0", 2)]).order.total == 14
    run("export_products", tmp_path / "out.csv")
    assert "p#0,Product 0,,7.00,28," in (tmp_path / "out.csv").read_text()
    assert audit_stock().mismatches == []


def test_long_descriptions_do_not_overfill_a_transaction(load):
    lines = "".join(f"n{n},Item,{'🍵' * 20_000}\n" for n in range(50))
    load("id,name,description\n" + lines)
    assert load("id,name,description\n" + lines.replace("🍵", "🫖"))["updated"] == 50


def test_our_own_export_imports_back_unchanged(tmp_path, catalogue):
    for id, name in {"007": "=1+1", "-x": " padded ", "1.0": "NULL", "é/#": "'=a\r\nb"}.items():
        add_product(Product(id=id, name=name, description=name, quantity=2), by="admin")
    texts = {"description": "<b>a</b> &amp;;=1\x1b\n- b", "category": "A > B, C", "sku": "'12"}
    more = {
        "group": "g",
        "variant": "XL",
        "tax_rate": Decimal("8.875"),
        "picture_url": "https://a.example/b,https://c",
    }
    add_product(Product(id="all", name="All", **texts, **more), by="admin")
    add_product(Product(id="old", name="Old", price=Decimal("1234.50"), archived=True), by="admin")
    original, path = catalogue(), tmp_path / "products.csv"
    assert figures("export_products", path) == {"rows": 6}
    assert path.read_bytes().startswith(b"\xef\xbb\xbfid,name,description,price,stock,archived,")
    assert b"007,'=1+1,'=1+1" in path.read_bytes()
    assert figures("import_products", path, "--set-stock")["unchanged"] == 6
    with using(TableSettings(data_dir=tmp_path / "other")):
        figures("import_products", path)
        assert catalogue() == original
        assert products.get("old").archived
        assert all(
            getattr(products.get("all"), name) == (texts | more)[name] for name in texts | more
        )


def test_a_count_below_what_is_waiting_is_named_before_and_after(shop, load, tmp_path):
    place_order("U1", [Want("p#0", 8)])
    count = "id,stock\np#0,2\n"
    preview = run("import_products", saved(tmp_path, count), "--count", "--dry-run")
    assert "on hand 10 to 2, 6 too few for the orders that are waiting" in preview
    (warning,) = load(count, "--count")["warning_messages"]
    assert warning.startswith("For 1 product the count is less than what orders are waiting for.")


@pytest.fixture
def with_skus(load):
    load("id,sku,name,price,stock\njug/Red,J-R,Jug,5,1\nb1,same,Boot,5,1\nb2,same,Clog,5,1\n")


@pytest.mark.parametrize(
    "text", ["SKU,Price\nJ-R,6\n", "SKU,Name,Price\nJ-R,Jug,6\n", "Code,Price\nJ-R,6\n"]
)
def test_a_list_keyed_by_sku_finds_the_product_that_has_it(text, with_skus, load):
    done = load(text)
    assert (done["created"], done["updated"], products.get("jug/Red").price) == (0, 1, 6)


def test_a_sku_beats_another_product_s_id_in_a_column_of_skus(with_skus, load):
    load("id,sku,name,price\nJ-R,other,Jar,1\n")
    load("SKU,Price\nJ-R,6\n")
    assert [products.get(id).price for id in ("jug/Red", "J-R")] == [6, 1]


def test_a_sku_that_is_shared_or_names_a_product_twice_is_an_error(with_skus, refused):
    assert "“b1” and “b2” both have the SKU “same”" in refused("SKU,Price\nsame,6\n")
    assert "“jug/Red”, as in row 2" in refused("Code,Price\njug/Red,6\nJ-R,7\n")


def test_our_own_download_given_back_as_a_count_changes_nothing(shop, load, tmp_path):
    load("id,name,price,stock\nprint,Print,9,unlimited\n")
    place_order("U1", [Want("p#0", 3), Want("print", 2)])
    run("export_products", path := tmp_path / "products.csv")
    lines = path.read_text("utf-8-sig").splitlines()
    assert [line.split(",")[-2:] for line in (lines[0], lines[1], lines[-1])] == [
        ["on_hand", "counted"],
        ["10", "yes"],
        ["", "no"],
    ]
    assert figures("import_products", path, "--count")["updated"] == 0
    assert products.get("p#0").levels.available == 7


def test_counting_stops_and_starts_only_when_the_list_says_so_and_may_set_stock(shop, load):
    def after(text, *flags):
        load(f"id,stock,counted\np#0,{text}\n", *flags)
        return products.get("p#0").counted

    assert after(",no")
    assert not after(",no", "--set-stock")
    assert not after("0,", "--count")
    assert after("4,yes", "--count")
    assert (products.get("p#0").available, audit_stock().mismatches) == (4, [])


@pytest.mark.parametrize("few_groups", [0, 100])
def test_a_list_gives_no_variant_a_label_that_a_stored_one_keeps(
    load, refused, monkeypatch, few_groups
):
    monkeypatch.setattr("imports.queries._FEW_GROUPS", few_groups)
    header = "id,name,variant group,variant\n"
    load(f"{header}A,Tee,tee,XL\nB,Tee,tee,S\n")
    twin = f"{header}C,Tee,tee,x l\nD,Tee,tee,M\n"
    assert "“A” already has this label" in refused(twin)
    assert [load(twin, "--skip-invalid")[key] for key in ("created", "skipped")] == [1, 1]
    load(f"{header}A,Tee,tee,S\nB,Tee,tee,XL\n")
    assert [(it.id, it.variant) for it in products.all()] == [("A", "S"), ("B", "XL"), ("D", "M")]
