"""Running jobs. One thread keeps the leases and the books, and each job has a thread of its own."""

import logging
import math
import threading
import time
import traceback
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from django.db import connections
from django.utils.module_loading import import_string

from tablestock import TableError
from tablestock.tasks import operations
from tablestock.tasks.backend import TableBackend, result_of
from tablestock.tasks.framework import (
    Task,
    TaskContext,
    TaskError,
    TaskResult,
    TaskResultStatus,
    signals,
)
from tablestock.tasks.models import FAILED, WAITING, Job, jobs, now, waiting_jobs

POLL_SECONDS = 2.0
TICK_SECONDS = 0.1
RENEW_SECONDS = 10.0
# A function's jobs run in order, one at a time, until one has taken this long.
PATIENCE_SECONDS = 1.0
THREADS_FOR_A_FUNCTION = 8
# Of a time limit, this much is kept for the last jobs to end in.
LAST_SECONDS = 15.0
# How long after its time a job may reach the index, and how often a busy runner looks further back.
LATE = timedelta(seconds=15)
RECOUNT = timedelta(minutes=1)

logger = logging.getLogger("tablestock.tasks")


class TryLater(Exception):
    """Raised by a task for an expected, passing problem. The message is for staff."""


class GiveUp(Exception):
    """Raised by a task that no later try could finish. It stays, as failed, for staff to see."""


@dataclass(frozen=True)
class Report:
    """Numbers of tasks by their function's path: done in this run, and left after it."""

    done: Counter[str]
    waiting: Counter[str]
    failed: Counter[str]
    last_problem: str


def run_due(seconds: float = math.inf) -> Report:
    """Run each task that is due once, with those that they enqueue, and end within `seconds`."""
    runner, end = _Runner(once=True), time.monotonic() + seconds
    last_start = end - min(LAST_SECONDS, seconds / 2)
    while time.monotonic() < end and runner.step(starting=time.monotonic() < last_start):
        runner.wait(TICK_SECONDS)
    # The index can still list what has just been done.
    waiting, failed = (
        Counter(job.task for job in jobs.in_group(state) if job.ticket not in runner.done)
        for state in (WAITING, FAILED)
    )
    return Report(Counter(runner.done.values()), waiting, failed, runner.last_problem)


