import pytest
from django.core.exceptions import ImproperlyConfigured

from catalog.models import User, users
from mail.operations import erase_mail, queue_mail
from mail.settings import email_settings
from tablestock import AlreadyExists, outside_transaction, transaction
from tablestock.testing import count_calls
from tests.support.mail import unsent

SENDER, SITE = "Shop <shop@shop.example>", "https://shop.example"


def test_a_refused_change_leaves_no_mail(shop, postbox, template):
    def change():
        with transaction() as writes:
            writes.create(User(id="U1", name="Again"))
            queue_mail("U1", "abel@example.com", template, {})

    with pytest.raises(AlreadyExists):
        change()
    assert postbox.deliver() == []


def test_with_mail_off_nothing_is_written(shop, template):
    with count_calls() as usage:
        queue_mail("U1", "abel@example.com", template, {})
    assert usage.calls == []


def test_with_no_address_nothing_is_written(write):
    write(to="")
    assert unsent("U1") == []


def test_users_text_stays_text(write, postbox):
    write(name="Zoë & <b>\r\nBcc: other@example.com", text="茶 & 'cake'\n.\nQUIT")
    (mail,) = postbox.deliver()
    assert (mail["Subject"], mail["To"], mail["Bcc"]) == (
        "Hello Zoë & <b>",
        "abel@example.com",
        None,
    )
    assert mail.get_content().endswith(f"茶 & 'cake'\n.\nQUIT\n{SITE}/orders/\n")


def test_a_mail_too_long_for_a_row_is_cut_rather_than_refused(write, postbox):
    write(name="🍵" * 1000, text="🍵" * 200_000)
    (mail,) = postbox.deliver()
    assert mail.get_content().count("🍵") == 50_000


def test_no_mail_is_stored_about_an_erased_user(write):
    users.merge(users.get("U1"), erased=True)
    write()
    assert unsent("U1") == []


def test_a_mail_that_is_stored_just_after_an_erasure_is_dropped(write):
    with transaction():
        write()
        write("shop@example.com")
        with outside_transaction():
            users.merge(users.get("U1"), erased=True)
            erase_mail("U1")
    assert unsent("U1") == []


def test_erasing_removes_one_user_s_mail_whether_waiting_or_failed(write, postbox):
    postbox.replies["old@example.com"] = "550 No such user"
    write("old@example.com")
    postbox.deliver()
    write()
    write("nestor@example.com", "U2")
    erase_mail("U1")
    assert unsent("U1") == []
    assert [mail["To"] for mail in postbox.deliver()] == ["nestor@example.com"]


def test_mail_is_in_neither_the_table_browser_nor_a_backup(write, staff, manage, tmp_path):
    write("private@example.com", text="secret-link")
    manage.json("export_items", tmp_path / "backup.jsonl")
    page = staff.open("/table/?pk=%23TASK%23U1")
    assert "GAME#G1" in (tmp_path / "backup.jsonl").read_text()
    for text in (page.text, (tmp_path / "backup.jsonl").read_text()):
        assert "private@example.com" not in text
        assert "secret-link" not in text


@pytest.mark.parametrize(
    ("values", "named"),
    [
        (("smtp://host", "", SITE), "TABLESTOCK_EMAIL_FROM"),
        (("smtp://host", "a@b.c\nBcc: d@e.f", SITE), "TABLESTOCK_EMAIL_FROM"),
        (("smtp://host", SENDER, ""), "TABLESTOCK_SITE_URL"),
        (("smtp://host", SENDER, "shop.example"), "TABLESTOCK_SITE_URL"),
        (("host:25", SENDER, SITE), "TABLESTOCK_EMAIL_URL"),
        (("smtp://", SENDER, SITE), "TABLESTOCK_EMAIL_URL"),
        (("smtp://me:hunter2/x@host", SENDER, SITE), "TABLESTOCK_EMAIL_URL"),
    ],
)
def test_a_wrong_setting_is_named_without_the_password(values, named):
    with pytest.raises(ImproperlyConfigured, match=named) as error:
        email_settings(*values)
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize(
    ("scheme", "port", "secured_by"), [("smtp+tls", 587, "TLS"), ("smtp+ssl", 465, "SSL")]
)
def test_a_secure_url_has_its_usual_port_and_a_decoded_password(
    scheme, port, secured_by, monkeypatch
):
    url = f"{scheme}://me%40shop:a%2Fb@host"
    monkeypatch.setattr("django.VERSION", (5, 2, 0))
    found = email_settings(url, SENDER, SITE)
    assert (found["EMAIL_PORT"], found[f"EMAIL_USE_{secured_by}"]) == (port, True)
    assert (found["EMAIL_HOST_USER"], found["EMAIL_HOST_PASSWORD"]) == ("me@shop", "a/b")

    monkeypatch.setattr("django.VERSION", (6, 1, 0))
    found = email_settings(url, SENDER, SITE)
    assert found.keys() == {"MAILERS", "DEFAULT_FROM_EMAIL"}
    assert found["MAILERS"]["default"]["OPTIONS"] == {
        "host": "host",
        "port": port,
        "username": "me@shop",
        "password": "a/b",
        f"use_{secured_by.lower()}": True,
        "timeout": 10,
    }
