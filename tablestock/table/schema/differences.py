"""How an existing table differs from the schema, in the ways that matter to the app."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from tablestock.table.schema.entities import INDEX, TTL_ATTRIBUTE
from tablestock.table.schema.tables import definition
from tablestock.table.transport.connection import Table

# A transaction of five small rows takes this many write units.
LEAST_CAPACITY = 10

_Json = dict[str, Any]


class Difference(NamedTuple):
    message: str
    # The app cannot use the table at all.
    fatal: bool = False


def find_differences(table: Table) -> list[Difference]:
    """Reads the table's description and changes nothing."""
    found = table.call("DescribeTable", TableName=table.name)["Table"]
    ttl = table.call("DescribeTimeToLive", TableName=table.name)["TimeToLiveDescription"]
    wanted = definition(table.name)
    return [
        *_key_differences(found, wanted),
        *_index_differences(found, wanted),
        *_ttl_differences(table.name, ttl),
        *_capacity_differences(found),
    ]


def _keys(part: _Json, table: _Json) -> str:
    types = {a["AttributeName"]: a["AttributeType"] for a in table["AttributeDefinitions"]}
    keys = sorted((key["KeyType"], key["AttributeName"]) for key in part["KeySchema"])
    return " and ".join(f"{name} ({role.lower()}, type {types[name]})" for role, name in keys)


def _index(table: _Json) -> _Json | None:
    indexes = table.get("GlobalSecondaryIndexes") or []
    return next((index for index in indexes if index["IndexName"] == INDEX), None)


def _key_differences(found: _Json, wanted: _Json) -> Iterator[Difference]:
    if (has := _keys(found, found)) != (needs := _keys(wanted, wanted)):
        yield Difference(
            f"Its keys are {has}, not {needs}. Keys cannot be changed: use another table.", True
        )


def _index_differences(found: _Json, wanted: _Json) -> Iterator[Difference]:
    index, needs = _index(found), _keys(wanted["GlobalSecondaryIndexes"][0], wanted)
    if index is None:
        yield Difference(
            f"It has no global index {INDEX}. Add one on {needs}, projecting ALL.", True
        )
        return
    rebuild = "Delete the index and add it again."
    if (has := _keys(index, found)) != needs:
        yield Difference(f"The keys of {INDEX} are {has}, not {needs}. {rebuild}", True)
    if (projection := index["Projection"]["ProjectionType"]) != "ALL":
        yield Difference(f"{INDEX} projects {projection}, not ALL. {rebuild}", True)
    if index.get("IndexStatus") == "CREATING":
        yield Difference(f"{INDEX} is still being built. Lists fail until it is active.")


def _ttl_differences(name: str, ttl: _Json) -> Iterator[Difference]:
    effect = "so expired sessions and sign-in counters stay in the table"
    if ttl.get("TimeToLiveStatus") not in ("ENABLED", "ENABLING"):
        yield Difference(
            f"TTL is off, {effect}. If no other program stores {TTL_ATTRIBUTE}, run:\n"
            f"  aws dynamodb update-time-to-live --table-name {name} "
            f"--time-to-live-specification Enabled=true,AttributeName={TTL_ATTRIBUTE}"
        )
    elif ttl["AttributeName"] != TTL_ATTRIBUTE:
        yield Difference(
            f"TTL is on {ttl['AttributeName']}, not {TTL_ATTRIBUTE}, {effect}. "
            "A table has one TTL attribute: run clearsessions daily instead."
        )


def _capacity_differences(found: _Json) -> Iterator[Difference]:
    if found.get("BillingModeSummary", {}).get("BillingMode") == "PAY_PER_REQUEST":
        return
    small = []
    for label, part in (("the table", found), (INDEX, _index(found) or {})):
        throughput = part.get("ProvisionedThroughput", {})
        read, write = (throughput.get(f"{kind}CapacityUnits", 0) for kind in ("Read", "Write"))
        if 0 < min(read, write) < LEAST_CAPACITY:
            small.append(f"{label} has {read} read and {write} write units")
    if small:
        yield Difference(
            f"Its capacity is small: {'; '.join(small)}. Once the burst is spent, writes are "
            f"throttled. Raise each to at least {LEAST_CAPACITY}, or run:\n"
            f"  aws dynamodb update-table --table-name {found['TableName']} "
            "--billing-mode PAY_PER_REQUEST"
        )
