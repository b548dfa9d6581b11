import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tablestock import current_table
from tablestock.table.errors import AlreadyExists, Conflict, NotFound, Refused
from tablestock.table.transport import rows
from tablestock.table.writing.transactions import transaction
from tests.contract.harbour import Port, Ship, ids, new_ship, ports, ships, ticket, tickets

pytestmark = pytest.mark.usefixtures("backend")

RACERS = 12


def book(ship, id, *, strict=False):
    with transaction() as writes:
        writes.create(ticket(id))
        change = writes.update if strict else writes.adjust
        change(ship, Ship.berths.add(-1), only_if=Ship.berths >= 1)


def race(work, racers=RACERS):
    """How many racers succeeded (None), and how many met each refusal."""
    barrier = threading.Barrier(racers)

    def run(number):
        barrier.wait(60)
        try:
            work(number)
        except Refused as refusal:
            return type(refusal)
        return None

    with ThreadPoolExecutor(racers) as threads:
        return Counter(threads.map(run, range(racers)))


def test_transaction_stores_all_of_its_writes():
    book(new_ship(), "t1")
    ship = ships.get("s1")
    assert (ship.berths, ship.version, ids(tickets.of("s1"))) == (2, 2, ["t1"])


def test_refused_transaction_stores_nothing_and_names_each_entity_at_fault():
    stale, fresh = new_ship("stale"), new_ship("fresh")
    ships.update(stale, name="renamed")
    ports.create(Port(id="taken"))
    before = list(rows.scan())

    def attempt():
        with transaction() as writes:
            writes.update(fresh, name="fine")
            writes.update(stale, name="late")
            writes.create(Port(id="free"))
            writes.create(Port(id="taken"))
            writes.require(Port, "missing")

    with pytest.raises(Conflict) as caught:
        attempt()
    assert [(type(failure), failure.ids) for failure in caught.value.failures] == [
        (Conflict, ("stale",)),
        (AlreadyExists, ("taken",)),
        (NotFound, ("missing",)),
    ]
    assert caught.value.current.name == "renamed"
    assert list(rows.scan()) == before


def test_transaction_takes_100_writes():
    wanted = [str(number) for number in range(100)]
    with transaction() as writes:
        for id in wanted:
            writes.create(Port(id=id))
    assert list(ports.get_many(wanted)) == wanted


def test_one_of_many_who_read_the_same_version_wins():
    ship = new_ship()
    assert race(lambda n: book(ship, str(n), strict=True)) == {None: 1, Conflict: RACERS - 1}
    assert (ships.get("s1").berths, len(ids(tickets.of("s1")))) == (2, 1)


def test_racing_buyers_take_exactly_what_there_is():
    ship = new_ship(berths=5)
    assert race(lambda n: book(ship, str(n))) == {None: 5, Conflict: RACERS - 5}
    ship = ships.get("s1")
    assert (ship.berths, ship.version, len(ids(tickets.of("s1")))) == (0, 6, 5)


def test_same_booking_sent_by_many_takes_one_berth():
    ship = new_ship()
    assert race(lambda _: book(ship, "t1")) == {None: 1, AlreadyExists: RACERS - 1}
    assert ships.get("s1").berths == 2


def test_one_of_many_creates_of_an_id_wins():
    assert race(lambda n: new_ship(name=str(n))) == {None: 1, AlreadyExists: RACERS - 1}


def test_delete_racing_with_new_children_leaves_no_orphan():
    ship = new_ship()
    outcomes = race(lambda n: tickets.create(ticket(str(n))) if n else ships.delete(ship))
    assert outcomes.keys() <= {None, NotFound}
    assert current_table().is_empty()
