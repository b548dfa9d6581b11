"""What happens to a job: leased, renewed, put off, finished, tried again or dropped."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any, TypeVar

from tablestock import Conflict, NotFound, Refused, Transaction, retrying, transaction, write_each
from tablestock.tasks.models import FAILED, WAITING, Job, job_id, jobs, now

T = TypeVar("T")

LEASE = timedelta(seconds=30)
FIRST_PAUSE = timedelta(seconds=10)
LONGEST_PAUSE = timedelta(hours=1)
# With those pauses, just over a day, which outlasts another service's idempotency key.
MAX_TRIES = 34


def lease(job: Job) -> Job | None:
    """The job, if this caller alone now holds it."""
    if job.held:
        return None
    # Another runner has it, or the index still lists one that is gone.
    with suppress(Refused):
        if job.tries < MAX_TRIES:
            return jobs.update(job, held_until=now() + LEASE, tries=job.tries + 1)
        jobs.update(job, state=FAILED, held_until=None, problem="Its runner stopped each time.")
    return None


def renew(job: Job) -> Job:
    return _while_held(job, lambda job: jobs.update(job, held_until=now() + LEASE)) or job


def finish(job: Job) -> None:
    _while_held(job, _delete)


def put_off(job: Job, problem: str, *, for_good: bool) -> None:
    pause = FIRST_PAUSE * min(2 ** (job.tries - 1), LONGEST_PAUSE // FIRST_PAUSE)
    due, state = (now(), FAILED) if for_good else (now() + pause, WAITING)
    # An exception's message can hold anything, and a row only valid Unicode.
    problem = problem.encode(errors="replace").decode()[: Job.problem.max_length]

    def move(job: Job) -> None:
        with transaction() as writes:
            _move(writes, job, due, state=state, problem=problem)

    _while_held(job, move)


def retry(listed: Iterable[Job]) -> int:
    """Give those that have had a problem all of their tries again, from now. Returns how many."""

    def stage(writes: Transaction, job: Job) -> None:
        _move(writes, job, now(), state=WAITING, tries=0, problem="")

    # One that a runner holds would run twice, and one with no problem is set for later.
    stuck = [job for job in listed if job.problem and not job.held]
    moved = 0
    for _, error in write_each(stuck, stage):
        if error and not isinstance(error, Refused):
            raise error
        moved += not error
    return moved


def drop(subject: str, ticket: str = "") -> None:
    """Delete one of a partition's jobs, or all of them."""

    def attempt() -> None:
        # A job that is put off meanwhile is no longer where it was listed.
        for job in jobs.of(subject):
            if ticket in ("", job.ticket):
                _delete(job)

    retrying(attempt, "the task", on=Refused)


def drop_tasks_about(person: str) -> None:
    """Delete the tasks that were enqueued `about` someone, whether waiting or failed."""
    drop(person)


def _delete(job: Job) -> None:
    with transaction() as writes:
        writes.delete(job)


def _move(writes: Transaction, job: Job, due: datetime, **changes: Any) -> None:
    values = {name: getattr(job, name) for name in Job.own_attributes()}
    values |= {"held_until": None, **changes}
    id = job_id(due, job.ticket)
    if id == job.id:
        writes.update(job, **values)
    else:
        writes.delete(job)
        writes.create(Job(parent_id=job.parent_id, id=id, **values))


def _while_held(job: Job, write: Callable[[Job], T]) -> T | None:
    """Nothing is written if the job was dropped, or has passed to another runner."""
    try:
        return write(job)
    except NotFound:
        return None
    except Conflict as error:
        # The same lease, after a renewal that was stored although it seemed to fail.
        ours = isinstance(error.current, Job) and error.current.tries == job.tries
        return _while_held(error.current, write) if ours else None  # type: ignore[arg-type]
