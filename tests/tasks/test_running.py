import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.utils import timezone

from tablestock import Unavailable
from tablestock.tasks import about, in_background, operations, run_due, runner
from tablestock.tasks.models import Job, job_id, jobs
from tests.tasks.conftest import eventually
from tests.tasks.samples import die_once, fail, hang, note, pass_on, release


@pytest.fixture
def quick(monkeypatch):
    for name in ("POLL", "TICK", "RENEW", "PATIENCE"):
        monkeypatch.setattr(runner, f"{name}_SECONDS", 0.01)


def waiting():
    return list(jobs.in_group("waiting"))


def test_the_command_runs_what_is_due_and_counts_the_rest(manage, calls):
    pass_on.enqueue("followed")
    fail.enqueue("later")
    fail.enqueue("for good")
    assert manage.json("run_tasks") == {"done": 2, "waiting": 1, "failed": 1}
    assert "followed" in calls
    assert manage("run_tasks").stdout.strip() == "Done: 0. Waiting: 1. Failed: 1."


def test_one_function_s_tasks_run_in_the_order_of_enqueueing(calls):
    for number in range(20):
        note.enqueue(number)
    run_due()
    assert calls == list(range(20))


def test_pauses_grow_and_after_a_day_the_task_is_kept_as_failed(later, calls):
    later(seconds=0)
    id, pauses = fail.enqueue("later").id, []
    while run_due().waiting:
        pauses.append((waiting()[0].due - timezone.now()).total_seconds())
        later(seconds=pauses[-1])
    assert (pauses[:3], max(pauses), round(sum(pauses) / 3600)) == ([10, 20, 40], 3600, 25)
    assert calls == [(id, attempt) for attempt in range(1, 35)]
    assert [job.problem for job in jobs.in_group("failed")] == ["It is shut."]


@pytest.mark.parametrize(("how", "problem"), [("bug", "KeyError: 'x'"), ("exit", "SystemExit: ")])
def test_any_exception_is_tried_again(how, problem):
    fail.enqueue(how, "x")
    run_due()
    assert [job.problem for job in waiting()] == [problem]


def test_the_log_has_a_traceback_unless_the_task_is_about_a_person(caplog, monkeypatch):
    monkeypatch.setattr(operations, "MAX_TRIES", 1)
    fail.enqueue("bug", "a key")
    with about("kim"):
        fail.enqueue("bug", "kim@example.com")
    run_due()
    assert caplog.text.count("Traceback") == 1
    assert "kim" not in caplog.text


@pytest.mark.parametrize(("path", "state"), [("os.getpid", "failed"), ("newer.code", "waiting")])
def test_only_a_task_is_called_and_an_unknown_one_waits_for_newer_code(path, state):
    id = job_id(timezone.now(), "T")
    jobs.create(Job(parent_id="T", id=id, task=path, arguments="[[], {}]"))
    assert not run_due().done
    assert [job.state for job in jobs.of("T")] == [state]


def test_two_runners_at_once_run_each_task_once(calls, monkeypatch):
    for number in range(12):
        note.enqueue(number)
    barrier, look, met = threading.Barrier(2, timeout=30), runner._Runner._look, set()

    def look_together(self):
        look(self)
        if self not in met:
            met.add(self)
            barrier.wait()

    monkeypatch.setattr(runner._Runner, "_look", look_together)
    with ThreadPoolExecutor(2) as runners:
        reports = list(runners.map(lambda _: run_due(), range(2)))
    assert sorted(calls) == list(range(12))
    assert (sum(report.done.total() for report in reports), waiting()) == (12, [])


def test_a_long_task_keeps_its_lease(quick, calls, later):
    hang.enqueue("once")
    with in_background():
        eventually(lambda: calls)
        for _ in range(3):
            later(seconds=20)
            eventually(lambda: waiting()[0].held_until == timezone.now() + operations.LEASE)
            assert run_due().waiting.total() == 1
        release.set()
        eventually(lambda: not waiting())
    assert calls == ["once"]


def test_a_runner_that_has_lost_its_lease_leaves_the_task_to_the_next(later):
    note.enqueue("x")
    first = operations.lease(*waiting())
    later(seconds=31)
    second = operations.lease(*waiting())
    operations.renew(first)
    operations.put_off(first, "late", for_good=True)
    operations.finish(first)
    assert [job.stamp for job in waiting()] == [second.stamp]


def test_a_task_that_stops_every_runner_fails_in_the_end(later, calls):
    note.enqueue("x")
    for _ in range(operations.MAX_TRIES):
        assert operations.lease(*waiting())
        later(seconds=31)
    assert (run_due().failed.total(), calls) == (1, [])


def test_hanging_tasks_take_few_threads_and_hold_up_no_other(quick, calls):
    hang.enqueue("hangs")
    hang.enqueue("of the same function", really=False)
    for _ in range(20):
        hang.enqueue("hangs")
    with in_background():
        eventually(lambda: calls.count("hangs") == runner.THREADS_FOR_A_FUNCTION)
        note.enqueue("of another")
        eventually(lambda: "of another" in calls)
        assert "of the same function" in calls
        assert calls.count("hangs") == runner.THREADS_FOR_A_FUNCTION
        release.set()
        eventually(lambda: not waiting())
    assert calls.count("hangs") == 21


def test_a_time_limit_ends_a_run_although_a_task_hangs(calls):
    hang.enqueue("hangs")
    assert run_due(seconds=0.5).waiting.total() == 1
    assert not release.is_set()


def test_the_background_runner_outlives_a_fault_and_repeats_nothing(quick, calls, monkeypatch):
    faults, finish = [Unavailable("The table is down.")], operations.finish

    def flaky(job):
        if faults:
            raise faults.pop()
        finish(job)

    monkeypatch.setattr(operations, "finish", flaky)
    with in_background():
        note.enqueue("once")
        eventually(lambda: not waiting())
    assert calls == ["once"]
    assert "tasks" not in [thread.name for thread in threading.enumerate()]


@pytest.mark.slow
def test_a_killed_runner_s_task_is_run_again_after_its_lease(manage, tmp_path, later):
    die_once.enqueue(str(tmp_path / "out"))
    assert manage.process("run_tasks").returncode == -9
    assert not run_due().done
    later(seconds=31)
    run_due()
    assert (tmp_path / "out").read_text() == "attempt 2"


def test_trying_all_again_leaves_what_is_set_for_later(staff, calls):
    note.using(run_after=timezone.now() + timedelta(minutes=30)).enqueue("too early")
    fail.enqueue("for good")
    run_due()
    page = staff.open("/tasks/")
    assert "It is shut." in page.text
    assert "No mail has failed" in staff.open("/mail/").text
    page.press("Try all again")
    run_due()
    assert [attempt for _, attempt in calls] == [1, 1]


def test_the_page_says_when_nothing_runs_tasks(staff, later):
    note.enqueue("x")
    later(minutes=6)
    assert "whether tasks are being run" in staff.open("/tasks/").text
