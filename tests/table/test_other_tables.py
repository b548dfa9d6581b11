"""Tables with keys and indexes of their own, which other programs write too."""

import json
import re
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from types import SimpleNamespace

import pytest
from boto3.dynamodb.types import TypeDeserializer, TypeSerializer
from django.core import checks

from catalog.models import Project, projects
from tablestock import (
    AlreadyExists,
    Binary,
    Conflict,
    Entity,
    Flag,
    Integer,
    Invalid,
    NotFound,
    Number,
    Text,
    Timestamp,
    current_table,
    transaction,
)
from tablestock.table.repositories import Rows, repository_for
from tablestock.table.schema.foreign import Table
from tablestock.table.schema.tables import GlobalIndex, LocalIndex
from tablestock.table.transport import rows
from tablestock.testing import count_calls
from tests.support.commands import ROOT
from tests.support.rows import pages_of

MONDAY = datetime(2020, 6, 22, 9, tzinfo=UTC)
SECONDS = "%Y-%m-%dT%H:%M:%S"


def put(table, **row):
    current_table().call("PutItem", TableName=table.name, Item=TypeSerializer().serialize(row)["M"])


def stored(table):
    return [TypeDeserializer().deserialize({"M": item}) for item in rows.scan(table=table)]


def walk(listing, size):
    forwards, backwards = ([it for page in way for it in page] for way in pages_of(listing, size))
    assert backwards == forwards
    return forwards


@pytest.fixture
def shop():
    table = Table(
        "Shop",
        pk="PK",
        sk="SK",
        indexes={
            "GSI1": ("G1-PK", "G1-SK"),
            "Open": GlobalIndex("OpenPK", "State#Date", projects=[]),
            "Inverted": ("SK", "PK"),
        },
    )

    class Order(Entity):
        key = table.keyed("o#{id}", "o#{id}", where={"Type": "order"})
        id: Text = Text()
        state: Text = Text("State")
        placed: Timestamp = Timestamp(format=SECONDS, attr_name="Date")
        gift: Flag = Flag("Gift")

        by_state = table.index(
            "Open", "open", "{state}#{placed}", when=lambda state: state != "done"
        )

    class Line(Entity):
        key = table.keyed("o#{order}", "p#{product}", where={"Type": "line"})
        order: Text = Text()
        product: Text = Text()
        placed: Timestamp = Timestamp(format=SECONDS)
        quantity: Integer = Integer("Quantity", stored_as="S")
        note: Text = Text("Note")

        by_product = table.index("GSI1", "p#{product}", "{placed}")
        inverted = table.index("Inverted")

    return SimpleNamespace(
        table=table, Order=Order, Line=Line, orders=Rows(Order), lines=Rows(Line)
    )


def line(shop, order="1", product="tea", days=0, **values):
    placed = MONDAY + timedelta(days=days)
    return shop.lines.create(shop.Line(order=order, product=product, placed=placed, **values))


def test_a_new_row_is_the_one_that_their_program_would_write(shop):
    line(shop, quantity=0, note="")
    shop.orders.create(shop.Order(id="1", gift=False))
    assert sorted(stored(shop.table), key=len) == [
        {"PK": "o#1", "SK": "o#1", "Type": "order", "Gift": False},
        {"PK": "o#1", "SK": "p#tea", "Type": "line", "Quantity": "0", "Note": ""}
        | {"G1-PK": "p#tea", "G1-SK": "2020-06-22T09:00:00"},
    ]
    assert current_table().call("ListTables")["TableNames"] == ["Shop"]


def test_values_that_live_only_in_keys_are_read_and_changed_there(shop):
    keys = {"PK": "o#1", "SK": "p#a#b", "Type": "line", "G1-PK": "p#a#b", "Theirs": {1, 2}}
    put(shop.table, **keys, **{"G1-SK": "2020-06-22T09:00:00"})
    read = shop.lines.get("1", "a#b")
    assert (read.ids, read.placed, read.quantity) == (("1", "a#b"), MONDAY, 0)
    shop.lines.update(read, placed=MONDAY + timedelta(days=1), product="a#b")
    assert stored(shop.table) == [keys | {"G1-SK": "2020-06-23T09:00:00"}]
    with pytest.raises(Invalid, match="part of the key"):
        shop.lines.merge(read, product="other")
    with pytest.raises(TypeError, match="as a keyword"), transaction() as writes:
        writes.adjust(read, shop.Line.placed.set(MONDAY))


