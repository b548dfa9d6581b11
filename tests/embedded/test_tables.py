import json

import pytest

from tests.support.wire import TABLE, Answer, Wire, action, definition, item, key_schema, values


def test_tables_in_one_file_keep_their_items_apart(wire):
    wire.send("CreateTable", **definition("others"))
    wire.put(item(a=1))
    wire.put(item(a=2), TableName="others")
    wire.call("DeleteTable", TableName="others")
    wire.send("CreateTable", **definition("others"))
    assert wire.get() == item(a=1)
    assert wire.get(TableName="others") is None


def test_table_cannot_be_created_twice(wire):
    with pytest.raises(Answer, match="ResourceInUseException"):
        wire.create()


def test_protected_table_cannot_be_deleted(engine):
    Wire(engine).send("CreateTable", **definition(), DeletionProtectionEnabled=True)
    with pytest.raises(Answer, match="protected"):
        Wire(engine).call("DeleteTable")
    Wire(engine).call("UpdateTable", DeletionProtectionEnabled=False)
    Wire(engine).call("DeleteTable")


def test_tables_are_listed_in_pages_by_name(wire):
    wire.send("CreateTable", **definition("aaa"))
    first = wire.send("ListTables", Limit=1)
    assert first == {"TableNames": ["aaa"], "LastEvaluatedTableName": "aaa"}
    assert wire.send("ListTables", ExclusiveStartTableName="aaa") == {"TableNames": [TABLE]}


def test_description_counts_items_and_bytes(wire):
    wire.fill([item(sk="a"), item(sk="b"), item(sk="c")])
    wire.update("SET n = :v", item(sk="a"), v="xyz")
    wire.call("DeleteItem", Key=item(sk="b"))
    table = wire.call("DescribeTable")["Table"]
    assert (table["ItemCount"], table["TableSizeBytes"]) == (2, 2 * len("PKpSKa") + len("nxyz"))


def test_table_without_the_index_treats_its_key_as_any_attribute(engine):
    plain = definition()
    del plain["GlobalSecondaryIndexes"], plain["AttributeDefinitions"][2]
    wire = Wire(engine)
    wire.send("CreateTable", **plain)
    wire.put(item(GSI1=1))
    with pytest.raises(Answer, match="does not have the specified index"):
        wire.call("Query", IndexName="GSI1", KeyConditionExpression="GSI1 = :g", **values(g="g"))


def keys(*names, partition=1):
    roles = ["HASH"] * partition + ["RANGE"] * len(names)
    return [{"AttributeName": n, "KeyType": role} for n, role in zip(names, roles, strict=False)]


GSI1 = definition()["GlobalSecondaryIndexes"][0]
BAD_DEFINITIONS = {
    "does not support streams": {"StreamSpecification": {"StreamEnabled": True}},
    "at most 1 of each": {"KeySchema": keys("PK", "SK", "GSI1")},
    "HASH key, then": {"KeySchema": key_schema("PK")[::-1]},
    "name an attribute twice": {"KeySchema": keys("PK", "PK")},
    "differ in GSI1": {"GlobalSecondaryIndexes": [GSI1 | {"KeySchema": keys("SK", "PK")}]},
    "differ in other": {"KeySchema": keys("other", "PK")},
    "same name": {"GlobalSecondaryIndexes": [GSI1, GSI1]},
    "between 1 and 20": {"GlobalSecondaryIndexes": [GSI1] * 21},
    "at most 4 of each": {"GlobalSecondaryIndexes": [GSI1 | {"KeySchema": keys(*"abcdef")}]},
    "table's partition key": {"LocalSecondaryIndexes": [GSI1 | {"IndexName": "local"}]},
    "NonKeyAttributes": {
        "GlobalSecondaryIndexes": [GSI1 | {"Projection": {"ProjectionType": "INCLUDE"}}]
    },
}


@pytest.mark.parametrize("reason", BAD_DEFINITIONS)
def test_definition_that_dynamodb_would_refuse_creates_nothing(engine, reason):
    with pytest.raises(Answer, match=reason):
        Wire(engine).send("CreateTable", **definition() | BAD_DEFINITIONS[reason])
    assert Wire(engine).send("ListTables") == {"TableNames": []}


