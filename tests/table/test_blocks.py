"""What joins a `with transaction()` block, and what follows a write."""

import pytest

from catalog.models import Game, Project, User, games, projects, users
from tablestock import Conflict, Invalid, NotFound, transaction, write_each
from tablestock.table.writing.transactions import on_write, outside_transaction
from tests.support.rows import all_rows, at_once, just_before

pytestmark = pytest.mark.usefixtures("shop")


def game(id, parent_id="U1"):
    return Game(parent_id=parent_id, id=id, name=id)


def test_repository_writes_in_a_block_are_stored_together_or_not_at_all():
    first, doomed = projects.get("P1"), games.create(game("doomed"))
    stale = games.create(game("stale"))
    fresh = games.update(stale, name="Theirs")

    def block(second):
        with transaction():
            games.create(game("new"))
            games.delete(doomed)
            games.update(second, name="Mine")
            return projects.merge(first, name="Mine")

    before = all_rows()
    with pytest.raises(Conflict):
        block(stale)
    assert all_rows() == before
    assert block(fresh).stamp == projects.get("P1").stamp
    assert list(games.get_many("U1", ["new", "doomed"])) == ["new"]


def test_a_nested_block_joins_the_outer_one_and_takes_back_its_own_writes_if_it_raises():
    def fail():
        with transaction():
            games.create(game("taken back"))
            raise KeyError

    with transaction():
        with transaction() as inner:
            inner.create(game("kept"))
        assert games.get_or_none("U1", "kept") is None
        with pytest.raises(KeyError):
            fail()
    assert list(games.get_many("U1", ["kept", "taken back"])) == ["kept"]


def test_a_write_that_cannot_join_raises_before_it_writes():
    before = all_rows()
    with transaction():
        with pytest.raises(TypeError, match="outside any transaction"):
            users.delete(users.get("U2"))
        with pytest.raises(TypeError, match="many transactions"):
            list(write_each([game("a")], lambda writes, it: writes.create(it)))
    assert all_rows() == before


def test_a_write_outside_the_transaction_outlasts_its_failure():
    def block():
        with transaction():
            games.create(game("orphan", "nobody"))
            with outside_transaction():
                games.create(game("counted"))

    with pytest.raises(NotFound):
        block()
    assert games.get("U1", "counted").version == 1


def test_on_commit_runs_once_the_writes_are_stored_and_only_then(caplog):
    seen = []

    def block(parent_id):
        with transaction() as writes:
            writes.on_commit(lambda: 1 / 0)
            writes.on_commit(lambda: seen.append(games.get(parent_id, "g").name))
            writes.create(game("g", parent_id))

    with pytest.raises(NotFound):
        block("nobody")
    block("U1")
    assert seen == ["g"]
    assert "ZeroDivisionError" in caplog.text


def watch(entity_type):
    """The names before and after each stored write. Each also leaves a row."""
    stored = []

    @on_write(entity_type)
    def follow(writes, old, new):
        change = (old and old.name, new and new.name)
        projects.create(Project(id=f"feed {change}", name="Feed"))
        writes.on_commit(lambda: stored.append(change))

    return stored


def feed():
    return [project.id for project in projects.all().starting_with("feed")]


def test_a_hook_sees_the_stored_entity_on_every_path():
    changes = watch(Game)
    first = games.create(game("a"))
    games.update(first, name="b")
    with transaction() as writes:
        writes.adjust(first, name="c")
    with transaction() as writes:
        writes.apply(Game, "U1", "a", actions=[Game.name.set("d")])
    games.delete(games.get("U1", "a"))
    assert changes == [(None, "a"), ("a", "b"), ("b", "c"), ("c", "d"), ("d", None)]
    assert feed() == sorted(f"feed {change}" for change in changes)


def test_hooks_of_racing_writers_form_one_unbroken_history():
    first = games.create(game("a"))
    changes = watch(Game)

    def rename(name):
        with transaction() as writes:
            writes.adjust(first, name=name)

    assert at_once(*(lambda n=n: rename(str(n)) for n in range(6))) == [None] * 6
    names, name = dict(changes), "a"
    for _ in range(6):
        name = names[name]
    assert (name, len(feed())) == (games.get("U1", "a").name, 6)


def test_a_cascade_runs_hooks_and_drops_what_they_write_under_the_row_that_goes():
    user = users.create(User(id="gone", name="Gone"))
    games.create(game("a", "gone"))
    changes, of_users = watch(Game), watch(User)

    @on_write(Game)
    @on_write(User)
    def leave_a_note(writes, old, new):
        if new is None:
            writes.create(game(f"note on {old.id}", "gone"))

    users.delete(user)
    assert (changes, of_users) == ([("a", None)], [("Gone", None)])
    assert list(games.of("gone")) == []


def test_a_hook_that_raises_stops_its_write():
    @on_write(Game)
    def refuse(writes, old, new):
        projects.create(Project(id="feed", name="Feed"))
        raise Invalid("No.")

    before = all_rows()
    with transaction(), pytest.raises(Invalid):
        games.create(game("a"))
    assert all_rows() == before


def test_a_hook_that_loses_a_race_is_run_again():
    @on_write(Game)
    def note(writes, old, new):
        project = projects.get("P1")
        writes.update(project, description=f"{project.description}+{new.id}")

    just_before("TransactWriteItems", lambda: projects.update(projects.get("P1"), description="x"))
    games.create(game("a"))
    assert projects.get("P1").description == "x+a"


def test_a_block_can_go_on_from_what_it_wrote_but_not_write_one_read_twice():
    old, changes = games.create(game("old")), watch(Game)
    with transaction():
        new = games.update(games.create(game("new")), name="Second")
        changed = games.update(games.merge(old, name="Second"), name="Third")
        with pytest.raises(Invalid, match="once"):
            games.update(old, name="Lost")
    assert [games.get(*it.ids).stamp for it in (new, changed)] == [new.stamp, changed.stamp]
    assert changes == [(None, "Second"), ("old", "Third")]
