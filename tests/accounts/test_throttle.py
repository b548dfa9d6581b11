import pytest

from accounts.hashers import Argon2Hasher
from accounts.operations import open_account
from tablestock.auth import throttles as throttle
from tests.support.rows import all_rows, at_once
from tests.support.signing_in import CHOOSING, sign_in, twin_of
from tests.support.visitors import Visitor


@pytest.fixture(autouse=True)
def kim():
    open_account("kim", "the password")


def attempt(password, username="kim", address="127.0.0.1", visitor=None):
    page = (visitor or Visitor(REMOTE_ADDR=address)).open("/accounts/login/")
    form = page.form("Sign in", username=username, password=password)
    return page.visitor.client.post(*form).status_code


def test_guessing_is_stopped_even_for_the_right_password_until_the_window_ends(clock):
    assert [attempt("guess", "KIM") for _ in range(11)] == [200] * 10 + [429]
    assert attempt("the password") == attempt("the password", " " * 2000 + "kim") == 429
    clock.seconds += throttle.WINDOW
    assert attempt("the password") == 302


def attempts_at_once(count, password):
    page = Visitor().open("/accounts/login/")
    form = page.form("Sign in", username="kim", password=password)
    clients = [twin_of(page.visitor).client for _ in range(count)]
    return sorted(at_once(*(lambda it=it: it.post(*form).status_code for it in clients)))


def test_of_forty_wrong_passwords_at_once_ten_are_checked(monkeypatch):
    checked, verify = [], Argon2Hasher.verify
    monkeypatch.setattr(Argon2Hasher, "verify", lambda *args: checked.append(1) or verify(*args))
    assert attempts_at_once(40, "guess") == [200] * 10 + [429] * 30
    assert len(checked) == 10


def test_right_passwords_use_up_nothing_however_many_come_at_once():
    assert attempts_at_once(25, "the password") == [302] * 25
    assert [attempt("guess") for _ in range(11)] == [200] * 10 + [429]


def test_a_check_that_never_ended_counts_as_failed(clock):
    limit = throttle.Throttle({("anything",): 1})
    with pytest.raises(ZeroDivisionError):
        limit.count_if_fails(lambda: 1 / 0)
    clock.seconds += throttle.LONGEST_CHECK
    with pytest.raises(throttle.TooManyAttempts):
        limit.count()


def test_a_borrowed_browser_cannot_guess_on_the_password_page():
    page = sign_in("kim", "the password").visitor.open("/accounts/password_change/")
    answers = [page.press("Save", old_password="guess", **CHOOSING).status for _ in range(11)]
    assert answers == [200] * 10 + [429]


def test_a_stranger_elsewhere_does_not_lock_the_owner_out():
    for _ in range(11):
        attempt("guess", address="127.0.0.9")
    assert attempt("the password") == 302


def test_guessing_from_many_addresses_is_stopped_but_not_the_owner_s_browser(monkeypatch):
    monkeypatch.setattr(throttle, "FAILURES_FOR_NAME", 3)
    owner = Visitor()
    assert attempt("the password", visitor=owner) == 302
    open_account("lee", "another password")
    assert attempt("another password", "lee", visitor=owner) == 302
    assert [attempt("guess", address=f"127.0.1.{n}") for n in range(4)] == [200] * 3 + [429]
    assert attempt("the password", visitor=owner) == 302


def test_one_address_or_ipv6_network_cannot_try_many_names(monkeypatch):
    monkeypatch.setattr(throttle, "FAILURES_AT_ADDRESS", 3)
    answers = [attempt("guess", f"name{n}", f"2001:db8::{n}") for n in range(4)]
    assert answers == [200] * 3 + [429]


def test_sign_ups_are_throttled(monkeypatch):
    monkeypatch.setattr("accounts.views.signing_in.SIGN_UPS_AT_ADDRESS", 2)
    passwords = {"password1": "long enough 1", "password2": "long enough 1"}
    pages = [
        Visitor().open("/accounts/signup/").press("Sign up", username=name, **passwords)
        for name in ("one", "kim", "three")
    ]
    assert [page.status for page in pages] == [200, 409, 429]
    assert "Try again in" in pages[2].text


def test_what_was_typed_is_not_stored():
    attempt("guess", "my-password-by-mistake")
    assert "by-mistake" not in str(all_rows())
