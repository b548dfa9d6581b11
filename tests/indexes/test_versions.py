"""Two versions of the code on one table."""

from dataclasses import replace

import pytest

from tablestock import (
    AlreadyExists,
    Entity,
    Independents,
    InUse,
    Misconfigured,
    NeedsUpgrade,
    Reference,
    Text,
    check_table,
    current_table,
    independent,
    is_upgraded,
    missing_entries,
    scan,
    sorted_by,
    unique,
)
from tablestock.table.schema.entities import key_item
from tablestock.table.upgrading import record
from tablestock.table.upgrading.running import upgrade_table
from tests.support.faulty_wire import faulty_table
from tests.support.helpdesk import Agent, Case, agents, assert_entries_are_true, cases, ids
from tests.support.rows import all_rows, just_before, put_own_row, tamper
from tests.support.versions import Version


def version(listed=True, **members):
    members = {"name": Text(), "agent": Text(), **members}
    return Process(
        type("Box", (Entity,), {"key": independent("DESK_BOX", listed=listed), **members})
    )


class Process(Version):
    def __init__(self, kind):
        super().__init__(kind)
        self.kind, self.boxes = kind, Independents(kind)

    def add(self, id, **values):
        with self.running():
            return self.boxes.create(self.kind(id=id, **values))

    def upgrade(self, **flags):
        with self.running():
            return upgrade_table(**flags)

    def names(self):
        with self.running():
            return ids(self.boxes.through(self.kind.by_name))


@pytest.fixture
def wire(tmp_path, copies_expire):
    with faulty_table(tmp_path) as wire:
        yield wire


@pytest.fixture
def old(wire):
    return version()


@pytest.fixture
def new(wire):
    indexes = {"by_name": sorted_by("name"), "one_name": unique("name")}
    process = version(agent=Reference(Agent), **indexes)
    process.upgrade()
    agents.create(Agent(id="zed"))
    process.add("a", name="A", agent="zed")
    return process


def test_an_older_upgrade_removes_nothing_and_names_what_prune_would(old, new, wire):
    before = all_rows()
    done = old.upgrade()
    assert (done.differences.count, all_rows()) == (0, before)
    assert "Box.one_name is not declared here, but has entries (1)" in " ".join(
        done.warnings.examples
    )
    wire.clock.now += 5
    with pytest.raises(AlreadyExists):
        new.add("b", name="A")
    with new.running(), pytest.raises(InUse):
        agents.delete(agents.get("zed"))


def test_after_a_prune_a_running_process_stores_no_duplicate_and_deletes_no_target(old, new):
    assert old.upgrade(prune=True, check=True).differences.count == 3
    assert new.names() == ["a"]
    assert old.upgrade(prune=True).differences.count == 3
    with old.running():
        assert_entries_are_true()
    with pytest.raises(NeedsUpgrade):
        new.add("b", name="A")
    with new.running(), pytest.raises(NeedsUpgrade):
        agents.delete(agents.get("zed"))


def test_one_write_by_older_code_makes_the_index_incomplete_until_the_next_upgrade(old, new, wire):
    old.add("b", name="B")
    wire.clock.now += 5
    with new.running():
        assert (is_upgraded(), is_upgraded(Case.by_name)) == (False, True)
    with pytest.raises(NeedsUpgrade):
        new.names()
    new.upgrade()
    assert new.names() == ["a", "b"]


def test_older_code_does_not_delete_what_a_newer_reference_points_to(old, new):
    with old.running():
        with pytest.raises(NeedsUpgrade, match="DESK_BOX#agent"):
            agents.delete(agents.get("zed"))
        upgrade_table(prune=True)
        agents.delete(agents.get("zed"))


def test_an_upgrade_outwaits_the_copy_of_a_writer_that_it_has_not_heard_from(old, new):
    old.add("b", name="B")

    def rows_then_a_write(rows, _):
        yield from rows
        old.add("c", name="C")

    done = new.upgrade(track=rows_then_a_write)
    assert "does not keep DESK_BOX#agent, DESK_BOX#by_name" in done.obstacles.examples[0]
    with pytest.raises(NeedsUpgrade):
        new.names()


def test_a_write_that_outlasts_a_whole_upgrade_owns_up(old, new, wire):
    old.add("b", name="B")
    just_before("PutItem", new.upgrade)
    old.add("c", name="C")
    wire.clock.now += 5
    with pytest.raises(NeedsUpgrade):
        new.names()


