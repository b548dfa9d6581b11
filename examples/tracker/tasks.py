"""What follows a write to an issue: a row in the feed, and later a notice to its assignee."""

from contextlib import suppress

from examples.tracker.models import Event, Issue, Notice, issues, notices
from tablestock import AlreadyExists, Transaction, on_write
from tablestock.tasks import task


@on_write(Issue)
def record(writes: Transaction, old: Issue, new: Issue) -> None:
    verb = "Changed" if old and new else "Opened" if new else "Deleted"
    if old and new and old.closed != new.closed:
        verb = "Closed" if new.closed else "Reopened"
    issue = new or old
    event = writes.create(Event(parent_id=issue.org, issue=issue.id, text=f"{verb}: {issue.title}"))
    if new and new.assignee not in ("", old and old.assignee):
        notify.enqueue(new.id, new.assignee, event.id)


@task
def notify(issue_id: str, member: str, event_id: str) -> None:
    if issue := issues.get_or_none(issue_id):
        # A task can run twice, so the notice takes its event's ID.
        notice = Notice(parent_id=issue.org, id=event_id, member=member, text=issue.title)
        with suppress(AlreadyExists):
            notices.create(notice)
