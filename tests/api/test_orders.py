from functools import partial

import pytest
from ulid import ULID

from accounts.operations import erase_user
from catalog.models import products
from catalog.shop import change_shop
from orders.models import orders
from orders.operations import record_payment
from orders.operations.refunds import record_failed_refund
from tablestock import Unavailable, scan
from tablestock.auth import accounts
from tablestock.rest import idempotency
from tests.support.api import statuses
from tests.support.paying import COLLECTION, POST, ZOE
from tests.support.rows import at_once

URL = "/api/orders/"
TWO = {"lines": [{"product": "p#1", "quantity": 2, "price": "24.50"}]}
SENT = TWO | {"delivery": ZOE._asdict()}


def stored():
    return list(scan(orders.entity_type))


def line(id, quantity=1, **more):
    return {"product": id, "quantity": quantity, **more}


@pytest.fixture
def terms(shop):
    change_shop(
        delivery_options=[POST, COLLECTION],
        tax_rate=10,
        pay_by_transfer=True,
        transfer_instructions="To account 123.",
    )


def test_twenty_posts_with_one_key_place_one_order(buyer):
    replies = at_once(*[partial(buyer.post, URL, TWO, key="k")] * 20)
    (order,) = stored()
    assert {(it.status_code, it.json()["id"]) for it in replies} == {(201, order.id)}
    assert products.get("p#1").available == 2
    assert buyer.get(replies[0]["Location"]).json()["total"] == "49.00"


def test_a_key_is_one_user_s_and_for_one_body(buyer, other_buyer):
    first = buyer.make(URL, TWO, key="k")
    assert buyer.post(URL, {"lines": [line("p#0")]}, key="k").status_code == 422
    second = other_buyer.make(URL, TWO, key="k")
    assert ULID.from_str(first["id"]) < ULID.from_str(second["id"])
    again = buyer.post(URL, TWO, key="k")
    assert (again.json(), again["Idempotent-Replayed"]) == (first, "true")


@pytest.mark.slow
def test_a_backup_leaves_idempotency_keys_out(buyer, manage, tmp_path):
    order = buyer.make(URL, TWO, key="k")
    manage.process("export_items", str(backup := tmp_path / "backup.jsonl"))
    assert [it in backup.read_text() for it in (order["id"], "#IDEMPOTENCY")] == [True, False]


def test_a_crash_after_the_order_is_stored_places_no_second(buyer, monkeypatch):
    def crash(*_, **__):
        raise Unavailable("Gone.")

    with monkeypatch.context() as patch:
        patch.setattr(idempotency.Once, "_settle", crash)
        assert buyer.post(URL, TWO, key="k").status_code == 503
    assert [buyer.make(URL, TWO, key="k")["id"]] == [order.id for order in stored()]


def test_a_conflict_names_each_line_at_fault_and_leaves_the_key_free(buyer):
    lines = [line("p#0"), line("p#1", price="9.99"), line("p#2", 3), line("p#5"), line("gone")]
    reply = buyer.post(URL, {"lines": lines}, key="k")
    faults = [(it["product"], it["available"], it["price"]) for it in reply.json()["lines"]]
    assert (reply.status_code, stored()) == (409, [])
    assert faults == [
        ("p#1", 1, "24.50"),
        ("p#2", 2, "5.00"),
        ("p#5", 0, "3.20"),
        ("gone", 0, None),
    ]
    assert list(reply.json()["fields"]) == ["lines.1", "lines.2", "lines.3", "lines.4"]
    assert buyer.post(URL, TWO, key="k").status_code == 201


