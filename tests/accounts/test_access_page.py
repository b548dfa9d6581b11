import pytest

from accounts.operations import remove_user, set_rights
from catalog.models import users
from orders.models import orders
from tablestock import Conflict
from tablestock.auth import accounts
from tests.support.signing_in import is_signed_in, sign_in


def access(staff, user_id="U1"):
    return staff.open(f"/users/{user_id}/").follow("Access and staff rights")


def test_staff_rights_come_and_go_with_the_next_request(staff, buyer):
    page = access(staff).press("Save", staff="on")
    assert buyer.open("/queue/").status == 200
    page.press("Save", staff=None)
    assert buyer.open("/queue/").status == 403


def test_a_disabled_account_is_out_with_the_next_request(staff, buyer):
    form = buyer.open("/products/p%230/")
    access(staff).press("Save", disabled="on")
    assert buyer.open("/orders/").url.startswith("/accounts/login/")
    assert form.press("Order now").url.startswith("/accounts/login/")
    assert not orders.of("U1")


def test_enabling_an_account_revives_none_of_its_sessions(staff, buyer, other_buyer):
    access(staff).press("Save", disabled="on").press("Save", disabled=None)
    staff.open("/users/U2/delete/").press("Delete").press("Restore")
    access(staff, "U2").press("Save", disabled=None)
    assert not accounts.get("abel").disabled
    assert not accounts.get("nestor").disabled
    for visitor in (buyer, other_buyer):
        assert visitor.open("/orders/").url.startswith("/accounts/login/")


def test_a_stale_page_cannot_undo_a_disabling(staff, buyer):
    stale = access(staff)
    access(staff).press("Save", disabled="on")
    assert stale.press("Save", staff="on").status == 409
    assert (accounts.get("abel").disabled, accounts.get("abel").staff) == (True, False)


def test_staff_cannot_lock_themselves_out(staff):
    page = access(staff, accounts.get("admin").user_id).press("Save", staff=None)
    assert ("your own access" in page.text, accounts.get("admin").staff) == (True, True)


def test_staff_open_one_account_for_a_user_who_has_none(staff, stranger):
    page, passwords = (
        access(staff, "U2"),
        {"password1": "long enough 1", "password2": "long enough 1"},
    )
    assert "is taken" in page.press("Open an account", username="ADMIN", **passwords).text
    names = ("nestor", "nestor", "second")
    assert [page.press("Open an account", username=n, **passwords).status for n in names] == [
        200,
        200,
        409,
    ]
    home = sign_in("nestor", "long enough 1", stranger)
    assert home.visitor.open("/accounts/").follow("Your page").url == "/users/U2/"


def test_a_second_tab_with_another_password_is_told_that_it_is_not_theirs(staff):
    page = access(staff, "U2")
    for password in ("long enough 1", "long enough 2"):
        done = page.press("Open an account", username="n", password1=password, password2=password)
    assert (done.status, "password that you typed is not theirs" in done.text) == (409, True)
    assert is_signed_in(sign_in("n", "long enough 1").visitor)


@pytest.mark.parametrize("rights", [{"disabled": None}, {"staff": "on"}, {"packer": "on"}])
def test_an_archived_user_is_given_no_rights(staff, buyer, rights):
    remove_user(users.get("U1"))
    assert "Restore them first" in access(staff).press("Save", **rights).text
    assert (accounts.get("abel").disabled, accounts.get("abel").staff) == (True, False)


def test_a_user_archived_after_they_were_read_is_given_no_rights(staff, buyer):
    user, account = users.get("U1"), accounts.get("abel")
    users.update(user, archived=True)
    with pytest.raises(Conflict):
        set_rights(
            user, account, staff=True, disabled=False, seen=account.stamp, by=accounts.get("admin")
        )
    assert not accounts.get("abel").staff


def test_an_archived_user_is_given_no_account(staff):
    users.update(users.get("U2"), archived=True)
    typed = {"username": "n", "password1": "long enough 1", "password2": "long enough 1"}
    assert "Restore them first" in access(staff, "U2").press("Open an account", **typed).text
    assert not accounts.get_many(["n"])


def test_a_packer_has_the_desk_and_no_other_page_of_the_staff_s(staff, buyer):
    page = access(staff).press("Save", packer="on")
    assert "Abel Packer" in staff.open("/users/").text
    office = buyer.open("/").html.select("nav[aria-label='Back office'] a")
    assert [buyer.open(link["href"]).url for link in office] == ["/queue/"]
    assert buyer.open("/queue/").status == 200
    closed = ["/settings/", "/reports/", "/users/U2/access/", "/mail/", "/tasks/", "/table/"]
    assert {buyer.open(url).status for url in closed} == {403}
    assert "admin" not in buyer.open("/users/").text
    page.press("Save", packer=None)
    assert buyer.open("/queue/").status == 403
