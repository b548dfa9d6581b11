"""Keys and indexes of any table. The contract suite compares more of this with other engines."""

from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tablestock.embedded import ItemChecker
from tablestock.embedded.keys import KeyAttribute
from tests.contract.random_requests import ORDERED
from tests.support.wire import TABLE, Answer, Wire, action, item, typed, values


def index(name, partition, sort="", projection="ALL", included=""):
    roles = [(key, "HASH") for key in partition.split()] + [(key, "RANGE") for key in sort.split()]
    return {
        "IndexName": name,
        "KeySchema": [{"AttributeName": key, "KeyType": role} for key, role in roles],
        "Projection": {"ProjectionType": projection}
        | ({"NonKeyAttributes": included.split()} if included else {}),
    }


def attributes(**types):
    return [{"AttributeName": name, "AttributeType": kind} for name, kind in types.items()]


def table(types, partition, sort="", **more):
    return {
        "TableName": TABLE,
        "KeySchema": index("", partition, sort)["KeySchema"],
        "AttributeDefinitions": attributes(**types),
        "BillingMode": "PAY_PER_REQUEST",
        **more,
    }


def create(engine, *args, **more):
    Wire(engine).send("CreateTable", **table(*args, **more))
    return Wire(engine)


def row(**named):
    return {name: typed(value) for name, value in named.items()}


def query(wire, condition, more=None, **named):
    request = {"KeyConditionExpression": condition, "Limit": 2, **values(**named), **(more or {})}
    return [found for page in wire.pages("Query", **request) for found in page["Items"]]


@pytest.mark.parametrize("kind", "SNB")
def test_sort_keys_of_each_type_are_ordered_and_bounded_as_on_dynamodb(engine, kind):
    wire = create(engine, {"p": kind, "s": kind}, "p", "s")
    keys = [{kind: value} for value in ORDERED[kind]]
    wire.fill(row(p=partition, s=key) for partition in keys[:2] for key in reversed(keys))

    def found(term, more=None, **named):
        return [it["s"] for it in query(wire, f"p = :p{term}", more, p=keys[0], **named)]

    assert found("", {"ScanIndexForward": False}) == keys[::-1]
    for at, key in enumerate(keys):
        assert found(" AND s < :s", s=key) == keys[:at]
        assert found(" AND s > :s", s=key) == keys[at + 1 :]
        assert found(" AND s BETWEEN :a AND :z", a=keys[0], z=key) == keys[: at + 1]


NUMBERS = st.builds(
    lambda digits, exponent: Decimal(f"{digits}E{exponent}"),
    st.integers(-(10**38) + 1, 10**38 - 1),
    st.integers(-130, 88) | st.integers(-2, 2),
)


@given(st.lists(NUMBERS))
def test_positions_of_numbers_sort_as_the_numbers_do(numbers):
    key = KeyAttribute("n", "N", 1024)
    assert sorted(numbers, key=lambda number: key.encode({"N": str(number)})) == sorted(numbers)


def test_table_without_a_sort_key_has_one_item_for_each_number_however_spelled(engine):
    wire = create(engine, {"id": "N"}, "id")
    wire.put(row(id={"N": "10.0"}, a=1))
    assert wire.update("ADD a :one", row(id={"N": "1E1"}), one=1) == row(id=10, a=2)
    assert query(wire, "id = :id", id=10) == wire.everything() == [row(id=10, a=2)]
    with pytest.raises(Answer, match="part of the key"):
        wire.update("SET id = :one", row(id=10), one=1)
    with pytest.raises(Answer, match="Type mismatch for key id"):
        wire.put(row(id="10"))


def test_index_keys_of_several_attributes_are_queried_from_the_left(engine):
    types = {"id": "S", "a": "S", "b": "N", "c": "S", "d": "N"}
    wire = create(engine, types, "id", GlobalSecondaryIndexes=[index("multi", "a b", "c d")])
    places = [("x", 2), ("x", 10), ("x", 10), ("xy", 1), ("y", -1)]
    wire.fill(row(id=str(n), a="a", b=1, c=c, d=d) for n, (c, d) in enumerate(places))
    wire.fill([row(id="elsewhere", a="a", b=11, c="x", d=2), row(id="partial", a="a", b=1, c="x")])

    def ids(terms, **named):
        found = query(
            wire, f"b = :b AND a = :a{terms}", {"IndexName": "multi"}, a="a", b=1, **named
        )
        return "".join(it["id"]["S"] for it in found)

    assert ids("") == "01234"
    assert ids(" AND c = :c", c="x") == "012"
    assert ids(" AND c > :c", c="x") == "34"
    assert ids(" AND begins_with(c, :c)", c="x") == "0123"
    assert ids(" AND c = :c AND d > :d", c="x", d=2) == "12"
    with pytest.raises(Answer, match="missed key schema element: c"):
        ids(" AND d = :d", d=2)
    with pytest.raises(Answer, match="not supported"):
        ids(" AND c > :c AND d = :d", c="x", d=2)
    with pytest.raises(Answer, match="missed key schema element: b"):
        query(wire, "a = :a", {"IndexName": "multi"}, a="a")


