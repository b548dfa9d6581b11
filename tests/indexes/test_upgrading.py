import json
from contextlib import contextmanager
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from tablestock import (
    Children,
    Entity,
    Independents,
    Integer,
    InUse,
    NeedsUpgrade,
    Text,
    TextList,
    child_of,
    current_table,
    independent,
    is_upgraded,
    scan,
    sorted_by,
    upgrade_step,
)
from tablestock.table.schema.entities import entity_types
from tablestock.table.upgrading import record, steps
from tablestock.table.upgrading.running import upgrade_table
from tests.support.helpdesk import (
    Agent,
    Case,
    Watch,
    agents,
    assert_entries_are_true,
    cases,
    ids,
    watches,
)
from tests.support.rows import all_rows, erase, just_before, put_own_row, put_row, stored, tamper


def run(*flags):
    output, failed = StringIO(), False
    try:
        call_command("upgrade_table", "--json", *flags, stdout=output)
    except CommandError:
        failed = True
    return json.loads(output.getvalue()) | {"failed": failed}


def forget_the_record():
    """As on a table that another program made and filled."""
    record.change(lambda _: record.Record(record.LAYOUT, record.LAYOUT))


@contextmanager
def declaring(key, **members):
    entity_type = type("Box", (Entity,), {"key": key, **members})
    yield entity_type
    entity_types.remove(entity_type)


def test_a_table_that_we_create_starts_complete_and_empty():
    assert is_upgraded()
    assert current_table().is_empty()
    assert run("--check") == {"changed": 0, "drift": [], "warnings": [], "failed": False}


def test_an_index_that_is_not_built_names_the_command_and_writes_go_on():
    put_own_row("DESK_CASE", "old", name="Old printer", slug="old")
    forget_the_record()
    cases.create(Case(id="new", name="New printer"))
    zed = agents.create(Agent(id="zed"))
    for attempt in (
        cases.through(Case.words, "printer").page,
        cases.through(Case.by_name).page,
        lambda: cases.get_by(slug="old"),
        lambda: agents.delete(zed),
    ):
        with pytest.raises(NeedsUpgrade, match="upgrade_table"):
            attempt()
    before = all_rows()
    checked = run("--check")
    assert (checked["failed"], checked["changed"], all_rows()) == (True, 0, before)
    assert "the case “old”: entries of Case.by_name" in checked["drift"][0]
    assert run()["changed"] == len(checked["drift"])
    assert ids(cases.through(Case.words, "printer")) == ["new", "old"]
    assert cases.get_by(slug="old").version == 0
    after = all_rows()
    assert (run()["changed"], run("--check")["failed"], all_rows()) == (0, False, after)


def test_what_other_programs_changed_and_deleted_is_mended():
    agents.create(Agent(id="zed"))
    a, b, _ = (cases.create(Case(id=id, name=f"Name {id}", slug=id)) for id in "abc")
    erase(watches.create(Watch(parent_id="c", id="zed")))
    tamper(a, name="Other words", slug="b")
    erase(b)
    put_row("DESK_CASE#bare", "METADATA#bare")
    assert not run()["failed"]
    assert_entries_are_true()
    assert (ids(cases.all()), agents.get("zed").link_count) == (["a", "bare", "c"], 0)
    assert run("--check")["drift"] == []


def test_duplicates_are_named_and_block_only_their_own_index():
    for id in "ab":
        put_own_row("DESK_AGENT", id, email="ann@example.com")
    forget_the_record()
    done = run()
    assert done["failed"]
    assert done["drift"] == [
        "Both the agent “a” and the agent “b” have the email “ann@example.com”. Change one."
    ]
    assert (is_upgraded(Agent.one_email), is_upgraded(Case.words)) == (False, True)
    agents.merge(agents.get("b"), email="bea@example.com")
    assert (run()["failed"], is_upgraded()) == (False, True)
    assert_entries_are_true()


def test_values_of_another_type_and_missing_targets_are_named():
    put_own_row("DESK_CASE", "odd", cost="cheap", agent="gone", due=None)
    assert run()["warnings"] == [
        "The cost of the case “odd” is of another type, and reads as missing.",
        "The agent “gone” of the case “odd” does not exist.",
    ]


@pytest.mark.parametrize("operation", ["BatchGetItem", "TransactWriteItems"])
def test_an_edit_during_the_upgrade_is_not_undone(operation):
    put_own_row("DESK_CASE", "a", name="Before")
    just_before(operation, lambda: cases.merge(cases.get("a"), name="After"))
    upgrade_table()
    assert_entries_are_true()
    assert cases.get("a").name == "After"


