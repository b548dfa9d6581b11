"""Table definitions: DynamoDB's rules for them, and the descriptions that they give."""

import time

from tablestock.embedded.errors import BadRequest, RequestError, Unsupported
from tablestock.embedded.items import StoredItem
from tablestock.embedded.keys import Schema
from tablestock.embedded.store import check_name
from tablestock.embedded.values import utf8
from tablestock.embedded.wire import Json, Shape, check_count, malformed, only_member

GLOBAL, LOCAL = "GlobalSecondaryIndexes", "LocalSecondaryIndexes"
MAX_INDEXES = {GLOBAL: 20, LOCAL: 5}
MAX_GLOBAL_KEY_ATTRIBUTES = 4
MAX_INCLUDED = 100

_CAPACITY = "ProvisionedThroughput OnDemandThroughput WarmThroughput"
_SETTINGS = f"""{_CAPACITY} BillingMode DeletionProtectionEnabled StreamSpecification
    SSESpecification TableClass"""
_CREATE = Shape.of("TableName KeySchema AttributeDefinitions", f"{GLOBAL} {LOCAL} {_SETTINGS} Tags")
UPDATE = Shape.of("TableName", f"AttributeDefinitions GlobalSecondaryIndexUpdates {_SETTINGS}")
_INDEX = "IndexName KeySchema Projection"
_INDEXES = {GLOBAL: Shape.of(_INDEX, _CAPACITY), LOCAL: Shape.of(_INDEX)}
_INDEX_UPDATES = {
    "Create": _INDEXES[GLOBAL],
    "Update": Shape.of("IndexName", _CAPACITY),
    "Delete": Shape.of("IndexName"),
}
_KEY = Shape.of("AttributeName KeyType")
_ATTRIBUTE = Shape.of("AttributeName AttributeType")
_PROJECTION = Shape.of("ProjectionType", "NonKeyAttributes")
_THROUGHPUT = Shape.of("ReadCapacityUnits WriteCapacityUnits")


class ItemChecker:
    """Checks items against a CreateTable request or a description, with no file and no moto."""

    def __init__(self, table: Json) -> None:
        """Raises ValueError if DynamoDB would refuse the request."""
        try:
            self._schema = Schema(table if "TableStatus" in table else created(table))
        except RequestError as error:
            raise ValueError(error.message) from None

    def __call__(self, item: Json) -> Json:
        """The item as DynamoDB would store it. Raises ValueError if it would refuse it."""
        try:
            return self._schema.admit(StoredItem.parse(item)).attributes
        except RequestError as error:
            raise ValueError(error.message) from None


def created(body: object) -> Json:
    """The description of the table that a CreateTable request makes."""
    request = _CREATE.check(body)
    name = check_name(request["TableName"])
    _check_keys(request, 1)
    _check_streams(request)
    billing = request.get("BillingMode", "PROVISIONED")
    table = {
        "TableName": name,
        "TableArn": f"arn:aws:dynamodb:local:000000000000:table/{name}",
        "TableStatus": "ACTIVE",
        "CreationDateTime": time.time(),
        "KeySchema": request["KeySchema"],
        "AttributeDefinitions": request["AttributeDefinitions"],
        "BillingModeSummary": {"BillingMode": billing},
        "ProvisionedThroughput": _throughput(request, billing),
        "DeletionProtectionEnabled": request.get("DeletionProtectionEnabled", False),
    }
    for group, shape in _INDEXES.items():
        if group in request:
            table[group] = [_index(table, group, shape.check(index)) for index in request[group]]
    _check_whole(table)
    return table


def updated(table: Json, request: Json) -> Json:
    """The description after an UpdateTable request."""
    if request.keys() <= {"TableName", "AttributeDefinitions"}:
        raise BadRequest("UpdateTable needs something to change")
    _check_streams(request)
    if "DeletionProtectionEnabled" in request:
        table["DeletionProtectionEnabled"] = request["DeletionProtectionEnabled"]
    was = table["BillingModeSummary"]["BillingMode"]
    billing = table["BillingModeSummary"]["BillingMode"] = request.get("BillingMode", was)
    if billing != was or "ProvisionedThroughput" in request:
        table["ProvisionedThroughput"] = _throughput(request, billing)

    indexes = {index["IndexName"]: index for index in table.pop(GLOBAL, ())}
    updates = request.get("GlobalSecondaryIndexUpdates", ())
    changes = [only_member(update, *_INDEX_UPDATES) for update in updates]
    if sum(kind != "Update" for kind, _ in changes) > 1:
        raise RequestError(
            "LimitExceededException", "Only one index can be created or deleted at a time"
        )
    for kind, change in changes:
        name = _INDEX_UPDATES[kind].check(change)["IndexName"]
        if kind == "Create":
            if name in indexes:
                raise BadRequest(f"Attempting to create an index which already exists: {name}")
            indexes[name] = _index(table, GLOBAL, change)
        elif name not in indexes:
            message = f"Requested resource not found: Index: {name} not found"
            raise RequestError("ResourceNotFoundException", message)
        elif kind == "Delete":
            del indexes[name]
        else:
            indexes[name]["ProvisionedThroughput"] = _throughput(change, billing)
    for name, index in indexes.items():
        if billing != "PROVISIONED":
            index["ProvisionedThroughput"] = _throughput({}, billing)
        elif not index["ProvisionedThroughput"]["ReadCapacityUnits"]:
            raise BadRequest(f"The index {name} needs ProvisionedThroughput when PROVISIONED")
    if indexes:
        table[GLOBAL] = list(indexes.values())

    kinds = _kinds(table)
    for name, kind in _kinds(request).items():
        if kinds.setdefault(name, kind) != kind:
            raise BadRequest(f"The type of the key attribute {name} cannot change")
    used = _key_names(table)
    table["AttributeDefinitions"] = [
        {"AttributeName": name, "AttributeType": kinds[name]} for name in kinds if name in used
    ]
    _check_whole(table)
    return table


