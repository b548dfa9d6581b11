from datetime import UTC, datetime
from decimal import Decimal

import pytest

from catalog.models import Product
from catalog.operations import add_product
from orders.operations import cancel_order, place_order
from orders.wants import Want
from reports import sales, shelves
from tablestock.testing import count_calls
from tests.support.rows import put_own_row
from tests.support.sales import sell

TENTH = "/reports/?from=2030-03-10&to=2030-03-10"
MARCH = "/reports/?from=2030-03-09&to=2030-03-12"


def rows(page, selector):
    found = page.html.select(f"{selector} tbody tr")
    return [[cell.get_text().strip() for cell in row.select("td")] for row in found]


def totals(page):
    return [figure.get_text() for figure in page.html.select(".totals dd")]


def test_a_day_runs_from_the_shop_s_midnight_and_cancelled_orders_do_not_count(march, staff):
    page = staff.open(TENTH)
    assert totals(page) == ["$22.00", "2", "6"]
    assert "1 cancelled order is left out" in page.text


def test_the_chart_and_its_table_give_each_day(march, staff):
    page = staff.open(MARCH)
    assert rows(page, "#days") == [
        ["Sat 9 Mar 2030", "1", "1", "$1.00"],
        ["Sun 10 Mar 2030", "2", "6", "$22.00"],
        ["Mon 11 Mar 2030", "1", "1", "$1,000.00"],
    ]
    by_orders = page.html.select("svg.chart")[1].select("rect")
    assert [bar["height"] for bar in by_orders] == ["38.00%", "76.00%", "38.00%", "0.00%"]
    assert by_orders[1].title.get_text() == "Sun 10 Mar: 2"


def test_best_sellers_are_in_the_order_of_units(march, staff):
    assert rows(staff.open(TENTH), "#best-sellers") == [
        ["Name of p#2", "4", "$2.00"],
        ["Name of p#1", "2", "$20.00"],
    ]


def test_the_usual_report_agrees_with_check_stock(staff, manage):
    place_order("U1", [Want("p#0", 2), Want("p#1", 3)])
    cancel_order(place_order("U2", [Want("p#1", 1)]).order, by="admin")
    revenue = manage.json("check_stock")["revenue"]
    assert totals(staff.open("/reports/")) == [f"${revenue}", "1", "5"]


def test_a_day_s_report_costs_the_same_however_many_orders_other_days_have(march, staff):
    def cost():
        with count_calls() as usage:
            sales.sales_between(*[datetime(2030, 3, 10).date()] * 2)
        return usage.calls, usage.capacity

    cost()
    before = cost()
    for number in range(40):
        sell(datetime(2030, 3, (9, 12)[number % 2], 12, tzinfo=UTC))
    assert cost() == before
    with count_calls() as usage:
        staff.open(TENTH)
    assert "Scan" not in usage.calls


@pytest.mark.parametrize("limit", ["orders", "time", "days"])
def test_a_report_that_is_too_large_says_so_and_shows_no_sum(
    march, staff, monkeypatch, settings, limit
):
    if limit == "time":
        settings.TABLESTOCK = settings.TABLESTOCK | {"DEADLINE": 0}
    else:
        monkeypatch.setattr(sales, f"MAX_{limit.upper()}", 3)
    page = staff.open(MARCH)
    assert ("No figures are shown" in page.text, "$" in page.text) == (True, False)
    assert page.form("Download CSV")[1]["from"] == "2030-03-09"


@pytest.mark.parametrize(
    ("query", "status", "words"),
    [
        ("from=2030-03-11&to=2030-03-10", 400, "is after the last"),
        ("from=yesterday", 400, "year-month-day"),
        ("from=0001-01-01&to=9999-12-31", 200, "at most 366 days"),
        ("to=0001-01-01", 200, "Nothing was sold"),
        ("from=9999-12-31", 200, "Nothing was sold"),
    ],
)
def test_odd_dates_get_a_clear_answer(staff, query, status, words):
    page = staff.open(f"/reports/?{query}")
    assert (page.status, words in page.text) == (status, True)


def test_products_on_sale_that_are_running_out_are_listed_emptiest_first(staff):
    for id, quantity in [("five", 5), ("six", 6), ("none", 0), ("retired", 0)]:
        put_own_row("PRODUCT", id, price=1, quantity=quantity, archived=id == "retired")
    ours = {"five", "six", "none", "retired"}
    low = [row for row in rows(staff.open("/reports/"), "#low") if row[0] in ours]
    assert low == [["none", "Sold out"], ["five", "5"]]


def test_a_product_that_is_not_counted_is_never_low_and_adds_no_units(staff, manage):
    before = manage.json("check_stock")
    add_product(Product(id="print", name="Print", price=Decimal(15), uncounted=True), by="admin")
    place_order("U1", [Want("print", 3)])
    page, after = staff.open("/reports/"), manage.json("check_stock")
    assert (totals(page), "Print" in str(rows(page, "#low"))) == (["$45.00", "1", "3"], False)
    assert [after[name] for name in ("units", "value", "waiting", "mismatches")] == [
        before["units"],
        before["value"],
        0,
        [],
    ]


def test_a_catalogue_too_large_to_check_at_once_is_checked_in_parts(staff, monkeypatch):
    monkeypatch.setattr(shelves, "_PER_CALL", 1)
    put_own_row("PRODUCT", "z4", price=1, quantity=0)
    page = staff.open("/reports/")
    assert "from the first 5 products only" in page.text
    last = page.follow("Go through them all").follow("Check the next part")
    assert ("z4" in last.text, "is the last" in last.text) == (True, True)