def test_more_shards_lose_no_row():
    def grouped(shards):
        key = child_of(Agent, "DESK_BOX", grouped_by="state", shards=shards)
        return declaring(key, state=Text(required=True, choices=["open"]))

    with grouped(4) as box:
        agents.create(Agent(id="zed"))
        for number in range(40):
            Children(box).create(box(parent_id="zed", id=str(number), state="open"))
    with grouped(8) as box:
        boxes = Children(box)
        with pytest.raises(NeedsUpgrade):
            [boxes.find(str(number)) for number in range(40)]
        with pytest.raises(NeedsUpgrade):
            boxes.in_group("open").page()
        upgrade_table()
        assert len({boxes.find(str(number)).id for number in range(40)}) == 40


def test_a_declaration_that_is_dropped_takes_its_rows_and_its_record():
    def box(listed=True, **members):
        return declaring(independent("DESK_BOX", listed=listed), name=Text(), **members)

    with box(by_name=sorted_by("name")) as kind:
        Independents(kind).create(kind(id="a", name="A"))
    with box(listed=False):
        upgrade_table(prune=True)
        assert_entries_are_true()
        assert "GSI1" not in stored("DESK_BOX#a", "METADATA#a")
    with box(by_name=sorted_by("name")) as kind:
        assert not is_upgraded(kind.by_name)


def test_another_program_s_way_of_listing_a_row_is_left_alone():
    put_row("DESK_AGENT#a", "METADATA#a", GSI1="THEIRS")
    upgrade_table()
    assert stored("DESK_AGENT#a", "METADATA#a")["GSI1"] == "THEIRS"


def test_a_count_of_links_is_believed_until_their_entries_are_built():
    tamper(agents.create(Agent(id="zed")), ts_links=1)
    record.change(lambda now: now.without(lambda tag, _: tag.endswith("-link")))
    with pytest.raises(InUse, match="upgrade_table"):
        agents.delete(agents.get("zed"))
    upgrade_table()
    agents.delete(agents.get("zed"))


def test_an_app_s_step_runs_in_every_upgrade_and_is_complete_unless_blocked(request):
    cases.create(Case(id="a", name="stuck"))
    request.addfinalizer(lambda: steps.steps.pop("slugs"))

    @upgrade_step("slugs")
    def fill_slugs(upgrade):
        for case in scan(Case):
            if case.name == "stuck":
                upgrade.blocked("Rename it.")
            elif not case.slug:
                upgrade.differs(f"No slug on {case.id}.")
                if not upgrade.check:
                    cases.merge(case, slug=case.name)

    assert (run()["drift"], is_upgraded(fill_slugs)) == (["Rename it."], False)
    cases.merge(cases.get("a"), name="fine")
    assert "No slug on a." in run("--check")["drift"]
    assert (run()["failed"], is_upgraded(fill_slugs), cases.get("a").slug) == (False, True, "fine")


def test_a_check_names_duplicates_before_either_has_its_entry():
    for id in "ab":
        put_own_row("DESK_CASE", id, slug="same")
    assert [line for line in run("--check")["drift"] if line.startswith("Both")] != []


def test_an_index_on_a_retyped_attribute_needs_the_upgrade():
    key = independent("DESK_BOX")
    with declaring(key, size=Text(), by_size=sorted_by("size")) as box:
        upgrade_table()
        assert is_upgraded(box.by_size)
    for retyped in (Integer(), Text("new_size")):
        with declaring(key, size=retyped, by_size=sorted_by("size")) as box:
            assert not is_upgraded(box.by_size)


def test_an_entity_with_more_entries_than_a_transaction_holds_is_restored_and_deleted(tmp_path):
    lists = {name: TextList(max_items=70) for name in "abc"}
    indexes = {f"by_{name}": sorted_by("id", within=name) for name in lists}
    with declaring(independent("DESK_BOX"), **lists, **indexes) as box:
        boxes = Independents(box)
        full = boxes.create(box(id="full"))
        for name in lists:
            full = boxes.merge(full, **{name: [str(number) for number in range(70)]})
        call_command("export_items", tmp_path / "backup", stdout=StringIO())
        boxes.delete(full)
        assert boxes.get_or_none("full") is None
        assert_entries_are_true()
        call_command("import_items", tmp_path / "backup", stdout=StringIO())
        assert is_upgraded()
        assert_entries_are_true()
