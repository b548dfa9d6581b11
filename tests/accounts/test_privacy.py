import base64
from urllib.parse import parse_qs, urlsplit

import pytest

from accounts.operations import open_account, remove_user
from accounts.queries import user_named
from catalog.models import Game, Membership, User, games, memberships, users
from tablestock.auth import accounts
from tests.support.rows import put_own_row, put_row
from tests.support.signing_in import PASSWORD, sign_up


def join_in(id):
    games.create(Game(parent_id=id, id="G", name="Chess"))
    memberships.create(Membership(parent_id=id, id="P1", role="Member"))


def where_seen(visitor, id, name):
    own = [
        f"/users/{id}/{page}"
        for page in ("", "games/", "games/G/", "memberships/", "memberships/P1/")
    ]
    lists = ["/users/", f"/users/?q={name[:2]}", f"/users/?q={name[1:]}&inside=1", "/projects/P1/"]
    opened = [visitor.open(url).status == 200 for url in own]
    return {*opened, *(name in visitor.open(url).text for url in lists)}


@pytest.fixture
def kim(shop):
    visitor = sign_up("kimberly", email="kb@example.com").visitor
    visitor.id = accounts.get("kimberly").user_id
    join_in(visitor.id)
    return visitor


def test_a_customer_is_seen_by_themselves_and_staff_alone(kim, stranger, buyer, staff):
    seen = [where_seen(visitor, kim.id, "kimberly") for visitor in (kim, staff, buyer, stranger)]
    assert seen == [{True}, {True}, {False}, {False}]
    assert "kim" not in kim.id


def test_a_customer_who_asks_to_be_listed_shows_their_name_but_not_their_address(kim, stranger):
    page = kim.open("/accounts/").press("Save", listed="on", name="Kim Berly")
    assert where_seen(stranger, kim.id, "Kim Berly") == {True}
    for url in (f"/users/{kim.id}/", "/users/", "/users/?q=kb"):
        assert ("example.com" in stranger.open(url).text) is False
    assert "Berly" not in stranger.open("/users/?q=kb@example.com").text
    page.press("Save", listed=None)
    assert where_seen(stranger, kim.id, "Kim Berly") == {False}


def test_an_old_tab_does_not_list_a_customer_again(kim):
    old = kim.open("/accounts/").press("Save", listed="on")
    old.press("Save", listed=None)
    old.press("Save", name="Kim")
    assert (users.get(kim.id).name, users.get(kim.id).public) == ("Kim", False)


def test_an_archived_user_is_seen_by_staff_alone(stranger, other_buyer, staff):
    join_in("U2")
    assert where_seen(stranger, "U2", "Nestor") == {True}
    remove_user(users.get("U2"))
    assert [where_seen(it, "U2", "Nestor") for it in (staff, stranger)] == [{True}, {False}]


def test_a_link_to_the_next_page_names_no_private_customer(stranger):
    for number in range(130):
        users.create(User(id=f"V-hidden{number}", name=f"hidden{number}", visibility="private"))
    for url in ("/users/", "/users/?q=hid"):
        for link in stranger.open(url).html.select("a[rel=next]"):
            (cursor,) = parse_qs(urlsplit(link["href"]).query)["cursor"]
            assert b"hidden" not in base64.urlsafe_b64decode(cursor + "==")


@pytest.mark.parametrize("query", ["berly kim", "KIMBERLY", "kb@example.com", "kb@"])
def test_staff_find_a_customer_by_name_username_or_address(kim, staff, query):
    kim.open("/accounts/").press("Save", name="Kím Berly")
    rows = staff.open(f"/users/?q={query}").html.select("tbody tr")
    assert [row.get_text(" ", strip=True) for row in rows] == [
        f"Kím Berly Private kimberly kb@example.com {kim.id}"
    ]


def test_staff_see_who_is_staff_or_disabled(staff, buyer, other_buyer):
    accounts.update(accounts.get("abel"), disabled=True)
    text = staff.open("/users/").text
    assert "Abel Disabled abel U1 Nestor nestor U2 admin Staff Private admin" in text


def test_staff_go_from_a_customer_to_their_orders(kim, buyer, staff):
    for visitor in (kim, buyer):
        visitor.open("/products/p%230/").press("Order now")
    page = staff.open(f"/users/{kim.id}/").follow("Their orders")
    assert ("kimberly" in page.text, "Abel" in page.text) == (True, False)


def test_a_new_address_needs_the_password(kim):
    page = kim.open("/accounts/")
    for password in ("", "a guess"):
        assert page.press("Save", email="new@example.com", password=password).status == 400
    assert accounts.get("kimberly").email == "kb@example.com"
    page.press("Save", email="new@example.com", password=PASSWORD)
    assert accounts.get("kimberly").email == "new@example.com"


def old_customer(username, name):
    """As layout 1 holds someone who signed up."""
    id, ours = f"{username}-0a1b2c3d", {"version": 1, "ts_life": "0123"}
    put_own_row("USER", id, Name=name, **ours)
    put_row(f"USER#{id}", f"ACCOUNT#{username}", **ours)
    put_row(f"ACCOUNT#{username}", f"METADATA#{username}", username=username, user_id=id, **ours)
    return id


def test_the_upgrade_hides_renamed_customers_of_layout_1_and_nobody_else(shop, manage):
    id = old_customer("lee", "Lee Park")
    put_own_row("USER", "ann-0a1b2c3d", Name="ann")
    open_account("abel", None, user_id="U1")
    assert manage("upgrade_table", "--check").returncode == 1
    assert users.get(id).username == ""
    manage.json("upgrade_table")
    assert [user.name for user in users.all() if not user.public] == ["Lee Park"]
    assert (users.get(id).username, manage.json("upgrade_table")["changed"]) == ("lee", 0)


def test_a_user_is_named_by_username_or_id(kim):
    assert [user_named(text).id for text in ("KIMBERLY", kim.id, "U1")] == [kim.id, kim.id, "U1"]
    assert [user_named(text) for text in ("", "nobody", "x" * 5000)] == [None] * 3
