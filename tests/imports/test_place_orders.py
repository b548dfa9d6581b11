import csv
import json
import os
import subprocess
import time

import pytest
from django.core.management import CommandError

from catalog.models import products
from orders.audit import audit_stock
from orders.models import orders
from orders.operations import cancel_order
from tablestock.table.transport import rows
from tests.support.files import figures, refusal, run, saved, shared

HEAD = "order,product,quantity\n"
pytestmark = pytest.mark.usefixtures("shop")


@pytest.fixture
def command(tmp_path):
    return lambda text, user="U1": ("place_orders", saved(tmp_path, text), "--user", user)


def counts(done):
    return done["placed"], done["refused"], done["already_placed"]


def test_orders_are_placed_in_file_order_and_each_refusal_has_its_reason(command):
    output = run(*command(HEAD + "9,p#4,1\n1,p#0,1\n1,p#4,1\n2,ghost,1\n3,p#1,5\n"))
    assert "Refused 1: Product 4 is sold out." in output
    assert "Refused 2: “ghost” is not in the catalogue." in output
    assert "Refused 3: Product 1: only 4 left" in output
    assert "1 placed, 3 refused" in output
    assert products.get("p#0").levels.available == 10


def test_lines_of_one_order_belong_together_wherever_they_stand(command):
    text = "Order No;SKU;Qty;Price\n1;p#0;2,0;0\n2;p#1;1;0\n１;p#0;1;0\n".encode("utf-16")
    done = figures(*command(text))
    assert [order.quantities for order in orders.of("U1")] == [{"p#0": 3}, {"p#1": 1}]
    assert done["revenue"] == str(3 * products.get("p#0").price + products.get("p#1").price)


def test_running_a_file_again_places_nothing_twice(command):
    arguments = command(HEAD + "1,p#4,1\n2,p#4,1\n")
    assert counts(figures(*arguments)) == (1, 1, 0)
    again = figures(*arguments)
    assert (counts(again), again["revenue"]) == ((0, 1, 1), "0.00")


def test_a_reference_with_other_lines_is_an_error(command):
    run(*command(HEAD + "1,p#0,1\n"))
    with pytest.raises(CommandError, match="other lines"):
        run(*command(HEAD + "1,p#0,2\n2,p#0,4\n"))
    assert products.get("p#0").levels.available == 5


@pytest.mark.parametrize("line", ["2,p#0,0", "2,p#0,-3", "2,p#0,1.5", "2,p#0,", ",p#0,1", "2,,1"])
def test_a_bad_line_stops_the_file_before_any_order(line, command):
    assert "Row 3, column" in refusal(*command(f"{HEAD}1,p#0,1\n{line}\n"))


def test_an_order_with_too_many_products_is_refused_alone(command):
    done = figures(*command(HEAD + "".join(f"1,x{n},1\n" for n in range(91)) + "2,p#0,1\n"))
    assert counts(done) == (1, 1, 0)
    assert "1 to 90" in done["refusals"][0]["reason"]


def test_an_id_that_exists_as_typed_is_never_rewritten(command, tmp_path):
    run(
        "import_products", saved(tmp_path, "id,name,price,stock\n4,A,90,5\n4.0,B,2,5\n5,C,7,5", "a")
    )
    assert figures(*command(HEAD + "A,4.0,1\nA,5.0,1\n"))["revenue"] == "9.00"


def test_a_product_is_found_by_its_id_or_else_by_its_sku(command, tmp_path):
    text = "id,sku,name,price,stock\na,b,A,1,5\nb,B-1,B,20,5\nc,same,C,1,5\nd,same,D,1,5\n"
    run("import_products", saved(tmp_path, text, "list"))
    done = figures(*command(HEAD + "1,b,1\n2,B-1,1\n3,same,1\n"))
    assert (counts(done), done["revenue"]) == ((2, 1, 0), "40.00")
    assert "both have the SKU" in done["refusals"][0]["reason"]


@pytest.mark.parametrize("flags", [[], ["--column", "id=Variant SKU"]])
def test_shopify_orders_need_no_flag_and_cancelled_ones_are_counted(flags, command, tmp_path):
    text = "Handle,Title,Option1 Value,Variant SKU,Variant Inventory Qty,Variant Price\n"
    run("import_products", saved(tmp_path, text + "hat,Hat,S,HAT-S,9,4\n", "list"), *flags)
    done = figures(
        *command(
            "Name,Lineitem quantity,Lineitem name,Lineitem sku,Cancelled at,Id\n"
            "#1,3,Hat - S,HAT-S,,71\n#2,1,Hat - S,HAT-S,2025-01-02,72\n#2,1,Hat - S,HAT-S,,\n"
            "#3,1,Gift wrap,,,73\n"
        )
    )
    assert (counts(done), done["cancelled"], done["revenue"]) == ((1, 1, 0), 1, "12.00")


