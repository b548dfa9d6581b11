"""A second writer comes between a write's lost reply and its retry, for each shape of write.

The caller is told that it was stored, or that this is unknown. It is never told of a conflict
with itself, nothing is applied twice, and the second writer's change stands.
"""

from contextlib import suppress

import pytest

from tablestock import (
    Entity,
    Independents,
    Integer,
    Text,
    Unavailable,
    independent,
    searchable,
    sorted_by,
    transaction,
)
from tests.contract.harbour import Ship, ids, new_ship, ships, ticket, tickets
from tests.support import faults

pytestmark = pytest.mark.parametrize(
    "loss", [faults.lost_reply, faults.damaged_reply, faults.server_error_after_commit]
)


class Buoy(Entity):
    key = independent("BUOY")
    name: Text = Text(unique=True)
    depth: Integer = Integer()

    by_name = sorted_by("name")
    words = searchable("name")


buoys = Independents(Buoy)


@pytest.fixture
def interrupted(wire, loss):
    """Runs `ours`, with `theirs` after its first try. Says whether it was reported as stored."""

    def run(ours, theirs):
        ran = []
        with wire.inject(faults.meanwhile(loss, lambda: ran.append(theirs()))):
            stored = False
            with suppress(Unavailable):
                ours()
                stored = True
        assert ran
        return stored

    return run


def within(stage):
    def write():
        with transaction() as writes:
            stage(writes)

    return write


def rename():
    ships.update(ships.get("s1"), name="Theirs")


def state():
    ship = ships.get("s1")
    return ship.name, ship.berths, ship.version


def test_create_does_not_undo_an_edit(interrupted):
    interrupted(new_ship, rename)
    assert state() == ("Theirs", 3, 2)


def test_update_is_stored_once(interrupted):
    ship = new_ship()
    interrupted(lambda: ships.update(ship, name="Ours", berths=9), rename)
    assert state() == ("Theirs", 9, 3)


def test_merge_does_not_undo_a_change_of_the_same_attribute(interrupted):
    ship = new_ship()
    interrupted(lambda: ships.merge(ship, name="Ours", berths=9), rename)
    assert state() == ("Theirs", 9, 3)


def test_merge_does_not_undo_a_change_back(interrupted):
    ship = new_ship(name="Theirs")
    interrupted(lambda: ships.merge(ship, name="Ours"), rename)
    assert state() == ("Theirs", 3, 3)


def test_lone_adjust_counts_once(interrupted):
    ship = new_ship(berths=10)
    assert interrupted(within(lambda writes: writes.adjust(ship, Ship.berths.add(-1))), rename)
    assert state() == ("Theirs", 9, 3)


def test_lone_adjust_to_a_value_does_not_undo_a_later_one(interrupted):
    ship = new_ship()
    interrupted(within(lambda writes: writes.adjust(ship, name="Ours")), rename)
    assert state() == ("Theirs", 3, 3)


@pytest.mark.parametrize("create", [False, True])
def test_apply_counts_once(interrupted, create):
    new_ship(berths=10)
    take = within(lambda w: w.apply(Ship, "s1", actions=[Ship.berths.add(-1)], create=create))
    assert interrupted(take, rename)
    assert state() == ("Theirs", 9, 3)


def test_delete_spares_a_row_made_anew(interrupted):
    new_ship()
    old = tickets.create(ticket("t1"))
    interrupted(lambda: tickets.delete(old), lambda: tickets.create(ticket("t1", remarks="New")))
    assert tickets.get("s1", "t1").remarks == "New"


def test_transaction_is_stored_once_though_its_conditions_now_fail(interrupted):
    ship = new_ship(berths=1)

    def book(writes):
        writes.create(ticket("t1"))
        writes.adjust(ship, Ship.berths.add(-1), only_if=Ship.berths >= 1)

    assert interrupted(within(book), rename)
    assert (state(), ids(tickets.of("s1"))) == (("Theirs", 0, 3), ["t1"])


@pytest.mark.parametrize("shape", ["create", "update", "merge"])
def test_indexed_write_leaves_only_the_second_writers_entries(interrupted, shape):
    old = None if shape == "create" else buoys.create(Buoy(id="b", name="Old"))

    def ours():
        if old:
            getattr(buoys, shape)(old, name="Ours")
        else:
            buoys.create(Buoy(id="b", name="Ours"))

    assert interrupted(ours, lambda: buoys.update(buoys.get("b"), name="Theirs"))
    assert [buoy.name for buoy in buoys.through(Buoy.by_name)] == ["Theirs"]
    assert (ids(buoys.through(Buoy.words, "theirs")), buoys.get_by(name="Theirs").id) == (
        ["b"],
        "b",
    )
    # Neither earlier name is still claimed.
    for name in ("Old", "Ours"):
        buoys.create(Buoy(id=name, name=name))


def test_indexed_delete_spares_the_claim_of_whoever_took_its_name(interrupted):
    old = buoys.create(Buoy(id="b", name="Red"))
    assert interrupted(lambda: buoys.delete(old), lambda: buoys.create(Buoy(id="c", name="Red")))
    assert (buoys.get_by(name="Red").id, ids(buoys.through(Buoy.by_name))) == ("c", ["c"])
