"""A job is the row of a task that has been enqueued and has not succeeded yet."""

from datetime import UTC, datetime

from django.utils import timezone

from tablestock import Children, Entity, Integer, Listing, Text, Timestamp, child_of, independent

WAITING, FAILED = "waiting", "failed"
_MOMENT = "%Y%m%dT%H%M%S.%f%z"


class Subject(Entity):
    """Never stored. It names a partition: of the jobs about one person, or else of one job."""

    key = independent("#TASK", listed=False)
    never_shown = True


class Job(Entity):
    """Its ID starts with the time at which it is due, so a runner reads no job before then."""

    key = child_of(Subject, "#TASK", grouped_by="state", shards=4, checked=False)
    never_shown = True

    state: Text = Text(required=True, choices=[WAITING, FAILED], default=WAITING)
    task: Text = Text(required=True, max_length=500)
    # JSON: `[args, kwargs]`.
    arguments: Text = Text(max_length=300_000, multiline=True)
    label: Text = Text(max_length=600)
    enqueued_at: Timestamp = Timestamp()
    # A runner's lease. Each lease adds a try, so `tries` also tells one lease from the next.
    held_until: Timestamp = Timestamp()
    tries: Integer = Integer()
    problem: Text = Text(max_length=500)

    def __str__(self) -> str:
        return self.label or self.task.rpartition(".")[2].replace("_", " ").capitalize()

    @property
    def ticket(self) -> str:
        """The part of its ID that stays when it is put off."""
        return self.id.rpartition("-")[2]

    @property
    def due(self) -> datetime:
        return datetime.strptime(self.id.rpartition("-")[0], _MOMENT)

    @property
    def held(self) -> bool:
        return bool(self.held_until and self.held_until > now())

    @property
    def personal(self) -> bool:
        return self.parent_id != self.ticket

    @property
    def in_backups(self) -> bool:
        return not self.personal


jobs = Children(Job)


def now() -> datetime:
    # Without USE_TZ, Django's times are naive and local.
    return timezone.now().astimezone(UTC)


def job_id(due: datetime, ticket: str) -> str:
    return f"{due.astimezone(UTC):{_MOMENT}}-{ticket}"


def waiting_jobs(until: datetime, since: datetime | None = None) -> Listing[Job]:
    """Those that come due between two moments, the earliest first."""
    return jobs.in_group(WAITING).between(since and job_id(since, ""), job_id(until, "~"))
