"""Deletes that take many rows with them: their cost, their deadline and their refusals."""

import itertools
from contextlib import contextmanager, suppress

import pytest

from tablestock import (
    Entity,
    Independents,
    InUse,
    NotFound,
    Reference,
    Unavailable,
    child_of,
    current_table,
    independent,
    on_write,
    scan,
)
from tablestock.table.transport import rows
from tablestock.table.upgrading import record
from tablestock.testing import count_calls
from tests.support.faulty_wire import faulty_table
from tests.support.rows import all_rows, at_once, erase
from tests.support.tracker import (
    Board,
    Quote,
    Reply,
    Ticket,
    Vote,
    boards,
    create_all,
    quotes,
    replies,
    tickets,
    votes,
)


def thread(length, every_reply_names_the_ticket=True):
    ticket = tickets.create(Ticket(id="t", closed=True))
    create_all(
        Reply(
            id=f"r{number:03}",
            ticket="t" if every_reply_names_the_ticket or not number else "",
            reply_to=f"r{number - 1:03}" if number else "",
        )
        for number in range(length)
    )
    return ticket


def left():
    return [row for row in rows.scan() if row["SK"]["S"] != record.ADDRESS.sk]


@contextmanager
def before_call(number, action):
    """Yields a list that is empty once the action has run."""
    table, waiting, calls = current_table(), [action], itertools.count()
    call = table.call

    def counting(operation, **params):
        if next(calls) == number and waiting:
            waiting.pop()()
        return call(operation, **params)

    table.call = counting
    try:
        yield waiting
    finally:
        del table.call


@pytest.mark.parametrize(("length", "flat", "calls_each"), [(100, True, 8), (30, False, 14)])
def test_a_thread_is_deleted_in_a_few_calls_for_each_reply(length, flat, calls_each):
    ticket = thread(length, flat)
    with count_calls() as usage:
        tickets.delete(ticket)
    assert left() == []
    assert len(usage.calls) <= calls_each * length


@pytest.mark.parametrize("protected", [False, True])
def test_each_try_keeps_its_deadline_and_the_next_goes_on(protected, tmp_path):
    def slowly(call):
        call.wire.clock.now += 0.1

    with faulty_table(tmp_path) as wire:
        ticket = thread(25, every_reply_names_the_ticket=False)
        if protected:
            quotes.create(Quote(id="q", reply="r024"))
        before, outcomes = all_rows(), []
        while not outcomes or isinstance(outcomes[-1], Unavailable):
            started = wire.clock.now
            with wire.inject(slowly), current_table().deadline(3):
                try:
                    outcomes.append(tickets.delete(ticket))
                except (Unavailable, InUse) as error:
                    outcomes.append(error)
            assert wire.clock.now - started < 3.2
            assert len(outcomes) < 25
        assert "Delete it again" in str(outcomes[0])
        if protected:
            assert "still has the quote “q”" in str(outcomes[-1])
            assert all_rows() == before
        else:
            assert left() == []


@pytest.mark.slow
def test_a_protector_that_arrives_at_any_moment_saves_everything_or_is_refused():
    def protect():
        with suppress(NotFound):
            quotes.create(Quote(id="q", reply="r002"))

    saved = set()
    for number in itertools.count():
        ticket = thread(3, every_reply_names_the_ticket=False)
        votes.create(Vote(parent_id="r000", id="v"))
        before = list(scan(Ticket, Reply, Vote))
        with before_call(number, protect) as waiting, suppress(InUse):
            tickets.delete(ticket)
        if waiting:
            break
        saved.add(bool(quote := quotes.get_or_none("q")))
        if quote:
            assert [it._item for it in scan(Ticket, Reply, Vote)] == [it._item for it in before]
            quotes.delete(quote)
            tickets.delete(ticket)
        assert left() == []
    assert saved == {True, False}


def test_a_refused_delete_leaves_the_marks_of_another_that_is_under_way():
    def stop():
        raise Unavailable

    ticket = thread(3, every_reply_names_the_ticket=False)
    quotes.create(Quote(id="q", reply="r000"))
    with before_call(8, stop), pytest.raises(Unavailable):
        replies.delete(replies.get("r001"))
    replies.create(Reply(id="early", ticket="t"))
    with pytest.raises(InUse):
        tickets.delete(ticket)
    assert [it.id for it in scan(Reply) if it.deleting] == ["r001"]


def test_two_deletes_of_one_entity_finish_it_between_them():
    ticket = thread(30)
    results = at_once(*[lambda: tickets.delete(ticket)] * 2)
    assert None in results
    assert all(result is None or isinstance(result, NotFound) for result in results)
    assert left() == []


