"""No write destroys what another program stored, and an expired row is gone."""

import time

import pytest
from django.core.cache import cache

from catalog.models import Membership, Project, memberships, projects
from tablestock import (
    Children,
    Conflict,
    Entity,
    Independents,
    Integer,
    Invalid,
    NotFound,
    Text,
    child_of,
    independent,
    scan,
    transaction,
)
from tests.support.rows import put_own_row, stored, tamper


@pytest.fixture
def accounts():
    class Account(Entity):
        key = independent("LEDGER")
        name = Text(secret=True)
        note = Text()
        balance = Integer()

    return Independents(Account)


@pytest.mark.parametrize("version", ["1.4.2", "3", True])
def test_another_program_s_version_outlives_every_kind_of_write(shop, version):
    put_own_row("PROJECT", "x", Name="Old", version=version)
    first = projects.get("x")
    projects.merge(projects.update(first, name="Renamed"), description="Merged")
    with transaction() as writes:
        writes.apply(Project, "x", actions=[Project.description.set("Applied")])
    memberships.create(Membership(parent_id="U1", id="x", role="Lead"))
    row = stored(*first.row_key)
    assert (row["version"], row["Name"], row["Description"]) == (version, "Renamed", "Applied")
    with pytest.raises(Conflict):
        projects.update(first, description="Stale")


def test_a_number_stored_as_text_is_read_and_an_unreadable_one_is_never_replaced(accounts):
    put_own_row("LEDGER", "text", balance="50")
    put_own_row("LEDGER", "odd", balance="fifty")
    text, odd = accounts.get("text"), accounts.get("odd")
    assert accounts.update(text, balance=text.balance + 1).balance == 51
    with pytest.raises(Invalid, match="not overwritten"):
        accounts.update(odd, balance=odd.balance + 1)
    accounts.update(odd, note="Other attributes can change")
    assert stored(*odd.row_key)["balance"] == "fifty"


def test_a_change_that_left_the_version_alone_is_a_conflict(accounts):
    mine = accounts.create(accounts.entity_type(id="a", balance=1))
    tamper(mine, balance=7)
    assert accounts.get("a").stamp != mine.stamp
    with pytest.raises(Conflict):
        accounts.update(mine, balance=2)
    with pytest.raises(Conflict), transaction() as writes:
        writes.update(mine, type(mine).balance.set(2))
    with pytest.raises(Conflict):
        accounts.delete(mine)
    assert accounts.update(mine, note="Mine").balance == 7


def test_two_reads_of_one_row_are_equal_and_show_no_secret(accounts):
    first, other = (accounts.create(accounts.entity_type(id=id, name="hunter2")) for id in "ab")
    assert len({first, accounts.get("a"), accounts.update(first, balance=1), other}) == 2
    accounts.delete(other)
    assert accounts.create(accounts.entity_type(id="b")) != other
    assert "hunter2" not in f"{first} {first!r}"


def test_an_expired_row_is_gone_for_every_read_and_write():
    class Pass(Entity):
        key, transient = independent("PASS"), True
        uses, expires_at = Integer(), Integer()

    class Stub(Entity):
        key = child_of(Pass, "STUB")

    def use(**options):
        with transaction() as writes:
            writes.apply(Pass, "old", actions=[Pass.uses.add(1)], **options)

    passes, past = Independents(Pass), int(time.time()) - 1
    old = passes.create(Pass(id="old", uses=5, expires_at=past))
    kept = [passes.create(Pass(id="a")), passes.create(Pass(id="b", expires_at=past + 9999))]
    assert (passes.get_or_none("old"), passes.get_many(["old", "z"])) == (None, {})
    assert (list(passes.all()), passes.all().count(), {*scan(Pass)}) == (kept, 2, {*kept})
    for write in (
        use,
        lambda: passes.update(old, expires_at=past + 9999),
        lambda: Children(Stub).create(Stub(parent_id="old", id="s")),
    ):
        with pytest.raises(NotFound):
            write()
    use(create=True)
    passes.update(fresh := passes.get("old"), expires_at=past)
    assert (fresh.uses, passes.create(Pass(id="old")).version) == (1, 1)


def test_an_entity_comes_back_whole_from_a_cache(shop):
    project = projects.get("P1")
    cache.set("project", project)
    assert projects.update(cache.get("project"), name="New").description == project.description
