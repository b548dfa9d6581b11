"""Creating, describing and deleting tables, and their TTL setting."""

import time

from tablestock.embedded.database import Access
from tablestock.embedded.errors import BadRequest, RequestError, Unsupported
from tablestock.embedded.expressions import check_table
from tablestock.embedded.items import INDEX
from tablestock.embedded.store import check_table_name
from tablestock.embedded.values import utf8
from tablestock.embedded.wire import Json, Shape, check_count

TTL_CHANGE_SECONDS = 3600

_CREATE = Shape.of(
    "TableName KeySchema AttributeDefinitions",
    """GlobalSecondaryIndexes BillingMode ProvisionedThroughput DeletionProtectionEnabled
    StreamSpecification TableClass Tags""",
)
_INDEX = Shape.of("IndexName KeySchema Projection", "ProvisionedThroughput")
_THROUGHPUT = Shape.of("ReadCapacityUnits WriteCapacityUnits")
_NAMED = Shape.of("TableName")
_LIST = Shape.of("", "ExclusiveStartTableName Limit")
_UPDATE_TTL = Shape.of("TableName TimeToLiveSpecification")
_TTL = Shape.of("AttributeName Enabled")


def create_table(body: object, access: Access) -> Json:
    request = _CREATE.check(body)
    name = check_table_name(request["TableName"])
    indexes = [_INDEX.check(index) for index in request.get("GlobalSecondaryIndexes", [])]
    check_table(request)
    _check_supported(request, indexes)
    billing = request.get("BillingMode", "PROVISIONED")
    arn = f"arn:aws:dynamodb:local:000000000000:table/{name}"
    description = {
        "TableName": name,
        "TableArn": arn,
        "TableStatus": "ACTIVE",
        "CreationDateTime": time.time(),
        "KeySchema": request["KeySchema"],
        "AttributeDefinitions": request["AttributeDefinitions"],
        "BillingModeSummary": {"BillingMode": billing},
        "ProvisionedThroughput": _throughput(request, billing),
        "DeletionProtectionEnabled": request.get("DeletionProtectionEnabled", False),
    }
    for index in indexes:
        index["ProvisionedThroughput"] = _throughput(index, billing)
        index |= {"IndexStatus": "ACTIVE", "IndexArn": f"{arn}/index/{INDEX}"}
        description["GlobalSecondaryIndexes"] = [index]
    with access.write() as store:
        if name in store.table_names():
            raise RequestError("ResourceInUseException", f"Table already exists: {name}")
        store.create_table(name, description, indexed=bool(indexes))
        return {"TableDescription": store.describe(store.table(name))}


def _check_supported(request: Json, indexes: list[Json]) -> None:
    def keyed_by(partition_key: str) -> list[Json]:
        return [
            {"AttributeName": partition_key, "KeyType": "HASH"},
            {"AttributeName": "SK", "KeyType": "RANGE"},
        ]

    layouts = [(index["IndexName"], index["KeySchema"], index["Projection"]) for index in indexes]
    if (
        request["KeySchema"] != keyed_by("PK")
        or layouts not in ([], [(INDEX, keyed_by(INDEX), {"ProjectionType": "ALL"})])
        or any(key.get("AttributeType") != "S" for key in request["AttributeDefinitions"])
    ):
        raise Unsupported(
            f"this schema. A table has the string keys PK and SK, and at most the index {INDEX} "
            f"on the strings {INDEX} and SK, with all attributes projected"
        )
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


def describe_table(body: object, access: Access) -> Json:
    name = _NAMED.check(body)["TableName"]
    with access.read() as store:
        return {"Table": store.describe(store.table(name))}


def delete_table(body: object, access: Access) -> Json:
    name = _NAMED.check(body)["TableName"]
    with access.write() as store:
        description = store.describe(store.table(name))
        if description["DeletionProtectionEnabled"]:
            raise BadRequest(f"The table {name} is protected against deletion")
        store.delete_table(store.table(name))
    return {"TableDescription": description | {"TableStatus": "DELETING"}}


def list_tables(body: object, access: Access) -> Json:
    request = _LIST.check(body)
    after, limit = request.get("ExclusiveStartTableName", ""), request.get("Limit", 100)
    check_count("The tables asked for", limit, 100)
    with access.read() as store:
        names = [name for name in store.table_names() if name > after]
    more = {"LastEvaluatedTableName": names[limit - 1]} if len(names) > limit else {}
    return {"TableNames": names[:limit], **more}


def update_time_to_live(body: object, access: Access) -> Json:
    request = _UPDATE_TTL.check(body)
    wanted = _TTL.check(request["TimeToLiveSpecification"])
    check_count("The bytes of AttributeName", len(utf8(wanted["AttributeName"])), 255)
    with access.write() as store:
        table = store.table(request["TableName"])
        if wanted["Enabled"] == bool(table.ttl_attribute):
            raise BadRequest(
                f"TimeToLive is already {'enabled' if wanted['Enabled'] else 'disabled'}"
            )
        if table.ttl_attribute not in (None, wanted["AttributeName"]):
            raise BadRequest("TimeToLive is active on a different AttributeName")
        if table.ttl_changed and time.time() - table.ttl_changed < TTL_CHANGE_SECONDS:
            raise BadRequest("TimeToLive can be changed only once an hour")
        store.set_ttl(table, wanted["AttributeName"] if wanted["Enabled"] else None)
    return {"TimeToLiveSpecification": wanted}


def describe_time_to_live(body: object, access: Access) -> Json:
    name = _NAMED.check(body)["TableName"]
    with access.read() as store:
        attribute = store.table(name).ttl_attribute
    enabled = {"TimeToLiveStatus": "ENABLED", "AttributeName": attribute}
    return {"TimeToLiveDescription": enabled if attribute else {"TimeToLiveStatus": "DISABLED"}}