def test_the_last_unit_is_sold_once(buyer):
    replies = at_once(*[partial(buyer.post, URL, {"lines": [line("p#4")]})] * 6)
    assert statuses(replies) == [201] + [409] * 5


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({}, "lines"),
        ({"lines": []}, "lines"),
        ({"lines": [line("p#1")] * 91}, "lines"),
        ({"lines": [line("p#0"), line("p#1", -1)]}, "lines.1.quantity"),
        ({"lines": [line("p#1", 1.5)]}, "lines.0.quantity"),
        ({"lines": [line("p#1", price="1e900")]}, "lines.0.price"),
        ({"lines": [line("p#1", price="24.501")]}, "lines.0.price"),
        ({"lines": [line("p#1", price="-24.50")]}, "lines.0.price"),
        ({"lines": [line("p#1", prise="1")]}, "lines.0.prise"),
        (TWO | {"way": "cheque"}, "way"),
        (TWO | {"delivery": {"name": "Jo", "email": "jo"}}, "delivery.email"),
    ],
)
def test_a_bad_body_is_told_which_field_is_wrong(buyer, body, field):
    reply = buyer.post(URL, body)
    assert (reply.status_code, list(reply.json()["fields"])) == (400, [field])


def test_an_order_is_paid_shipped_and_partly_returned(terms, buyer, staff, packer, manage):
    assert buyer.get("/api/shop/").json()["ways_to_pay"] == ["transfer"]
    assert buyer.post(URL, SENT | {"total": "49.00"}).json()["bill"]["total"] == "58.85"
    order = buyer.make(URL, SENT | {"total": "58.85"})
    url = f"{URL}{order['id']}/"
    assert order["bill"]["taxes"] == [{"rate": "10", "net": "53.50", "amount": "5.35"}]
    assert (order["due"], order["instructions"]) == ("58.85", "To account 123.")
    assert packer.listed(f"{URL}?status=unpaid") == [order["id"]]
    assert packer.post(f"{url}ship/").status_code == 409
    assert staff.make(f"{url}paid/")["payment"] == "paid"
    assert buyer.post(f"{url}cancel/").status_code == 409
    moved = ZOE._replace(address="2 New Road")._asdict()
    assert staff.post(f"{url}delivery/", moved).status_code == 428
    assert staff.make(f"{url}delivery/", moved, etag=staff.get(url)["ETag"])["delivery"] == moved
    staff.make(f"{url}notes/", {"text": "Difficult"})
    packer.make(f"{url}ship/", {"tracking": "A1"})
    assert packer.make(f"{url}tracking/", {"tracking": "B2"})["tracking"] == "B2"
    back = partial(staff.post, f"{url}returns/", {"lines": [line("p#1")], "restock": True})
    assert back().status_code == 428
    assert statuses(at_once(*[partial(back, key="box")] * 4)) == [201] * 4

    seen = buyer.get(url)
    assert (seen.json()["refunded"], seen.json()["kept"]["total"]) == ("26.95", "31.90")
    assert seen.json()["returns"][0]["lines"] == [line("p#1")]
    kinds = [event["kind"] for event in seen.json()["history"]]
    assert kinds == ["placed", "paid", "shipped", "tracked", "returned", "refunded"]
    assert [it for it in ("Difficult", "admin", "packer") if it in seen.content.decode()] == []
    assert "Difficult" in staff.get(url).content.decode()
    report = staff.get("/api/reports/sales/").json()
    figures = [report[it] for it in ("goods", "delivery", "tax", "revenue", "refunded", "due")]
    assert figures == ["24.50", "4.50", "2.90", "31.90", "26.95", "0.00"]
    assert (products.get("p#1").available, manage("check_stock").returncode) == (3, 0)


def test_cancelling_twice_returns_the_units_once(buyer):
    url = f"{URL}{buyer.make(URL, TWO)['id']}/cancel/"
    assert buyer.make(url)["status"] == "cancelled"
    again = buyer.post(url)
    assert (again.status_code, again.json()["current"]["status"]) == (409, "cancelled")
    assert products.get("p#1").available == 4


