"""Our indexes on a table with keys of its own, which only Tablestock writes."""

import time
from types import SimpleNamespace

import pytest

from tablestock import (
    AlreadyExists,
    Entity,
    Independents,
    Integer,
    InUse,
    NeedsUpgrade,
    NotFound,
    Reference,
    Rows,
    Table,
    Text,
    counted,
    current_table,
    independent,
    scan,
    searchable,
    sorted_by,
)
from tablestock.table.schema.checks import find_problems
from tablestock.table.schema.tables import declared_tables
from tablestock.table.transport import rows
from tablestock.table.upgrading.running import upgrade_table
from tests.support.rows import all_rows


@pytest.fixture(autouse=True)
def _forget_the_tables():
    before = list(declared_tables)
    yield
    declared_tables[:] = before


def declare(sole_writer=True):
    table = Table("League", pk="P", sk="N", types={"N": "N"}, ttl="ttl", sole_writer=sole_writer)
    clubs = Table("Clubs", pk="Id", sole_writer=sole_writer)

    class Club(Entity):
        key = clubs.keyed(pk="club#{code:lower}")
        code: Text = Text()

    class Player(Entity):
        key = table.keyed(pk="s#{season}", sk="{number}")
        season: Text = Text()
        number: Integer = Integer()
        name: Text = Text("Name", unique=True)
        club: Reference = Reference(Club, "Club", on_delete="cascade")
        goals: Integer = Integer("Goals")

        by_goals = sorted_by("goals", within="season")
        words = searchable("name")
        scored = counted(within="season", sum="goals")

    class Sponsor(Entity):
        key = independent("LEAGUE_SPONSOR")
        club: Reference = Reference(Club)

    repositories = {"clubs": Rows(Club), "players": Rows(Player), "sponsors": Independents(Sponsor)}
    return SimpleNamespace(table=table, Club=Club, Player=Player, Sponsor=Sponsor, **repositories)


def put(number, name, **more):
    item = {"P": {"S": "s#1"}, "N": {"N": str(number)}, "Name": {"S": name}, "Goals": {"N": "4"}}
    current_table().call("PutItem", TableName="League", Item=item | more)


def test_the_check_refuses_them_unless_we_are_the_sole_writer():
    def faults(app):
        return [it.message for it in find_problems([app.Club, app.Player, app.Sponsor])]

    assert faults(declare()) == []
    refused = " ".join(faults(declare(sole_writer=False)))
    for name in ("name", "club", "by_goals", "words", "scored"):
        assert f"Player.{name} would be true only if" in refused
    assert "Sponsor.club cannot refer to Club" in refused


def test_every_kind_of_index_works_and_leaves_no_mark_on_their_rows():
    app = declare()
    player, players = app.Player, app.players
    app.clubs.create(app.Club(code="red"))
    ann = players.create(player(season="1", number=7, name="Ann Lee", club="red", goals=3))
    players.create(player(season="1", number=10, name="Bo Lee", goals=1))
    with pytest.raises(AlreadyExists):
        players.create(player(season="2", number=1, name="Ann Lee"))
    with pytest.raises(NotFound):
        players.merge(ann, club="blue")
    players.merge(ann, goals=5)
    assert [it.number for it in players.through(player.by_goals, "1")] == [10, 7]
    assert [it.number for it in players.through(player.words, "lee ann")] == [7]
    assert (players.get_by(name="Bo Lee").number, players.total(player.scored, "1")) == (10, 6)
    stored = {name for row in rows.scan(table=app.table) for name in row}
    assert stored == {"P", "N", "Name", "Club", "Goals"}
    assert upgrade_table(check=True).differences.count == 0


def test_a_delete_spans_the_tables_however_a_reference_spells_its_target():
    app = declare()
    club = app.clubs.create(app.Club(code="red"))
    app.players.create(app.Player(season="1", number=7, club="Red", goals=2))
    sponsor = app.sponsors.create(app.Sponsor(id="s", club="RED"))
    with pytest.raises(InUse):
        app.clubs.delete(club)
    app.sponsors.delete(sponsor)
    app.clubs.delete(club)
    assert list(scan(app.Club, app.Player)) == []
    assert not any("ts_pk" in row for row in all_rows())


def test_rows_that_were_there_before_wait_for_an_upgrade_that_does_not_write_to_them():
    app = declare()
    put(7, "Ann")
    before = list(rows.scan(table=app.table))
    for use in (
        lambda: app.players.total(app.Player.scored, "1"),
        lambda: app.players.create(app.Player(season="1", number=8, name="Ann")),
    ):
        with pytest.raises(NeedsUpgrade):
            use()
    upgrade_table()
    assert (app.players.total(app.Player.scored, "1"), list(rows.scan(table=app.table))) == (
        4,
        before,
    )
    current_table().call("DeleteItem", TableName="League", Key={"P": {"S": "s#1"}, "N": {"N": "7"}})
    assert "the player “1 / 7”" in upgrade_table().differences.examples[0]
    assert app.players.total(app.Player.scored, "1") == 0


def test_a_row_that_has_expired_holds_no_unique_value_and_is_no_duplicate():
    app = declare()
    put(7, "Ann")
    upgrade_table()
    put(7, "Ann", ttl={"N": str(int(time.time()) - 60)})
    app.players.create(app.Player(season="1", number=8, name="Ann"))
    assert upgrade_table().obstacles.count == 0
    assert [it.number for it in scan(app.Player)] == [app.players.get_by(name="Ann").number] == [8]
