from datetime import timedelta

import pytest

from catalog.models import products
from orders.audit import audit_stock
from race.operations import run_race, scratch_rows
from tablestock.table.schema.entities import address_of
from tests.support.rows import all_rows, put_own_row, put_row


def test_strict_places_one_of_a_hundred_and_leaves_nothing_behind(shop, manage):
    before = all_rows()
    assert manage.json("simulate_orders", "--number-of-requests", 100) == {
        "requests": 100,
        "placed": 1,
        "conflicts": 99,
        "sold_out": 0,
        "errors": 0,
        "oversold": 0,
        "not_taken_off": 0,
        "stock_before": 4,
        "stock_after": 3,
        "version_before": 1,
        "version_after": 2,
    }
    assert all_rows() == before


@pytest.mark.slow
def test_resolve_sells_exactly_the_stock_across_processes(manage):
    figures = manage.json("simulate_orders", "--policy=resolve", "--stock=10", "--processes=4")
    assert [figures[key] for key in ("placed", "sold_out", "stock_after")] == [10, 90, 0]


def test_without_a_condition_the_race_oversells(manage):
    table = manage("simulate_orders", "--policy=none", "--number-of-requests=120").stdout
    assert "Oversold 116" in " ".join(table.split())
    assert not [row for row in all_rows() if "race-" in str(row)]


def test_a_real_product_keeps_its_orders(shop, manage):
    assert manage.json("simulate_orders", "--product=p#2", "--policy=resolve")["placed"] == 2
    audit = audit_stock()
    assert (products.get("p#2").quantity, audit.orders, audit.mismatches) == (0, 2, [])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--product=p#2 --policy=none", "only on a scratch product"),
        ("--product=nothing", "“nothing” does not exist"),
        ("--product=p#2 --stock=3", "--stock is for the scratch product"),
        ("--product=p#2 --drop", "--drop is for the scratch product"),
        ("--drop --policy=none --number-of-requests=2", "in no drop"),
        ("--number-of-requests=0", "from 1 to 2000"),
    ],
)
def test_a_race_that_makes_no_sense_is_refused(shop, manage, arguments, cause):
    assert cause in manage.refusal("simulate_orders", *arguments.split())


def test_scratch_rows_are_in_no_list_and_raise_no_alarm(staff):
    with scratch_rows(1) as id:
        assert run_race(id, id, 3, "none").figures()["oversold"] == 2
        assert not [
            url for url in ("/users/", "/products/", "/queue/") if id in staff.open(url).text
        ]
        assert (audit_stock().mismatches, audit_stock().products) == ([], 6)


def test_the_page_draws_the_three_policies_side_by_side(staff):
    page = staff.open("/race/")
    before = list(map(address_of, all_rows()))
    page = page.press("Run the race", buyers=6, stock=2)
    drawn = [
        sorted(t.get_text() for t in svg.select(".mark text"))
        for svg in page.html.select(".timeline")
    ]
    assert drawn == [
        ["oversold"] * 4 + ["placed", "stock wrong"],
        ["conflict"] * 5 + ["placed"],
        ["placed"] * 2 + ["sold out"] * 4,
    ]
    assert list(map(address_of, all_rows())) == before
    assert len(page.press("Run the race", policy="strict").html.select(".timeline")) == 1


def test_the_page_bounds_its_inputs(staff):
    assert staff.open("/race/").press("Run the race", buyers=5000).status == 400
    assert "damaged" in staff.open("/race/?run=forged").text


def test_none_shows_that_the_stock_is_wrong_even_with_enough_for_everyone(staff, manage):
    page = staff.open("/race/").press("Run the race", buyers=10, stock=20, policy="none")
    assert "9 units were sold and never taken off" in page.text
    assert not page.html.select("main .badge.success")
    arguments = ["--policy=none", "--number-of-requests=10", "--stock=20"]
    assert "never taken off: 9" in manage("simulate_orders", *arguments).stdout


def test_a_drop_sells_exactly_its_stock_and_leaves_nothing_behind(shop, manage):
    before = all_rows()
    figures = manage.json("simulate_orders", "--drop", "--stock=10", "--number-of-requests=14")
    assert [figures[key] for key in ("placed", "sold_out", "stock_after")] == [10, 4, 0]
    assert all_rows() == before


@pytest.mark.parametrize(
    "command", [["simulate_orders", "--number-of-requests=1"], ["upgrade_table"]]
)
def test_an_interrupted_race_s_rows_are_removed_once_it_cannot_be_running(
    shop, manage, monkeypatch, command
):
    before = all_rows()
    with monkeypatch.context() as killed:
        killed.setattr("race.operations.remove_race", lambda product: None)
        with scratch_rows(3, buyers=2, drop=True) as id:
            run_race(id, id, 2, "resolve")
    left = all_rows()
    manage.json(*command)
    assert all_rows() == left != before
    monkeypatch.setattr("race.operations.ABANDONED_AFTER", timedelta(0))
    manage.json(*command)
    assert all_rows() == before


def test_the_upgrade_removes_what_a_race_of_release_1_left(shop, manage):
    id = "race-01HZZZZZZZZZZZZZZZZZZZZZZZ"
    for prefix in ("USER", "PRODUCT"):
        put_own_row(prefix, id, Name="Race")
    put_own_row("USER", "race-driver", Name="A customer")
    put_row(f"USER#{id}", "ORDER#1", GSI1="ORDER#placed#0", status="placed")
    manage.json("upgrade_table")
    assert not [row for row in all_rows() if id in str(row)]
    assert "USER#race-driver" in str(all_rows())
