import pytest

from catalog.models import Game, Membership, Project, games, memberships, projects, users
from orders.operations import place_order
from orders.wants import Want
from tablestock import Conflict, InUse, NotFound, transaction
from tablestock.table.transport.rows import Source
from tests.support.rows import at_once, erase, just_before, put_own_row, put_row, tamper

pytestmark = pytest.mark.usefixtures("shop")


def join(user_id, project_id):
    return memberships.create(Membership(parent_id=user_id, id=project_id, role="Member"))


def test_a_parent_takes_all_its_children_with_it():
    for number in range(120):
        put_row("USER#U1", f"GAME#{number}")
    join("U1", "P1")
    users.delete(users.get("U1"))
    assert list(Source("USER#U1")) == []
    assert projects.get("P1").link_count == 0


def test_deleting_checks_the_version():
    user, game = users.get("U1"), games.get("U1", "G1")
    users.update(user, name="Renamed")
    games.update(game, name="Renamed")
    for repository, stale in ((users, user), (games, game)):
        with pytest.raises(Conflict):
            repository.delete(stale)
    assert len(games.of("U1").page()) == 2


def test_a_child_cannot_be_added_to_a_parent_that_is_gone():
    with pytest.raises(NotFound, match="user “U9”"):
        games.create(Game(parent_id="U9", id="G", name="Orphan"))
    with pytest.raises(NotFound, match="project “P9”"):
        join("U1", "P9")


def test_a_child_cannot_slip_in_while_its_parent_is_being_deleted():
    def add_game():
        with pytest.raises(NotFound, match="being deleted"):
            games.create(Game(parent_id="U1", id="late", name="Late"))

    just_before("TransactWriteItems", lambda: just_before("Query", add_game))
    users.delete(users.get("U1"))
    assert list(Source("USER#U1")) == []


def test_racing_adds_and_a_delete_leave_no_orphan():
    user = users.get("U2")
    adds = [
        lambda n=n: games.create(Game(parent_id="U2", id=str(n), name="Game")) for n in range(12)
    ]
    results = at_once(lambda: users.delete(user), *adds)
    assert results[0] is None
    assert list(Source("USER#U2")) == []


def test_a_child_edited_during_the_delete_goes_too():
    just_before("TransactWriteItems", lambda: games.update(games.get("U1", "G1"), name="Edited"))
    users.delete(users.get("U1"))
    assert list(Source("USER#U1")) == []


def test_an_order_that_lands_just_before_the_delete_saves_its_buyer():
    just_before("TransactWriteItems", lambda: place_order("U1", [Want("p#0", 1)]))
    with pytest.raises(InUse, match="the order"):
        users.delete(users.get("U1"))
    assert len(games.of("U1").page()) == 2
    assert not users.get("U1").deleting


def test_an_interrupted_delete_can_be_finished():
    tamper(users.get("U1"), ts_deleting=True)
    users.delete(users.get("U1"))
    assert list(Source("USER#U1")) == []


def test_rows_that_we_do_not_know_keep_their_parent():
    put_row("USER#U1", "INVOICE#7")
    with pytest.raises(InUse, match="INVOICE#7"):
        users.delete(users.get("U1"))


def test_a_link_s_target_stays_until_its_last_link_goes():
    links = [join("U1", "P1"), join("U2", "P1")]
    assert [link.parent_id for link in memberships.to("P1")] == ["U1", "U2"]
    for link in links:
        with pytest.raises(InUse):
            projects.delete(projects.get("P1"))
        memberships.delete(link)
    projects.delete(projects.get("P1"))
    assert not projects.get_many(["P1"])


def test_the_count_guards_a_target_whose_link_is_not_in_the_index_yet():
    tamper(join("U1", "P1"), GSI1="NOT YET")
    with pytest.raises(InUse):
        projects.delete(projects.get("P1"))


def test_a_link_that_lands_just_before_the_delete_saves_its_target():
    just_before("TransactWriteItems", lambda: join("U1", "P1"))
    with pytest.raises(Conflict):
        projects.delete(projects.get("P1"))


def test_another_program_s_link_protects_its_target_but_is_not_counted():
    put_own_row("PROJECT", "old")
    put_row("USER#U1", "MEMBERSHIP#old", GSI1="PROJECT#old")
    with pytest.raises(InUse):
        projects.delete(projects.get("old"))
    memberships.delete(memberships.get("U1", "old"))
    assert projects.get("old").link_count == 0


def test_a_link_whose_target_was_erased_can_still_be_deleted():
    link = join("U1", "P1")
    erase(projects.get("P1"))
    memberships.delete(link)
    assert not memberships.of("U1").page()


def test_links_made_and_removed_in_transactions_are_counted():
    with transaction() as writes:
        writes.create(Project(id="new", name="New"))
        for user_id in ("U1", "U2"):
            writes.create(Membership(parent_id=user_id, id="new", role="Founder"))
    assert projects.get("new").link_count == 2
    with transaction() as writes:
        writes.delete(memberships.get("U1", "new"))
    assert projects.get("new").link_count == 1
