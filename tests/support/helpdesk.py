"""A small app with every kind of index. Its types are known only under the `helpdesk` fixture."""

from enum import IntEnum

import pytest

from tablestock import (
    Amount,
    Children,
    Choice,
    Date,
    Email,
    Entity,
    Flag,
    Independents,
    Integer,
    Links,
    Reference,
    Text,
    TextList,
    Timestamp,
    child_of,
    independent,
    link,
    rule,
    searchable,
    sorted_by,
    unique,
)
from tablestock.table.schema.entities import address_of, entity_types, is_derived, recognise
from tablestock.table.schema.indexes import declared
from tablestock.table.transport import rows

_before = list(entity_types)


class Urgency(IntEnum):
    LOW = 2
    VERY_HIGH = 10


class Agent(Entity):
    key = independent("DESK_AGENT")
    name: Text = Text()
    email: Email = Email()

    one_email = unique("email", ignore_case=True)


class Case(Entity):
    key = independent("DESK_CASE", auto_id=True)
    name: Text = Text()
    slug: Text = Text(unique=True)
    agent: Reference = Reference(Agent)
    follows: Reference = Reference(lambda: Case, on_delete="cascade")
    urgency: Choice[Urgency] = Choice(Urgency)
    tags: TextList = TextList(max_items=3)
    cost: Amount = Amount()
    views: Integer = Integer()
    closed: Flag = Flag()
    opened: Date = Date()
    due: Date = Date()
    created: Timestamp = Timestamp(auto="created")
    updated: Timestamp = Timestamp(auto="updated")

    by_name = sorted_by("name")
    by_cost = sorted_by("cost", shards=3)
    by_due = sorted_by("due", "urgency", within="agent", when=lambda closed: not closed)
    by_tag = sorted_by("created", within="tags")
    words = searchable("name", "slug")
    in_time = rule(lambda opened, due: not (opened and due) or opened <= due, "Due too early.")


class Note(Entity):
    key = child_of(Case, "DESK_NOTE")
    title: Text = Text()

    one_title = unique("title", within="parent_id")


class Watch(Entity):
    key = link(Case, Agent, "DESK_WATCH")


TYPES = entity_types[len(_before) :]
entity_types[:] = _before
agents, cases, notes, watches = (
    Independents(Agent),
    Independents(Case),
    Children(Note),
    Links(Watch),
)


@pytest.fixture
def helpdesk():
    before = list(entity_types)
    entity_types.extend(TYPES)
    yield
    entity_types[:] = before


def ids(entities):
    return [entity.id for entity in entities]


def stored_and_computed_entries():
    items = list(rows.scan())
    stored = {address_of(item): item for item in items if is_derived(item) and "ts_pk" in item}
    entities = filter(None, map(recognise, items))
    computed = {
        address: entry
        for entity in entities
        for index in declared(type(entity))
        for address, entry in index.entries(entity).items()
    }
    return stored, computed


def assert_entries_are_true():
    stored, computed = stored_and_computed_entries()
    assert stored == computed
