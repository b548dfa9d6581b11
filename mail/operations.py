"""Putting mail in the table, and taking it out unsent. Nothing here talks to a mail server."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.template import Context, Engine

from catalog.models import users
from mail.settings import mail_is_on
from mail.tasks import enqueue_mail
from mail.upgrades import old_mails
from tablestock import NotFound, retrying, transaction
from tablestock.tasks import drop_tasks_about

__all__ = ["erase_mail", "mail_is_on", "queue_mail"]

MAX_ADDRESS = 320
MAX_SUBJECT = 250
MAX_BODY = 50_000


def queue_mail(user_id: str, to: str, template: str, context: Mapping[str, Any]) -> None:
    """Store a mail about a user, to them or to the shop, in the open transaction if any.

    Nothing is stored if mail is off, `to` is empty or the user is erased.
    The template is plain text whose first line is the subject. Links start with `site_url`.
    """
    if not (to and mail_is_on()) or _is_erased(user_id):
        return
    values = {**context, "site_url": settings.TABLESTOCK_SITE_URL.rstrip("/")}
    text = Engine.get_default().get_template(template).render(Context(values, autoescape=False))
    subject, _, body = text.lstrip().partition("\n")
    # Cut to fit, since a long mail must not refuse the change that it tells of.
    subject = " ".join(subject.split())[:MAX_SUBJECT]
    with transaction() as writes:
        # An erasure that begins meanwhile may look for this mail before it is stored.
        writes.on_commit(lambda: erase_mail(user_id) if _is_erased(user_id) else None)
        enqueue_mail(user_id, to[:MAX_ADDRESS], subject, body.strip()[:MAX_BODY])


def erase_mail(user_id: str) -> None:
    """Drop all unsent mail about a user."""

    def drop_old() -> None:
        for mail in old_mails.of(user_id):
            with suppress(NotFound):
                old_mails.delete(mail)

    # In this order, as an upgrade may be turning the old ones into tasks.
    retrying(drop_old, "the mail")
    drop_tasks_about(user_id)


def _is_erased(user_id: str) -> bool:
    user = users.get_or_none(user_id)
    return not user or user.erased
