import pytest

from tablestock import Conflict, InUse, NotFound, Unavailable, transaction, write_each
from tablestock.table.schema.entities import is_derived
from tablestock.table.transport import rows
from tablestock.table.transport.connection import current_table
from tests.support.helpdesk import (
    Agent,
    Case,
    Note,
    Watch,
    agents,
    assert_entries_are_true,
    cases,
    ids,
    notes,
    watches,
)
from tests.support.rows import at_once, erase, just_before, put_row


def left():
    assert_entries_are_true()
    return [item["PK"]["S"] for item in rows.scan() if not is_derived(item)]


def test_a_reference_must_exist_when_it_is_set():
    case = cases.create(Case(id="a"))
    for attempt in (lambda: cases.create(Case(agent="no")), lambda: cases.merge(case, agent="no")):
        with pytest.raises(NotFound) as refused:
            attempt()
        assert refused.value.fields == {"agent": "The agent “no” does not exist."}
    with transaction() as writes:
        writes.create(Case(id="b", agent="new"))
        writes.create(Agent(id="new"))
    assert ids(cases.through(Case.agent, "new")) == ["b"]


def test_a_referrer_protects_its_target_until_it_lets_go():
    zed = agents.create(Agent(id="zed"))
    case = cases.create(Case(id="a", name="Printer", agent="zed"))
    with pytest.raises(InUse, match="still has the case “Printer”"):
        agents.delete(zed)
    cases.update(case, agent="")
    agents.delete(zed)
    assert left() == ["DESK_CASE#a"]


def test_a_reference_that_lands_just_before_the_delete_saves_its_target():
    zed = agents.create(Agent(id="zed"))
    just_before("TransactWriteItems", lambda: cases.create(Case(id="a", agent="zed")))
    with pytest.raises(InUse):
        agents.delete(zed)
    assert not agents.get("zed").deleting


def test_a_cascade_goes_to_any_depth_and_round_a_circle():
    agents.create(Agent(id="zed"))
    cases.create(Case(id="0"))
    for number in range(1, 30):
        cases.create(Case(id=str(number), follows=str(number - 1), slug=f"s{number}"))
    notes.create(Note(parent_id="29", id="n", title="Deep"))
    watches.create(Watch(parent_id="15", id="zed"))
    cases.delete(cases.update(cases.get("0"), follows="29"))
    assert left() == ["DESK_AGENT#zed"]
    assert agents.get("zed").link_count == 0


def test_what_protects_a_row_far_below_stops_the_delete_before_it_starts():
    for id, follows in (("a", ""), ("b", "a"), ("c", "a"), ("d", "c")):
        cases.create(Case(id=id, follows=follows))
    put_row("DESK_CASE#d", "INVOICE#7")
    with pytest.raises(InUse, match=r"“a” still has the case “d”, which still has .*INVOICE#7"):
        cases.delete(cases.get("a"))
    assert [case.version for case in cases.all()] == [1] * 4


def test_racing_referrers_and_a_delete_leave_no_orphan():
    root = cases.create(Case(id="root"))
    adds = [lambda n=n: cases.create(Case(id=str(n), follows="root")) for n in range(12)]
    assert at_once(lambda: cases.delete(root), *adds)[0] is None
    assert left() == []


def test_a_referrer_that_moves_away_during_the_delete_stays():
    root = cases.create(Case(id="root"))
    for id in "ab":
        cases.create(Case(id=id, follows="root"))
    just_before("TransactWriteItems", lambda: cases.merge(cases.get("b"), follows=""))
    cases.delete(root)
    assert left() == ["DESK_CASE#b"]


def test_a_large_delete_that_is_cut_short_says_how_to_finish(monkeypatch):
    cases.create(Case(id="a"))
    new = (Note(parent_id="a", id=str(n), title=str(n)) for n in range(120))
    assert not any(error for _, error in write_each(new, lambda writes, it: writes.create(it)))
    table, sent = current_table(), []
    call = table.call

    def fail_after_one(operation, **params):
        sent.append(operation)
        if sent.count("TransactWriteItems") == 4:
            raise table.unavailable("the deadline passed")
        return call(operation, **params)

    with monkeypatch.context() as patch:
        patch.setattr(table, "call", fail_after_one)
        with pytest.raises(Unavailable, match="Delete it again to finish"):
            cases.delete(cases.get("a"))
    assert len(list(notes.of("a"))) == 70
    cases.delete(cases.get("a"))
    assert left() == []


def test_a_link_that_another_program_deleted_does_not_pin_its_target():
    agents.create(Agent(id="zed"))
    cases.create(Case(id="a"))
    erase(watches.create(Watch(parent_id="a", id="zed")))
    agents.delete(agents.get("zed"))
    assert not agents.all()


def test_a_refusal_calls_an_entity_with_an_automatic_id_by_its_name():
    case = cases.create(Case(name="Printer"))
    cases.update(case, views=1)
    with pytest.raises(Conflict, match="The case “Printer” was changed"):
        cases.delete(case)