def test_the_desk_pages_through_all_orders_and_a_buyer_through_their_own(buyer, other_buyer, staff):
    made = [who.make(URL, {"lines": [line("p#0")]}) for who in [buyer] * 4 + [other_buyer]]
    ids = [order["id"] for order in made]
    staff.make(f"{URL}{ids[0]}/cancel/")
    staff.make(f"{URL}{ids[1]}/ship/")
    for size in (1, 2, 3, 25):
        assert staff.listed(f"{URL}?page_size={size}") == [*ids[2:], ids[1], ids[0]]
    assert staff.listed(f"{URL}?status=shipped") == [ids[1]]
    assert staff.listed(f"{URL}?customer=U2") == [ids[4]]
    assert staff.listed(f"{URL}?number={made[3]['number']}") == [ids[3]]
    assert buyer.listed(f"{URL}?page_size=3&format=json") == ids[3::-1]
    assert buyer.get(f"{URL}?customer=U2").status_code == 400
    assert staff.get(f"{URL}?total=5").status_code == 400


def test_a_guest_follows_their_order_by_its_key(terms, stranger, staff):
    assert stranger.post(URL, SENT).status_code == 401
    change_shop(allow_guests=True)
    placed = stranger.post(URL, SENT)
    url, key = f"{URL}{placed.json()['id']}/", placed.json()["key"]
    replies = [stranger.get(it) for it in (placed["Location"], url, f"{url}?key={key}x")]
    assert [reply.status_code for reply in replies] == [200, 401, 404]
    assert stored()[0].secret not in staff.get(url).content.decode()
    assert stranger.post(f"{url}paid/?key={key}").status_code == 401
    assert stranger.make(f"{url}cancel/?key={key}")["status"] == "cancelled"


def test_two_guests_can_choose_the_same_idempotency_key(terms, stranger):
    change_shop(allow_guests=True)
    other = SENT | {"delivery": ZOE._replace(name="Jo", email="jo@example.com")._asdict()}
    first, second, again = (stranger.make(URL, it, key="1")["id"] for it in (SENT, other, SENT))
    assert first == again != second


def test_asking_to_cancel_or_pay_a_part_does_not_do_it_to_the_whole(terms, buyer, staff):
    order = buyer.make(URL, SENT)
    url = f"{URL}{order['id']}/"
    assert buyer.post(f"{url}cancel/", {"lines": [line("p#1")]}).status_code == 400
    assert staff.post(f"{url}paid/", {"amount": "5.00"}).status_code == 400
    assert buyer.send("DELETE", url).status_code == 405
    assert buyer.get(url).json() == order


def test_an_order_that_staff_take_is_the_customer_s(staff, buyer):
    placed = staff.post(URL, SENT | {"customer": "abel"})
    assert buyer.listed(URL) == [staff.get(placed["Location"]).json()["id"]]
    assert buyer.post(URL, SENT | {"customer": "U2"}).status_code == 403
    assert staff.make(URL, SENT | {"guest": True})["customer"].startswith("user-")


def test_a_provider_gives_the_page_to_pay_at_or_a_503(provider, buyer):
    id = buyer.make(URL, TWO)["id"]
    assert buyer.make(f"{URL}{id}/pay/") == {"url": f"/?pay={id}"}
    provider.down = True
    assert [buyer.post(f"{URL}{id}/{it}/").status_code for it in ("pay", "cancel")] == [503, 503]


def test_staff_record_that_they_paid_back_a_refund_that_failed(provider, buyer, staff):
    url = f"{URL}{buyer.make(URL, TWO)['id']}/"
    record_payment(stored()[0], "payment", stored()[0].total)
    buyer.make(f"{url}cancel/")
    record_failed_refund(stored()[0], stored()[0].refunds[0].id)
    owed = staff.get(url).json()
    assert (owed["refunds"][0]["failed"], owed["refunded"]) == (True, "0.00")
    assert staff.make(f"{url}refunded/")["refunded"] == "49.00"
    assert staff.post(f"{url}refunded/").status_code == 409


def test_an_erased_customer_s_id_finds_nothing_and_is_not_shown(buyer, staff):
    buyer.make(URL, SENT)
    assert staff.listed(URL, "customer") == ["U1"]
    erase_user("U1", by=accounts.get("admin"))
    assert staff.listed(URL, "customer") == [""]
    assert staff.get(f"{URL}{stored()[0].id}/").json()["customer"] == ""
    urls = ("/api/users/U1/", "/api/users/U1/games/", f"{URL}?customer=U1")
    assert statuses(map(staff.get, urls)) == [404] * 3