def test_a_status_of_cancelled_is_followed_in_any_list(command):
    done = figures(*command("order,product,qty,status\n1,p#0,1,Canceled\n2,p#0,1,placed\n"))
    assert (counts(done), done["cancelled"]) == ((1, 0, 0), 1)


def test_what_the_source_has_shipped_or_refunded_takes_no_stock_again(command):
    done = figures(
        *command(
            "Name,Financial Status,Fulfillment Status,Lineitem quantity,Lineitem sku,"
            "Lineitem fulfillment status\n"
            "#1,paid,fulfilled,1,p#0,fulfilled\n#1,,,1,p#1,fulfilled\n"
            "#2,refunded,unfulfilled,2,p#0,pending\n"
            "#3,paid,partial,4,p#0,fulfilled\n#3,,,3,p#0,pending\n"
        )
    )
    assert (counts(done), done["shipped"], done["refunded"]) == ((1, 0, 0), 1, 1)
    assert products.get("p#0").available == 7


def test_the_line_s_name_finds_a_size_whose_sku_is_shared_or_blank(command, tmp_path):
    text = "Handle,Title,Option1 Value,Variant SKU,Variant Inventory Qty,Variant Price\n"
    run(
        "import_products", saved(tmp_path, text + "hat,Hat,S,H,9,4\nhat,,M,H,9,4\nhat,,L,,9,4", "a")
    )
    run(
        *command("Name,Lineitem quantity,Lineitem name,Lineitem sku\n#1,2,Hat - M,H\n#1,1,Hat - L,")
    )
    assert [order.quantities for order in orders.of("U1")] == [{"hat/M": 2, "hat/L": 1}]


def test_an_unknown_buyer_is_named(command):
    assert "“U9” does not exist" in refusal(*command(HEAD + "1,p#5,1\n", user="U9"))


def test_the_export_has_a_row_for_each_line_of_every_status(command, tmp_path):
    run(*command(HEAD + "=A1,p#0,2\n=A1,p#1,1\nB,p#0,1\n"))
    cancel_order(next(iter(orders.of("U1"))), by="admin")
    assert figures("export_orders", tmp_path / "out.csv") == {"rows": 3}
    lines = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert [(r["reference"], r["status"], r["product"], r["quantity"]) for r in lines] == [
        ("'=A1", "cancelled", "p#0", "2"),
        ("'=A1", "cancelled", "p#1", "1"),
        ("B", "placed", "p#0", "1"),
    ]


@pytest.mark.slow
def test_northwind_replays_to_its_true_totals_and_again_changes_nothing():
    def replay():
        run("populate_table")
        run("import_products", shared("northwind_products.csv"))
        return figures("place_orders", shared("northwind_order_details.csv"), "--user", "U1")

    done = replay()
    assert (counts(done), done["revenue"]) == ((95, 735, 0), "47749.90")
    assert sum(p.levels.available for p in products.all() if p.id.isdigit()) == 1060
    assert audit_stock().mismatches == []
    before = list(rows.scan())
    assert counts(replay()) == (0, 735, 95)
    assert list(rows.scan()) == before


@pytest.mark.slow
def test_a_run_killed_five_times_places_each_order_exactly_once(command, manage, tmp_path):
    total = 150
    run("import_products", saved(tmp_path, "id,name,price,stock\na,A,1,999\nb,B,2,999\n", "list"))
    arguments = [*map(str, command(HEAD + "".join(f"{n},a,1\n{n},b,2\n" for n in range(total))))]
    for _ in range(5):
        sold = products.get("a").levels.sold
        with subprocess.Popen(
            [*manage.program, *arguments], env=os.environ | manage.env
        ) as process:
            while process.poll() is None and products.get("a").levels.sold < sold + 3:
                time.sleep(0.01)
            process.kill()
        assert sold < products.get("a").levels.sold < total
    before = products.get("a").levels.sold
    assert counts(json.loads(manage(*arguments, "--json").stdout)) == (total - before, 0, before)
    assert sorted(int(order.reference) for order in orders.of("U1")) == list(range(total))
    assert (products.get("b").levels.available, audit_stock().mismatches) == (999 - 2 * total, [])
