"""Two versions of the code write, upgrade and prune in turn, and lose replies or are killed.

Whatever a version takes for complete is true, each write has one feed row, and its task runs.
"""

import random
import secrets
from collections import Counter
from contextlib import suppress

import pytest

from tablestock import (
    Entity,
    Flag,
    Independents,
    Integer,
    Invalid,
    Reference,
    Refused,
    Text,
    Unavailable,
    counted,
    independent,
    is_upgraded,
    on_write,
    scan,
    sorted_by,
    transaction,
    unique,
)
from tablestock.table.upgrading import record
from tablestock.table.upgrading.running import upgrade_table
from tablestock.tasks import run_due
from tests.support import faults
from tests.support.faulty_wire import faulty_table
from tests.support.helpdesk import ids
from tests.support.versions import Version
from tests.tasks import samples

TEAMS, CHORES = ["x", "y"], list("abcdef")
VALUES = {
    "name": ["", "p", "q", "r"],
    "team": ["", *TEAMS],
    "done": [False, True],
    "size": [0, 1, 5],
}


def declare(newer):
    class Team(Entity):
        key = independent("MACHINE_TEAM")

    class Chore(Entity):
        key = independent("MACHINE_CHORE")
        name: Text = Text()
        team: Reference = Reference(Team, on_delete="clear")
        after: Reference = Reference(lambda: Chore, on_delete="cascade")
        done: Flag = Flag()
        size: Integer = Integer()

        open = counted(within="team", when=lambda done: not done, shards=2)
        if newer:
            large = sorted_by("size", when=lambda size: size > 1)
            one_name = unique("name")
            sizes = counted(sum="size")
        else:
            large = sorted_by("size", when=lambda size: size > 0)

    class Event(Entity):
        key = independent("MACHINE_EVENT")
        of_life: Text = Text()
        # The version that the write gave, or 0 for a delete.
        number: Integer = Integer()

    @on_write(Chore)
    def feed(writes, old, new):
        id = secrets.token_hex(8)
        writes.create(Event(id=id, of_life=(new or old).life, number=new.version if new else 0))
        samples.note.enqueue(id)

    return Version(Team, Chore, Event)


class Killed(BaseException):
    pass


def killed(call):
    raise Killed


def killed_after(call):
    call.carry_out()
    raise Killed


class Machine:
    def __init__(self, seed, wire):
        self.random, self.wire = random.Random(seed), wire
        self.pick = self.random.choice
        self.old, self.new = declare(newer=False), declare(newer=True)
        self.version = self.new
        self.done = Counter()

    def values(self):
        return {name: self.pick(VALUES[name]) for name in self.random.sample(sorted(VALUES), 2)}

    def chore(self):
        return self.chores.get(self.pick(CHORES))

    def create(self):
        with suppress(Refused):
            self.teams.create(self.Team(id=self.pick(TEAMS)))
        after = self.pick(["", "", self.pick(CHORES)])
        self.chores.create(self.Chore(id=self.pick(CHORES), after=after, **self.values()))

    def merge(self):
        self.chores.merge(self.chore(), **self.values())

    def change_from_a_stale_read(self):
        stale = self.chore()
        self.chores.merge(stale, **self.values())
        with transaction() as writes:
            writes.adjust(stale, **self.values())
            writes.adjust(self.chore(), **self.values())

    def delete(self):
        repository, id = self.pick(
            [(self.chores, self.pick(CHORES)), (self.teams, self.pick(TEAMS))]
        )
        repository.delete(repository.get(id))

    def upgrade(self):
        upgrade_table(prune=self.random.random() < 0.3)

    def fault(self, call):
        fault = self.pick([faults.lost_reply, faults.conflict, killed, killed_after])
        rarely = self.random.random() < (0.15 if call.operation in faults.WRITES else 0.01)
        return fault if rarely and faults.can_strike(fault, call) else None

    def become(self, version):
        self.Team, self.Chore, self.Event = version.types
        self.teams, self.chores = Independents(self.Team), Independents(self.Chore)
        return version.running()

    def step(self):
        if self.random.random() < 0.2:
            self.version = self.old if self.version is self.new else self.new
        edits = [self.create, self.merge, self.change_from_a_stale_read]
        action = self.pick([*edits, *edits, self.create, self.delete, self.upgrade, self.upgrade])
        with self.become(self.version), self.wire.inject(self.fault):
            try:
                action()
                self.done[action.__name__, self.version is self.new] += 1
            except Killed:
                self.version.copies.clear()
                self.done["killed"] += 1
            except (Refused, Invalid, Unavailable):
                pass
        # Not always, so that writers act on copies of the record that are a little old.
        if self.random.random() < 0.5:
            self.wire.clock.now += record.SECONDS_ON_AWS
            self.check()

    def check(self):
        for version in (self.old, self.new):
            with self.become(version):
                every = sorted(scan(self.Chore), key=lambda it: (it.size, it.id))
                self.check_indexes(every, newer=version is self.new)

    def check_indexes(self, every, newer):
        chore, chores = self.Chore, self.chores
        if is_upgraded(chore.open):
            recount = Counter(it.team for it in every if not it.done)
            assert Counter({it: chores.total(chore.open, it) for it in VALUES["team"]}) == recount
        if is_upgraded(chore.large):
            assert ids(chores.through(chore.large)) == ids(it for it in every if it.size > newer)
            self.done["listed", newer] += 1
        if newer and is_upgraded(chore.sizes):
            assert chores.total(chore.sizes) == sum(it.size for it in every)
        if newer and is_upgraded(chore.one_name):
            assert all(chores.get_by(name=it.name).id == it.id for it in every if it.name)

    def check_feed_and_tasks(self):
        with self.become(self.new):
            events, living = list(scan(self.Event)), {it.life: it for it in scan(self.Chore)}
            for life in {event.of_life for event in events} | living.keys():
                numbers = sorted(event.number for event in events if event.of_life == life)
                wanted = (
                    range(1, living[life].version + 1) if life in living else range(len(numbers))
                )
                assert numbers == list(wanted)
            samples.calls.clear()
            run_due()
        assert sorted(samples.calls) == sorted(ids(events))


@pytest.mark.parametrize(("seed", "steps"), [(0, 50), pytest.param(1, 200, marks=pytest.mark.slow)])
def test_what_a_version_takes_for_complete_is_true(seed, steps, tmp_path, copies_expire):
    with faulty_table(tmp_path) as wire:
        machine = Machine(seed, wire)
        for _ in range(steps):
            machine.step()
        machine.check_feed_and_tasks()
    happened = {
        (name, newer) for name in ("create", "upgrade", "listed") for newer in (False, True)
    }
    assert machine.done.keys() >= {"killed", *happened}
