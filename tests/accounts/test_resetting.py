import re

import pytest

from accounts import passwords
from accounts.operations import open_account
from tablestock.auth import accounts
from tests.support.signing_in import (
    CHOOSING,
    NEW_PASSWORD,
    PASSWORD,
    is_signed_in,
    sign_in,
    sign_up,
)
from tests.support.visitors import Visitor

ADDRESS = "kim@example.com"


@pytest.fixture
def kim():
    return sign_up("kim", email=ADDRESS).visitor


def ask(email=ADDRESS, visitor=None, **more):
    page = (visitor or Visitor()).open("/accounts/login/").follow("Forgot your password?")
    return page.press("Send the link", email=email, **more)


def links(mail):
    return dict(re.findall(r"“(.+)”.*\s+https://shop\.example(/\S+)", mail.get_content()))


def choose(link):
    return Visitor().open(link).press("Save", **CHOOSING)


def test_a_mailed_link_sets_a_password_once_and_ends_the_sessions(kim, postbox):
    ask("KIM@Example.com", Visitor(HTTP_HOST="localhost"))
    (mail,) = postbox.deliver()
    assert mail["To"] == ADDRESS
    assert "new password is saved" in choose(links(mail)["kim"]).text
    assert (is_signed_in(kim), is_signed_in(sign_in("kim", NEW_PASSWORD).visitor)) == (False, True)
    assert "has been used" in Visitor().open(links(mail)["kim"]).text


def test_the_answer_is_the_same_for_an_address_without_an_account(kim, postbox):
    known, unknown = ([ask(email) for _ in range(4)] for email in (ADDRESS, "no@example.com"))
    assert len({(page.status, page.url, page.text) for page in known + unknown}) == 1
    assert len(postbox.deliver()) == passwords.MAILS_FOR_EMAIL


def test_one_visitor_cannot_ask_without_limit(postbox):
    assert [ask(f"{n}@example.com").status for n in range(11)] == [200] * 10 + [429]


def test_claiming_an_address_first_neither_blocks_nor_takes_its_owner_s_account(postbox):
    claimer = sign_up("aaa", email=ADDRESS).visitor
    assert is_signed_in(sign_up("kim", email=ADDRESS).visitor)
    for _ in range(4):
        ask(visitor=claimer, username="aaa")
    assert {(mail["To"], *links(mail)) for mail in postbox.deliver()} == {(ADDRESS, "aaa")}
    ask()
    (mail,) = postbox.deliver()
    choose(links(mail)["kim"])
    assert is_signed_in(sign_in("kim", NEW_PASSWORD).visitor)


def test_a_username_gets_past_any_number_of_claims(kim, postbox, monkeypatch):
    monkeypatch.setattr(passwords, "ACCOUNTS_IN_A_MAIL", 1)
    open_account("aaa", None, email=ADDRESS)
    ask()
    assert [list(links(mail)) for mail in postbox.deliver()] == [["aaa"]]
    ask(username="KIM")
    assert [list(links(mail)) for mail in postbox.deliver()] == [["kim"]]


def test_a_username_brings_no_link_to_another_address(kim, postbox):
    sign_up("thief", email="thief@example.com")
    ask("thief@example.com", username="kim")
    ask("kım@example.com")
    assert postbox.deliver() == []


def test_a_new_address_ends_the_links_sent_to_the_old(kim, postbox):
    ask()
    kim.open("/accounts/").press("Save", email="new@example.com", password=PASSWORD)
    ask()
    (mail,) = postbox.deliver()
    assert "has been used" in Visitor().open(links(mail)["kim"]).text


def test_a_disabled_account_is_sent_nothing(kim, postbox):
    accounts.update(accounts.get("kim"), disabled=True)
    ask()
    assert postbox.deliver() == []


def test_with_mail_off_staff_make_a_link_that_works_once(kim, staff, settings):
    settings.TABLESTOCK_REQUIRE_LOGIN = True
    assert "Ask its staff" in Visitor().open("/accounts/password_reset/").text
    page = staff.open(f"/users/{accounts.get('kim').user_id}/access/").press("Make a reset link")
    link = page.html.find(id="link")["value"]
    assert (link.startswith("http://testserver/"), choose(link).status) == (True, 200)
    assert is_signed_in(sign_in("kim", NEW_PASSWORD).visitor)
    assert "has been used" in Visitor().open(link).text


def test_failed_guesses_do_not_keep_out_the_browser_that_reset_the_password(kim):
    for _ in range(10):
        sign_in("kim", "was it this?")
    done = choose(passwords.reset_path(accounts.get("kim")))
    assert is_signed_in(sign_in("kim", NEW_PASSWORD, done.visitor).visitor)


def test_a_link_is_not_in_the_log(kim, caplog):
    link = passwords.reset_path(accounts.get("kim"))
    Visitor().open(link)
    assert ("/accounts/reset/" in caplog.text, link.split("/")[-2] in caplog.text) == (True, False)
