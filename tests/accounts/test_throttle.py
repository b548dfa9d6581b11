from types import SimpleNamespace

import pytest

from accounts.operations import open_account
from tablestock.auth import throttles as throttle
from tests.support.rows import all_rows, at_once
from tests.support.visitors import Visitor


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """Stands still, so that no test straddles two windows."""
    now = SimpleNamespace(seconds=4_000_000_000)
    monkeypatch.setattr(throttle, "time", SimpleNamespace(time=lambda: now.seconds))
    open_account("kim", "the password")
    return now


def attempt(password, username="kim", address="127.0.0.1", visitor=None):
    page = (visitor or Visitor(REMOTE_ADDR=address)).open("/accounts/login/")
    form = page.form("Sign in", username=username, password=password)
    return page.visitor.client.post(*form).status_code


def test_guessing_is_stopped_even_for_the_right_password_until_the_window_ends(clock):
    assert [attempt("guess", "KIM") for _ in range(11)] == [200] * 10 + [429]
    assert attempt("the password") == attempt("the password", " " * 2000 + "kim") == 429
    clock.seconds += throttle.WINDOW
    assert attempt("the password") == 302


def test_racing_guesses_are_all_counted():
    assert at_once(*[lambda: attempt("guess")] * 10) == [200] * 10
    assert attempt("guess") == 429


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