def test_an_unfinished_delete_takes_nothing_from_a_new_entity_of_the_same_id():
    def stop():
        raise Unavailable

    ticket = thread(2)
    with before_call(10, stop), pytest.raises(Unavailable):
        tickets.delete(ticket)
    erase(ticket)
    again = tickets.create(Ticket(id="t"))
    replies.create(Reply(id="new", ticket="t"))
    quotes.create(Quote(id="q", reply="new"))
    with pytest.raises(InUse):
        tickets.delete(again)
    assert [it.deleting for it in scan(Reply)] == [False] * 3


def test_an_owner_does_not_protect_what_goes_with_it_from_itself():
    ticket = tickets.merge(thread(3, every_reply_names_the_ticket=False), accepted="r002")
    with pytest.raises(InUse, match="the ticket"):
        replies.delete(replies.get("r001"))
    tickets.delete(ticket)
    assert left() == []


def test_a_cleared_reference_lets_go_and_its_indexes_follow():
    board = boards.create(Board(id="b"))
    create_all(Ticket(id=str(number), board="b", hours=2) for number in range(60))
    boards.delete(board)
    assert {(it.board, it.version) for it in scan(Ticket)} == {("", 2)}
    assert [tickets.total(Ticket.effort, "", id) for id in ("b", "")] == [0, 120]
    assert not tickets.through(Ticket.board, "b")


def test_a_reference_that_a_rule_needs_is_not_cleared_and_no_other_is():
    board = boards.create(Board(id="b"))
    create_all(Ticket(id=id, board="b", pinned=id == "z") for id in "az")
    with pytest.raises(InUse, match="Unpin it first"):
        boards.delete(board)
    assert [it.board for it in scan(Ticket)] == ["b", "b"]


def test_a_hook_that_writes_under_what_is_going_does_not_stop_a_delete():
    class Mention(Entity):
        key = independent("TRACK_MENTION", auto_id=True)
        board: Reference = Reference(Board, on_delete="cascade")

    class Trace(Entity):
        key = child_of(Board, "TRACK_TRACE", auto_id=True)

    class Pin(Entity):
        key = independent("TRACK_PIN")
        board: Reference = Reference(Board, on_delete="clear")

    for kind in (Mention, Pin):
        on_write(kind)(lambda writes, old, new: writes.create(Trace(parent_id="b")))
    board = boards.create(Board(id="b"))
    create_all([Mention(board="b"), Pin(id="p", board="b")])
    boards.delete(board)
    assert [(type(it), it.board) for it in scan(Mention, Trace, Pin)] == [(Pin, "")]


def test_a_delete_that_stopped_while_trying_hooks_does_not_start_them_over():
    class Binder(Entity):
        key = independent("HOOKED_BINDER")

    class Leaf(Entity):
        key = child_of(Binder, "HOOKED_LEAF")

    binders, tried = Independents(Binder), []
    binders.create(Binder(id="b"))
    create_all(Leaf(parent_id="b", id=f"n{number:03}") for number in range(120))

    @on_write(Leaf)
    def run_out_of_time_once(writes, old, new):
        tried.append(old.id)
        if len(tried) == 110:
            raise Unavailable("Too slow.")

    with pytest.raises(Unavailable, match="again to finish"):
        binders.delete(binders.get("b"))
    binders.delete(binders.get("b"))
    assert (tried[110], list(scan(Binder, Leaf))) == ("n100", [])


@pytest.mark.parametrize("objects_to", ["top", "sub", "n119"])
def test_a_hook_that_raises_refuses_the_whole_delete(objects_to):
    class Folder(Entity):
        key = independent("HOOKED_FOLDER")
        inside: Reference = Reference(lambda: Folder, on_delete="cascade")

    class Sheet(Entity):
        key = child_of(Folder, "HOOKED_SHEET")

    folders, kept, told = Independents(Folder), {objects_to}, []
    top = folders.create(Folder(id="top"))
    folders.create(Folder(id="sub", inside="top"))
    create_all(Sheet(parent_id="sub", id=f"n{number:03}") for number in range(120))

    def keep(writes, old, new):
        if old.id in kept:
            raise PermissionError("It is on hold.")
        writes.on_commit(lambda: told.append(old.id))

    for kind in (Folder, Sheet):
        on_write(kind)(keep)
    before = all_rows()
    with pytest.raises(PermissionError, match="on hold"):
        folders.delete(top)
    assert (all_rows(), told) == (before, [])
    kept.clear()
    folders.delete(top)
    assert (list(scan(Folder, Sheet)), len(told), len({*told})) == ([], 122, 122)
