from datetime import timedelta
from functools import partial

import pytest
from asgiref.sync import async_to_sync
from django.core import checks
from django.core.management import call_command
from django.utils import timezone

from catalog.models import User, users
from tablestock import AlreadyExists, Invalid, transaction
from tablestock.tasks import about, drop_tasks_about, run_due
from tablestock.tasks.framework import signals
from tablestock.tasks.models import jobs
from tablestock.testing import count_calls, temporary_table
from tests.tasks.samples import fail, note, note_async


def sign_up(name):
    with transaction() as writes:
        users.create(User(id="kim", name=name))
        before = len(writes)
        note.enqueue(name)
        return len(writes) - before


def test_a_task_is_one_row_of_its_transaction_and_exists_only_if_that_commits(calls):
    assert sign_up("first") == 1
    with pytest.raises(AlreadyExists):
        sign_up("second")
    assert calls == []
    run_due()
    assert calls == ["first"]


def test_tasks_share_no_partition_and_are_spread_over_index_keys():
    for number in range(60):
        note.enqueue(number)
    rows = list(jobs.in_group("waiting"))
    assert (len({job.row_key.pk for job in rows}), len({job.gsi1 for job in rows})) == (60, 4)


def test_a_task_set_for_later_is_not_run_before_then(calls, later):
    note.using(run_after=timezone.now() + timedelta(days=3)).enqueue("due")
    later(days=2)
    assert (run_due().waiting.total(), calls) == (1, [])
    later(days=1)
    assert (run_due().waiting.total(), calls) == (0, ["due"])


def test_it_works_without_time_zones(calls, settings):
    settings.USE_TZ = False
    note.using(run_after=timezone.now() + timedelta(minutes=5)).enqueue("later")
    note.using(run_after=timezone.now() - timedelta(minutes=5)).enqueue("now")
    run_due()
    assert calls == ["now"]


def test_arguments_arrive_as_json_gives_them_and_a_coroutine_runs(calls):
    async_to_sync(note_async.aenqueue)(value={"茶": (1, 2.5, None)})
    run_due()
    assert calls == [{"茶": [1, 2.5, None]}]


@pytest.mark.parametrize(
    ("value", "error"), [({1}, TypeError), ("茶" * 200_000, Invalid)], ids=["set", "large"]
)
def test_arguments_that_cannot_be_stored_are_refused_at_once(value, error):
    with count_calls() as usage, pytest.raises(error):
        note.enqueue(value)
    assert usage.calls == []


def test_the_framework_s_signals_tell_of_committed_tasks_only(request):
    heard = []

    def hear(task_result, **_):
        heard.append(task_result.return_value if task_result.is_finished else task_result.status)

    for signal in (signals.task_enqueued, signals.task_started, signals.task_finished):
        signal.connect(hear)
        request.addfinalizer(partial(signal.disconnect, hear))
    sign_up("first")
    with pytest.raises(AlreadyExists):
        sign_up("second")
    run_due()
    assert heard == ["READY", "RUNNING", "first"]


def test_tasks_about_a_person_can_be_dropped_wherever_they_have_got_to(calls, later):
    with about("kim"):
        fail.enqueue("later")
        fail.enqueue("for good")
    run_due()
    for person in ("kim", "lee"):
        with about(person):
            note.enqueue(person)
    drop_tasks_about("kim")
    calls.clear()
    later(hours=1)
    assert (run_due().failed.total(), calls) == (0, ["lee"])


def test_a_backup_keeps_tasks_but_not_those_about_a_person(calls, tmp_path):
    note.enqueue("kept")
    with about("kim"):
        note.enqueue("kim@example.com")
    call_command("export_items", tmp_path / "backup.jsonl")
    with temporary_table():
        call_command("import_items", tmp_path / "backup.jsonl")
        run_due()
    assert calls == ["kept"]


def test_the_system_check_refuses_settings_that_keep_no_task_in_the_table(monkeypatch):
    assert checks.run_checks(tags=["tablestock"]) == []
    monkeypatch.setattr("tablestock.tasks.backend.task_backends.all", list)
    assert [it.id for it in checks.run_checks(tags=["tablestock"])] == ["tablestock_tasks.E001"]
