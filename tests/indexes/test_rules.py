import json
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from django.core.validators import validate_slug

from tablestock import Entity, Independents, Invalid, Text, as_json, independent, transaction
from tests.support.helpdesk import Agent, Case, Urgency, cases
from tests.support.rows import tamper

JAN, FEB, MAR = (date(2030, month, 1) for month in (1, 2, 3))


def test_a_rule_holds_on_create_update_and_in_a_transaction():
    case = cases.create(Case(id="a", opened=FEB))

    def in_a_transaction():
        with transaction() as writes:
            writes.adjust(case, due=JAN)

    for attempt in (
        lambda: cases.create(Case(opened=FEB, due=JAN)),
        lambda: cases.update(case, due=JAN),
        in_a_transaction,
    ):
        with pytest.raises(Invalid) as refused:
            attempt()
        assert refused.value.fields == {"due": "Due too early."}


def test_two_edits_that_are_each_fine_cannot_merge_into_a_broken_entity():
    opened = cases.create(Case(id="a", opened=JAN, due=MAR))
    cases.merge(opened, opened=MAR)
    with pytest.raises(Invalid, match="Due too early"):
        cases.merge(opened, due=FEB)
    assert cases.get("a").due == MAR


def test_a_row_that_breaks_a_rule_can_still_be_edited_elsewhere():
    tamper(cases.create(Case(id="a", opened=FEB)), due="2030-01-01")
    assert cases.merge(cases.get("a"), name="Renamed").name == "Renamed"


def test_every_bad_attribute_is_named():
    with pytest.raises(Invalid) as refused:
        Case(name="x" * 251, urgency=11, tags=list("abcd"), due=datetime.now(UTC), agent=7)
    assert refused.value.fields.keys() == {"name", "urgency", "tags", "due", "agent"}


@pytest.mark.parametrize(
    "text", ["ann", "a@b", "a@b.com, c@d.com", "a@b.com\nBcc: c", "A <a@b.co>"]
)
def test_an_email_is_one_plain_address(text):
    with pytest.raises(Invalid, match="address"):
        Agent(email=text)


def test_validators_defaults_and_required_attributes():
    def short(value):
        if len(value) > 3:
            raise ValueError("Too wordy.")

    class Label(Entity):
        key = independent("DESK_LABEL")
        name = Text(required=True)
        slug = Text(validators=[validate_slug])
        code = Text(validators=[short], default=lambda: "new")

    with pytest.raises(Invalid) as refused:
        Label(slug="no spaces", code="long")
    assert refused.value.fields.keys() == {"name", "slug", "code"}
    assert refused.value.fields["code"] == "Too wordy."
    labels = Independents(Label)
    assert labels.create(Label(id="a", name="A")).code == "new"
    assert labels.update(labels.get("a"), code="").code == ""


def test_ids_and_times_are_automatic():
    first, second = cases.create(Case()), cases.create(Case())
    assert first.id < second.id
    edited = cases.update(first, views=1)
    with transaction() as writes:
        writes.apply(Case, first.id, actions=[Case.views.add(1)])
    last = cases.get(first.id)
    assert first.created == last.created <= first.updated < edited.updated < last.updated


def test_an_entity_becomes_plain_json_without_its_bookkeeping():
    values = {"urgency": Urgency.LOW, "tags": ["a"], "cost": Decimal("1.5"), "due": JAN}
    case = cases.create(Case(id="a", **values))
    plain = json.loads(json.dumps(as_json(case)))
    assert plain.keys() == {"id", *Case.own_attributes()}
    assert [plain[name] for name in values] == [2, ["a"], "1.50", "2030-01-01"]
    assert datetime.fromisoformat(plain["created"]) == case.created


def test_a_message_names_a_renamed_attribute_as_the_code_does():
    class Memo(Entity):
        key = independent("DESK_MEMO")
        title = Text("name", required=True)

    with pytest.raises(Invalid, match="title cannot be empty"):
        Memo(title="")
