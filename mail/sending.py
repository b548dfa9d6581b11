"""Lease a mail, send it, delete it. A crash after the second step sends it twice."""

import logging
import smtplib
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import timedelta
from email.utils import format_datetime
from urllib.parse import urlsplit

from django.conf import settings
from django.core.mail import EmailMessage
from django.utils import timezone

from mail.models import FAILED, WAITING, Mail, mails
from mail.outbox import drop_mail, mail_is_on
from tablestock import Refused

# Longer than a slow server can drag out one mail, at the timeout for each of its replies.
LEASE = timedelta(minutes=3)
FIRST_PAUSE = timedelta(seconds=10)
LONGEST_PAUSE = timedelta(hours=1)
# With those pauses, about a day.
MAX_TRIES = 32
POLL_SECONDS = 2.0

logger = logging.getLogger("tablestock.mail")


@dataclass
class Round:
    sent: set[str] = field(default_factory=set)
    # Why the round ended early, if the mail server could not be used.
    problem: str = ""


def send_due(stopping: Callable[[], bool] = lambda: False) -> Round:
    """Send the mail that is due, oldest first. Any number of senders can run at once."""
    done = Round()
    for listed in mails.in_group(WAITING):
        if stopping() or done.problem:
            break
        if mail := _lease(listed):
            _send(mail, done)
    return done


@contextmanager
def background_sender() -> Iterator[None]:
    """Keep sending from a thread for the length of the block. With mail off there is none."""
    if not mail_is_on():
        yield
        return
    stop = threading.Event()
    thread = threading.Thread(target=_keep_sending, args=(stop,), name="mail", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        # Enough to finish a mail. A hanging server's is left to its lease.
        thread.join(3)


def _keep_sending(stop: threading.Event) -> None:
    while not stop.is_set():
        try:
            send_due(stop.is_set)
        except Exception:
            logger.exception("Mail could not be sent this time.")
        stop.wait(POLL_SECONDS)


def _lease(mail: Mail) -> Mail | None:
    now = timezone.now()
    if mail.held_until and mail.held_until > now:
        return None
    try:
        return mails.update(mail, held_until=now + LEASE, tries=mail.tries + 1)
    except Refused:
        # Another sender has it, or the index still lists one that is gone.
        return None


def _send(mail: Mail, done: Round) -> None:
    try:
        _message(mail).send()
    except smtplib.SMTPRecipientsRefused as error:
        code, reply = next(iter(error.recipients.values()))
        _put_back(mail, _refusal(code, reply), for_good=code >= 500)
    except smtplib.SMTPDataError as error:
        _put_back(mail, _refusal(error.smtp_code, error.smtp_error), error.smtp_code >= 500)
    except OSError as error:
        # The next mail would fare no better, and with a hanging server each costs a timeout.
        done.problem = f"The mail server could not be used: {error}"
        logger.warning("%r", done.problem)
        _put_back(mail, done.problem, for_good=False)
    except ValueError as error:
        _put_back(mail, f"It cannot be sent as it is: {error}", for_good=True)
    else:
        done.sent.add(mail.id)
        drop_mail(*mail.ids)


def _message(mail: Mail) -> EmailMessage:
    host = (urlsplit(settings.TABLESTOCK_SITE_URL).hostname or "").encode("idna").decode()
    headers = {
        # The same on each try, so that a mailbox can tell a mail that arrives twice.
        "Message-ID": f"<{mail.id}@{host}>",
        "Date": format_datetime(mail.written_at or timezone.now()),
        "Auto-Submitted": "auto-generated",
    }
    return EmailMessage(mail.subject, f"{mail.body}\n", to=[mail.to], headers=headers)


def _refusal(code: int, reply: bytes | str) -> str:
    words = reply.decode(errors="replace") if isinstance(reply, bytes) else reply
    return f"The mail server refused it: {code} {words}"


def _put_back(mail: Mail, problem: str, for_good: bool) -> None:
    state = FAILED if for_good or mail.tries >= MAX_TRIES else WAITING
    pause = FIRST_PAUSE * min(2 ** (mail.tries - 1), LONGEST_PAUSE // FIRST_PAUSE)
    # It was dropped meanwhile, or the lease ran out and it is another sender's now.
    with suppress(Refused):
        problem = problem[: Mail.problem.max_length]
        mails.update(mail, state=state, held_until=timezone.now() + pause, problem=problem)
    if state == FAILED:
        # Without the address, or the server's reply, which repeats it.
        logger.error("The mail %s could not be sent. It is kept at /mail/.", mail.id)
