import pytest
from django.core import checks
from pynamodb.attributes import UnicodeAttribute
from pynamodb.indexes import AllProjection, GlobalSecondaryIndex

from catalog.models import Game, Project, User
from tablestock import (
    Choice,
    Date,
    Entity,
    Integer,
    Reference,
    Text,
    TextList,
    child_of,
    independent,
    link,
    rule,
    sorted_by,
    upgrade_step,
)
from tablestock.table.schema.foreign import Table
from tablestock.table.upgrading.steps import steps


class ByDay(GlobalSecondaryIndex):
    class Meta:
        projection = AllProjection()

    day = UnicodeAttribute(hash_key=True)


@pytest.fixture
def declare():
    """Declares an entity for one test, and gives what the system check says."""

    def declare(key, **attributes):
        type("Newcomer", (Entity,), {"key": key, **attributes})
        return checks.run_checks(tags=["tablestock"])

    return declare


@pytest.mark.parametrize(
    ("key", "attributes", "message"),
    [
        (independent("USER"), {}, "Newcomer and User would both store"),
        (child_of(User, "GAME"), {}, "Newcomer and Game"),
        (child_of(User, "METADATA"), {}, "Newcomer and User"),
        (link(Project, Project, "MEMBERSHIP"), {}, "Newcomer and Membership"),
        (
            child_of(Project, "ORDER", grouped_by="state"),
            {"state": Text(required=True, choices=["placed"])},
            "Newcomer and Order",
        ),
        (independent("USER#VIP"), {}, "could be confused"),
        (child_of(Game, "SCORE"), {}, "no partition of its own"),
        (child_of(User, "NOTE", grouped_by="missing"), {}, "cannot be grouped"),
        (independent("NOTE"), {"title": Text("GSI1")}, "name that is taken"),
        (independent("COUPON"), {"expires_at": Text()}, "deletes a row"),
        (independent("NOTE"), {"by_day": sorted_by("day")}, "reads 'day'"),
        (independent("NOTE"), {"fine": rule(lambda note: True, "")}, "reads 'note'"),
        (independent("NOTE"), {"game": Reference(Game)}, "Game"),
        (independent("NOTE"), {"day": Date(default="today")}, "default of day"),
        (independent("NOTE"), {"tags": TextList(), "by_tag": sorted_by("tags")}, "by_tag fails"),
        (independent("NOTE"), {"day": Date(), "by": sorted_by(lambda day: day.year)}, "by fails"),
        (independent("NOTE"), {"day": Date(), "new": rule(lambda day: day.year, "")}, "new fails"),
        (independent("NOTE"), {"day": Date(), "set": rule(lambda day: day, "", on="d")}, "on 'd'"),
        (independent("NOTE"), {"Meta": type("Meta", (), {"table_name": "a"})}, "Meta.table_name"),
        (independent("NOTE"), {"Meta": type("Meta", (), {"region": "eu-west-1"})}, "Meta.region"),
        (independent("NOTE"), {"by_day": ByDay()}, "PynamoDB index"),
        (Text(), {}, "not a key declaration"),
        (independent("NOTE"), {"stamp": Text()}, "name that is taken"),
    ],
)
def test_a_declaration_that_could_collide_is_refused_with_a_hint(declare, key, attributes, message):
    (error,) = declare(key, **attributes)
    assert message in error.msg
    assert error.hint


@pytest.mark.parametrize("key", [child_of(User, "GAMER"), child_of(Project, "GAME")])
def test_keys_that_only_look_alike_pass(declare, key):
    assert declare(key) == []


def test_a_rule_can_rely_on_required_values(declare):
    members = {"day": Date(required=True), "recent": rule(lambda day: day.year > 2000, "")}
    assert declare(independent("NOTE"), **members) == []


@pytest.mark.parametrize(
    ("declaration", "advice"),
    [
        (lambda: Reference("User"), "lambda"),
        (lambda: child_of("User", "NOTE"), "entity class"),
        (lambda: link(User, "Project", "NOTE"), "entity class"),
        (lambda: Choice(["open", "closed"]), "Text"),
        (lambda: Text(100), "keywords"),
        (lambda: sorted_by(Date()), "name in quotes"),
        (lambda: upgrade_step(next(iter(steps)))(print), "its own name"),
    ],
)
def test_a_declaration_of_the_wrong_shape_says_at_once_what_to_write(declaration, advice):
    with pytest.raises(TypeError, match=advice):
        declaration()


@pytest.mark.parametrize(
    ("first", "second", "options", "overlap"),
    [
        ("O#{a}", "O#{b}", {}, True),
        ("O#{a}#I#{b}", "O#{a}", {}, True),
        ("META", "{a}", {}, True),
        ("O#{a}#I#{b}", "O#{a:without #}", {}, False),
        ("sh#{a}", "shp#{a}", {}, False),
        ("{a}#x", "{a}#y", {}, False),
        ("META", "{n}", {}, False),
        ("O#{a}", "O#{a}", {"where": {"Type": "second"}}, False),
        ("O#{a}", "O#{a}", {"where": {"Other": "second"}}, True),
    ],
)
def test_two_types_that_could_claim_one_row_are_refused(declare, first, second, options, overlap):
    table = Table("Theirs", pk="PK")
    assert declare(table.keyed(first, where={"Type": "first"}), a=Text(), b=Text()) == []
    errors = declare(table.keyed(second, **options), a=Text(), b=Text(), n=Integer())
    assert [("overlap" in it.msg, "where=" in it.hint) for it in errors] == [(True, True)] * overlap


def test_a_type_can_leave_its_rows_to_a_more_specific_one(declare):
    table = Table("Theirs", pk="PK")
    declare(table.keyed("META"))
    assert declare(table.keyed("{a}", unless=table.entity_types[:]), a=Text()) == []
    assert [bool(kind.from_item({"PK": {"S": "META"}})) for kind in table.entity_types] == [1, 0]


@pytest.mark.parametrize("sole_writer", [False, True])
def test_our_indexes_are_refused_where_other_programs_would_not_keep_them(declare, sole_writer):
    key = Table("Theirs", pk="id", sole_writer=sole_writer).keyed()
    errors = declare(key, id=Text(), email=Text(unique=True))
    assert ["sole_writer=True" in error.hint for error in errors] == [True] * (not sole_writer)


def test_their_table_cannot_also_be_the_one_that_holds_our_rows(declare):
    (error,) = declare(Table("tablestock", pk="id").keyed(), id=Text())
    assert "another name" in error.hint
