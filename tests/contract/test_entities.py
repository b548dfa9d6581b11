from datetime import UTC, datetime
from decimal import Decimal

import pytest

from tablestock import current_table
from tablestock.table.errors import AlreadyExists, Conflict, InUse, Invalid, NotFound, TableMissing
from tablestock.table.schema import tables
from tablestock.table.schema.entities import key_item
from tablestock.table.transport import rows
from tablestock.table.writing.transactions import transaction
from tests.contract.harbour import (
    Call,
    Port,
    Ship,
    calls,
    ids,
    new_ship,
    ports,
    ships,
    ticket,
    tickets,
)

pytestmark = pytest.mark.usefixtures("backend")


def test_table_has_its_index_and_ttl_and_is_not_created_twice(backend):
    assert not tables.create_table(backend)
    (index,) = tables.describe(backend)["GlobalSecondaryIndexes"]
    assert [key["AttributeName"] for key in index["KeySchema"]] == ["GSI1", "SK"]
    ttl = backend.call("DescribeTimeToLive", TableName=backend.name)["TimeToLiveDescription"]
    assert ttl["AttributeName"] == "expires_at"


def test_missing_table_is_told_from_other_errors(backend):
    with pytest.raises(TableMissing):
        backend.call("DescribeTable", TableName=f"{backend.name}-missing")


@pytest.mark.parametrize("id", ["p#1", "a/b c", "船", "😀" * 200], ids=lambda id: ascii(id[:3]))
def test_entity_reads_back_as_it_was_created(id):
    values = {
        "name": "Ærø",
        "berths": -(10**30),
        "fare": Decimal("12345678901234567890123456789012.30"),
        "retired": True,
        "launched": datetime(2001, 2, 3, 4, 5, 6, 7, UTC),
    }
    new_ship(id, **values)
    stored = ships.get(id)
    assert {name: getattr(stored, name) for name in values} == values
    assert stored.version == 1


def test_create_never_overwrites():
    new_ship(name="first")
    with pytest.raises(AlreadyExists) as caught:
        new_ship(name="second")
    assert caught.value.current.name == ships.get("s1").name == "first"


def test_stale_update_is_a_conflict_that_carries_the_current_entity():
    stale = new_ship()
    assert ships.update(stale, name="theirs").version == 2
    with pytest.raises(Conflict) as caught:
        ships.update(stale, name="mine")
    assert (caught.value.current.name, caught.value.current.version) == ("theirs", 2)


def test_merge_conflicts_only_on_the_same_attribute():
    stale = new_ship()
    ships.update(stale, berths=1)
    # Engines differ on whether they keep the zero of 18.50, and the condition must hold on both.
    merged = ships.merge(stale, name="mine", fare=None)
    assert (merged.name, merged.fare, merged.berths, merged.version) == ("mine", None, 1, 3)
    with pytest.raises(Conflict):
        ships.merge(stale, berths=9)


def test_update_neither_revives_a_deleted_entity_nor_changes_its_successor():
    stale = new_ship()
    ships.delete(stale)
    with pytest.raises(NotFound):
        ships.update(stale, name="ghost")
    assert current_table().is_empty()
    new_ship()
    with pytest.raises(Conflict):
        ships.update(stale, name="ghost")


def test_row_of_another_program_is_updated_without_losing_what_we_do_not_declare(backend):
    address = Ship.key.address("old")
    foreign = {"photo": {"B": b"\xff\0"}, "tags": {"SS": ["a"]}, "Name": {"NULL": True}}
    backend.call("PutItem", TableName=backend.name, Item=key_item(address) | foreign)
    ship = ships.get("old")
    assert (ship.version, ship.name) == (0, "")
    assert ships.update(ship, berths=2).version == 1
    assert foreign.items() <= rows.get(address).items()


def test_get_many_finds_those_that_exist_beyond_one_batch():
    with transaction() as writes:
        for number in (0, 99, 100, 149):
            writes.create(Port(id=str(number)))
    assert list(ports.get_many(map(str, range(150)))) == ["0", "99", "100", "149"]


def test_item_over_400_kb_is_invalid():
    with pytest.raises(Invalid):
        new_ship(log="é" * 210_000)


def test_child_needs_its_parent_and_is_deleted_with_it():
    with pytest.raises(NotFound) as caught:
        tickets.create(ticket("t1"))
    assert caught.value.entity_type is Ship
    ship = new_ship()
    tickets.create(ticket("t1"))
    ships.delete(ship)
    assert current_table().is_empty()


def test_link_is_listed_from_both_ends_and_protects_its_target(settle):
    ports.create(Port(id="oslo"))
    for ship in (new_ship("s1"), new_ship("s2")):
        calls.create(Call(parent_id=ship.id, id="oslo"))
    settle()
    assert ids(calls.of("s1")) == ["oslo"]
    assert sorted(call.parent_id for call in calls.to("oslo")) == ["s1", "s2"]
    with pytest.raises(InUse):
        ports.delete(ports.get("oslo"))
    for call in calls.to("oslo"):
        calls.delete(call)
    ports.delete(ports.get("oslo"))
    assert ports.get_many(["oslo"]) == {}


def test_grouped_child_moves_with_its_group_and_is_found_without_its_parent(settle):
    new_ship()
    tickets.update(tickets.create(ticket("t1")), state="used")
    settle()
    assert (ids(tickets.in_group("booked")), ids(tickets.in_group("used"))) == ([], ["t1"])
    assert tickets.find("t1").parent_id == "s1"
