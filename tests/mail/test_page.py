import pytest

from tests.support.mail import unsent


@pytest.fixture
def page(write, postbox, staff):
    postbox.replies["abel@example.com"] = "552 Mailbox full <b>"
    write(text="secret-link")
    postbox.deliver()
    postbox.replies.clear()
    return staff.open("/mail/")


def test_staff_see_why_a_mail_failed_but_not_its_text(page):
    assert "Hello Abel (to abel@example.com)" in page.text
    assert "552 Mailbox full <b>" in page.text
    assert "secret-link" not in str(page.html)


def test_trying_again_twice_sends_it_once(page, postbox):
    assert "Hello Abel" in page.press("Try again").follow("Waiting").text
    page.press("Try again")
    assert len(postbox.deliver()) == 1
    assert "tried again or dropped meanwhile" in page.press("Try again").html.text


def test_a_dropped_mail_is_gone(page):
    assert "No mail has failed" in page.press("Drop").text
    assert page.press("Drop").status == 200
    assert unsent("U1") == []


def test_the_page_says_when_mail_is_off(staff):
    assert "Mail is off" in staff.open("/mail/").text


def test_while_the_server_is_down_the_page_says_so(write, postbox, staff):
    postbox.stop()
    write()
    postbox.deliver()
    page = staff.open("/mail/")
    assert "The mail server could not be used" in page.text
    assert "No mail has failed" not in page.text


def test_one_button_tries_all_failed_and_paused_mail_again(write, postbox, staff):
    for number in range(60):
        postbox.replies[f"{number}@example.com"] = ["550 No such user", "530 Sign in"][number % 2]
        write(f"{number}@example.com")
    assert postbox.deliver() == []
    postbox.replies.clear()
    assert "now: 60" in staff.open("/mail/").press("Try all again").html.text
    assert len(postbox.deliver()) == 60
