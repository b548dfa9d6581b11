"""A form that is sent after its session ended, or after a sign-in in another tab."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from accounts import held_forms
from accounts.models import HeldForm
from accounts.operations import open_account
from catalog.models import projects
from tablestock import scan
from tests.support.rows import all_rows
from tests.support.signing_in import PASSWORD, is_signed_in, sign_in
from tests.support.visitors import Visitor
from tests.support.walking import quantities

TYPED = 'Two <b>"lines"</b>\r\nof 茶'


@pytest.fixture
def editing(shop):
    open_account("boss", PASSWORD, staff=True)
    return sign_in("boss").visitor.open("/projects/P1/edit/")


def sign_in_on(page):
    return page.press("Sign in", username="boss", password=PASSWORD)


def saved():
    return projects.get("P1").description.replace("\n", "\r\n")


@pytest.mark.parametrize("members_only", [False, True])
@pytest.mark.parametrize("lost", [["sessionid"], ["sessionid", "csrftoken"]])
def test_a_form_leads_through_signing_in_and_back(editing, settings, lost, members_only):
    settings.TABLESTOCK_REQUIRE_LOGIN = members_only
    for name in lost:
        del editing.visitor.client.cookies[name]
    page = editing.press("Save", description=TYPED)
    assert "What you typed is kept" in page.text
    page = sign_in_on(page)
    assert ('Two <b>"lines"</b> of 茶' in page.text, saved()) == (True, "desc project 1")
    assert (page.press("Send it now").url, saved()) == ("/projects/P1/", TYPED)


def test_a_form_from_before_a_sign_in_in_another_tab_is_offered_again(editing):
    sign_in("boss", visitor=editing.visitor)
    page = editing.press("Save", description=TYPED)
    assert (page.status, saved()) == (403, "desc project 1")
    assert [term.text for term in page.html.select("dt")] == ["Name", "Description"]
    page.press("Send it now")
    assert saved() == TYPED


def test_a_stranger_whose_cookies_are_gone_need_not_sign_in_for_the_cart(stranger):
    page = stranger.open("/products/p%230/")
    stranger.client.cookies.clear()
    assert quantities(page.press("Add to cart", quantity="3").press("Send it now")) == ["3"]


def test_a_late_sign_in_as_someone_else_asks_for_the_password_again(editing):
    open_account("kim", PASSWORD)
    late = editing.visitor.open("/accounts/login/")
    sign_in("boss", visitor=editing.visitor)
    page = late.press("Sign in", username="kim", password=PASSWORD)
    assert PASSWORD not in str(page.html)
    assert (
        "sign in as kim"
        in page.press("Send it now", password=PASSWORD).visitor.open("/accounts/").text
    )


@pytest.mark.parametrize("signed_in", [True, False])
@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "https://other.test"},
        {"origin": "null"},
        {"sec-fetch-site": "same-site"},
        {"referer": "http://testserver.other.test/"},
    ],
)
def test_a_form_from_another_site_is_neither_kept_nor_offered(editing, headers, signed_in):
    url, data = editing.form("Save", description=TYPED, csrfmiddlewaretoken="x" * 64)
    client = editing.visitor.client if signed_in else Visitor().client
    reply = client.post(url, data, headers=headers)
    assert (reply.status_code, "lines" in reply.text, list(scan(HeldForm))) == (403, False, [])


def held_at(editing, **more):
    del editing.visitor.client.cookies["sessionid"]
    url, data = editing.form("Save", description=TYPED)
    return sign_in_on(editing.visitor.post(url, data | more))


def test_a_kept_form_opens_only_in_its_own_browser_and_until_a_sign_out(editing):
    page = held_at(editing)
    assert sign_in("boss").visitor.open(page.url).status == 410
    assert page.visitor.open(page.url).status == 200
    page.press("Sign out")
    assert sign_in("boss", visitor=page.visitor).visitor.open(page.url).status == 410


def test_a_kept_form_expires(editing, monkeypatch):
    monkeypatch.setattr(held_forms, "SECONDS", 0)
    assert held_at(editing).status == 410


def test_neither_a_password_nor_a_file_is_kept(editing):
    page = held_at(editing, password="a secret", photo=SimpleUploadedFile("mug.png", b"pixels"))
    assert ("a secret" in str(page.html), "pixels" in str(page.html)) == (False, False)
    assert "mug.png could not be kept" in page.text


def test_strangers_cannot_have_forms_kept_without_limit(editing, monkeypatch):
    monkeypatch.setattr(held_forms, "HELD_AT_ADDRESS", 2)
    del editing.visitor.client.cookies["sessionid"]
    pages = [editing.press("Save") for _ in range(3)]
    assert (len(list(scan(HeldForm))), is_signed_in(editing.visitor)) == (2, False)
    assert sign_in_on(pages[2]).url == "/projects/P1/edit/"


def test_the_table_cannot_read_a_kept_form(editing):
    held_at(editing, note="Zelda Street")
    (row,) = scan(HeldForm)
    assert (b"Zelda" in row.sealed, "Zelda" in str(all_rows())) == (False, False)


@pytest.mark.parametrize("lost", [["sessionid"], ["sessionid", "csrftoken"]])
def test_a_form_that_waited_is_not_shown_to_another_who_signs_in(editing, lost):
    open_account("kim", PASSWORD, staff=True)
    for name in lost:
        del editing.visitor.client.cookies[name]
    waiting = editing.press("Save", description=TYPED)
    page = waiting.press("Sign in", username="kim", password=PASSWORD)
    assert (page.status, "lines" in str(waiting.html) + str(page.html)) == (410, False)


@pytest.mark.parametrize("next_signs_out_too", [False, True])
def test_a_reloaded_form_is_not_shown_to_the_next_person(editing, next_signs_out_too):
    open_account("kim", PASSWORD, staff=True)
    home = sign_in("kim", visitor=editing.press("Sign out").visitor)
    if next_signs_out_too:
        home.press("Sign out")
    assert "lines" not in str(editing.press("Save", description=TYPED).html)
    assert saved() == "desc project 1"


def test_a_stranger_s_details_are_not_shown_to_the_next_person(editing):
    browser = editing.press("Sign out").visitor
    page = browser.open("/accounts/signup/")
    sign_in("boss", visitor=browser)
    page = page.press("Sign up", username="kim", email="kim@example.com")
    assert (page.status, "kim@" in str(page.html)) == (403, False)


def test_what_waited_is_shown_under_words_and_never_under_field_names(editing):
    page = held_at(editing, **{"delivery-phone": "555", "is_ts_flag": "on", "column-0": "sku"})
    assert [term.text for term in page.html.select("dt")] == ["Name", "Description", "Phone"]
    assert page.form("Send it now")[1]["column-0"] == "sku"
