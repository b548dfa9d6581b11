import threading

import pytest
from django.conf import settings
from django.contrib.auth.hashers import Argon2PasswordHasher, check_password, make_password
from django.utils.crypto import salted_hmac

from accounts.hashers import AT_ONCE
from accounts.operations import open_account
from tablestock.auth import accounts
from tablestock.testing import count_calls
from tablestock.web.sessions import SessionStore
from tests.support.rows import at_once
from tests.support.signing_in import is_signed_in, sign_up, twin_of
from tests.support.visitors import Visitor
from tests.support.walking import fill_cart, quantities


def calls_for_a_page(visitor):
    with count_calls() as usage:
        assert visitor.open("/accounts/password_change/").url == "/accounts/password_change/"
    return usage.calls


def test_a_session_of_layout_1_stays_signed_in_and_is_soon_read_with_its_account(shop):
    account, session, visitor = open_account("Kim", None), SessionStore(), Visitor()
    salt = "django.contrib.auth.models.AbstractBaseUser.get_session_auth_hash"
    proof = salted_hmac(salt, account.password, algorithm="sha256").hexdigest()
    session.update(
        {
            "_auth_user_id": "Kim",
            "_auth_user_backend": "django.contrib.auth.backends.ModelBackend",
            "_auth_user_hash": f"{proof}:0",
        }
    )
    session.save()
    visitor.client.cookies["sessionid"] = session.session_key
    assert [calls_for_a_page(visitor) for _ in "ab"] == [["GetItem"] * 2, ["BatchGetItem"]]


def test_the_one_read_sees_a_change_to_the_account_at_once(buyer):
    assert calls_for_a_page(buyer) == ["BatchGetItem"]
    accounts.delete(accounts.get("abel"))
    assert not is_signed_in(buyer)


def test_a_new_secret_key_signs_nobody_out_while_the_old_is_a_fallback(stranger, settings):
    kim, away = sign_up("kim", visitor=stranger).visitor, sign_up("lee").visitor
    fill_cart(kim)
    other_tab = twin_of(kim)
    settings.SECRET_KEY, settings.SECRET_KEY_FALLBACKS = "a new key", [settings.SECRET_KEY]
    assert (is_signed_in(kim), is_signed_in(other_tab)) == (True, True)
    assert quantities(kim.open("/cart/")) == ["1", "1"]
    settings.SECRET_KEY_FALLBACKS = []
    assert (is_signed_in(kim), is_signed_in(away)) == (True, False)


def test_a_stranger_s_session_is_kept_for_two_days_and_a_customer_s_for_two_weeks(stranger):
    fill_cart(stranger)
    assert stranger.client.cookies["sessionid"]["max-age"] == 2 * 24 * 3600
    sign_up("kim", visitor=stranger)
    assert stranger.client.cookies["sessionid"]["max-age"] == settings.SESSION_COOKIE_AGE


@pytest.mark.parametrize("url", ["/", "/orders/", "/cart/", "/accounts/", "/users/U1/"])
def test_no_browser_may_keep_a_customer_s_page(buyer, url):
    assert "no-store" in buyer.open(url).response["Cache-Control"]


def test_a_product_s_page_is_kept_for_back_until_a_sign_out_and_names_nobody(buyer):
    page = buyer.open("/products/p%230/")
    assert page.response["Cache-Control"] == "private, no-cache"
    assert (">abel<" in str(page.html), ">abel<" in str(buyer.open("/").html)) == (False, True)
    assert buyer.client.post(*page.form("Sign out"))["Clear-Site-Data"] == '"cache"'


def test_64_passwords_at_once_are_hashed_on_a_few_threads(monkeypatch):
    threads = set()

    def watched(real):
        return lambda *args: threads.add(threading.get_ident()) or real(*args)

    for name in ("encode", "verify"):
        monkeypatch.setattr(
            Argon2PasswordHasher, name, watched(getattr(Argon2PasswordHasher, name))
        )
    assert at_once(*[lambda: check_password("a", make_password("a"))] * 64) == [True] * 64
    assert 1 <= len(threads) <= AT_ONCE
