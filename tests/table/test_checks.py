import pytest
from django.core import checks

from catalog.models import Game, Project, User
from tablestock import (
    Choice,
    Date,
    Entity,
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
from tablestock.table.schema.entities import entity_types
from tablestock.table.upgrading.steps import steps


@pytest.fixture
def declare():
    """Declares an entity for one test, and gives what the system check says."""
    before = list(entity_types)

    def declare(key, **attributes):
        type("Newcomer", (Entity,), {"key": key, **attributes})
        return checks.run_checks(tags=["tablestock"])

    yield declare
    entity_types[:] = before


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
        (independent("NOTE"), {"game": Reference(Game)}, "IDs may repeat"),
        (independent("NOTE"), {"day": Date(default="today")}, "default of day"),
        (independent("NOTE"), {"tags": TextList(), "by_tag": sorted_by("tags")}, "by_tag fails"),
        (independent("NOTE"), {"day": Date(), "by": sorted_by(lambda day: day.year)}, "by fails"),
        (independent("NOTE"), {"day": Date(), "new": rule(lambda day: day.year, "")}, "new fails"),
        (independent("NOTE"), {"day": Date(), "set": rule(lambda day: day, "", on="d")}, "on 'd'"),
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
