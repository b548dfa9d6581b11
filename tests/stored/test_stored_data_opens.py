"""One small shop in each released format. These files are never made again, only added to."""

import shutil
from pathlib import Path

import pytest

from catalog import stock
from catalog.models import products
from orders.audit import audit_stock
from orders.conflicts import OrderConflict
from orders.operations import place_order
from orders.wants import Want
from tablestock.auth import accounts
from tablestock.tasks import run_due
from tests.support.stock import levels
from tests.support.visitors import Visitor

HERE = Path(__file__).parent


@pytest.fixture
def stored(request, table, manage):
    if request.param.endswith(".jsonl"):
        manage.json("import_items", HERE / request.param)
    else:
        table.settings.data_dir.mkdir(exist_ok=True)
        shutil.copy(HERE / request.param, table.settings.file)


def signed_in(username):
    visitor = Visitor()
    form = visitor.open("/accounts/login/")
    form.press("Sign in", username=username, password="a stored password")
    return visitor


@pytest.mark.parametrize("stored", ["format-1.sqlite3", "layout-1.jsonl"], indirect=True)
def test_a_shop_in_layout_1_opens_whole_and_goes_on_working(stored):
    abel = signed_in("abel")
    assert "Abel Lead" in abel.open("/projects/P1/").text
    assert abel.open("/projects/P1/delete/").press("Delete").status == 409
    assert "Delivery" in abel.open("/products/p%235/stock/").text
    assert place_order("U2", [Want("p#2", 1)], reference="10248").order.status == "shipped"
    waiting = abel.open("/orders/WAITING/")
    assert "$44.48" in waiting.follow("Cancel order").press("Cancel order").text
    audit = audit_stock()
    assert (audit.units, audit.orders, audit.mismatches, audit.unaudited) == (29, 1, [], [])


@pytest.mark.parametrize("stored", ["layout-2.sqlite3", "layout-2.jsonl"], indirect=True)
def test_a_shop_in_layout_2_opens_whole_and_goes_on_working(stored):
    stranger, buyer = Visitor(), signed_in("JOSÉ")
    found = stranger.open("/?q=mug+cafe&category=Kitchen")
    assert "Stored Shop" in found.html.header.get_text()
    assert "From $9.50" in found.text
    picture = stranger.client.get(found.html.select_one("main img")["src"])
    assert picture.content[8:12] == b"WEBP"
    assert "josé" not in stranger.open("/users/").text
    assert "Abel Lead" in stranger.open("/projects/P1/").text
    assert place_order("U2", [Want("vase", 2)], reference="10248").order.status == "shipped"
    with pytest.raises(OrderConflict, match="limit"):
        place_order(accounts.get("josé").user_id, [Want("ticket", 1)])
    stock.end_drop(products.get("ticket"))
    assert (levels("ticket"), levels("vase")) == ((100, 2, 98, 0), (1, 3, 0, 2))
    assert "1 Harbour Street" in signed_in("abel").open("/orders/WAITING/").text
    buyer.open("/orders/WAITING/").follow("Cancel order").press("Cancel order")
    assert levels("vase") == (1, 0, 1, 0)


@pytest.mark.parametrize("stored", ["layout-3.sqlite3", "layout-3.jsonl"], indirect=True)
def test_a_shop_in_layout_3_opens_whole_and_goes_on_working(stored, later):
    guest = Visitor()
    assert "Men's tee" in guest.open("/?q=tees&category=Clothes").text
    link = "/orders/CARD/?key=user-47ba0e63ab88.nnWbBcd4tP-BeaF1d2lUCnnEzhJ20hD4"
    assert "2 Mill Lane" in guest.open(link).text
    assert "TRACK-1" in signed_in("abel").open("/orders/RETURNED/").text
    packer = signed_in("packer")
    assert (packer.open("/queue/").status, packer.open("/reports/").status) == (200, 403)
    token = "ts.YWJlbA.caef8401677baae5f508fce70d7284bd1cb9956c6fffedd7"
    reply = guest.client.get("/api/orders/UNPAID/", headers={"Authorization": f"Bearer {token}"})
    assert reply.json()["payment"] == "due"
    takings = audit_stock().takings
    assert (takings.paid, takings.refunded, takings.due) == (65, 12, 24)
    # The stored task expires the transfer that never came.
    later(days=3650)
    run_due()
    assert (levels("tee-S"), levels("tee-M")) == ((4, 0, 4, 0), (5, 1, 4, 0))
    audit = audit_stock()
    assert (audit.mismatches, audit.money_faults, audit.takings.due) == ([], {}, 0)
