import pytest
from django.core import checks

from catalog.models import Game, Project, User
from tablestock import Entity, Reference, Text, child_of, independent, link, rule, sorted_by
from tablestock.table.entity import entity_types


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
