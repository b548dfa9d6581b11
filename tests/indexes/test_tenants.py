import pytest

from tablestock import AlreadyExists, Invalid, NotFound, transaction
from tablestock.table.upgrading.running import upgrade_table
from tablestock.testing import count_calls
from tests.support.helpdesk import ids
from tests.support.rows import tamper
from tests.support.tracker import Board, Ticket, boards, create_all, tickets


def test_several_attributes_make_one_group():
    create_all(
        Ticket(id=id, org=org, closed=closed, name=name, code=code)
        for id, org, closed, name, code in [
            ("a", "acme", False, "Zinc", "1"),
            ("b", "acme", False, "Iron", "2"),
            ("c", "acme", True, "Gold", "1"),
            ("d", "other", False, "Lead", "1"),
        ]
    )
    assert ids(tickets.through(Ticket.by_name, "acme", False)) == ["b", "a"]
    assert tickets.get_by(code="1", org="acme", closed=True).id == "c"
    with pytest.raises(AlreadyExists):
        tickets.merge(tickets.get("c"), closed=False)


def test_a_search_finds_and_costs_only_its_own_tenant_s_rows():
    def search():
        with count_calls() as usage:
            found = ids(tickets.through(Ticket.words, "acme", "print jam").page())
        return found, usage.calls, usage.capacity

    create_all(Ticket(id=id, org="acme", name="Printer jam") for id in "abc")
    alone = search()
    create_all(Ticket(id=f"o{n}", org="acme2", name="Printer jam") for n in range(150))
    assert search() == alone
    assert alone[0] == ["a", "b", "c"]


def test_a_sharded_search_pages_through_every_hit_once():
    create_all(Ticket(id=f"{n:02}", org="acme", name=f"Jam jammed {n % 3}") for n in range(30))
    hits, found, cursor = tickets.through(Ticket.words, "acme", "jam 1"), [], None
    while (page := hits.page(cursor, size=3)) and (cursor := page.next_cursor):
        found += page
    assert ids([*found, *page]) == [f"{n:02}" for n in range(1, 30, 3)]
    with pytest.raises(Invalid):
        tickets.through(Ticket.words, "other", "jam 1").page(hits.page(size=3).next_cursor)


def test_another_tenant_s_target_is_as_good_as_missing():
    def refusal(id):
        with pytest.raises(NotFound) as refused:
            tickets.create(Ticket(id="a", org="acme", board=id))
        return str(refused.value).replace(id, "?"), refused.value.current, [*refused.value.fields]

    boards.create(Board(id="theirs", org="other"))
    tamper(boards.create(Board(id="going", org="other")), ts_deleting=True)
    assert refusal("theirs") == refusal("going") == refusal("missing")


def test_no_transaction_joins_two_tenants():
    def refer(id, stage):
        with transaction() as writes:
            stage(writes)
            writes.create(Ticket(id="a", org="acme", board=id))

    theirs = boards.create(Board(id="theirs", org="other"))
    with pytest.raises(NotFound):
        refer("new", lambda writes: writes.create(Board(id="new", org="other")))
    with pytest.raises(NotFound):
        refer("theirs", lambda writes: writes.update(theirs, org="other"))


def test_neither_end_of_a_reference_leaves_the_other_behind():
    board = boards.create(Board(id="b", org="acme"))
    ticket = tickets.create(Ticket(id="a", org="acme", board="b"))
    with pytest.raises(NotFound):
        tickets.merge(ticket, org="other")
    with pytest.raises(Invalid, match="cannot move to another org"):
        boards.merge(board, org="other")
    with pytest.raises(TypeError), transaction() as writes:
        writes.update(board, Board.org.set("other"))
    assert tickets.merge(ticket, org="other", board="").org == "other"


def test_an_upgrade_names_a_reference_that_crosses_tenants():
    boards.create(Board(id="b", org="acme"))
    tamper(tickets.create(Ticket(id="a", org="acme", board="b")), org="other")
    assert upgrade_table().warnings.examples == [
        "The board “b” of the ticket “a” belongs elsewhere."
    ]
