"""Enqueueing: a task becomes one row of the open transaction."""

# Django's own classes are not generic.
from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from django.core import checks
from ulid import ULID

from tablestock import Invalid, transaction
from tablestock.tasks.framework import (
    BaseTaskBackend,
    Task,
    TaskResult,
    TaskResultStatus,
    signals,
    task_backends,
)
from tablestock.tasks.models import FAILED, Job, job_id, now

_about: ContextVar[Mapping[str, Any] | None] = ContextVar("about", default=None)


class TableBackend(BaseTaskBackend):
    supports_defer = True
    supports_async_task = True

    def enqueue(self, task: Task[..., Any], args: Any, kwargs: Any) -> TaskResult[Any]:
        self.validate_task(task)
        ticket = str(ULID())
        due = max(now(), task.run_after.astimezone()) if task.run_after else now()
        arguments = json.dumps([args, kwargs], ensure_ascii=False)
        if (size := len(arguments.encode(errors="replace"))) > Job.arguments.max_length:
            raise Invalid(
                f"The arguments of {task.name} take {size:,} bytes, at most "
                f"{Job.arguments.max_length:,}. Store them, and pass an ID."
            )
        job = Job(
            id=job_id(due, ticket),
            task=task.module_path,
            arguments=arguments,
            enqueued_at=now(),
            **{"parent_id": ticket, **(_about.get() or {})},
        )
        result = result_of(job, task, TaskResultStatus.READY)
        with transaction() as writes:
            writes.create(job)
            writes.on_commit(lambda: signals.task_enqueued.send(type(self), task_result=result))
        return result


# On import, so that it also stops a project that uses `task` and has not installed the app.
@checks.register("tablestock")
def check_settings(**_: Any) -> list[checks.CheckMessage]:
    if any(isinstance(backend, TableBackend) for backend in task_backends.all()):
        return []
    message = "Tasks are not kept in the table, so one could run for a write that was refused."
    hint = 'Set TASKS = {"default": {"BACKEND": "tablestock.tasks.TableBackend"}}.'
    return [checks.Error(message, hint, id="tablestock_tasks.E001")]


@contextmanager
def about(person: str, label: str = "", *, failed: str = "") -> Iterator[None]:
    """The block's tasks hold someone's details: `drop_tasks_about` finds them, and no backup does.

    Staff see them under `label`. Given `failed`, a problem, they wait for staff to try them again.
    """
    values = {"parent_id": person, "label": label[: Job.label.max_length]}
    token = _about.set(values | ({"state": FAILED, "problem": failed} if failed else {}))
    try:
        yield
    finally:
        _about.reset(token)


def result_of(job: Job, task: Task[..., Any], status: TaskResultStatus) -> TaskResult[Any]:
    """The job as the framework shows it to signals and to a task that takes its context."""
    args, kwargs = json.loads(job.arguments)
    started = now() if job.tries else None
    return TaskResult(
        task=task,
        id=job.ticket,
        status=status,
        enqueued_at=job.enqueued_at,
        started_at=started,
        last_attempted_at=started,
        finished_at=None,
        args=args,
        kwargs=kwargs,
        backend=task.backend,
        errors=[],
        # The framework counts attempts by these.
        worker_ids=[f"try-{number + 1}" for number in range(job.tries)],
    )
