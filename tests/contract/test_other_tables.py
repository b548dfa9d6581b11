"""Key templates, native indexes, locks and transactions on tables that are not ours."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal
from types import SimpleNamespace

import pytest
from boto3.dynamodb.types import TypeDeserializer, TypeSerializer

from tablestock import (
    AlreadyExists,
    AnyValue,
    Binary,
    Conflict,
    Entity,
    Flag,
    GlobalIndex,
    Integer,
    List,
    LocalIndex,
    Map,
    NotFound,
    Number,
    Rows,
    Text,
    TextSet,
    Timestamp,
    current_table,
    transaction,
)
from tablestock.inspecting import draft_of
from tablestock.table.schema.checks import find_differences
from tablestock.table.schema.tables import describe
from tablestock.table.transport import rows
from tests.contract.harbour import Ship, ships
from tests.inspecting.support import try_draft

DAWN = datetime(2030, 5, 1, 6, tzinfo=UTC)
# AWS takes minutes over an index, however small the table.
BUILD_SECONDS = 900


def put(table, row):
    item = TypeSerializer().serialize(row)["M"]
    current_table().call("PutItem", TableName=table.name, Item=item)


def stored(table):
    return [TypeDeserializer().deserialize({"M": item}) for item in rows.scan(table=table)]


@pytest.fixture
def yard(their_table):
    table = their_table(
        pk="Dock-ID",
        sk="Kind#Place",
        indexes={
            "due": ("G-PK", "G-SK"),
            "inverted": GlobalIndex("Kind#Place", "Dock-ID", projects=[]),
            "heaviest": LocalIndex("Weight", projects=["Label"]),
        },
        types={"Weight": "N"},
    )

    class Dock(Entity):
        key = table.keyed("d:{dock}", "about", where={"T": "dock"}, version="rev")
        dock: Text = Text()
        cranes: Integer = Integer("Cranes")

    class Crate(Entity):
        key = table.keyed("d:{dock}", "crate|{bay}|{place:03}", where={"T": "crate"})
        dock: Text = Text()
        bay: Text = Text()
        place: Integer = Integer()
        due: Timestamp = Timestamp(format="%Y-%m-%dT%H:%MZ")
        label: Text = Text("Label")
        weight: Number = Number("Weight")
        pieces: Integer = Integer("Pieces", stored_as="S")
        sealed: Flag = Flag("Sealed")
        marks: TextSet = TextSet("Marks")
        papers: Map = Map("Papers")
        stops: List = List("Stops")
        other: AnyValue = AnyValue("Other", none_as_null=True)

        by_due = table.index("due", "bay:{bay}", "{due}")
        by_place = table.index("inverted")
        by_weight = table.index("heaviest")

    def crate(place, dock="north", bay="a", **values):
        return Rows(Crate).create(Crate(dock=dock, bay=bay, place=place, **values))

    return SimpleNamespace(
        table=table, Dock=Dock, Crate=Crate, docks=Rows(Dock), crates=Rows(Crate), crate=crate
    )


def places(listing):
    pages = [listing.page(size=2)]
    while pages[-1].next_cursor:
        pages.append(listing.page(pages[-1].next_cursor, 2))
    return [crate.place for page in pages for crate in page]


def test_declaration_makes_the_table_that_it_describes(yard, backend):
    assert find_differences(backend, yard.table) == []


def test_new_row_holds_what_their_program_would_write_and_nothing_more(yard):
    yard.crate(7, due=DAWN, label="", pieces=0, sealed=False, stops=[], other=None)
    assert stored(yard.table) == [
        {"Dock-ID": "d:north", "Kind#Place": "crate|a|007", "T": "crate"}
        | {"G-PK": "bay:a", "G-SK": "2030-05-01T06:00Z"}
        | {"Label": "", "Pieces": "0", "Sealed": False, "Stops": [], "Other": None}
    ]
    with pytest.raises(AlreadyExists):
        yard.crate(7)


def test_partition_is_read_by_leading_parts_ranges_and_prefixes(yard):
    yard.docks.create(yard.Dock(dock="north"))
    for bay, place in [("a", 2), ("a", 10), ("a", 100), ("ab", 1), ("b", 3)]:
        yard.crate(place, bay=bay)
    assert places(yard.crates.of("north", "a")) == [2, 10, 100]
    assert places(yard.crates.of("north", "a").between(3, 100).reversed()) == [100, 10]
    assert sorted(places(yard.crates.of("north").starting_with("a"))) == [1, 2, 10, 100]
    assert yard.crates.of("north").count() == 5
    assert [type(it) for it in yard.crates.partition("north")] == [yard.Dock] + [yard.Crate] * 5


def test_sparse_global_index_follows_a_value_that_only_its_key_holds(yard, eventually):
    first, *_ = (yard.crate(place, due=DAWN + timedelta(hours=place)) for place in (1, 2, 3))
    yard.crate(4)
    listing = yard.crates.through(yard.Crate.by_due, "a")
    eventually(lambda: places(listing.between(DAWN, DAWN + timedelta(hours=2))), [1, 2])
    moved = yard.crates.update(first, due=DAWN + timedelta(days=1))
    eventually(lambda: places(listing), [2, 3, 1])
    yard.crates.update(moved, due=None)
    eventually(lambda: places(listing), [2, 3])


def test_partly_projected_indexes_give_whole_rows(yard, eventually):
    for place, weight in enumerate(["10", "9.5", "-1"]):
        yard.crate(place, weight=Decimal(weight), pieces=place + 5)
    yard.crate(0, dock="south", pieces=8)
    assert [it.pieces for it in yard.crates.through(yard.Crate.by_weight, "north")] == [7, 6, 5]
    inverted = yard.crates.through(yard.Crate.by_place, "a", 0)
    eventually(lambda: [it.pieces for it in inverted], [5, 8])


@pytest.mark.parametrize(
    "theirs",
    [{"Pieces": "4"}, {"Marks": {"x"}}, {"Papers": {"n": [2]}}, {"Sealed": False}, {"Other": None}],
    ids=lambda change: next(iter(change)),
)
def test_without_a_version_their_write_is_never_overwritten(yard, theirs):
    crate = yard.crate(1, pieces=3, marks={"x", "y"}, papers={"n": [1]}, weight=Decimal("1.50"))
    crate = yard.crates.update(crate, label="first")
    row = stored(yard.table)[0] | theirs | {"Undeclared": "kept"}
    put(yard.table, row)
    with pytest.raises(Conflict):
        yard.crates.update(crate, label="second")
    with pytest.raises(Conflict):
        yard.crates.delete(crate)
    yard.crates.merge(crate, label="merged")
    assert stored(yard.table) == [row | {"Label": "merged"}]


def test_their_version_is_checked_and_raised(yard):
    dock = yard.docks.update(yard.docks.create(yard.Dock(dock="north", cranes=1)), cranes=2)
    (row,) = stored(yard.table)
    assert row["rev"] == 2
    put(yard.table, row | {"rev": 3})
    with pytest.raises(Conflict):
        yard.docks.update(dock, cranes=9)
    assert stored(yard.table) == [row | {"rev": 3}]


def test_transaction_across_three_tables_stores_all_or_nothing(yard, their_table):
    ledger = their_table(pk="digest", types={"digest": "B"})

    class Seal(Entity):
        key = ledger.keyed()
        digest: Binary = Binary("digest")

    def load(ship):
        with transaction() as writes:
            writes.create(Ship(id=ship))
            writes.create(yard.Dock(dock=ship))
            writes.create(Seal(digest=b"\0\xff"))

    load("first")
    with pytest.raises(AlreadyExists):
        load("second")
    assert Rows(Seal).get(b"\0\xff").digest == b"\0\xff"
    assert [row["Dock-ID"] for row in stored(yard.table)] == ["d:first"]
    assert ships.get("first")
    with pytest.raises(NotFound):
        ships.get("second")


def test_draft_of_the_table_claims_each_row_and_writes_it_back(yard):
    yard.docks.create(yard.Dock(dock="north", cranes=2))
    yard.crate(1, due=DAWN, weight=Decimal("2.5"), marks={"x"}, papers={"a": {"b": b"1"}})
    yard.crate(2, pieces=4, sealed=False, other=None)
    assert try_draft(draft_of(yard.table.name), yard.table.name) == {"Dock": 1, "Crate": 2}


def test_index_added_to_a_filled_table_lists_its_rows_until_it_is_deleted(
    their_table, backend, eventually
):
    table = their_table(pk="id")
    for id, score in [("a", 10), ("b", 9), ("c", None)]:
        put(table, {"id": id, "team": "red", "note": "x"} | ({"score": score} if score else {}))

    def alter(change, **more):
        backend.call(
            "UpdateTable", TableName=table.name, GlobalSecondaryIndexUpdates=[change], **more
        )

    def states():
        indexes = describe(backend, table.name).get("GlobalSecondaryIndexes") or ()
        return [index["IndexStatus"] for index in indexes]

    types = {"id": "S", "team": "S", "score": "N"}
    alter(
        {"Create": GlobalIndex("team", "score", projects=[]).definition("ranking")},
        AttributeDefinitions=[{"AttributeName": n, "AttributeType": t} for n, t in types.items()],
    )
    eventually(states, ["ACTIVE"], BUILD_SECONDS)
    found = backend.call(
        "Query",
        TableName=table.name,
        IndexName="ranking",
        KeyConditionExpression="team = :team",
        ExpressionAttributeValues={":team": {"S": "red"}},
    )["Items"]
    assert [(it["id"]["S"], it.keys()) for it in found] == [
        ("b", types.keys()),
        ("a", types.keys()),
    ]
    alter({"Delete": {"IndexName": "ranking"}})
    eventually(states, [], BUILD_SECONDS)
