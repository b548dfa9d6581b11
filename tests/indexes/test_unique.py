import pytest

from tablestock import (
    AlreadyExists,
    Entity,
    Independents,
    Integer,
    NotFound,
    Text,
    independent,
    transaction,
)
from tests.support.helpdesk import Agent, Case, Note, agents, assert_entries_are_true, cases, notes
from tests.support.rows import at_once, erase, put_own_row, tamper


def test_of_fifty_who_race_for_one_value_one_wins():
    results = at_once(*(lambda n=n: cases.create(Case(id=str(n), slug="x")) for n in range(50)))
    (winner,) = [result for result in results if isinstance(result, Case)]
    assert {type(result) for result in results} == {Case, AlreadyExists}
    assert [case.id for case in cases.all()] == [cases.get_by(slug="x").id] == [winner.id]
    assert_entries_are_true()


def test_a_taken_value_is_blamed_on_its_attribute_whatever_its_case():
    agents.create(Agent(id="a", email="Ann@example.com"))
    other = agents.create(Agent(id="b"))
    with pytest.raises(AlreadyExists) as refused:
        agents.merge(other, email="ann@EXAMPLE.com")
    assert refused.value.fields == {"email": "Another agent has the email “ann@EXAMPLE.com”."}
    assert not refused.value.repeated
    assert agents.get_by(email="ANN@example.com").id == "a"


def test_a_value_is_free_once_it_is_changed_or_deleted_and_empty_ones_are_not_claimed():
    first, second = cases.create(Case(id="a", slug="x")), cases.create(Case(id="b"))
    cases.update(first, slug="")
    cases.delete(cases.update(second, slug="x"))
    cases.create(Case(id="c", slug="x"))
    for slug in ("", "X"):
        with pytest.raises(NotFound):
            cases.get_by(slug=slug)
    assert_entries_are_true()


def test_a_value_can_be_unique_within_its_parent():
    for id in "ab":
        cases.create(Case(id=id))
        notes.create(Note(parent_id=id, id="1", title="Plan"))
    with pytest.raises(AlreadyExists):
        notes.create(Note(parent_id="a", id="2", title="Plan"))
    assert notes.get_by(parent_id="b", title="Plan").ids == ("b", "1")
    with pytest.raises(TypeError, match="no unique index on title"):
        notes.get_by(title="Plan")


def test_one_transaction_can_swap_two_values_but_not_claim_one_twice():
    a, b = (cases.create(Case(id=id, slug=id)) for id in "ab")
    with transaction() as writes:
        writes.update(a, slug="b")
        writes.update(b, slug="a")
    assert cases.get_by(slug="a").id == "b"

    def claim_twice():
        with transaction() as writes:
            for id in "cd":
                writes.create(Case(id=id, slug="same"))

    with pytest.raises(AlreadyExists, match="taken"):
        claim_twice()
    assert_entries_are_true()


@pytest.mark.parametrize("interfere", [erase, lambda case: tamper(case, slug="other")])
def test_a_value_that_another_program_took_off_its_row_is_free(interfere):
    interfere(cases.create(Case(id="a", slug="x")))
    with pytest.raises(NotFound):
        cases.get_by(slug="x")
    cases.create(Case(id="b", slug="x"))
    assert cases.get_by(slug="x").id == "b"


def test_changing_another_program_s_duplicate_leaves_the_value_with_its_holder():
    cases.create(Case(id="a", slug="x"))
    put_own_row("DESK_CASE", "b", slug="x")
    cases.update(cases.get("b"), slug="y")
    assert (cases.get_by(slug="x").id, cases.get_by(slug="y").id) == ("a", "b")


def test_a_row_that_has_expired_gives_up_its_values():
    class Hold(Entity):
        key = independent("DESK_HOLD")
        transient = True
        seat: Text = Text(unique=True)
        expires_at: Integer = Integer()

    holds = Independents(Hold)
    holds.create(Hold(id="a", seat="12", expires_at=1000))
    holds.create(Hold(id="b", seat="12", expires_at=2**33))
    assert holds.get_by(seat="12").id == "b"
    with pytest.raises(AlreadyExists):
        holds.create(Hold(id="c", seat="12"))
