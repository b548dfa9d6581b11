"""The table's one schema: creating it, and comparing an existing table with it."""

import time
from collections.abc import Callable
from typing import Any, Protocol

from tablestock.table.errors import Invalid, TableMissing
from tablestock.table.faults import Rejected, unavailable
from tablestock.table.schema.entities import INDEX, TTL_ATTRIBUTE, Entity

OPERATIONS = {
    "CreateTable",
    "DescribeTable",
    "DeleteTable",
    "DescribeTimeToLive",
    "UpdateTimeToLive",
}
LONGEST_WAIT = 300

# What the layers above do to a table that we have just made.
when_created: list[Callable[[], None]] = []


class Reachable(Protocol):
    name: str

    def call(self, operation: str, **params: Any) -> dict[str, Any]: ...


def definition(name: str, provisioned: tuple[int, int] | None = None) -> dict[str, Any]:
    """The CreateTable request for what `Entity` declares."""
    declared = Entity._get_schema()
    index: dict[str, Any] = {
        "IndexName": INDEX,
        "KeySchema": _key_schema(declared["global_secondary_indexes"][0]["key_schema"]),
        "Projection": declared["global_secondary_indexes"][0]["projection"],
    }
    table: dict[str, Any] = {
        "TableName": name,
        "AttributeDefinitions": declared["attribute_definitions"],
        "KeySchema": _key_schema(declared["key_schema"]),
        "GlobalSecondaryIndexes": [index],
        "BillingMode": "PROVISIONED" if provisioned else "PAY_PER_REQUEST",
    }
    if provisioned:
        for part in (table, index):
            part["ProvisionedThroughput"] = {
                "ReadCapacityUnits": provisioned[0],
                "WriteCapacityUnits": provisioned[1],
            }
    return table


def _key_schema(keys: list[Any]) -> list[dict[str, str]]:
    ordered = sorted(keys, key=lambda key: key["KeyType"])
    return [{"AttributeName": key["AttributeName"], "KeyType": key["KeyType"]} for key in ordered]


def describe(table: Reachable) -> dict[str, Any] | None:
    try:
        description: dict[str, Any] = table.call("DescribeTable", TableName=table.name)["Table"]
    except TableMissing:
        return None
    return description


def create_table(table: Reachable, provisioned: tuple[int, int] | None = None) -> bool:
    """Create the table, index and TTL, and wait. Returns False, changing nothing, if it exists."""
    created = describe(table) is None
    if created:
        try:
            table.call("CreateTable", **definition(table.name, provisioned))
        except Rejected as error:
            if error.code != "ResourceInUseException":
                raise
            # Either a try of ours whose reply was lost made it, or another process got there
            # first, and will do the rest.
            created = error.in_doubt
    _wait_until_created(table)
    if created:
        _enable_ttl(table)
        for finish in when_created:
            finish()
    return created


def _enable_ttl(table: Reachable) -> None:
    wanted = {"AttributeName": TTL_ATTRIBUTE, "Enabled": True}
    try:
        table.call("UpdateTimeToLive", TableName=table.name, TimeToLiveSpecification=wanted)
    except Invalid:
        # Enabling it twice is refused, which is what a retry after a lost reply does.
        ttl = table.call("DescribeTimeToLive", TableName=table.name)["TimeToLiveDescription"]
        if ttl["TimeToLiveStatus"] not in ("ENABLING", "ENABLED"):
            raise


def _wait_until_created(table: Reachable) -> None:
    end = time.monotonic() + LONGEST_WAIT
    # Just after CreateTable, DynamoDB may still say that there is no such table.
    while (describe(table) or {}).get("TableStatus", "CREATING") == "CREATING":
        if time.monotonic() > end:
            raise unavailable(table.name, f"it was not ready after {LONGEST_WAIT} seconds")
        time.sleep(1)