@contextmanager
def in_background() -> Iterator[None]:
    """Keep running tasks from a thread for the length of the block."""
    runner, stop = _Runner(once=False), threading.Event()

    def keep_running() -> None:
        while not (stop.is_set() and not runner.running):
            try:
                runner.step(starting=not stop.is_set())
            except Exception as error:
                known = isinstance(error, TableError)
                logger.error("Tasks could not be run this time: %s", error, exc_info=not known)
                time.sleep(POLL_SECONDS)
            runner.wait(TICK_SECONDS if runner.running else POLL_SECONDS)

    thread = threading.Thread(target=keep_running, name="tasks", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        runner.woken.set()
        # Enough to finish an ordinary task. One that hangs is left to its lease.
        thread.join(3)


@dataclass
class _Run:
    job: Job
    started: float = field(default_factory=time.monotonic)
    renewed: float = field(default_factory=time.monotonic)
    ended: bool = False
    problem: str = ""
    for_good: bool = False


class _Runner:
    def __init__(self, *, once: bool) -> None:
        self.running: list[_Run] = []
        self.woken = threading.Event()
        # Only for a run that ends: the function of each ticket that succeeded, and all that began.
        self._once = once
        self.done: dict[str, str] = {}
        self._tried: set[str] = set()
        self.last_problem = ""
        # What was seen to be due, by function and then by ID.
        self._backlog: defaultdict[str, dict[str, Job]] = defaultdict(dict)
        self._next_look = 0.0
        self._looked_at: datetime | None = None
        self._recounted_at = now()

    def step(self, *, starting: bool) -> bool:
        """Do what can be done without waiting. Returns whether anything is still under way."""
        for run in list(self.running):
            self._tend(run)
        if starting:
            self._start()
            # With nothing under way, for what the last jobs enqueued.
            if not self.running or time.monotonic() >= self._next_look:
                self._look()
                self._start()
        return bool(self.running)

    def wait(self, seconds: float) -> None:
        self.woken.wait(seconds)
        self.woken.clear()

    def _tend(self, run: _Run) -> None:
        if not run.ended:
            if time.monotonic() - run.renewed >= RENEW_SECONDS:
                run.job, run.renewed = operations.renew(run.job), time.monotonic()
            return
        if run.problem:
            operations.put_off(run.job, run.problem, for_good=run.for_good)
            self.last_problem = run.problem
        else:
            operations.finish(run.job)
            if self._once:
                self.done[run.job.ticket] = run.job.task
        self.running.remove(run)

    def _look(self) -> None:
        until, since = now(), self._looked_at
        # Or a long backlog would be read again at every look.
        if since and any(self._backlog.values()) and until - self._recounted_at < RECOUNT:
            since -= LATE
        else:
            since, self._recounted_at = None, until
        running = {run.job.ticket for run in self.running}
        for job in waiting_jobs(until, since):
            if not (job.held or job.ticket in running or job.ticket in self._tried):
                self._backlog[job.task][job.id] = job
        self._looked_at, self._next_look = until, time.monotonic() + POLL_SECONDS

    def _start(self) -> None:
        for function, backlog in self._backlog.items():
            while backlog and self._has_room(function):
                if job := operations.lease(backlog.pop(next(iter(backlog)))):
                    self.running.append(run := _Run(job))
                    if self._once:
                        self._tried.add(job.ticket)
                    threading.Thread(target=self._run, args=[run], name="task", daemon=True).start()

    def _has_room(self, function: str) -> bool:
        ages = [time.monotonic() - it.started for it in self.running if it.job.task == function]
        return len(ages) < THREADS_FOR_A_FUNCTION and all(age >= PATIENCE_SECONDS for age in ages)

    def _run(self, run: _Run) -> None:
        job, result = run.job, None
        try:
            result = _begin(job)
            context = [TaskContext(task_result=result)] if result.task.takes_context else []
            value = result.task.call(*context, *result.args, **result.kwargs)
            _mark(result, status=TaskResultStatus.SUCCESSFUL, _return_value=value)
        # A task that exits must not pass for done.
        except BaseException as error:
            _note_problem(run, error)
            if result and run.for_good:
                path = f"{type(error).__module__}.{type(error).__qualname__}"
                errors = [TaskError(exception_class_path=path, traceback=traceback.format_exc())]
                _mark(result, status=TaskResultStatus.FAILED, errors=errors)
        # Not from the handler above, where the framework would log the exception.
        if result and result.is_finished:
            signals.task_finished.send_robust(TableBackend, task_result=result)
        run.ended = True
        self.woken.set()
        connections.close_all()


def _begin(job: Job) -> "TaskResult[Any]":
    task = import_string(job.task)
    if not isinstance(task, Task):
        raise GiveUp(f"{job.task} is not a task.")
    result = result_of(job, task, TaskResultStatus.RUNNING)
    signals.task_started.send_robust(TableBackend, task_result=result)
    return result


def _mark(result: "TaskResult[Any]", **outcome: Any) -> None:
    # A result is frozen, and the framework's own backends finish it in this way too.
    for name, value in (outcome | {"finished_at": now()}).items():
        object.__setattr__(result, name, value)


def _note_problem(run: _Run, error: BaseException) -> None:
    job, kind, expected = run.job, type(error).__name__, isinstance(error, TryLater | GiveUp)
    run.problem = (str(error) or kind) if expected else f"{kind}: {error}"
    run.for_good = isinstance(error, GiveUp) or job.tries >= operations.MAX_TRIES
    # What goes wrong with someone's details tends to repeat them.
    logger.log(
        logging.ERROR if run.for_good else logging.WARNING,
        "The task %s of %s %s: %r",
        job.ticket,
        job.task,
        "has failed" if run.for_good else "will be tried again",
        kind if job.personal and not expected else run.problem,
        exc_info=not (expected or job.personal),
    )
