import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.utils import timezone

from accounts.operations import open_account
from mail import sending
from mail.models import FAILED, WAITING, mails
from mail.sending import background_sender, send_due
from tablestock import Unavailable
from tests.support.deployments import form_at, http_client


def eventually(condition):
    end = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.01)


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


def test_a_hanging_server_costs_one_timeout_and_loses_nothing(write, postbox, settings, later):
    for _ in range(3):
        write()
    postbox.stop()
    settings.EMAIL_TIMEOUT = 0.05
    with socket.create_server(("127.0.0.1", postbox.port)):
        assert "timed out" in send_due().problem
    assert sum(mail.tries for mail in mails.of("U1")) == 1
    settings.EMAIL_TIMEOUT = 10
    postbox.start()
    later(seconds=11)
    assert len(postbox.deliver()) == 3


def test_pauses_grow_and_after_a_day_the_mail_is_kept_as_failed(write, postbox, later):
    postbox.replies["abel@example.com"] = "450 Try later"
    write()
    later(seconds=0)
    pauses = []
    while mails.in_group(WAITING):
        send_due()
        (mail,) = mails.of("U1")
        pauses.append((mail.held_until - timezone.now()).total_seconds())
        later(seconds=pauses[-1])
    assert (pauses[:3], max(pauses), round(sum(pauses[:-1]) / 3600)) == ([10, 20, 40], 3600, 23)
    assert (mail.state, mail.problem) == (FAILED, "The mail server refused it: 450 Try later")


@pytest.mark.parametrize("address", ["gone@example.com", "a@b.c\nBcc: d@e.f", "two words@@"])
def test_a_mail_that_can_never_go_fails_at_once_and_holds_up_no_other(write, postbox, address):
    postbox.replies["gone@example.com"] = "550 No such user"
    write(address)
    write()
    assert [mail["To"] for mail in postbox.deliver()] == ["abel@example.com"]
    assert [mail.state for mail in mails.of("U1")] == [FAILED]


def test_two_senders_at_once_send_each_mail_once(write, postbox, monkeypatch):
    for number in range(12):
        write(name=number)
    barrier, lease = threading.Barrier(2, timeout=30), sending._lease
    # Both have listed every mail, and they meet before each lease.
    monkeypatch.setattr(sending, "_lease", lambda mail: (barrier.wait(), lease(mail))[1])
    with ThreadPoolExecutor(2) as senders:
        list(senders.map(lambda _: send_due(), range(2)))
    assert sorted(int(mail["Subject"].split()[1]) for mail in postbox.received) == list(range(12))
    assert list(mails.of("U1")) == []


def test_a_dead_sender_s_mail_goes_again_after_its_lease_with_the_same_id(write, postbox, later):
    def die(*_):
        raise Unavailable("The table is down.")

    write()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sending, "drop_mail", die)
        with pytest.raises(Unavailable):
            send_due()
    later(minutes=2)
    assert postbox.deliver() == []
    later(minutes=2)
    send_due()
    first, second = postbox.received
    assert (first["Message-ID"], first["Date"]) == (second["Message-ID"], second["Date"])


def test_the_background_sender_outlives_a_table_fault(write, postbox, monkeypatch):
    faults = [Unavailable("The table is down.")]

    def flaky(stopping):
        if faults:
            raise faults.pop()
        return send_due(stopping)

    monkeypatch.setattr(sending, "send_due", flaky)
    monkeypatch.setattr(sending, "POLL_SECONDS", 0.01)
    with background_sender():
        write()
        eventually(lambda: postbox.received)
    assert "mail" not in [thread.name for thread in threading.enumerate()]


@pytest.mark.slow
def test_serve_takes_orders_while_its_sender_hangs_and_mails_them_later(shop, postbox, manage):
    buyer = http_client(open_account("abel", None, user_id="U1", email="abel@example.com"))
    postbox.stop()

    def order():
        path, values = form_at(buyer, f"{server.url}/products/p%230/", "quantity")
        assert "/orders/" in buyer.post(server.url + path, values, timeout=60).url

    with manage.with_env(**postbox.env).serve("--workers", 2) as server:
        with socket.create_server(("127.0.0.1", postbox.port)) as silent:
            silent.settimeout(60)
            order()
            with silent.accept()[0]:
                order()
                assert len(list(mails.of("U1"))) == 2
        postbox.start()
        eventually(lambda: not mails.of("U1"))
    assert len({mail["Message-ID"] for mail in postbox.received}) == len(postbox.received) == 2
