from contextlib import suppress
from functools import partial

import pytest

from catalog.models import Game, Project, User, projects, users
from orders.models import Order, orders
from tablestock import (
    AlreadyExists,
    Children,
    Conflict,
    Entity,
    Independents,
    Integer,
    Invalid,
    NotFound,
    Transaction,
    independent,
    transaction,
    write_each,
)
from tablestock.table.schema.entities import entity_types
from tablestock.testing import count_calls
from tests.support.rows import at_once, tamper

pytestmark = pytest.mark.usefixtures("shop")


def test_of_many_writers_of_one_version_exactly_one_wins():
    project = projects.get("P1")
    results = at_once(*(lambda n=n: projects.update(project, name=str(n)) for n in range(20)))
    (winner,) = [result for result in results if isinstance(result, Project)]
    assert {result.current.name for result in results if result is not winner} == {winner.name}
    assert (projects.get("P1").name, projects.get("P1").version) == (winner.name, 2)


def test_a_merge_ignores_other_attributes_but_not_its_own():
    project = projects.get("P1")
    projects.update(project, description="Theirs")
    merged = projects.merge(project, name="Mine")
    assert (merged.name, merged.description, merged.version) == ("Mine", "Theirs", 3)
    tamper(merged, Name="Another program's")
    with pytest.raises(Conflict):
        projects.merge(merged, name="Mine again")


def test_get_many_spans_batches_and_keeps_the_order_asked_for():
    ids = [f"n{number}" for number in range(130)]
    for id in ids[::2]:
        projects.create(Project(id=id, name=id))
    assert list(projects.get_many(ids[::-1] + ids)) == ids[::2][::-1]


def test_more_than_100_rows_are_refused_by_name():
    def attempt():
        with transaction() as writes:
            for number in range(100):
                writes.create(Game(parent_id="U1", id=str(number), name="Game"))

    with pytest.raises(Invalid, match="at most 100 rows, not 101"):
        attempt()


def test_one_row_cannot_be_written_twice():
    project = projects.get("P1")
    with transaction() as writes:
        writes.update(project, name="Once")
        with pytest.raises(Invalid, match="once"):
            writes.update(project, name="Twice")


def test_a_change_that_would_never_be_stored_is_refused():
    project = projects.get("P1")
    with transaction() as finished:
        pass
    for writes in (finished, Transaction()):
        with pytest.raises(TypeError, match="never be stored"):
            writes.update(project, name="Late")
    with pytest.raises(AttributeError, match="Pass the new value to update"):
        project.name = "Assigned"


def test_a_repository_takes_only_its_own_type():
    user = users.get("U2")
    for call in (projects.create, projects.delete, partial(projects.update, name="x")):
        with pytest.raises(TypeError, match="takes Project, not User"):
            call(user)
    assert users.get("U2").version == 1
    with pytest.raises(TypeError, match="several IDs"):
        projects.get_many("P1")


@pytest.mark.parametrize("stored", [None, False, True])
def test_a_flag_that_is_not_set_equals_false(stored):
    if stored is not None:
        tamper(users.get("U1"), archived=stored)

    def holds(condition):
        with suppress(Conflict):
            with transaction() as writes:
                writes.require(User, "U1", only_if=condition)
            return True
        return False

    for value in (True, False):
        assert holds(User.archived == value) == (bool(stored) == value)
        assert holds(User.archived != value) == (bool(stored) != value)


def test_an_unmet_condition_is_not_blamed_on_someone_else():
    project = projects.get("P1")
    with pytest.raises(Conflict, match="does not meet the condition"), transaction() as writes:
        writes.update(project, name="New", only_if=Project.name == "Other")
    projects.update(project, name="Theirs")
    with pytest.raises(Conflict, match="changed by someone else"):
        projects.update(project, name="Mine")


def test_calls_that_would_leave_orphans_or_a_stale_index_are_refused():
    order = orders.create(Order(id="A", parent_id="U1", status="placed"))
    with pytest.raises(TypeError, match="repository's delete"):
        Transaction().delete(users.get("U1"))
    with pytest.raises(TypeError, match="as a keyword"):
        Transaction().update(order, Order.status.set("shipped"))


def test_a_repository_refuses_what_its_key_cannot_do():
    with pytest.raises(TypeError, match="cannot serve"):
        Children(User)
    with pytest.raises(TypeError, match="without grouped_by"):
        Children(Game).in_group("any")


def test_one_object_created_twice_has_two_lives():
    new = Project(id="twice", name="Twice")
    first = projects.create(new)
    projects.delete(first)
    assert projects.create(new).stamp != first.stamp
    with pytest.raises(Conflict):
        projects.update(first, name="Stale")


def test_a_create_that_is_sent_again_is_told_from_someone_else_s():
    def repeated(entity, token=""):
        with pytest.raises(AlreadyExists) as refused:
            projects.create(entity, token=token)
        return refused.value.repeated

    mine = Project(id="a", name="A")
    projects.create(mine)
    projects.create(Project(id="b", name="B"), token="form")
    assert (repeated(mine), repeated(Project(id="a", name="A"))) == (True, False)
    assert [repeated(Project(id="b", name="B"), token) for token in ("form", "x")] == [True, False]


def test_a_row_can_be_changed_unread_but_only_in_the_life_that_was_seen():
    def add(**options):
        with transaction() as writes:
            writes.apply(Tally, "t", actions=[Tally.hits.add(1)], **options)

    class Tally(Entity):
        key = independent("TALLY")
        hits = Integer()

    entity_types.remove(Tally)
    tallies = Independents(Tally)
    with pytest.raises(NotFound):
        add()
    assert at_once(*[lambda: add(create=True)] * 8) == [None] * 8
    (first,) = tallies.all()
    add(stamp=first.stamp)
    assert (first.hits, tallies.get("t").hits) == (8, 9)
    tallies.delete(tallies.get("t"))
    add(create=True)
    with pytest.raises(Conflict):
        add(stamp=first.stamp)


def test_bulk_writes_are_packed_and_each_failure_stops_only_its_own_item():
    def stage(writes, id):
        writes.create(Game(parent_id="U2", id=id, name="Game"))

    ids = [f"n{number}" for number in range(120)]
    with count_calls() as usage:
        assert list(write_each(ids, stage)) == [(id, None) for id in ids]
    assert usage.calls == ["TransactWriteItems"] * 3
    outcomes = write_each(["a", "n7", "", "b", "b", "c"], stage)
    assert [(id, type(error).__name__) for id, error in outcomes if error] == [
        ("n7", "AlreadyExists"),
        ("", "Invalid"),
        ("b", "AlreadyExists"),
    ]
    assert len(list(Children(Game).of("U2"))) == 123
