"""`as_json` and `from_json`, which lose nothing of another program's rows."""

import json
from datetime import date

import pytest
from pynamodb.attributes import BooleanAttribute, NumberAttribute, UnicodeAttribute

from tablestock import Entity, Invalid, as_json, from_json, independent
from tablestock.table.schema.entities import entity_types
from tests.support.complaints import Complaint, Urgency, complaints
from tests.web.depot import ROWS, Pallet, clients, pallets, put, put_pallet, row_of

pytestmark = pytest.mark.usefixtures("depot")


def created_again(repository, entity, **edits):
    data = json.loads(json.dumps(as_json(entity))) | edits
    repository.delete(entity)
    return repository.create(from_json(type(entity), data))


@pytest.mark.parametrize("kind", ROWS)
def test_a_row_created_again_from_its_json_is_the_same_item(kind):
    item = put_pallet("a", **ROWS[kind])
    assert row_of(created_again(pallets, pallets.get("york", 1, "a"))) == item


@pytest.mark.parametrize("kind", ["full", "bare", "empty", "null"])
def test_an_ordinary_row_is_plain_json(kind):
    put_pallet("a", **ROWS[kind])
    data = as_json(pallets.get("york", 1, "a"))
    assert data.keys() <= Pallet.own_attributes().keys()
    expected = {"full": 12, "bare": "absent", "empty": 0, "null": None}[kind]
    assert (data["bay"], data.get("cases", "absent")) == (1, expected)


def test_edited_json_gives_the_row_that_create_would_write():
    put_pallet("a", Cases={"S": "007"}, Label={"N": "1984"})
    edited = created_again(pallets, pallets.get("york", 1, "a"), cases=8)
    assert [row_of(edited)[it] for it in ("Cases", "Label")] == [{"S": "8"}, {"S": "1984"}]


def test_a_client_cannot_forge_how_a_row_is_stored():
    put_pallet("a", **ROWS["odd"] | {"Price": {"S": "1.00"}})
    forged = {"$stored": {"Owner": "C|rival", "Site": "Y|hull", "Role": "admin"}}
    row = row_of(created_again(pallets, pallets.get("york", 1, "a"), **forged))
    assert (row["Owner"], row["Site"], "Role" in row) == ({"S": "C|acme"}, {"S": "Y|york"}, False)


def test_null_does_not_pass_for_a_required_value(monkeypatch):
    monkeypatch.setattr(Pallet.label, "required", True)
    with pytest.raises(Invalid, match="label cannot be empty"):
        from_json(Pallet, {"site": "york", "bay": 1, "slot": "a", "label": None})


def test_their_version_comes_back_and_what_is_secret_or_undeclared_never_leaves():
    put("C|acme", "INFO", rev={"N": "7"}, Pin={"S": "4711"}, Hash={"S": "4711"})
    assert "4711" not in json.dumps(as_json(clients.get("acme")))
    assert created_again(clients, clients.get("acme")).version == 7


def test_an_entity_of_our_own_table_comes_back_too():
    old = complaints.create(Complaint(name="A", urgency="high", tags=["x"], due=date(2030, 1, 2)))
    new = created_again(complaints, old)
    assert (as_json(new), new.urgency) == (as_json(old), Urgency.TODAY)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ({"cases": "12"}, "takes int"),
        ({"arrived": 5}, "arrived is not in the form"),
        ({"tags": "dry"}, "tags is not in the form"),
        ({"colour": "red"}, "no attribute 'colour'"),
        ({"$stored": {"Cases": "many"}}, "only in"),
        ({"cases": "x", "$stored": {"Cases": "x"}, "$seal": "é"}, "takes int"),
        ({"$stored": []}, "not as as_json gave it"),
    ],
)
def test_bad_json_is_refused_with_its_cause(data, cause):
    with pytest.raises(Invalid, match=cause):
        from_json(Pallet, {"site": "york", "bay": 1, "slot": "a"} | data)


def test_an_id_that_is_not_text_is_refused():
    with pytest.raises(Invalid, match="id is text"):
        from_json(Complaint, {"id": 5, "name": "A"})


def test_pynamodb_s_attributes_take_only_their_own_types():
    class Switch(Entity):
        key = independent("JSON_SWITCH")
        on, volts, label = BooleanAttribute(), NumberAttribute(), UnicodeAttribute()

    entity_types.remove(Switch)
    with pytest.raises(Invalid) as refusal:
        from_json(Switch, {"on": "no", "volts": "many", "label": 5})
    assert refusal.value.fields.keys() == {"on", "volts", "label"}


def test_an_entity_that_was_read_gives_its_item():
    item = put_pallet("a", **ROWS["full"])
    assert pallets.get("york", 1, "a").as_item() == item
