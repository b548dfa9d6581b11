"""Putting mail in the table, and taking it out unsent. Nothing here talks to a mail server."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.template import Context, Engine

from mail.models import WAITING, Mail, mails
from tablestock import NotFound, Transaction, retrying, transaction


def mail_is_on() -> bool:
    return bool(getattr(settings, "TABLESTOCK_EMAIL_URL", ""))


def stage_mail(
    writes: Transaction, user_id: str, to: str, template: str, context: Mapping[str, Any]
) -> None:
    """Add a mail to the transaction that causes it, unless mail is off or there is no address.

    The template is plain text whose first line is the subject. Its links start with `site_url`.
    """
    if not (to and mail_is_on()):
        return
    values = {**context, "site_url": settings.TABLESTOCK_SITE_URL.rstrip("/")}
    text = Engine.get_default().get_template(template).render(Context(values, autoescape=False))
    subject, _, body = text.lstrip().partition("\n")
    # Cut to fit, since a long mail must not refuse the order that it tells of.
    mail = Mail(
        parent_id=user_id,
        state=WAITING,
        to=to[: Mail.to.max_length],
        subject=" ".join(subject.split())[: Mail.subject.max_length],
        body=body.strip()[: Mail.body.max_length],
    )
    writes.create(mail)


def queue_mail(user_id: str, to: str, template: str, context: Mapping[str, Any]) -> None:
    """The same, for a mail that goes with no other write."""
    with transaction() as writes:
        stage_mail(writes, user_id, to, template, context)


def retry_mail(user_id: str, id: str) -> None:
    """Give a failed mail all of its tries again."""

    def attempt() -> None:
        # A waiting one may be in a sender's hands, and would go twice.
        if (mail := mails.get(user_id, id)).state != WAITING:
            mails.update(mail, state=WAITING, held_until=None, tries=0)

    retrying(attempt, "the mail")


def drop_mail(user_id: str, id: str) -> None:
    with suppress(NotFound):
        retrying(lambda: mails.delete(mails.get(user_id, id)), "the mail")


def erase_mail(user_id: str) -> None:
    """Drop all of a user's unsent mail."""
    for mail in mails.of(user_id):
        drop_mail(user_id, mail.id)