def test_a_row_of_another_type_is_neither_read_nor_written(shop):
    mine = line(shop)
    put(shop.table, PK="o#1", SK="p#tea", Type="promotion")
    assert (shop.lines.get_or_none("1", "tea"), list(shop.lines.of("1"))) == (None, [])
    with pytest.raises(NotFound):
        shop.lines.merge(mine, note="Mine")
    with pytest.raises(AlreadyExists):
        line(shop)


def test_an_index_is_read_by_typed_ranges_in_pages(shop):
    for day in range(7):
        line(shop, str(day), days=day)
    tea = shop.lines.through(shop.Line.by_product, "tea")
    assert [it.order for it in walk(tea, 3)] == list("0123456")
    assert [it.order for it in tea.between(date(2020, 6, 23), "2020-06-25").reversed()] == [*"321"]
    assert tea.between(MONDAY + timedelta(days=5, microseconds=1), None).first().order == "6"
    assert tea.starting_with("2020-06-27").count() == 1
    inverted = shop.lines.through(shop.Line.inverted, "tea").between("2", "4")
    assert [it.order for it in walk(inverted, 2)] == [*"234"]


def test_one_query_gives_a_partition_s_rows_of_every_type(shop):
    order, first = shop.orders.create(shop.Order(id="1")), line(shop)
    put(shop.table, PK="o#1", SK="unknown")
    with count_calls() as usage:
        assert list(shop.orders.partition("1")) == [order, first]
    assert usage.calls == ["Query"]
    assert list(shop.orders.related(order)) == list(shop.orders.partition("1").starting_with("p#"))
    assert list(repository_for(shop.Line).scan()) == [first]


def test_a_sparse_composite_index_follows_each_part_and_gives_whole_rows(shop):
    first = shop.orders.create(shop.Order(id="1", state="new", placed=MONDAY, gift=True))
    shop.orders.merge(first, placed=MONDAY + timedelta(days=1))
    held = shop.orders.merge(first, state="held")
    assert stored(shop.table)[0]["State#Date"] == "held#2020-06-23T09:00:00"
    (listed,) = shop.orders.through(shop.Order.by_state, "held").between(MONDAY, None)
    assert (listed.gift, listed.stamp) == (True, held.stamp)
    shop.orders.update(listed, state="done")
    assert {"OpenPK", "State#Date"}.isdisjoint(stored(shop.table)[0])


def test_without_a_version_any_change_to_a_declared_attribute_is_a_conflict(shop):
    mine = line(shop, quantity=1)
    (row,) = stored(shop.table)
    put(shop.table, **row, Undeclared=1)
    assert shop.lines.get("1", "tea").stamp == mine.stamp
    put(shop.table, **row | {"Quantity": "2"})
    assert shop.lines.get("1", "tea").stamp != mine.stamp
    for write in (lambda: shop.lines.update(mine, note="Mine"), lambda: shop.lines.delete(mine)):
        with pytest.raises(Conflict):
            write()
    with pytest.raises(Conflict):
        shop.lines.merge(mine, quantity=3)
    assert shop.lines.merge(mine, note="Mine").quantity == 2
    shop.lines.delete(shop.lines.get("1", "tea"))
    assert stored(shop.table) == []


def test_a_transaction_spans_their_table_and_ours(shop):
    def both(project_id):
        with transaction():
            line(shop)
            projects.create(Project(id=project_id, name="Ours"))

    projects.create(Project(id="taken", name="Taken"))
    with pytest.raises(AlreadyExists):
        both("taken")
    assert stored(shop.table) == []
    both("free")
    assert (shop.lines.get("1", "tea").placed, projects.get("free").version) == (MONDAY, 1)


def test_electrodb_s_keys_fold_case_and_its_attributes_keep_it():
    table = Table("Mall", pk="pk", sk="sk")

    class Store(Entity):
        key = table.keyed(
            "$mall#id_{id:lower}", "$store_1#unit_{unit:lower}", where={"__edb_e__": "store"}
        )
        id: Text = Text("id")
        unit: Text = Text()

    stores = Rows(Store)
    stores.create(Store(id="LatteLarrys", unit="b4"))
    assert stored(table) == [
        {"pk": "$mall#id_lattelarrys", "sk": "$store_1#unit_b4"}
        | {"id": "LatteLarrys", "__edb_e__": "store"}
    ]
    assert stores.get("LATTElarrys", "B4").ids == ("LatteLarrys", "b4")
    with pytest.raises(Invalid, match="would not read back"):
        stores.create(Store(id="a", unit="B5"))


