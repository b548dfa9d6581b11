import pytest

from accounts.entities import accounts
from accounts.erasing import erase_user
from accounts.signals import erasing
from catalog.models import Game, Membership, games, memberships, projects, users
from orders.audit import audit_stock
from orders.models import Delivery
from orders.operations import cancel_order, place_order
from orders.wants import Want
from tests.support.rows import all_rows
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
    assert "Erased customer" in page.text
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