def test_billing_mode_changes_for_the_table_and_its_indexes_together(wire):
    units = {"ProvisionedThroughput": {"ReadCapacityUnits": 1, "WriteCapacityUnits": 2}}
    with pytest.raises(Answer, match="GSI1 needs ProvisionedThroughput"):
        wire.call("UpdateTable", BillingMode="PROVISIONED", **units)
    updates = [{"Update": {"IndexName": "GSI1", **units}}]
    wire.call(
        "UpdateTable", BillingMode="PROVISIONED", GlobalSecondaryIndexUpdates=updates, **units
    )
    (index,) = wire.call("DescribeTable")["Table"]["GlobalSecondaryIndexes"]
    assert index["ProvisionedThroughput"]["WriteCapacityUnits"] == 2


def test_provisioned_table_needs_capacity_for_itself_and_its_index(engine):
    units = {"ProvisionedThroughput": {"ReadCapacityUnits": 1, "WriteCapacityUnits": 2}}
    table = definition() | {"BillingMode": "PROVISIONED"}
    for part in (table, table["GlobalSecondaryIndexes"][0]):
        with pytest.raises(Answer, match="PROVISIONED"):
            Wire(engine).send("CreateTable", **table)
        part |= units
    created = Wire(engine).send("CreateTable", **table)["TableDescription"]
    assert created["ProvisionedThroughput"]["WriteCapacityUnits"] == 2


def test_unsupported_operation_is_named(wire):
    with pytest.raises(Answer, match=r"UnknownOperationException.*ExecuteStatement"):
        wire.send("ExecuteStatement", Statement="SELECT * FROM things")


def test_legacy_condition_is_refused_rather_than_ignored(wire):
    with pytest.raises(Answer, match="does not support the parameter Expected"):
        wire.put(item(), Expected={"PK": {"Exists": True}})


@pytest.mark.parametrize("body", [b"", b"{", b"[]", b"\xff", b"[" * 100_000], ids=len)
def test_body_that_is_no_json_object_is_a_serialization_error(engine, body):
    status, reply = engine.handle("GetItem", body)
    assert (status, Answer(json.loads(reply)).code) == (400, "SerializationException")


def damaged(value):
    """Copies of a request, each with one part missing or replaced by something else."""
    yield from (None, -1, True, "", "\ud800", [], [1], {}, {"x": 1})
    if isinstance(value, dict):
        for name in value:
            yield {other: part for other, part in value.items() if other != name}
            yield {"\ud800" if other == name else other: part for other, part in value.items()}
            yield from (value | {name: part} for part in damaged(value[name]))
    elif isinstance(value, list):
        for at, member in enumerate(value):
            yield from ([*value[:at], part, *value[at + 1 :]] for part in damaged(member))


NAMED = {"TableName": TABLE}
TEST = {"ExpressionAttributeNames": {"#0": "a"}, **values(v="p")}
REQUESTS = {
    "CreateTable": definition("other") | {"StreamSpecification": {"StreamEnabled": False}},
    "UpdateTable": NAMED
    | {
        "AttributeDefinitions": [{"AttributeName": "a", "AttributeType": "N"}],
        "GlobalSecondaryIndexUpdates": [
            {
                "Create": {
                    "IndexName": "by_a",
                    "KeySchema": keys("a"),
                    "Projection": {"ProjectionType": "INCLUDE", "NonKeyAttributes": ["b"]},
                }
            }
        ],
    },
    "UpdateTimeToLive": NAMED
    | {"TimeToLiveSpecification": {"AttributeName": "t", "Enabled": True}},
    "PutItem": NAMED | TEST | {"Item": item(a={"NS": ["1"]}), "ConditionExpression": "#0 <> :v"},
    "BatchGetItem": {"RequestItems": {TABLE: {"Keys": [item()], "ProjectionExpression": "a"}}},
    "BatchWriteItem": {"RequestItems": {TABLE: [{"PutRequest": {"Item": item()}}]}},
    "TransactGetItems": {"TransactItems": [action("Get", item())]},
    "TransactWriteItems": {
        "ClientRequestToken": "t",
        "TransactItems": [action("Update", item(), UpdateExpression="SET #0 = :v", **TEST)],
    },
    "Query": NAMED
    | TEST
    | {
        "KeyConditionExpression": "PK = :v",
        "FilterExpression": "#0 = :v",
        "ExclusiveStartKey": item(),
        "Select": "COUNT",
        "Limit": 1,
    },
    "Scan": NAMED | {"Segment": 0, "TotalSegments": 2, "IndexName": "GSI1"},
}


@pytest.mark.parametrize("operation", REQUESTS)
def test_malformed_request_gets_a_reply_never_an_exception(wire, operation):
    for request in damaged(REQUESTS[operation]):
        status, reply = wire.engine.handle(operation, json.dumps(request).encode())
        assert (status == 400) == ("__type" in json.loads(reply))
