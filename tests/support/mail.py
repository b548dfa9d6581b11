"""A real SMTP server on loopback, and the shop's settings pointed at it."""

from datetime import timedelta
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller
from django.utils import timezone

from mail.settings import email_settings
from tablestock.tasks import run_due
from tablestock.tasks.models import jobs
from tests.support.commands import free_port

SITE_URL = "https://shop.example"


class Postbox:
    """`received` holds the parsed mails. `replies` maps an address to the server's refusal."""

    def __init__(self):
        self.port, self.received, self.replies = free_port(), [], {}
        self._server = None
        # For `manage.with_env`.
        self.env = {
            "TABLESTOCK_EMAIL_URL": f"smtp://127.0.0.1:{self.port}",
            "TABLESTOCK_EMAIL_FROM": "Shop <shop@shop.example>",
            "TABLESTOCK_SITE_URL": SITE_URL,
        }

    def configure(self, settings):
        for name, value in (self.env | email_settings(*self.env.values())).items():
            setattr(settings, name, value)

    def start(self):
        self._server = Controller(self, "127.0.0.1", self.port, server_hostname="postbox")
        self._server.start()

    def stop(self):
        if self._server:
            self._server.stop()
        self._server = None

    def deliver(self):
        """Run the tasks that are due, and return the mails that arrived by it."""
        before = len(self.received)
        run_due()
        return self.received[before:]

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address not in self.replies:
            envelope.rcpt_tos.append(address)
        return self.replies.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        content = envelope.content.replace(b"\r\n", b"\n")
        self.received.append(message_from_bytes(content, policy=policy.default))
        return "250 OK"


@pytest.fixture
def postbox(settings, monkeypatch):
    """Turns mail on."""
    # Or Django would look this machine's name up.
    monkeypatch.setattr("django.core.mail.utils.DNS_NAME._fqdn", "shop.example", raising=False)
    box = Postbox()
    box.configure(settings)
    box.start()
    yield box
    box.stop()


@pytest.fixture
def later(monkeypatch):
    """Moves Django's clock on, and stops it there."""

    def move(**time):
        then = timezone.now() + timedelta(**time)
        monkeypatch.setattr(timezone, "now", lambda: then)

    return move


def unsent(user_id):
    """The stored mail about a user, waiting or failed."""
    return list(jobs.of(user_id))