def _index(table: Json, group: str, index: Json) -> Json:
    name, keys = check_name(index["IndexName"]), index["KeySchema"]
    _check_keys(index, MAX_GLOBAL_KEY_ATTRIBUTES if group == GLOBAL else 1)
    projection = _PROJECTION.check(index["Projection"])
    included = projection.get("NonKeyAttributes")
    if (projection["ProjectionType"] == "INCLUDE") != bool(included) or included == []:
        raise BadRequest("NonKeyAttributes go with the ProjectionType INCLUDE, and only with it")
    if not all(isinstance(attribute, str) for attribute in included or ()):
        raise malformed("NonKeyAttributes must be names")
    described = {
        "IndexName": name,
        "IndexArn": f"{table['TableArn']}/index/{name}",
        "KeySchema": keys,
        "Projection": projection,
    }
    if group == GLOBAL:
        throughput = _throughput(index, table["BillingModeSummary"]["BillingMode"])
        return described | {"IndexStatus": "ACTIVE", "ProvisionedThroughput": throughput}
    if not len(keys) == len(table["KeySchema"]) == 2 or keys[0] != table["KeySchema"][0]:
        raise BadRequest(
            f"The local index {name} needs the table's partition key and a sort key, on a table "
            "that has a sort key"
        )
    return described


def _check_keys(owner: Json, most: int) -> None:
    keys = [_KEY.check(key) for key in owner["KeySchema"]]
    roles = [key["KeyType"] for key in keys]
    if roles != sorted(roles) or not 1 <= roles.count("HASH") <= most >= roles.count("RANGE"):
        raise BadRequest(
            f"A KeySchema lists its HASH key, then any RANGE key, here at most {most} of each"
        )
    if len({key["AttributeName"] for key in keys}) < len(keys):
        raise BadRequest("A KeySchema cannot name an attribute twice")
    for key in keys:
        check_count("The bytes of a key's name", len(utf8(key["AttributeName"])), 255)


def _check_whole(table: Json) -> None:
    for group, most in MAX_INDEXES.items():
        if group in table:
            check_count(group, len(table[group]), most)
    indexes = _all_indexes(table)
    if len({index["IndexName"] for index in indexes}) < len(indexes):
        raise BadRequest("Two indexes have the same name")
    included = sum(len(index["Projection"].get("NonKeyAttributes", ())) for index in indexes)
    if included > MAX_INCLUDED:
        raise BadRequest(f"A table's indexes have at most {MAX_INCLUDED} NonKeyAttributes in all")
    if unmatched := _key_names(table) ^ _kinds(table).keys():
        raise BadRequest(
            "AttributeDefinitions must define the keys of the table and its indexes, and nothing "
            f"else. They differ in {min(unmatched)}"
        )


def _all_indexes(table: Json) -> list[Json]:
    return [*table.get(GLOBAL, ()), *table.get(LOCAL, ())]


def _key_names(table: Json) -> set[str]:
    owners = (table, *_all_indexes(table))
    return {key["AttributeName"] for owner in owners for key in owner["KeySchema"]}


def _kinds(owner: Json) -> dict[str, str]:
    attributes = [_ATTRIBUTE.check(entry) for entry in owner.get("AttributeDefinitions", ())]
    kinds = {entry["AttributeName"]: entry["AttributeType"] for entry in attributes}
    if len(kinds) < len(attributes):
        raise BadRequest("AttributeDefinitions cannot name an attribute twice")
    return kinds


def _check_streams(request: Json) -> None:
    if request.get("StreamSpecification", {}).get("StreamEnabled"):
        raise Unsupported("streams")


def _throughput(owner: Json, billing: str) -> Json:
    if ("ProvisionedThroughput" in owner) != (billing == "PROVISIONED"):
        raise BadRequest("A table and its index need ProvisionedThroughput only when PROVISIONED")
    units = {"ReadCapacityUnits": 0, "WriteCapacityUnits": 0}
    if billing == "PROVISIONED":
        units = _THROUGHPUT.check(owner["ProvisionedThroughput"])
        if min(units.values()) < 1:
            raise BadRequest("Provisioned capacity must be at least 1 unit")
    return {**units, "NumberOfDecreasesToday": 0}
