from decimal import Decimal

import pytest

from tablestock import NeedsUpgrade, current_table, transaction
from tablestock.table.schema.entities import address_of, key_item
from tablestock.table.upgrading import record
from tablestock.table.upgrading.running import upgrade_table
from tablestock.testing import count_calls
from tests.support.rows import all_rows, at_once, erase, just_before, put_own_row, put_row, tamper
from tests.support.tracker import Ticket, create_all, tickets


def totals(org="acme"):
    return tickets.total(Ticket.open, org), tickets.total(Ticket.effort, org, "")


def unbuilt(count):
    for number in range(count):
        put_own_row("TRACK_TICKET", str(number), org="acme", hours=Decimal("0.5"))
    record.change(lambda now: now.without(lambda _, mark: mark.startswith("Counted")))


def test_a_total_follows_every_kind_of_write_and_is_read_in_one_call():
    assert totals() == (0, 0)
    create_all(Ticket(id=id, org="acme", hours=Decimal("1.25")) for id in "abcd")
    tickets.merge(tickets.get("a"), closed=True)
    tickets.update(tickets.get("b"), hours=None)
    tickets.delete(tickets.get("c"))
    with transaction() as writes:
        writes.create(Ticket(id="e", org="acme", hours=-1))
        writes.create(Ticket(id="f", org="other", hours=7))
    with count_calls() as usage:
        assert list(map(repr, totals())) == ["3", "Decimal('1.50')"]
    assert (len(usage.calls), totals("other")) == (2, (1, 7))


def test_racing_writes_from_one_stale_read_move_a_total_once():
    ticket = tickets.create(Ticket(id="a", org="acme", hours=2))

    def close():
        with transaction() as writes:
            writes.adjust(ticket, closed=True, hours=3)

    assert at_once(*[close] * 6) == [None] * 6
    assert totals() == (0, 3)


@pytest.mark.parametrize("operation", ["Scan", "BatchGetItem", "TransactWriteItems", "Query"])
def test_an_upgrade_builds_a_total_while_writes_go_on(operation):
    def write():
        tickets.merge(tickets.get("1"), closed=True, hours=2)
        tickets.delete(tickets.get("2"))
        tickets.create(Ticket(id="new", org="acme", hours=1))

    def rows_while_writing(rows, _):
        just_before(operation, write)
        return rows

    unbuilt(5)
    tickets.merge(tickets.get("0"), hours=4)
    with pytest.raises(NeedsUpgrade):
        totals()
    upgrade_table(track=rows_while_writing)
    assert totals() == (4, 8)
    assert upgrade_table(check=True).differences.count == 0


def test_an_upgrade_finds_and_mends_what_another_program_did_to_rows_and_totals():
    create_all(Ticket(id=id, org="acme", hours=1) for id in "abc")
    erase(tickets.get("a"))
    tamper(tickets.get("b"), hours=5)
    put_row(*Ticket.open.totals(["acme"])[0][:2], amount=40)
    before = all_rows()
    assert "A total of Ticket.open is out" in " ".join(
        upgrade_table(check=True).differences.examples
    )
    assert all_rows() == before
    upgrade_table()
    assert totals() == (2, 6)


def test_entries_that_an_earlier_release_removed_are_not_counted_twice():
    create_all(Ticket(id=id, org="acme", hours=1) for id in "abc")
    for row in all_rows():
        if "ts_pk" in row:
            table = current_table()
            table.call("DeleteItem", TableName=table.name, Key=key_item(address_of(row)))
    upgrade_table()
    assert totals() == (3, 3)


def test_a_total_takes_one_value_for_each_of_its_groups():
    with pytest.raises(TypeError, match="takes org and board"):
        tickets.total(Ticket.effort, "acme")
    with pytest.raises(TypeError, match="total"):
        tickets.through(Ticket.open, "acme")
