"""Django's own views, unchanged, on accounts in the table."""

import re

import pytest
from asgiref.sync import async_to_sync
from django.contrib.auth import aauthenticate, authenticate, get_user_model
from django.contrib.auth.forms import BaseUserCreationForm
from django.forms import modelform_factory

from tablestock import AlreadyExists, Conflict, Invalid
from tablestock.auth import accounts
from tablestock.auth.apps import check_settings
from tests.auth import site
from tests.support.signing_in import CHOOSING, NEW_PASSWORD, PASSWORD, sign_in
from tests.support.visitors import Visitor

User = get_user_model()


@pytest.fixture(autouse=True)
def kim(settings, monkeypatch):
    for name in ("MIDDLEWARE", "TEMPLATES", "ROOT_URLCONF", "SESSION_ENGINE"):
        setattr(settings, name, getattr(site, name))
    settings.LOGIN_REDIRECT_URL, settings.LOGOUT_REDIRECT_URL = "/accounts/profile/", None
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    monkeypatch.setattr("tablestock.auth.throttles.WINDOW", 10**10)
    return User.objects.create_user("Kim", "kim@example.com", PASSWORD)


def test_login_required_leads_through_signing_in_and_holds_again_after_signing_out():
    page = Visitor().open("/async/").press("Sign in", username="kim", password=PASSWORD)
    assert (page.url, page.text) == ("/async/", "Hello, Kim")
    token = {"csrfmiddlewaretoken": page.visitor.client.cookies["csrftoken"].value}
    assert "You are signed out" in page.visitor.post("/accounts/logout/", token).text
    assert page.visitor.open("/accounts/profile/").url.startswith("/accounts/login/")


def test_guessing_is_throttled():
    texts = [sign_in("kim", password).text for password in ["guess"] * 10 + [PASSWORD]]
    assert ["too many attempts" in text for text in texts] == [False] * 10 + [True]


def test_a_password_change_keeps_this_session_and_ends_the_others():
    here, elsewhere = sign_in("kim").visitor, sign_in("kim").visitor
    page = here.open("/accounts/password_change/").press("Save", old_password=PASSWORD, **CHOOSING)
    assert "Your password is changed" in page.text
    assert elsewhere.open("/accounts/profile/").url.startswith("/accounts/login/")


def test_a_reset_is_mailed_three_times_at_most_and_works(mailoutbox):
    for _ in range(4):
        page = Visitor().open("/accounts/password_reset/")
        assert "on its way" in page.press("Send the link", email="KIM@example.com").text
    assert [mail.to for mail in mailoutbox] == [["kim@example.com"]] * 3
    Visitor().open(re.search(r"/accounts/reset/\S+", mailoutbox[0].body)[0]).press(
        "Save", **CHOOSING
    )
    assert sign_in("kim", NEW_PASSWORD).text == "Hello, Kim"


def test_staff_have_every_permission_from_their_next_request(kim):
    visitor = sign_in("kim").visitor
    assert visitor.client.get("/staff/").status_code == 403
    kim.is_staff = True
    kim.save()
    assert visitor.client.get("/staff/").status_code == 200


def test_making_a_user_active_again_revives_no_session(kim):
    visitor = sign_in("kim").visitor
    for kim.is_active in (False, True):
        kim.save()
    assert visitor.open("/accounts/profile/").url.startswith("/accounts/login/")


def test_saving_an_old_copy_undoes_nothing(kim):
    accounts.update(kim.account, disabled=True, email="other@example.com")
    kim.email = "mine@example.com"
    with pytest.raises(Conflict):
        kim.save()
    kim.email, kim.is_staff = "kim@example.com", True
    kim.save()
    kim.save()
    kim.refresh_from_db()
    assert (kim.is_staff, kim.is_active, kim.email) == (True, False, "other@example.com")


def test_a_username_is_one_person_s_for_good(kim):
    with pytest.raises(AlreadyExists):
        User.objects.create_user("KIM")
    kim.username = "lee"
    with pytest.raises(Invalid):
        kim.save()


def test_scripts_authenticate_without_a_request(kim):
    assert async_to_sync(aauthenticate)(username="kim", password=PASSWORD) == kim
    assert authenticate(username="kim", password="guess") is None


@pytest.mark.parametrize("query", ["all()", "filter(is_staff=True)", "get(email='kim')"])
def test_a_query_for_sql_says_what_to_use(query):
    with pytest.raises(TypeError, match="Accounts are not in SQL"):
        eval(f"User.objects.{query}")


def test_the_check_names_a_forgotten_setting(settings):
    assert check_settings() == []
    settings.SESSION_ENGINE = "django.contrib.sessions.backends.db"
    settings.AUTH_USER_MODEL = "auth.User"
    assert [fault.id[-4:] for fault in check_settings()] == ["E001", "E002"]


def test_django_s_form_signs_up_and_refuses_a_username_that_is_taken():
    form = modelform_factory(User, BaseUserCreationForm, ["username", "email"])
    passwords = {"password1": PASSWORD, "password2": PASSWORD}
    assert "is taken" in form({"username": "KIM", **passwords}).errors["username"][0]
    assert list(form({"username": "lee", "email": "lee@localhost", **passwords}).errors) == [
        "email"
    ]
    form({"username": "lee", "email": "lee@example.com", **passwords}).save()
    assert sign_in("lee").text == "Hello, lee"
