import pytest

from accounts.models import GuestLink
from accounts.operations import erase_user, guest_for
from accounts.queries import email_of, user_named
from accounts.signals import erasing
from catalog.models import Game, Membership, User, games, memberships, projects, users
from mail.operations import queue_mail
from orders.audit import audit_stock
from orders.models import Delivery, orders
from orders.operations import cancel_order, correct_delivery, place_order
from orders.wants import Want
from reports.exports import order_rows
from tablestock import Invalid, scan
from tablestock.auth import accounts
from tests.support.rows import all_rows, at_once
from tests.support.signing_in import is_signed_in, sign_up


@pytest.fixture
def zelda(shop, postbox):
    visitor = sign_up("zelda", email="zelda@example.com").visitor
    visitor.id = id = accounts.get("zelda").user_id
    visitor.open("/accounts/").press("Save", name="Zelda Fitz")
    games.create(Game(parent_id=id, id="G", name="Zelda's game"))
    memberships.create(Membership(parent_id=id, id="P1", role="Member"))
    to = Delivery("Zelda Fitz", "1 Zelda Street", "", "zelda@example.com", "")
    first, _ = (place_order(id, [Want("p#0", 2)], delivery=to).order for _ in "ab")
    cancel_order(first, by="zelda")
    return visitor


def test_erasing_leaves_no_trace_of_a_customer_and_the_figures_as_they_were(zelda, staff):
    before = audit_stock()
    page = staff.open(f"/users/{zelda.id}/").follow("Erase personal details").press("Erase")
    assert "details are erased" in page.text
    assert [row for row in all_rows() if "zelda" in str(row).lower()] == []
    assert (audit_stock(), before.orders, is_signed_in(zelda)) == (before, 1, False)
    projects.delete(projects.get("P1"))


def test_an_erased_customer_s_session_does_not_pass_to_the_next_of_that_name(zelda, staff):
    erase_user(zelda.id, by=accounts.get("admin"))
    assert (is_signed_in(sign_up("zelda").visitor), is_signed_in(zelda)) == (True, False)


def test_an_interrupted_erasure_is_finished_by_the_next(zelda, staff):
    def fail(**_):
        raise ConnectionError

    erasing.connect(fail)
    with pytest.raises(ConnectionError):
        erase_user(zelda.id, by=accounts.get("admin"))
    erasing.disconnect(fail)
    assert (users.get(zelda.id).name, is_signed_in(zelda)) == ("Zelda Fitz", False)
    erase_user(zelda.id, by=accounts.get("admin"))
    assert "zelda" not in str(all_rows()).lower()


def test_staff_cannot_erase_themselves(staff):
    page = staff.open(f"/users/{accounts.get('admin').user_id}/erase/").press("Erase")
    assert ("cannot erase yourself" in page.text, is_signed_in(staff)) == (True, True)


def test_a_shipment_that_was_under_way_stores_and_sends_nothing_of_theirs(zelda, staff, postbox):
    address = email_of(zelda.id)
    erase_user(zelda.id, by=accounts.get("admin"))
    queue_mail(zelda.id, address, "accounts/mail/reset.txt", {})
    assert (address, email_of(zelda.id)) == ("zelda@example.com", "")
    assert ("zelda" in str(all_rows()).lower(), postbox.deliver()) == (False, [])


def test_a_user_whom_staff_add_has_an_id_that_does_not_name_them(staff):
    form = staff.open("/users/-/new/")
    pages = [form.press("Save", name="Jane Doe") for _ in "ab"]
    (jane,) = users.through(User.words, "jane")
    assert {page.url for page in pages} == {f"/users/{jane.id}/"}
    assert "jane" not in jane.id.lower()


def test_an_id_that_was_typed_no_longer_finds_the_erased(staff):
    page = staff.open("/users/-/new/").press("Save", id="jane.doe", name="Jane Doe")
    order = place_order("jane.doe", [Want("p#0", 2)]).order
    page.follow("Erase personal details").press("Erase")
    for query in ("", "?q=jane", "?q=jane.doe&inside=1", "?q=jane.doe&jump=1"):
        assert "Erased customer" not in staff.open(f"/users/{query}").text
    assert order.label not in staff.open("/queue/?q=jane.doe").text
    assert user_named("jane.doe") is None
    own = [f"/users/jane.doe/{page}" for page in ("", "edit/", "access/", "erase/", "games/")]
    lists = ["/queue/?customer=jane.doe", "/queue/-/export/?customer=jane.doe"]
    assert {url: staff.open(url).status for url in own + lists} == dict.fromkeys(own + lists, 404)
    assert staff.post("/users/jane.doe/restore/", page.form("Sign out")[1]).status == 404


def test_an_erased_customer_s_orders_do_not_give_away_an_id_that_was_typed(staff):
    users.create(User(id="jane.doe", name="Jane Doe"))
    order = place_order("jane.doe", [Want("p#0", 2)]).order
    erase_user("jane.doe", by=accounts.get("admin"))
    desk = staff.open("/queue/")
    own = desk.follow(order.label)
    shown = [desk.html, own.html, own.follow("Receipt").html, list(order_rows([order]))]
    assert {("Erased customer" in str(it), "jane" in str(it)) for it in shown} == {(True, False)}
    ticked = desk.html.select_one("[name=order]")["value"]
    assert "Shipped 1 order" in desk.press("Ship ticked orders", order=ticked).text


def test_a_correction_that_was_open_puts_no_details_back(zelda, staff):
    order = next(it for it in orders.of(zelda.id) if it.status == "placed")
    erase_user(zelda.id, by=accounts.get("admin"))
    with pytest.raises(Invalid, match="erased"):
        correct_delivery(orders.get(*order.ids), order.delivery, by="admin", seen=None)
    assert "zelda" not in str(all_rows()).lower()
    assert "Correct the delivery" not in staff.open(f"/orders/{order.id}/").text


def test_one_address_is_one_guest_and_no_address_a_new_one_each_time(shop):
    spellings = ["ann@example.com", " Ann@Example.com"] * 2
    guests = at_once(*(lambda it=it: guest_for(it) for it in spellings))
    assert len({guest.id for guest in guests}) == 1
    assert (email_of(guests[0].id).lower(), guests[0].public) == ("ann@example.com", False)
    assert guest_for("", "Mrs Patel").id != guest_for("", "Mrs Patel").id
    assert len({guest_for("", "Mrs Patel", token).id for token in ("one", "one", "two")}) == 2


def test_staff_erase_a_guest_by_their_address(staff, postbox):
    guest = guest_for("zelda@example.com", "Zelda Fitz")
    to = Delivery("Zelda Fitz", "1 Zelda Street", "", "zelda@example.com", "")
    place_order(guest.id, [Want("p#0", 2)], delivery=to)
    page = staff.open("/users/?q=Zelda@example.com").follow("Zelda Fitz")
    page.follow("Erase personal details").press("Erase")
    assert ("zelda" in str(all_rows()).lower(), postbox.deliver()) == (False, [])
    assert list(scan(GuestLink)) == []
    assert guest_for("zelda@example.com").id != guest.id
