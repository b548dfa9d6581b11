"""Nothing done through a scoped repository reaches another tenant."""

from types import SimpleNamespace

import pytest

from tablestock import (
    AlreadyExists,
    Entity,
    Independents,
    Invalid,
    NotFound,
    Reference,
    Text,
    counted,
    independent,
    sorted_by,
    transaction,
    unique,
)
from tablestock.testing import count_calls
from tests.support.tracker import create_all


@pytest.fixture
def app():
    class Issue(Entity):
        key = independent("ISSUE")
        org, title = Text(), Text()
        blocker = Reference(lambda: Issue)

        by_title = sorted_by("title", within="org")
        one_title = unique("title", within="org")
        tally = counted(within="org")

    class Note(Entity):
        key = independent("NOTE")
        org, text = Text(), Text()

    issues, notes = Independents(Issue), Independents(Note)
    theirs = issues.create(Issue(id="theirs", org="other", title="Bug"))
    ours = issues.scoped(org="acme").create(Issue(id="ours", title="Bug"))
    return SimpleNamespace(**locals(), scoped=issues.scoped(org="acme"))


def test_no_read_gives_another_tenant_s_entity(app):
    scoped, ours, index = app.scoped, app.ours, app.Issue.by_title
    assert scoped.get_or_none("theirs") is None
    assert scoped.get_many(["theirs", "ours"]) == {"ours": ours}
    assert scoped.get_by(title="Bug") == ours
    with pytest.raises(NotFound):
        scoped.get_by(org="other", title="Bug")
    for listing in (scoped.all(), scoped.scan(), scoped.through(index)):
        assert (list(listing), listing.count()) == ([ours], 1)
    assert scoped.total(app.Issue.tally) == 1
    with pytest.raises(Invalid):
        scoped.total(app.Issue.tally, "other")
    with count_calls() as usage:
        assert scoped.through(index, "other").between("A", "Z").count() == 0
    assert usage.calls == []


def test_no_write_reaches_another_tenant(app):
    scoped, new = app.scoped, app.Issue
    for error, write in [
        (NotFound, lambda: scoped.update(app.theirs, title="Mine")),
        (NotFound, lambda: scoped.delete(app.theirs)),
        (NotFound, lambda: scoped.update(app.ours, blocker="theirs")),
        (Invalid, lambda: scoped.update(app.ours, org="other")),
        (Invalid, lambda: scoped.create(new(id="new", org="other"))),
        (Invalid, lambda: scoped.scoped(org="other")),
        (Invalid, lambda: app.issues.scoped(org="")),
        (AlreadyExists, lambda: scoped.create(new(id="theirs"))),
    ]:
        with pytest.raises(error) as refused:
            write()
        assert getattr(refused.value, "current", None) is None
    assert [issue.version for issue in app.issues.all()] == [1, 1]


def test_a_row_that_has_moved_to_another_tenant_is_gone_even_inside_a_block(app):
    scoped = app.notes.scoped(org="acme")
    note = scoped.create(app.Note(id="n"))
    app.notes.update(note, org="other")
    for write in (lambda: scoped.merge(note, text="Mine"), lambda: scoped.delete(note)):
        with pytest.raises(NotFound):
            write()
        with pytest.raises(NotFound), transaction():
            write()


def test_pages_tell_nothing_of_how_many_rows_the_others_have(app):
    others = (app.Note(id=f"{start}{n}", org="other") for start in "bd" for n in range(510))
    create_all([*others, *(app.Note(id=id, org="acme") for id in "ace")])
    listing = app.notes.scoped(org="acme").all()
    first = listing.page(size=2)
    last = listing.page(first.next_cursor, size=2)
    pages = [first, last, listing.page(last.previous_cursor, size=2), listing.page()]
    assert ["".join(it.id for it in page) for page in pages] == ["ac", "e", "ac", "ace"]
    assert (last.next_cursor, pages[-1].next_cursor) == (None, None)
    with count_calls() as usage:
        assert [it.id for it in app.notes.scoped(id="c").all()] == ["c"]
    assert usage.calls == ["Query"]


def test_a_secret_that_finds_nothing_is_not_quoted():
    class Device(Entity):
        key = independent("DEVICE")
        api_key = Text(secret=True, unique=True)

    with pytest.raises(NotFound) as refusal:
        Independents(Device).get_by(api_key="hunter2")
    assert "hunter2" not in f"{refusal.value} {refusal.value.ids}"
