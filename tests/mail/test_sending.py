import socket

import pytest

from accounts.operations import open_account
from mail.operations import erase_mail
from mail.upgrades import OldMail, old_mails
from tablestock import Unavailable
from tablestock.tasks import operations, run_due
from tests.support.deployments import form_at, http_client
from tests.support.mail import unsent
from tests.tasks.conftest import eventually


def test_a_mail_is_sent_once_and_its_row_goes(write, postbox, manage):
    write()
    assert manage.json("send_mail") == {"sent": 1, "waiting": 0, "failed": 0}
    assert manage.json("send_mail")["sent"] == 0
    (mail,) = postbox.received
    assert (mail["From"], mail["Subject"]) == ("Shop <shop@shop.example>", "Hello Abel")


def test_the_command_says_when_mail_is_off(manage):
    assert "Mail is off" in manage("send_mail").stdout


def test_with_the_server_down_the_mail_arrives_later(write, postbox, manage, later):
    postbox.stop()
    write()
    assert "could not be used" in manage("send_mail").stdout
    postbox.start()
    assert manage.json("send_mail") == {"sent": 0, "waiting": 1, "failed": 0}
    later(seconds=11)
    assert len(postbox.deliver()) == 1


def test_a_silent_server_loses_nothing(write, postbox, settings, later):
    write()
    postbox.stop()
    with pytest.MonkeyPatch.context() as patch, socket.create_server(("127.0.0.1", postbox.port)):
        patch.setattr("mail.settings.TIMEOUT", 0.05)
        postbox.configure(settings)
        assert "timed out" in run_due().last_problem
    postbox.configure(settings)
    postbox.start()
    later(seconds=11)
    assert len(postbox.deliver()) == 1


@pytest.mark.parametrize(
    ("reply", "state"),
    [
        ("450 4.1.1 No such user yet", "waiting"),
        ("530 5.7.0 Authentication required", "waiting"),
        ("554 Message rejected: Email address is not verified", "waiting"),
        ("550 5.4.5 Daily user sending limit exceeded", "waiting"),
        ("550 Relaying denied", "waiting"),
        ("550 5.1.0 Sender address rejected: User unknown", "waiting"),
        ("550 5.1.1 <abel@example.com>: Recipient address rejected", "failed"),
        ("550 No such user here", "failed"),
    ],
)
def test_only_a_reply_about_the_mailbox_ends_a_mail(write, postbox, reply, state, caplog):
    postbox.replies["abel@example.com"] = reply
    write()
    run_due()
    assert [mail.state for mail in unsent("U1")] == [state]
    assert reply[:3] in caplog.text
    assert "abel@" not in caplog.text


def test_mail_goes_to_the_domain_that_a_browser_would_open(write, postbox):
    write("a@faß.de")
    (mail,) = postbox.deliver()
    assert mail["To"] == "a@xn--fa-hia.de"


@pytest.mark.parametrize(
    "address", ["gone@example.com", "a@b.c\nBcc: d@e.f", "two words@@", "é@example.com"]
)
def test_a_mail_that_can_never_go_fails_at_once_and_holds_up_no_other(write, postbox, address):
    postbox.replies["gone@example.com"] = "550 No such user"
    write(address)
    write()
    assert [mail["To"] for mail in postbox.deliver()] == ["abel@example.com"]
    assert [mail.state for mail in unsent("U1")] == ["failed"]


def test_a_dead_sender_s_mail_goes_again_after_its_lease_with_the_same_id(write, postbox, later):
    def die(*_):
        raise Unavailable("The table is down.")

    write()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(operations, "finish", die)
        with pytest.raises(Unavailable):
            run_due()
    later(seconds=20)
    assert postbox.deliver() == []
    later(seconds=20)
    run_due()
    first, second = postbox.received
    assert (first["Message-ID"], first["Date"]) == (second["Message-ID"], second["Date"])


@pytest.mark.parametrize("command", ["upgrade_table", "send_mail", "run_tasks"])
def test_mail_that_layout_2_left_is_sent_once_and_what_failed_stays(
    shop, postbox, manage, monkeypatch, command
):
    monkeypatch.setattr("mail.management.commands.run_tasks.is_upgraded", lambda step: False)
    for id, state in [("M1", "waiting"), ("M2", "failed")]:
        words = {"to": "abel@example.com", "subject": id, "body": "Hello", "problem": "550 No"}
        old_mails.create(OldMail(parent_id="U1", id=id, state=state, **words))
    manage(command)
    run_due()
    assert [mail["Message-ID"] for mail in postbox.received] == ["<M1@shop.example>"]
    assert [(mail.state, mail.problem) for mail in unsent("U1")] == [("failed", "550 No")]
    assert not old_mails.of("U1")


def test_erasure_drops_mail_that_layout_2_left(shop):
    old_mails.create(OldMail(parent_id="U1", state="waiting", to="abel@example.com"))
    erase_mail("U1")
    assert not old_mails.of("U1")


@pytest.mark.slow
def test_serve_answers_while_the_mail_server_hangs_and_mails_later(shop, postbox, manage):
    visitor = http_client(open_account("abel", None, user_id="U1", email="abel@example.com"))
    postbox.stop()

    def ask_for_a_link():
        path, values = form_at(visitor, f"{server.url}/accounts/password_reset/", "email")
        values["email"] = "abel@example.com"
        assert visitor.post(server.url + path, values, timeout=60).url.endswith("/done/")

    with manage.with_env(**postbox.env).serve("--workers", 2) as server:
        with socket.create_server(("127.0.0.1", postbox.port)) as silent:
            silent.settimeout(60)
            ask_for_a_link()
            with silent.accept()[0]:
                ask_for_a_link()
                assert len(unsent("U1")) == 2
        postbox.start()
        eventually(lambda: operations.retry(unsent("U1")) == 0 and not unsent("U1"))
    assert len({mail["Message-ID"] for mail in postbox.received}) == len(postbox.received) == 2