def test_keys_may_be_plain_numbers_and_bytes_with_local_and_sparse_indexes():
    table = Table(
        "Readings",
        pk="device",
        sk="at",
        indexes={"ByLevel": LocalIndex("level"), "ByOwner": ("owner",)},
        types={"device": "B", "at": "N", "level": "N"},
    )

    class Reading(Entity):
        key = table.keyed(version="rev")
        device: Binary = Binary()
        at: Integer = Integer()
        level: Number = Number()
        owner: Text = Text()

        by_level = table.index("ByLevel")
        by_owner = table.index("ByOwner")

    readings, device = Rows(Reading), b"\xff\x00"
    for at in (-5, 0, 9, 10, 100):
        readings.create(Reading(device=device, at=at, level=Decimal(-at) / 2, owner=""))
    assert [it.at for it in walk(readings.of(device).between(0, 10), 2)] == [0, 9, 10]
    low = readings.through(Reading.by_level, device).between(None, Decimal("-4.5"))
    assert [it.at for it in walk(low, 2)] == [100, 10, 9]
    owned = readings.update(readings.get(*readings.get(device, 9).ids), owner="kim")
    assert [(it, it.version) for it in readings.through(Reading.by_owner, "kim")] == [(owned, 2)]
    assert list(readings.get_many([(device, 1), (device, 10)])) == [(device, 10)]


@pytest.mark.parametrize(
    ("template", "field", "values", "low", "high"),
    [
        ("n#{part}", Integer, [-3, 2, 9, 10, 25, 100], 9, 30),
        ("n#{part:03}", Integer, [0, 2, 9, 10, 25, 100], 9, 30),
        ("{part}|x", Text, ["", "a", "a b", "ab", "ab c", "b"][1:], "a", "ab"),
        ("{part}#x", Text, ["a", "a b", "ab", "ab c", "b"], "a b", "ab"),
        ("{part}", lambda: Timestamp(format="%d/%m/%Y"), [], MONDAY - timedelta(days=40), MONDAY),
        ("{part}", lambda: Timestamp(format="seconds"), [], MONDAY.replace(year=1999), MONDAY),
    ],
)
def test_a_range_goes_by_value_even_where_the_keys_sort_otherwise(
    template, field, values, low, high
):
    table = Table("Ranges", pk="PK", sk="SK")
    kind = type("Thing", (Entity,), {"key": table.keyed("all", template), "part": field()})
    midnight = MONDAY.replace(hour=0)
    values = values or [midnight - timedelta(days=n) for n in (-20, 0, 25, 60, 7300, 9000)]
    things = Rows(kind)
    for value in values:
        things.create(kind(part=value))
    for ends in [(low, high), (None, high), (low, None)]:
        wanted = {it for it in values if (ends[0] or it) <= it <= (ends[1] or it)}
        assert {it.part for it in things.of().between(*ends)} == wanted


def test_an_index_s_keys_can_have_several_attributes():
    index = GlobalIndex(("league", "REGION"), ("round", "score"))
    table = Table("Cups", pk="id", indexes={"standing": index}, types={"score": "N"})

    class Match(Entity):
        key = table.keyed()
        id: Text = Text()
        league: Text = Text()
        region: Text = Text()
        round: Text = Text()
        score: Integer = Integer()

        standing = table.index("standing", pk=(None, "r#{region}"))

    matches = Rows(Match)
    played = [("east", "semi", 10), ("east", "semi", 9), ("east", "final", 3), ("west", "semi", 1)]
    for id, (region, round, score) in zip("abcd", played, strict=True):
        matches.create(Match(id=id, league="cup", region=region, round=round, score=score))
    put(table, id="e", league="cup", REGION="r#east", round="semi")

    def ids(*values, narrow=lambda listing: listing):
        return "".join(it.id for it in walk(narrow(matches.through(Match.standing, *values)), 1))

    assert ids("cup", "east") == "cba"
    assert ids("cup", "east", "semi") == "ba"
    assert ids("cup", "east", "semi", 10) == "a"
    assert ids("cup", "east", narrow=lambda it: it.starting_with("fi")) == "c"
    assert ids("cup", "east", narrow=lambda it: it.between("group", "semi")) == "ba"
    assert ids("cup", "east", "semi", narrow=lambda it: it.between(10, None)) == "a"
    assert [it.id for it in matches.partition("cup", "west", through=Match.standing)] == ["d"]
    matches.update(matches.get("a"), region="west")
    assert (ids("cup", "east"), ids("cup", "west")) == ("cb", "da")
    with pytest.raises(TypeError, match="takes league, region, and then perhaps round, score"):
        ids("cup")
    with pytest.raises(TypeError, match="a template or None for each of league, REGION"):
        table.index("standing", pk="r#{region}")