def test_a_type_that_was_written_unlisted_is_not_listed_in_part(new, wire):
    unlisted = version(listed=False)
    unlisted.upgrade()
    with new.running():
        assert ids(new.boxes.all()) == ["a"]
    unlisted.add("b")
    wire.clock.now += 5
    with new.running():
        with pytest.raises(NeedsUpgrade):
            new.boxes.all().page()
        upgrade_table()
        assert ids(new.boxes.all()) == ["a", "b"]


def test_a_new_type_keeps_its_values_unique_before_any_upgrade_but_an_old_one_waits(wire):
    first = version(one_name=unique("name"))
    first.add("a", name="A", agent="zed")
    with pytest.raises(AlreadyExists):
        first.add("b", name="A")
    with pytest.raises(NeedsUpgrade):
        version(one_agent=unique("agent")).add("b", agent="zed")


def test_code_that_is_older_than_the_layout_reads_but_does_not_write():
    zed = agents.create(Agent(id="zed"))
    record.change(lambda now: replace(now, layout=record.LAYOUT + 1))
    before = all_rows()
    for write in (lambda: agents.merge(zed, name="Z"), lambda: agents.delete(zed), upgrade_table):
        with pytest.raises(Misconfigured, match="newer version"):
            write()
    assert (agents.get("zed").version, all_rows()) == (1, before)


def remove_the_record():
    table = current_table()
    table.call("DeleteItem", TableName=table.name, Key=key_item(record.ADDRESS))
    record._copies.clear()


@pytest.mark.parametrize(
    "first_use",
    [
        lambda: agents.create(Agent(id="zed")),
        check_table,
        lambda: list(scan(Case)),
        cases.all().first,
    ],
)
def test_a_table_in_layout_1_is_refused_on_aws_until_it_is_upgraded(first_use, wire):
    put_own_row("DESK_CASE", "a", name="Old", ts_life="one")
    remove_the_record()
    for use in (first_use, lambda: cases.get("a")):
        with pytest.raises(NeedsUpgrade, match="earlier release"):
            use()
    upgrade_table()
    assert ids(cases.through(Case.words, "old")) == ["a"]


def test_an_embedded_table_in_layout_1_upgrades_itself():
    put_own_row("DESK_CASE", "a", name="Old", ts_life="one")
    remove_the_record()
    assert ids(cases.through(Case.words, "old")) == ["a"]


def test_a_table_that_only_another_program_has_filled_needs_nothing(wire):
    put_own_row("DESK_CASE", "a", name="Theirs")
    remove_the_record()
    wire.calls.clear()
    check_table()
    cases.merge(cases.get("a"), slug="ours")
    wire.clock.now += 5
    assert [case.slug for case in cases.all()] == ["ours"]
    assert "Scan" not in {call.operation for call in wire.calls}


def test_rows_that_a_writer_left_without_entries_are_named():
    cases.create(Case(id="sound", name="A"))
    tamper(cases.create(Case(id="edited", slug="a")), slug="b")
    found = {(case.id, str(index)) for case, index in missing_entries(scan(Case))}
    assert found == {("edited", "Case.slug"), ("edited", "Case.words")}


SOURCE = '''
from tablestock import sorted_by

LIMIT = 5

def is_long(name):
    """Whether it is long."""
    return len(name) > LIMIT

index = sorted_by("name", when=lambda name: is_long(name) and name not in {"a", "b"})
'''


@pytest.mark.parametrize(
    ("before", "after", "same"),
    [
        ("not in", "in", False),
        ('"b"', '"c"', False),
        (") > LIMIT", ") >= LIMIT", False),
        ("= 5", "= 6", False),
        ("Whether it is long.", "Other words.", True),
        ("\nLIMIT", "\n# A remark.\n\nLIMIT", True),
        ('"name", when', "\n    'name',\n    when", True),
    ],
)
def test_an_index_needs_the_upgrade_when_what_its_function_does_changes(
    before, after, same, tmp_path
):
    def declared(source):
        (path := tmp_path / f"{len(list(tmp_path.iterdir()))}.py").write_text(source)
        names = {"__name__": "boxes"}
        exec(compile(source, path, "exec"), names)
        return version(by_name=names["index"])

    declared(SOURCE).upgrade()
    with declared(SOURCE.replace(before, after)).running() as changed:
        assert is_upgraded(changed.kind.by_name) is same


def test_a_function_that_has_no_file_is_told_from_another_too():
    marks = [
        version(by_name=sorted_by(eval(f"lambda name: name[:{end}]"))).kind.by_name.fingerprint
        for end in (1, 2, 1)
    ]
    assert marks[0] == marks[2] != marks[1]
