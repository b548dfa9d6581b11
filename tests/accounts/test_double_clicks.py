"""The second click carries the old cookies, or the new ones if the first reply got through."""

import pytest

from accounts.operations import open_account
from catalog.models import users
from tests.support.rows import at_once
from tests.support.signing_in import (
    CHOOSING,
    NEW_PASSWORD,
    PASSWORD,
    is_signed_in,
    sign_in,
    twin_of,
)
from tests.support.walking import fill_cart, quantities


def signing_in(visitor):
    open_account("kim", PASSWORD)
    return visitor.open("/accounts/login/").form("Sign in", username="kim", password=PASSWORD)


def signing_up(visitor):
    typed = {"username": "kim", "password1": PASSWORD, "password2": PASSWORD}
    return visitor.open("/accounts/signup/").form("Sign up", **typed)


def changing_password(visitor):
    visitor.post(*signing_in(visitor))
    page = visitor.open("/accounts/password_change/")
    return page.form("Save", old_password=PASSWORD, **CHOOSING)


def replies_lost(visitor, form):
    for _ in range(2):
        twin_of(visitor).post(*form)
    return [visitor.post(*form)]


def reply_arrived(visitor, form):
    return [visitor.post(*form) for _ in range(2)]


def together(visitor, form):
    return at_once(*(lambda twin=twin_of(visitor): twin.post(*form) for _ in range(2)))  # noqa: B008


@pytest.mark.parametrize("clicks", [replies_lost, reply_arrived, together])
@pytest.mark.parametrize("errand", [signing_in, signing_up, changing_password])
def test_a_double_click_loses_neither_cart_nor_session(stranger, errand, clicks):
    fill_cart(stranger)
    for page in clicks(stranger, errand(stranger)):
        assert (page.status, page.url) == (200, "/")
        assert is_signed_in(page.visitor)
        assert quantities(page.visitor.open("/cart/")) == ["1", "1"]
    assert [user.name for user in users.all()].count("kim") == 1


def test_the_cookie_from_before_a_sign_in_is_not_signed_in(stranger):
    fill_cart(stranger)
    form, planted = signing_in(stranger), twin_of(stranger)
    stranger.post(*form)
    assert (is_signed_in(stranger), is_signed_in(planted)) == (True, False)


def test_a_stolen_cookie_and_the_old_password_do_not_outlast_a_change(stranger):
    (url, data), thief = changing_password(stranger), twin_of(stranger)
    stranger.post(url, data)
    page = thief.post(url, data | dict.fromkeys(CHOOSING, "the thief's own"))
    assert (page.url.startswith("/accounts/login/"), is_signed_in(thief)) == (True, False)
    assert is_signed_in(sign_in("kim", NEW_PASSWORD).visitor)


def test_a_wrong_old_password_is_refused_though_the_new_one_is_the_present_one(stranger):
    stranger.post(*changing_password(stranger))
    page = stranger.open("/accounts/password_change/").press("Save", old_password="x", **CHOOSING)
    assert ("entered incorrectly" in page.text, "is changed" in page.text) == (True, False)
