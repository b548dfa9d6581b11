import pytest
from django.contrib.auth import authenticate

from accounts.operations import open_account
from catalog.models import users
from tablestock import AlreadyExists
from tablestock.auth import Account, accounts
from tests.support.rows import at_once, stored
from tests.support.signing_in import PASSWORD, is_signed_in, sign_in, sign_up
from tests.support.visitors import Visitor


def test_signing_up_makes_a_user_and_an_argon2_account_outside_the_index():
    assert is_signed_in(sign_up("Kim").visitor)
    row = stored("ACCOUNT#kim", "METADATA#kim")
    assert (row["password"].startswith("argon2$argon2id$"), "GSI1" in row) == (True, False)
    assert users.get(row["user_id"]).name == "Kim"
    assert stored(f"USER#{row['user_id']}", "ACCOUNT#kim")


@pytest.mark.parametrize("twin", ["STRASSE", "straße", "ｓｔｒａｓｓｅ"])
def test_a_username_is_taken_whatever_its_case(twin):
    sign_up("Strasse")
    assert "That username is taken" in sign_up(twin).text
    assert is_signed_in(sign_in(twin).visitor)


def test_of_racing_sign_ups_one_gets_the_name():
    names = ["kim", "Kim", "KIM", "kIm", "kiM", "KIm"]
    results = at_once(*(lambda name=name: open_account(name, None) for name in names))
    assert (
        sorted(type(result).__name__ for result in results)
        == [Account.__name__] + [AlreadyExists.__name__] * 5
    )
    assert [user.name for user in users.all()] == [accounts.get("kim").username]


@pytest.mark.parametrize(
    ("username", "password", "cause"),
    [
        ("kim", "short", "too short"),
        ("a b", PASSWORD, "valid username"),
        ("ß" * 150, PASSWORD, "too long"),
    ],
)
def test_a_bad_sign_up_names_the_cause(username, password, cause):
    assert cause in sign_up(username, password).text
    assert not users.all().page()


@pytest.mark.parametrize("username", ["kim", "nobody", "🦊" * 5000, "\0"])
def test_a_failed_sign_in_stays_on_the_form(username):
    open_account("kim", "another password")
    page = sign_in(username)
    assert (page.status, is_signed_in(page.visitor)) == (200, False)


def test_signing_out_ends_the_session_for_a_copy_of_the_cookie_too():
    page, thief = sign_up("kim"), Visitor()
    thief.client.cookies["sessionid"] = page.visitor.client.cookies["sessionid"].value
    assert is_signed_in(thief)
    page.press("Sign out")
    assert not is_signed_in(thief)


def test_a_password_change_signs_out_the_other_browsers():
    here, elsewhere = sign_up("kim"), sign_in("kim").visitor
    new = {"new_password1": "battery staple", "new_password2": "battery staple"}
    page = here.visitor.open("/accounts/").follow("Change password")
    done = page.press("Save", old_password=PASSWORD, **new)
    assert "password is changed" in done.text
    assert (is_signed_in(here.visitor), is_signed_in(elsewhere)) == (True, False)
    assert is_signed_in(sign_in("kim", "battery staple").visitor)


@pytest.mark.parametrize(
    ("next", "lands"), [("/cart/", "/cart/"), ("https://evil.test/x", "/"), ("//evil.test/x", "/")]
)
def test_next_leads_only_within_the_site(next, lands):
    open_account("kim", PASSWORD)
    page = Visitor().open("/accounts/login/")
    assert page.press("Sign in", username="kim", password=PASSWORD, next=next).url == lands
    page = Visitor().open(f"/accounts/signup/?next={next}")
    assert (
        page.press("Sign up", username="lee", password1=PASSWORD, password2=PASSWORD).url == lands
    )


def test_require_login_closes_browsing_and_sign_up(settings, stranger, buyer):
    settings.TABLESTOCK_REQUIRE_LOGIN = True
    assert stranger.open("/products/").url == "/accounts/login/?next=/products/"
    assert [stranger.open(url).status for url in ("/accounts/signup/", "/healthz")] == [403, 200]
    assert buyer.open("/products/").url == "/products/"


@pytest.mark.slow
def test_createsuperuser_and_changepassword_work_as_in_django(manage):
    create = ("createsuperuser", "--noinput", "--username")
    assert manage.with_env(DJANGO_SUPERUSER_PASSWORD=PASSWORD)(*create, "Root").returncode == 0
    root = authenticate(username="root", password=PASSWORD)
    assert (root.is_staff, users.get(root.user_id).public) == (True, False)
    assert "already taken" in manage.refusal(*create, "ROOT")
    assert manage.process("changepassword", "root", input="battery staple\n" * 2).returncode == 0
    assert authenticate(username="root", password="battery staple")
    assert "does not exist" in manage.refusal("changepassword", "nobody")


@pytest.mark.parametrize(
    "email", ["kim", "kim@localhost", '"k m"@example.com', "a@b.co\nBcc: c@d.co"]
)
def test_an_address_that_mail_could_not_go_to_is_refused_on_the_form(email):
    page = sign_up("kim", email=email)
    assert (page.status, bool(page.html.select("#id_email_error"))) == (200, True)


def test_the_header_s_sign_up_link_keeps_the_way_back_to_the_cart(stranger):
    cart = stranger.open("/products/p%230/").press("Add to cart")
    page = cart.follow("Sign in").follow("Sign up")
    done = page.press("Sign up", username="kim", password1=PASSWORD, password2=PASSWORD)
    assert (done.url, "Product 0" in done.text) == ("/cart/", True)
