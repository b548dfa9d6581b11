from datetime import date
from decimal import Decimal

import pytest

from tablestock import AlreadyExists, InUse, NotFound
from tablestock.table.upgrading.running import upgrade_table
from tests.support.helpdesk import (
    Agent,
    Case,
    Note,
    agents,
    assert_entries_are_true,
    cases,
    helpdesk,  # noqa: F401
    ids,
    notes,
)
from tests.support.rows import erase, put_own_row


@pytest.fixture(autouse=True)
def _built(backend, helpdesk):  # noqa: F811
    upgrade_table()


def test_a_sharded_range_keeps_its_order_across_pages():
    for number, cost in enumerate(["-10", "-1.5", "-1", "0", "0.05", "2", "10", "11"]):
        cases.create(Case(id=f"c{9 - number}", cost=Decimal(cost)))
    listing = cases.through(Case.by_cost).between(Decimal("-1.5"), 10).reversed()
    first = listing.page(size=4)
    second = listing.page(first.next_cursor, size=4)
    assert ids(first) + ids(second) == [f"c{number}" for number in range(3, 9)]
    assert ids(listing.page(second.previous_cursor, size=4)) == ids(first)


def test_words_and_lists_follow_a_merge_from_a_stale_read():
    agents.create(Agent(id="zed"))
    stale = cases.create(Case(id="a", name="Crème 陶器", agent="zed"))
    cases.merge(stale, due=date(2030, 1, 1), slug="jam")
    cases.merge(stale, name="Brûlée 陶器")
    assert ids(cases.through(Case.words, "陶 brul JAM")) == ["a"]
    assert ids(cases.through(Case.words, "creme")) == []
    assert ids(cases.through(Case.by_due, "zed").between(date(2030, 1, 1), None)) == ["a"]
    assert_entries_are_true()


def test_a_unique_value_has_one_holder():
    first = agents.create(Agent(id="a", email="ann@example.com"))
    with pytest.raises(AlreadyExists, match="taken"):
        agents.create(Agent(id="b", email="ANN@example.com"))
    erase(first)
    agents.create(Agent(id="b", email="ANN@example.com"))
    assert agents.get_by(email="ann@example.com").id == "b"


def test_references_are_checked_protect_and_cascade():
    with pytest.raises(NotFound):
        cases.create(Case(agent="zed"))
    zed, root = agents.create(Agent(id="zed")), cases.create(Case(id="a"))
    cases.create(Case(id="b", follows="a", agent="zed"))
    notes.create(Note(parent_id="b", id="n", title="Plan"))
    with pytest.raises(InUse):
        agents.delete(zed)
    cases.delete(root)
    agents.delete(zed)
    assert (cases.get_many(["a", "b"]), ids(notes.of("b"))) == ({}, [])
    assert_entries_are_true()


def test_an_upgrade_builds_and_removes_entries():
    put_own_row("DESK_CASE", "theirs", name="Their mug")
    erase(cases.create(Case(id="ours", name="Our mug")))
    assert upgrade_table().differences.count == 2
    assert ids(cases.through(Case.words, "mug")) == ["theirs"]
    assert_entries_are_true()
    assert upgrade_table(check=True).differences.count == 0
