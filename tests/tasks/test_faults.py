"""Tasks over the aws backend's own client, on a line that loses replies and an index that lags."""

import random
from contextlib import suppress

import pytest

from catalog.models import User, users
from tablestock import Unavailable, transaction
from tablestock.tasks import run_due
from tests.support import faults
from tests.support.faulty_wire import faulty_table
from tests.tasks.samples import fail, note


@pytest.fixture
def wire(tmp_path):
    with faulty_table(tmp_path) as wire:
        yield wire


class Killed(BaseException):
    pass


def killed_before(call):
    raise Killed


def killed_after(call):
    call.carry_out()
    raise Killed


@pytest.mark.parametrize("seed", range(4))
def test_through_faults_and_kills_exactly_the_committed_tasks_run(wire, calls, later, seed):
    chance, kinds = random.Random(seed), [*faults.FAULTS, *[killed_before, killed_after] * 3]

    def sometimes(call):
        fault = chance.choice(kinds)
        return fault if chance.random() < 0.25 and faults.can_strike(fault, call) else None

    with wire.inject(sometimes) as struck:
        for number in range(25):
            with suppress(Killed, Unavailable), transaction():
                users.create(User(id=str(number), name="Kim"))
                note.enqueue(str(number))
            if number % 3 == 0:
                later(seconds=31)
                with suppress(Killed, Unavailable):
                    run_due()
    later(seconds=31)
    left = run_due()
    assert len(struck) > 20
    assert (set(calls), left.waiting, left.failed) == ({user.id for user in users.all()}, {}, {})


def test_lost_replies_alone_run_no_task_twice(wire, calls):
    with wire.inject(faults.first_tries(faults.lost_reply)):
        note.enqueue("once")
        fail.enqueue("later")
        report = run_due()
    assert (len(calls), report.done.total(), report.waiting.total()) == (2, 1, 1)


def test_a_task_that_the_index_still_lists_is_not_run_again(wire, calls):
    note.enqueue("once")
    with wire.lagging():
        assert [run_due().done.total() for _ in "ab"] == [1, 0]
    assert calls == ["once"]