@pytest.fixture
def projecting(engine):
    wire = create(
        engine,
        {"PK": "S", "SK": "S", "n": "N"},
        "PK",
        "SK",
        GlobalSecondaryIndexes=[index("global", "PK", "n", "INCLUDE", "shown")],
        LocalSecondaryIndexes=[index("local", "PK", "n", "KEYS_ONLY")],
    )
    wire.put(item(n=1, shown="a", unshown="x" * 5000))
    return wire


def test_global_index_gives_only_what_it_projects(projecting):
    assert query(projecting, "PK = :p", {"IndexName": "global"}, p="p") == [item(n=1, shown="a")]
    for asking in (
        {"Select": "ALL_ATTRIBUTES"},
        {"ProjectionExpression": "unshown"},
        {"FilterExpression": "attribute_exists(unshown)"},
    ):
        with pytest.raises(Answer, match="does not project"):
            query(projecting, "PK = :p", {"IndexName": "global", **asking}, p="p")


def test_local_index_is_consistent_and_fetches_the_rest_on_request(projecting):
    def found(**more):
        more |= {"IndexName": "local", "ConsistentRead": True}
        return query(projecting, "PK = :p", more, p="p")

    assert found() == [item(n=1)]
    with pytest.raises(Answer, match="does not project shown"):
        found(FilterExpression="attribute_exists(shown)")
    assert found(ProjectionExpression="shown") == [row(shown="a")]
    assert found(Select="ALL_ATTRIBUTES") == [projecting.get()]


def test_index_is_charged_for_what_it_projects(projecting):
    change = {"UpdateExpression": "SET shown = :v", **values(v="b")}
    reply = projecting.call("UpdateItem", Key=item(), ReturnConsumedCapacity="INDEXES", **change)
    assert reply["ConsumedCapacity"] == {
        "TableName": TABLE,
        "CapacityUnits": 6,
        "Table": {"CapacityUnits": 5},
        "GlobalSecondaryIndexes": {"global": {"CapacityUnits": 1}},
    }


def alter(wire, change, **types):
    defined = {"AttributeDefinitions": attributes(**types)} if types else {}
    return wire.call("UpdateTable", GlobalSecondaryIndexUpdates=[change], **defined)


def test_added_index_holds_the_stored_items_that_fit_it_and_follows_later_writes(wire):
    wire.fill([item(sk="a", n=1), item(sk="b", n="text"), item(sk="c")])
    alter(wire, {"Create": index("by_n", "n")}, n="N")
    wire.update("SET n = :one", item(sk="c"), one=1)
    wire.update("SET note = :one", item(sk="b"), one=1)
    assert wire.call("Scan", IndexName="by_n")["Items"] == [item(sk="a", n=1), item(sk="c", n=1)]
    with pytest.raises(Answer, match="Type mismatch for key n"):
        wire.update("SET n = :text", item(sk="b"), text="other")


def test_deleted_index_leaves_nothing_for_a_later_one_of_its_name(wire):
    wire.put(item(GSI1="g"))
    alter(wire, {"Delete": {"IndexName": "GSI1"}})
    described = wire.call("DescribeTable")["Table"]
    assert described["AttributeDefinitions"] == attributes(PK="S", SK="S")
    assert "GlobalSecondaryIndexes" not in described
    alter(wire, {"Create": index("GSI1", "other")}, other="S")
    assert wire.call("Scan", IndexName="GSI1")["Items"] == []


@pytest.mark.parametrize(
    ("change", "types", "reason"),
    [
        ({"Create": index("GSI1", "SK")}, {}, "already exists"),
        ({"Create": index("new", "n")}, {}, "differ in n"),
        ({"Create": index("new", "SK")}, {"SK": "N"}, "cannot change"),
        ({"Delete": {"IndexName": "absent"}}, {}, "ResourceNotFoundException"),
    ],
)
def test_refused_change_of_indexes_changes_nothing(wire, change, types, reason):
    before = wire.call("DescribeTable")
    with pytest.raises(Answer, match=reason):
        alter(wire, change, **types)
    assert wire.call("DescribeTable") == before


def test_expired_item_leaves_its_indexes(wire, wait):
    wire.call("UpdateTimeToLive", TimeToLiveSpecification={"AttributeName": "t", "Enabled": True})
    now = int(wire.call("DescribeTable")["Table"]["CreationDateTime"])
    wire.put(item(GSI1="g", t=now))
    wait(3 * 24 * 3600)
    # It takes the swept item's row in the file.
    wire.put(item(sk="new"))
    assert wire.call("Scan", IndexName="GSI1")["Items"] == []


def test_transaction_across_tables_is_stored_whole_or_not_at_all(wire):
    wire.send("CreateTable", **table({"id": "N"}, "id", TableName="others"))
    new = {"ConditionExpression": "attribute_not_exists(id)", "TableName": "others"}
    wire.transact(action("Put", item(a=1)), action("Put", row(id=1), **new))
    with pytest.raises(Answer) as refusal:
        wire.transact(action("Put", item(a=2)), action("Put", row(id=1), **new))
    assert refusal.value.reasons == ["None", "ConditionalCheckFailed"]
    assert wire.get() == item(a=1)


def test_items_can_be_checked_against_a_definition_alone():
    check = ItemChecker(table({"id": "N"}, "id"))
    assert check(row(id={"N": "1.50"})) == row(id={"N": "1.5"})
    with pytest.raises(ValueError, match="Missing the key id"):
        check(row(other=1))
