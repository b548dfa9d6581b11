"""A mail that has not been sent yet."""

from catalog.models import User
from tablestock import Children, Entity, Integer, Text, Timestamp, child_of

WAITING, FAILED = "waiting", "failed"


class Mail(Entity):
    # With its user, so that it is one row, shares no key with others' mail, and can be erased.
    key = child_of(User, "#MAIL", grouped_by="state", shards=4, auto_id=True)
    # It holds personal details or a reset link, and a restore must not send it again.
    never_shown = True
    transient = True

    state: Text = Text(required=True, choices=[WAITING, FAILED])
    to: Text = Text(required=True, max_length=320)
    subject: Text = Text()
    body: Text = Text(max_length=50_000, multiline=True)
    written_at: Timestamp = Timestamp(auto="created")
    # No sender touches it before then. This is both a sender's lease and the pause after a failure.
    held_until: Timestamp = Timestamp()
    tries: Integer = Integer()
    problem: Text = Text(max_length=500)


mails = Children(Mail)
