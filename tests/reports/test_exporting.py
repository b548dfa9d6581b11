import csv
import io
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from orders.models import orders
from orders.periods import Period
from orders.queries import every_order
from tablestock import Listing
from tablestock.table.upgrading import record
from tests.support.shopping import stored_order


@pytest.fixture(params=["command", "download"])
def export(request, manage, staff, tmp_path):
    def run(**options):
        if request.param == "download":
            data = staff.client.get("/queue/-/export/", options).getvalue()
        else:
            flags = [f"--{name}={value}" for name, value in options.items()]
            manage.json("export_orders", tmp_path / "out.csv", *flags)
            data = (tmp_path / "out.csv").read_bytes()
        return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))

    return run


def column(rows, name):
    return [row[name] for row in rows]


def test_one_column_sums_to_the_revenue_and_the_others_stay_in_place(march, export):
    rows = export()
    assert (list(rows[0])[9], list(rows[0])[12]) == ("total", "revenue")
    assert sum(map(Decimal, column(rows, "revenue"))) == Decimal("1023.00")
    assert sum(map(Decimal, column(rows, "total"))) == Decimal("6023.00")


@pytest.mark.parametrize("upgraded", [True, False])
def test_a_range_takes_whole_days_of_the_shop_s(march, export, upgraded):
    if not upgraded:
        record.change(lambda _: record.Record(record.LAYOUT, record.LAYOUT))
    tenth = export(**{"from": "2030-03-10", "to": "2030-03-10"})
    assert sorted(column(tenth, "revenue")) == ["0.00", "0.50", "1.50", "20.00"]
    assert set(column(tenth, "shop_day")) == {"2030-03-10"}
    assert column(export(to="2030-03-09"), "revenue") == ["1.00"]
    late = export(**{"from": "2030-03-10", "to": "9999-12-31", "status": "placed"})
    assert sorted(column(late, "revenue")) == ["1.50", "1000.00"]


def test_a_status_alone_narrows_it(march, export):
    assert column(export(status="cancelled"), "total") == ["5000.00"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"from": "10/03/2030"}, "2030-01-31"),
        ({"from": "2030-03-11", "to": "2030-03-10"}, "is after the last"),
        ({"status": "paid"}, "cancelled"),
    ],
)
def test_a_bad_range_or_status_is_named_and_no_file_is_replaced(
    staff, manage, tmp_path, options, words
):
    file = tmp_path / "out.csv"
    file.write_text("last week’s")
    flags = [f"--{name}={value}" for name, value in options.items()]
    assert words in manage.refusal("export_orders", file, *flags)
    assert file.read_text() == "last week’s"
    answer = staff.client.get("/queue/-/export/", options)
    assert (answer.status_code, words in answer.text) == (400, True)


@pytest.mark.parametrize("period", [Period(), Period(date(2030, 1, 1))], ids=["all", "dated"])
@pytest.mark.parametrize("statuses", [["placed"], ["placed", "shipped", "cancelled"]])
def test_an_order_that_ships_while_the_file_is_sent_is_in_it_once(
    period, statuses, shop, monkeypatch
):
    page = Listing.page
    monkeypatch.setattr(Listing, "page", lambda self, cursor=None, size=0: page(self, cursor, 2))
    made = [stored_order(str(n), datetime(2030, 1, n, tzinfo=UTC)) for n in range(1, 7)]
    reading = every_order(period, statuses)
    first = next(reading)
    for order in made:
        orders.update(order, status="shipped")
    assert [order.id for order in (first, *reading)] == list("123456")
