"""A small app with tenants, threads and totals, known only under the `tracker` fixture."""

import pytest

from tablestock import (
    Amount,
    Children,
    Entity,
    Flag,
    Independents,
    Reference,
    Text,
    child_of,
    counted,
    independent,
    rule,
    searchable,
    sorted_by,
    unique,
    write_each,
)
from tablestock.table.schema.entities import entity_types

_before = list(entity_types)


class Board(Entity):
    key = independent("TRACK_BOARD")
    org: Text = Text()


class Ticket(Entity):
    key = independent("TRACK_TICKET")
    org: Text = Text()
    name: Text = Text()
    code: Text = Text()
    board: Reference = Reference(Board, within="org", on_delete="clear")
    accepted: Reference = Reference(lambda: Reply)
    closed: Flag = Flag()
    pinned: Flag = Flag()
    hours: Amount = Amount()

    by_name = sorted_by("name", within=("org", "closed"))
    one_code = unique("code", within=("org", "closed"))
    words = searchable("name", within="org", shards=2)
    open = counted(within="org", when=lambda closed: not closed, shards=3)
    effort = counted(within=("org", "board"), sum="hours")
    pinned_somewhere = rule(lambda board, pinned: board or not pinned, "Unpin it first.")


class Reply(Entity):
    key = independent("TRACK_REPLY")
    ticket: Reference = Reference(Ticket, on_delete="cascade")
    reply_to: Reference = Reference(lambda: Reply, on_delete="cascade")


class Vote(Entity):
    key = child_of(Reply, "TRACK_VOTE")


class Quote(Entity):
    key = independent("TRACK_QUOTE")
    reply: Reference = Reference(Reply)


TYPES = entity_types[len(_before) :]
entity_types[:] = _before
boards, tickets, replies = Independents(Board), Independents(Ticket), Independents(Reply)
votes, quotes = Children(Vote), Independents(Quote)


@pytest.fixture
def tracker():
    before = list(entity_types)
    entity_types.extend(TYPES)
    yield
    entity_types[:] = before


def create_all(entities):
    assert not any(error for _, error in write_each(entities, lambda writes, it: writes.create(it)))
