import pytest

from accounts.models import SignedIn
from tablestock.auth import accounts, tokens_of
from tests.support.signing_in import PASSWORD, sign_up


@pytest.fixture
def page(shop):
    return sign_up("kim").visitor.open("/accounts/")


def make(page, password=PASSWORD):
    return page.press("Make a token", **{"token-label": "The till", "token-password": password})


def test_a_token_is_shown_once_and_works_until_it_is_revoked(page):
    token = make(page).html.find(id="new-token")["value"]
    assert SignedIn.objects.for_token(token).username == "kim"
    page = page.visitor.open("/accounts/")
    assert ("The till" in page.text, token in str(page.html)) == (True, False)
    assert "The till" not in page.press("Revoke").text
    assert SignedIn.objects.for_token(token) is None


def test_a_token_needs_the_password(page):
    assert "not your password" in make(page, "a guess").text
    assert tokens_of(accounts.get("kim")) == []


def test_the_details_can_be_saved_from_the_page_that_shows_a_token(page):
    assert "details are saved" in make(page).press("Save", name="Kim Berly").text
