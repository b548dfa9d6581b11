"""What a draft is made from: a table's description, and some of its rows."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from tablestock.inspecting.shapes import Row
from tablestock.inspecting.workbench import Facet, Json, ModelTable
from tablestock.table.errors import TableMissing
from tablestock.table.faults import Rejected
from tablestock.table.schema import tables
from tablestock.table.transport.connection import current_table
from tablestock.table.transport.protocol import decode, encode

ROWS = 2000
# A scan begins in one place, and one partition could fill the whole sample.
SEGMENTS = 20
ROUNDS = 5


@dataclass(frozen=True)
class Sample:
    description: Json
    rows: list[Row]
    # Whether the table has no other rows.
    whole: bool = True
    ttl: str | None = None
    facets: list[Facet] = field(default_factory=list)
    types: dict[str, str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return str(self.description["TableName"])

    @cached_property
    def keys(self) -> list[str]:
        return key_names(self.description)

    def facet_of(self, rows: list[Row]) -> Facet | None:
        """The facet that is most nearly these rows."""
        keys = {_key_of(row, self.keys) for row in rows}

        def share(facet: Facet) -> float:
            own = {_key_of(row, self.keys) for row in facet.items}
            return len(own & keys) / (len(own | keys) or 1)

        best = max(self.facets, key=share, default=None)
        return best if best and share(best) >= 0.5 else None

    @cached_property
    def key_types(self) -> dict[str, str]:
        defined = self.description["AttributeDefinitions"]
        used = {name for owner in (self.description, *self.indexes) for name in key_names(owner)}
        types = {each["AttributeName"]: each["AttributeType"] for each in defined}
        return {name: kind for name, kind in types.items() if name in used}

    @cached_property
    def indexes(self) -> list[Json]:
        groups = ("GlobalSecondaryIndexes", "LocalSecondaryIndexes")
        every = (index for group in groups for index in self.description.get(group, ()))
        return sorted(every, key=lambda index: index["IndexName"])


def keys_by_role(owner: Json) -> dict[str, list[str]]:
    """The attributes of a table's or an index's "pk", and of its "sk" if it has one."""
    return {
        role: names
        for role, kind in (("pk", "HASH"), ("sk", "RANGE"))
        if (names := [key["AttributeName"] for key in owner["KeySchema"] if key["KeyType"] == kind])
    }


def key_names(owner: Json) -> list[str]:
    return [name for names in keys_by_role(owner).values() for name in names]


def _key_of(row: Row, keys: list[str]) -> str:
    return repr([row[key] for key in keys])


def of_model(table: ModelTable) -> Sample:
    def rows(items: list[Json]) -> list[Row]:
        # This turns base64 into bytes, as reading them from a table does.
        return [decode(encode(item)) for item in items]

    facets = [Facet(it.name, it.aliases, it.attributes, rows(it.items)) for it in table.facets]
    return Sample(table.definition, rows(table.items), facets=facets, types=table.types)


def of_table(name: str, most: int = ROWS) -> Sample:
    """Up to `most` rows, from all over the table. It only reads."""
    call = current_table().call
    description = _description(name)
    keys = key_names(description)
    found: dict[str, Row] = {}

    def read(operation: str, limit: int, **request: Any) -> Json | None:
        page = call(operation, TableName=name, Limit=min(limit, most - len(found)), **request)
        found.update({_key_of(row, keys): row for row in page["Items"]})
        last: Json | None = page.get("LastEvaluatedKey")
        return last

    unfinished: dict[int, Json] = {segment: {} for segment in range(SEGMENTS)}
    for round in range(ROUNDS):
        share = max(1, (most - len(found)) // max(1, len(unfinished)))
        for segment, start in list(unfinished.items()):
            if len(found) >= most:
                break
            last = read(
                "Scan", share - share // 5, Segment=segment, TotalSegments=SEGMENTS, **start
            )
            if not last:
                del unfinished[segment]
                continue
            unfinished[segment] = {"ExclusiveStartKey": last}
            if keys[1:] and not round and share >= 5:
                # In a long partition, other kinds of row may come after those that were read.
                read(
                    "Query",
                    share // 5,
                    KeyConditionExpression="#key = :key",
                    ExpressionAttributeNames={"#key": keys[0]},
                    ExpressionAttributeValues={":key": last[keys[0]]},
                    ScanIndexForward=False,
                )
    rows = [found[key] for key in sorted(found)]
    return Sample(description, rows, whole=not unfinished, ttl=_ttl(name))


def _description(name: str) -> Json:
    connection = current_table()
    if description := tables.describe(connection, name):
        return description
    advice = "Check its name, the region and the account."
    if connection.embedded:
        advice = "For a table on AWS, set TABLESTOCK_BACKEND=aws."
    raise TableMissing(f"There is no table “{name}” {connection.transport.whereabouts()}. {advice}")


def _ttl(name: str) -> str | None:
    try:
        setting = current_table().call("DescribeTimeToLive", TableName=name)
    except Rejected:
        # A role that may read a table often may not ask this.
        return None
    described = setting["TimeToLiveDescription"]
    return described["AttributeName"] if described["TimeToLiveStatus"] == "ENABLED" else None
