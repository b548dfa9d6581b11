"""What a service needs of its users: a lasting ID, permissions and tokens."""

import pytest
from asgiref.sync import async_to_sync
from django.contrib.auth import get_user_model
from django.contrib.auth.hashers import get_hasher
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.test import APIRequestFactory
from rest_framework_simplejwt.authentication import JWTAuthentication
from rest_framework_simplejwt.views import token_obtain_pair, token_refresh

from tablestock import InUse, Invalid, as_json, transaction
from tablestock.auth import (
    Throttle,
    TooManyAttempts,
    accounts,
    create_token,
    groups,
    revoke_token,
    set_group,
    tokens_of,
)
from tests.support.rows import all_rows, at_once

users = get_user_model().objects


@pytest.fixture
def kim():
    return users.create_user("Kim", "kim@example.com", "a long password")


def test_a_superuser_s_second_argument_is_the_address():
    user = users.create_superuser("kim", "kim@example.com")
    assert (user.email, user.has_usable_password()) == ("kim@example.com", False)


def test_neither_hash_leaves_an_account(kim):
    create_token(kim.account)
    account = accounts.get("kim")
    shown = f"{as_json(account)} {account!r}"
    assert "kim@example.com" in shown
    assert (account.password in shown, tokens_of(account)[0].digest in shown) == (False, False)


def test_an_id_lasts_as_long_as_its_account_and_no_longer(kim):
    id = kim.id
    kim.set_password("another")
    kim.save()
    assert (users.get(id=id).username, kim.id) == ("Kim", id)
    kim.delete()
    assert users.create_user("Kim").id != id
    for gone in (id, "kim", "", 7):
        with pytest.raises(get_user_model().DoesNotExist):
            users.get(id=gone)


def test_simplejwt_works_with_its_default_settings(kim):
    def post(view, **data):
        return view(APIRequestFactory().post("/", data))

    def user_of(access):
        request = APIRequestFactory().get("/", headers={"authorization": f"Bearer {access}"})
        return JWTAuthentication().authenticate(request)[0]

    assert post(token_obtain_pair, username="kim", password="wrong").status_code == 401
    pair = post(token_obtain_pair, username="kim", password="a long password").data
    assert user_of(post(token_refresh, refresh=pair["refresh"]).data["access"]).id == kim.id
    kim.delete()
    users.create_user("Kim")
    with pytest.raises(AuthenticationFailed):
        user_of(pair["access"])


def test_a_user_has_the_permissions_of_their_groups_and_staff_have_all(kim):
    set_group("editors", ["books.change_book"])
    set_group("readers", ["books.view_book"])
    assert not kim.has_perm("books.view_book")
    kim.groups |= {"editors", "readers"}
    kim.save()
    for user in (kim, users.get(username="kim")):
        assert user.has_perms(["books.view_book", "books.change_book"])
        assert async_to_sync(user.ahas_perm)("books.view_book")
        assert not user.has_perms(["books.view_book", "books.delete_book"])
        assert (user.has_module_perms("books"), user.has_module_perms("book")) == (True, False)
    assert users.create_superuser("root").has_perm("books.delete_book")


def test_permissions_follow_the_group_and_the_account_s_standing(kim):
    set_group("editors", ["books.change_book", "books.view_book"])
    kim.groups.add("editors")
    kim.save()
    set_group("editors", ["books.view_book"])
    assert users.get(username="kim").get_all_permissions() == {"books.view_book"}
    kim.is_active = False
    assert not kim.has_perm("books.view_book")


def test_a_group_goes_only_once_it_is_empty_so_a_later_one_has_no_members(kim):
    group = set_group("Editors", ["books.view_book"])
    kim.groups.add("Editors")
    kim.save()
    with pytest.raises(InUse, match="still has the account “Kim”"):
        groups.delete(group)
    kim.groups.clear()
    kim.save()
    groups.delete(group)
    assert groups.get_or_none("Editors") is None


def test_one_permission_in_place_of_a_list_is_refused():
    with pytest.raises(Invalid, match="looks like"):
        set_group("editors", "books.change_book")


def test_the_command_prints_a_token_alone_and_the_table_does_not_hold_it(kim, manage):
    (token,) = manage("create_token", "KIM").stdout.splitlines()
    assert users.for_token(token).id == kim.id
    assert token.rpartition(".")[2] not in str(all_rows())
    unknown = manage("create_token", "nobody")
    assert (unknown.returncode, unknown.stdout, "nobody" in unknown.stderr) == (1, "", True)


@pytest.mark.parametrize(
    "text",
    ["", "..", "ts.a2lt.", "ts.é.x", "ts.a2lt.\ud800", "ts._w.x", "a." * 9, f"ts.{'a2lt' * 999}.x"],
    ids=range(8),
)
def test_any_other_text_is_nobody_s_token(kim, text):
    create_token(kim.account)
    assert users.for_token(text) is None


def test_revoking_ends_one_token(kim):
    first, second = (create_token(kim.account, label) for label in ("the till", ""))
    till, other = tokens_of(accounts.get("kim"))
    assert (till.label, other.label) == ("the till", "")
    revoke_token(kim.account, till.digest)
    assert (users.for_token(first), users.for_token(second).id) == (None, kim.id)


def test_tokens_die_with_the_account_and_do_not_come_back(kim):
    token = create_token(kim.account)
    for active in (False, True):
        kim.is_active = active
        kim.save()
        assert users.for_token(token) is None
    token = create_token(kim.account)
    users.get(username="kim").delete()
    users.create_user("Kim")
    assert users.for_token(token) is None
    with pytest.raises(Invalid):
        create_token(kim.account)


def test_tokens_made_at_once_all_work(kim):
    made = at_once(*[lambda: create_token(kim.account)] * 4)
    assert [users.for_token(token).id for token in made] == [kim.id] * 4


def test_an_attempt_counts_although_its_transaction_does_not_commit():
    throttle = Throttle({("guess",): 1})

    def guess():
        with transaction():
            throttle.count()
            raise KeyError

    with pytest.raises(KeyError):
        guess()
    with pytest.raises(TooManyAttempts):
        guess()


def test_a_new_password_ends_tokens_and_a_stronger_hash_does_not(kim, monkeypatch):
    token = create_token(kim.account)
    kim.refresh_from_db()
    old_hash = kim.password
    with monkeypatch.context() as patch:
        patch.setattr(type(get_hasher()), "must_update", lambda *_: True)
        assert kim.check_password("a long password")
    assert (accounts.get("kim").password != old_hash, users.for_token(token)) == (True, kim)
    kim.set_password("another long password")
    kim.save(update_fields=["password"])
    assert users.for_token(token) is None
