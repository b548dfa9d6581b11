import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.models import Game, Membership, Project, memberships, projects
from orders.operations import place_order
from orders.wants import Want
from tablestock import Invalid
from tablestock.table.schema.entities import key_item, recognise
from tests.support.rows import all_rows, put_own_row, stored

ids = st.text(min_size=1, max_size=200)


def test_the_stored_layout_is_the_documented_one(shop):
    memberships.create(Membership(parent_id="U1", id="P1", role="Lead"))
    order = place_order("U1", [Want("p#1", 1)], reference="10248").order
    layout = {(r["PK"]["S"], r["SK"]["S"], r.get("GSI1", {}).get("S")) for r in all_rows()}
    assert layout >= {
        ("USER#U1", "METADATA#U1", "USER"),
        ("PROJECT#P1", "METADATA#P1", "PROJECT"),
        ("PRODUCT#p#1", "METADATA#p#1", "PRODUCT"),
        ("USER#U1", "GAME#G1", None),
        ("USER#U1", "MEMBERSHIP#P1", "PROJECT#P1"),
        ("USER#U1", f"ORDER#{order.id}", f"ORDER#placed#{zlib.crc32(order.id.encode()) % 4}"),
        ("USER#U1", "REFERENCE#10248", None),
    }
    row = stored("PROJECT#P2", "METADATA#P2")
    assert (row["ID"], row["Name"], row["Description"], row["version"]) == (
        "P2",
        "Project 2",
        "desc project 2",
        1,
    )


@given(ids, ids)
def test_any_ids_parse_back_from_their_keys(parent_id, id):
    game = recognise(key_item(Game.key.address(parent_id, id)))
    assert (type(game), game.ids) == (Game, (parent_id, id))


def test_an_id_of_200_emoji_fits():
    assert projects.create(Project(id="🦊" * 200, name="Foxes")).id == "🦊" * 200


@pytest.mark.parametrize(
    ("id", "cause"),
    [("", "empty"), ("x" * 201, "too long"), ("a\nb", "line breaks"), (7, "is text")],
)
def test_a_bad_new_id_is_refused_with_its_cause(id, cause):
    with pytest.raises(Invalid, match=cause):
        projects.create(Project(id=id, name="Name"))


def test_a_longer_id_from_another_program_opens_but_one_beyond_the_key_limit_is_named():
    put_own_row("PROJECT", "x" * 900)
    assert projects.get("x" * 900).id == "x" * 900
    with pytest.raises(Invalid, match="too long: 2000 characters"):
        projects.get("x" * 2000)
    with pytest.raises(Invalid, match="not valid Unicode"):
        projects.get("\ud800")