def test_two_ids_that_spell_one_key_are_never_taken_for_each_other():
    table = Table("Pairs", pk="PK")

    class Pair(Entity):
        key = table.keyed("{left}#{right}")
        left: Text = Text()
        right: Text = Text()

    pairs = Rows(Pair)
    with pytest.raises(Invalid, match="left cannot be “a#b”"):
        pairs.create(Pair(left="a#b", right="c"))
    pairs.create(Pair(left="a", right="b#c"))
    assert pairs.get_or_none("a#b", "c") is None


def test_a_change_that_would_lose_what_an_index_key_holds_is_refused(shop):
    put(shop.table, PK="o#1", SK="p#tea", Type="line", **{"G1-PK": "p#tea", "G1-SK": "soon"})
    odd = shop.lines.update(shop.lines.get("1", "tea"), note="Kept")
    with pytest.raises(Invalid, match="would lose"):
        shop.lines.update(odd, placed=None)
    assert stored(shop.table)[0]["G1-SK"] == "soon"


def test_a_row_can_be_made_and_added_to_unread():
    table = Table("Hits", pk="PK")

    class Hits(Entity):
        key = table.keyed("page#{page}", where={"Type": "hits"})
        page: Text = Text("Page")
        hits: Integer = Integer()

    for _ in range(2):
        with transaction() as writes:
            writes.apply(Hits, "home", actions=[Hits.hits.add(1)], create=True)
    assert stored(table) == [{"PK": "page#home", "Type": "hits", "Page": "home", "hits": 2}]


def test_one_number_can_be_padded_in_one_key_and_not_in_another():
    table = Table("Scores", pk="PK", indexes={"Top": ("G", "GS")})

    class Score(Entity):
        key = table.keyed("s#{points}")
        points: Integer = Integer()

        top = table.index("Top", "top", "{points:05}")

    score = Rows(Score).create(Score(points=42))
    assert stored(table) == [{"PK": "s#42", "G": "top", "GS": "00042"}]
    assert list(Rows(Score).through(Score.top).between(7, 100)) == [score]


def test_an_index_on_the_discriminator_never_costs_a_row_its_type():
    table = Table("Typed", pk="id", indexes={"ByType": ("Type", "due")})

    class Job(Entity):
        key = table.keyed(where={"Type": "job"})
        id: Text = Text()
        due: Text = Text()

        by_due = table.index("ByType")

    jobs = Rows(Job)
    job = jobs.create(Job(id="a", due="soon"))
    assert list(jobs.through(Job.by_due)) == [job]
    jobs.update(job, due="")
    assert stored(table) == [{"id": "a", "Type": "job"}]


def test_the_manual_s_examples_store_the_item_that_is_shown():
    page, names = (ROOT / "docs/backend/tables.md").read_text(), {}
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    assert stored(names["shop"]) == [json.loads(re.search(r"```json\n(.*)", page)[1])]
    assert list(names["week"]) == [names["item"]]
    assert checks.run_checks(tags=["tablestock"]) == []


def test_their_rows_expire_unless_dynamodb_would_ignore_the_time():
    table = Table("Tokens", pk="id", ttl="ends")

    class Token(Entity):
        key = table.keyed()
        id: Text = Text()

    now = int(datetime.now(UTC).timestamp())
    for id, ends in {"past": now - 60, "ancient": 1000, "future": now + 9999}.items():
        put(table, id=id, ends=ends)
    assert {token.id for token in Rows(Token).scan()} == {"ancient", "future"}
    Rows(Token).create(Token(id="past"))
    assert {"id": "past"} in stored(table)
