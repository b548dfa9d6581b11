"""Unsent mail as layout 2 stored it, and the step that turns it into tasks."""

from contextlib import suppress

from catalog.models import User
from mail.tasks import enqueue_mail
from tablestock import Children, Entity, Refused, Text, Upgrade, child_of, transaction, upgrade_step

WAITING, FAILED = "waiting", "failed"


class OldMail(Entity):
    key = child_of(User, "#MAIL", grouped_by="state", shards=4, auto_id=True)
    never_shown = True
    transient = True

    state: Text = Text(required=True, choices=[WAITING, FAILED])
    to: Text = Text(required=True, max_length=320)
    subject: Text = Text()
    body: Text = Text(max_length=50_000, multiline=True)
    problem: Text = Text(max_length=500)


old_mails = Children(OldMail)


@upgrade_step("mail as tasks")
def move_old_mail(run: Upgrade) -> None:
    for mail in [*old_mails.in_group(WAITING), *old_mails.in_group(FAILED)]:
        run.differs(f"The mail {mail.id} is not a task yet.")
        if run.check:
            continue
        failed = (mail.problem or "It failed.") if mail.state == FAILED else ""
        # Another upgrade has moved it, or an erasure has dropped it.
        with suppress(Refused), transaction() as writes:
            writes.delete(mail)
            enqueue_mail(
                mail.parent_id, mail.to, mail.subject, mail.body, id=mail.id, failed=failed
            )
