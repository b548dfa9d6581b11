"""Handing one mail to the mail server, and telling from its reply whether to try again."""

import re
import smtplib
from email.utils import format_datetime
from typing import Any
from urllib.parse import urlsplit

import idna
from django.conf import settings
from django.core.mail import EmailMessage

from mail.settings import mail_is_on
from tablestock.tasks import GiveUp, TryLater, about, task

# A 5xx reply is as often about the shop's own account, its quota or its standing, which someone
# can mend. So only these end a mail: RFC 3463's codes for a bad or full mailbox, or such words.
_BAD_MAILBOX = re.compile(
    r"\b5\.(1\.([1-36]|10)|2\.1)\b|no such (user|mailbox|recipient)|does not exist"
    r"|(unknown|invalid) (user|mailbox|recipient)|(user|mailbox|recipient) (unknown|not found)"
    r"|mailbox\W+(is )?full",
    re.IGNORECASE,
)


def enqueue_mail(
    user_id: str, to: str, subject: str, body: str, *, id: str = "", failed: str = ""
) -> None:
    with about(user_id, f"{subject} (to {to})", failed=failed):
        deliver.enqueue(to, subject, body, id)


@task(takes_context=True)
def deliver(context: Any, to: str, subject: str, body: str, id: str) -> None:
    if not mail_is_on():
        raise TryLater("Mail is off. Set TABLESTOCK_EMAIL_URL to turn it on.")
    host = _in_ascii(urlsplit(settings.TABLESTOCK_SITE_URL).hostname or "")
    headers = {
        # The same on each try, so that a mailbox can tell a mail that arrives twice.
        "Message-ID": f"<{id or context.task_result.id}@{host}>",
        "Date": format_datetime(context.task_result.enqueued_at),
        "Auto-Submitted": "auto-generated",
    }
    try:
        EmailMessage(subject, f"{body}\n", to=[_address(to)], headers=headers).send()
    except smtplib.SMTPRecipientsRefused as error:
        raise _refusal(to, *next(iter(error.recipients.values()))) from None
    except smtplib.SMTPDataError as error:
        raise _refusal(to, error.smtp_code, error.smtp_error) from None
    except OSError as error:
        raise TryLater(f"The mail server could not be used: {error}") from None
    except ValueError:
        raise GiveUp("No mail can be sent to an address of that form.") from None


def _address(to: str) -> str:
    name, _, domain = to.rpartition("@")
    if not (name and name.isascii()):
        raise ValueError("Django would encode the name, which then is another mailbox's.")
    return f"{name}@{_in_ascii(domain)}"


def _in_ascii(domain: str) -> str:
    """By IDNA 2008. Django follows the rules of 2003, by which faß.de is fass.de."""
    return domain if domain.isascii() else idna.encode(domain, uts46=True).decode()


def _refusal(to: str, code: int, reply: bytes | str) -> Exception:
    words = reply.decode(errors="replace") if isinstance(reply, bytes) else reply
    # The problem is logged, and servers like to repeat the address.
    words = re.sub(re.escape(_address(to)), "…", words, flags=re.IGNORECASE)
    for_good = code >= 500 and _BAD_MAILBOX.search(words) and "sender" not in words.lower()
    return (GiveUp if for_good else TryLater)(f"The mail server refused it: {code} {words}")
