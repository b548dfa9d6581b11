import pytest

from tablestock.table.schema.entities import key_item
from tablestock.table.schema.tables import Address
from tablestock.table.writing.transactions import transaction
from tests.contract.harbour import Call, Port, Ship, calls, ids, new_ship, ships, ticket, tickets

pytestmark = pytest.mark.usefixtures("backend")

IDS = ["1", "10", "2", "A", "a", "a#b", "é"]
LISTINGS = {
    "index": ships.all,
    "partition": lambda: tickets.of("a"),
    "shards": lambda: tickets.in_group("booked"),
}


@pytest.fixture
def fleet(settle):
    with transaction() as writes:
        for id in reversed(IDS):
            writes.create(Ship(id=id))
        writes.create(Port(id="oslo"))
    with transaction() as writes:
        for id in IDS:
            writes.create(ticket(id, ship="a"))
            writes.create(Call(parent_id=id, id="oslo"))
    settle()


def walk(listing, page, cursor_name, size):
    pages = [page]
    while cursor := getattr(pages[-1], cursor_name):
        pages.append(listing.page(cursor, size))
    return pages


@pytest.mark.usefixtures("fleet")
@pytest.mark.parametrize("name", LISTINGS)
def test_pages_are_the_same_forwards_and_back_in_either_order(name):
    for listing, order in ((LISTINGS[name](), IDS), (LISTINGS[name]().reversed(), IDS[::-1])):
        expected = [order[:3], order[3:6], order[6:]]
        forwards = walk(listing, listing.page(size=3), "next_cursor", 3)
        assert list(map(ids, forwards)) == expected
        assert list(map(ids, walk(listing, forwards[-1], "previous_cursor", 3))) == expected[::-1]


@pytest.mark.usefixtures("fleet")
def test_links_that_share_a_sort_key_are_each_listed_once_in_both_directions():
    def parents(pages):
        return [call.parent_id for page in pages for call in page]

    listing = calls.to("oslo")
    forwards = walk(listing, listing.page(size=2), "next_cursor", 2)
    assert sorted(parents(forwards)) == IDS
    assert parents(walk(listing, forwards[-1], "previous_cursor", 2)[::-1]) == parents(forwards)


@pytest.mark.usefixtures("fleet")
@pytest.mark.parametrize("name", LISTINGS)
def test_cursors_outlive_the_rows_that_they_were_taken_from(name, settle):
    listing = LISTINGS[name]()
    middle = listing.page(listing.page(size=2).next_cursor, 2)
    for entity in middle:
        (ships if name == "index" else tickets).delete(entity)
    settle()
    assert ids(listing.page(middle.next_cursor, 2)) == IDS[4:6]
    assert ids(listing.page(middle.previous_cursor, 2)) == IDS[:2]


def test_children_are_not_confused_with_rows_of_a_longer_prefix(backend):
    new_ship()
    tickets.create(ticket("t1"))
    backend.call("PutItem", TableName=backend.name, Item=key_item(Address("SHIP#s1", "TICKETS#2")))
    assert ids(tickets.of("s1")) == ["t1"]


def test_listing_goes_on_past_the_1_mb_limit_of_a_page():
    new_ship()
    for id in "abcde":
        tickets.create(ticket(id, remarks="x" * 300_000))
    assert ids(tickets.of("s1")) == list("abcde")
