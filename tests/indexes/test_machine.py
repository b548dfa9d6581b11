"""Random work under DynamoDB's faults, after each step of which every index is true."""

import json
import random
from contextlib import suppress
from datetime import date
from decimal import Decimal

import pytest

from tablestock import Invalid, Refused, Unavailable, scan, transaction
from tablestock.backup.backups import export_items
from tablestock.backup.restores import import_items
from tablestock.table.upgrading.running import upgrade_table
from tests.support import faults
from tests.support.faulty_wire import faulty_table
from tests.support.helpdesk import (
    Agent,
    Case,
    Note,
    Urgency,
    Watch,
    agents,
    assert_entries_are_true,
    cases,
    ids,
    notes,
    watches,
)
from tests.support.rows import erase, tamper

AGENTS, CASES = ["x", "y"], list("abcde")
DAYS = [None, date(2030, 1, 1), date(2030, 1, 2)]
VALUES = {
    "name": ["", "red mug", "blue mug", "red red rose"],
    "slug": ["", "one", "two", "three"],
    "agent": ["", *AGENTS],
    "follows": ["", "", *CASES],
    "urgency": [None, *Urgency],
    "tags": [(), ("p",), ("p", "q")],
    "cost": [None, Decimal("-1.5"), Decimal(2), Decimal(10)],
    "closed": [False, True],
    "opened": DAYS,
    "due": DAYS,
}


class Machine:
    def __init__(self, seed, wire, folder):
        self.random, self.wire, self.backup = random.Random(seed), wire, folder / "backup"
        self.pick = self.random.choice
        # Entities as they were once read, so that most writes start from a stale one.
        self.seen = []
        self.done = set()

    def values(self):
        names = self.random.sample(sorted(VALUES), self.random.randint(1, 4))
        return {name: self.pick(VALUES[name]) for name in names}

    def old(self):
        return self.pick(self.seen[-8:] or [None]) or cases.get("a")

    def create(self):
        with suppress(Refused):
            agents.create(Agent(id=self.pick(AGENTS), email=self.pick(["", "a@b.co", "A@b.co"])))
        cases.create(Case(id=self.pick(CASES), **self.values()))

    def add_below(self):
        notes.create(Note(parent_id=self.pick(CASES), id=self.pick("12"), title=self.pick("st")))
        watches.create(Watch(parent_id=self.pick(CASES), id=self.pick(AGENTS)))

    def update(self):
        cases.update(self.old(), **self.values())

    def merge(self):
        cases.merge(self.old(), **self.values())

    def change_two(self):
        with transaction() as writes:
            writes.adjust(self.old(), Case.views.add(1), **self.values())
            writes.adjust(self.old(), **self.values())

    def delete(self):
        repository, id = self.pick([(cases, self.pick(CASES)), (agents, self.pick(AGENTS))])
        repository.delete(repository.get(id))

    def restore(self):
        if not self.backup.exists():
            export_items(self.backup)
            return
        items = [json.loads(line)["Item"] for line in self.backup.read_text().splitlines()]
        self.backup.unlink()
        try:
            import_items(items, overwrite=True, dry_run=False)
        finally:
            self.settle()

    def meddle_and_upgrade(self):
        try:
            with self.wire.inject(lambda call: None):
                case = cases.get(self.pick(CASES))
                if self.random.random() < 0.5:
                    tamper(case, name=self.pick(VALUES["name"]), slug=self.pick(VALUES["slug"]))
                else:
                    erase(case)
            upgrade_table()
        finally:
            self.settle()

    def settle(self):
        """What an operator does about duplicates, orphans and interruptions from outside."""
        with self.wire.inject(lambda call: None):
            for repository in (cases, agents, notes):
                held = set()
                for it in list(scan(repository.entity_type)):
                    name = {Case: "slug", Agent: "email", Note: "title"}[type(it)]
                    if (value := (it.parent_id, getattr(it, name).lower())) in held:
                        tamper(it, **{name: ""})
                    held.add(value)
            assert upgrade_table().obstacles.count == 0
            assert upgrade_table(check=True).differences.count == 0

    def fault(self, call):
        fault = self.pick(faults.FAULTS)
        # Its made-up position fits only a Query by prefix.
        usable = fault is not faults.empty_page and faults.can_strike(fault, call)
        return fault if usable and self.random.random() < 0.2 else None

    def step(self):
        edits = [self.create, self.update, self.merge, self.merge, self.change_two]
        rare = [self.add_below, self.delete, self.restore, self.meddle_and_upgrade]
        action = self.pick(edits * 2 + rare)
        with self.wire.inject(self.fault), suppress(Refused, Invalid, Unavailable):
            action()
            self.done.add(action.__name__)
        assert_entries_are_true()
        every = sorted(scan(Case), key=lambda case: case.id)
        self.seen += self.random.sample(every, min(2, len(every)))
        check_answers(every)


def check_answers(every):
    """Against plain Python, in case the entries and the code that derives them are both wrong."""
    priced = [case for case in every if case.cost is not None]
    by_cost = cases.through(Case.by_cost).between(-5, None)
    assert ids(by_cost) == ids(sorted(priced, key=lambda case: case.cost))
    red = [case for case in every if "red" in case.name]
    assert sorted(ids(cases.through(Case.words, "re"))) == ids(red)
    mine = [case for case in every if case.agent == "x"]
    assert ids(cases.through(Case.agent, "x")) == ids(mine)
    assert sorted(ids(cases.through(Case.by_due, "x"))) == ids(it for it in mine if not it.closed)
    for case in every:
        assert not case.slug or cases.get_by(slug=case.slug).id == case.id
        assert not (case.opened and case.due) or case.opened <= case.due


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 3))]
)
def test_every_index_equals_one_computed_from_the_rows(seed, tmp_path):
    with faulty_table(tmp_path) as wire:
        machine = Machine(seed, wire, tmp_path)
        for _ in range(200):
            machine.step()
    assert machine.done >= {"create", "update", "merge", "delete", "restore", "meddle_and_upgrade"}
