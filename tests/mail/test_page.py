import pytest

from mail.models import mails


@pytest.fixture
def page(write, postbox, staff):
    postbox.replies["abel@example.com"] = "552 Mailbox <full>"
    write(text="secret-link")
    postbox.deliver()
    postbox.replies.clear()
    return staff.open("/mail/")


def test_staff_see_why_a_mail_failed_but_not_its_text(page):
    assert "Hello Abel abel@example.com" in page.text
    assert "552 Mailbox <full>" in page.text
    assert "secret-link" not in str(page.html)


def test_trying_again_twice_sends_it_once(page, postbox):
    assert "Hello Abel" in page.press("Try again").follow("Waiting").text
    page.press("Try again")
    assert len(postbox.deliver()) == 1
    assert "sent or dropped meanwhile" in page.press("Try again").html.text


def test_a_dropped_mail_is_gone(page):
    assert "No mail has failed" in page.press("Drop").text
    assert page.press("Drop").status == 200
    assert list(mails.of("U1")) == []


def test_the_page_says_when_mail_is_off(staff):
    assert "Mail is off" in staff.open("/mail/").text
