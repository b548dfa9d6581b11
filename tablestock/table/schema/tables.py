"""What a table is made of, where a row is in it, and creating it."""

import base64
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, Protocol, Self

from pynamodb.expressions.condition import Condition

from tablestock.table.errors import Invalid, TableMissing
from tablestock.table.faults import Rejected, unavailable

Item = dict[str, dict[str, Any]]

INDEX = "GSI1"
TTL_ATTRIBUTE = "expires_at"
OPERATIONS = {
    "CreateTable",
    "DescribeTable",
    "DeleteTable",
    "DescribeTimeToLive",
    "ListTables",
    "UpdateTable",
    "UpdateTimeToLive",
}
LONGEST_WAIT = 300

# What the layers above do to our own table when we have just made it.
when_created: list[Callable[[], object]] = []


class Address(tuple[str, ...]):
    """A row's key as text: digits for a number, base64 for bytes, "" if there is no sort key."""

    __slots__ = ()

    def __new__(cls, pk: str, sk: str, table: "Schema | None" = None) -> Self:
        ours = table is None or table is OWN
        return tuple.__new__(cls, (pk, sk) if ours else (pk, sk, table))

    def __getnewargs__(self) -> tuple[Any, ...]:
        return tuple(self)

    @property
    def pk(self) -> str:
        return self[0]

    @property
    def sk(self) -> str:
        return self[1]

    @property
    def table(self) -> "Schema":
        return self[2] if len(self) > 2 else OWN  # type: ignore[return-value]


@dataclass(frozen=True)
class GlobalIndex:
    """`projects` names the attributes that it holds besides the keys. `None` is all of them."""

    # Each is an attribute's name, or several.
    pk: str | Sequence[str]
    sk: str | Sequence[str] = ""
    projects: Sequence[str] | None = None

    local = False

    @cached_property
    def partition(self) -> tuple[str, ...]:
        return _names(self.pk)

    @cached_property
    def sort(self) -> tuple[str, ...]:
        return _names(self.sk)

    @cached_property
    def keys(self) -> tuple[str, ...]:
        return self.partition + self.sort

    def definition(self, name: str) -> dict[str, Any]:
        projection: dict[str, Any] = {"ProjectionType": "ALL"}
        if self.projects:
            projection = {"ProjectionType": "INCLUDE", "NonKeyAttributes": list(self.projects)}
        elif self.projects is not None:
            projection = {"ProjectionType": "KEYS_ONLY"}
        keys = _key_schema(self.partition, self.sort)
        return {"IndexName": name, "KeySchema": keys, "Projection": projection}


def _names(key: str | Sequence[str]) -> tuple[str, ...]:
    return (key,) if key and isinstance(key, str) else tuple(key)


class LocalIndex(GlobalIndex):
    """Another order of each of the table's partitions, which is read consistently."""

    local = True

    def __init__(self, sk: str, projects: Sequence[str] | None = None, *, pk: str = "") -> None:
        super().__init__(pk, sk, projects)


class _KeyTest(Condition):
    """Every write has one, and PynamoDB's own would parse the name as a path each time."""

    format_string = "{operator} ({0})"

    def serialize(self, placeholder_names: dict[str, str], values: dict[str, Any]) -> str:
        alias = placeholder_names.setdefault(self.values[0], f"#{len(placeholder_names)}")
        return f"{self.operator}({alias})"


class Schema:
    """A table's keys, indexes and TTL attribute. Our own has no name here: a setting gives it."""

    def __init__(
        self,
        name: str,
        *,
        pk: str,
        sk: str = "",
        indexes: Mapping[str, GlobalIndex] = {},
        types: Mapping[str, str] = {},
        ttl: str = "",
        sole_writer: bool = False,
    ) -> None:
        self.name = name
        self.ours = not name
        self.pk = pk
        self.sk = sk
        self.keys = (pk, sk) if sk else (pk,)
        self.indexes = dict(indexes)
        # The type of every attribute that is a key of the table or of an index.
        in_indexes = (key for index in indexes.values() for key in index.keys)
        self.types = {key: types.get(key, "S") for key in (*self.keys, *in_indexes)}
        self.ttl = ttl
        # Every write is ours, so entries that are derived from its rows stay true.
        self.sole_writer = sole_writer
        self.entity_types: list[Any] = []
        self.absent: Condition = _KeyTest("attribute_not_exists", pk)
        self.present: Condition = _KeyTest("attribute_exists", pk)

    def __repr__(self) -> str:
        return f"<Table {self.name}>"

    def text_of(self, attribute: str, item: Item) -> str:
        """A key attribute's value as text, or "" if the row has none of that type."""
        kind = self.types[attribute]
        value: Any = item[attribute].get(kind, "") if attribute in item else ""
        return base64.b64encode(value).decode() if value and kind == "B" else str(value)

    def stored(self, attribute: str, text: str) -> dict[str, Any]:
        kind = self.types[attribute]
        return {kind: base64.b64decode(text) if kind == "B" else text}

    def sortable(self, attribute: str, text: str) -> Any:
        """What compares in Python as the key does in DynamoDB."""
        ((kind, value),) = self.stored(attribute, text).items()
        return Decimal(value) if kind == "N" else value

    def address_of(self, item: Item) -> Address:
        if self.ours:
            return tuple.__new__(Address, (item[self.pk]["S"], item[self.sk]["S"]))
        return Address(self.text_of(self.pk, item), self.sk and self.text_of(self.sk, item), self)

    def key_item(self, address: Address) -> Item:
        if self.ours:
            return {self.pk: {"S": address[0]}, self.sk: {"S": address[1]}}
        return {key: self.stored(key, text) for key, text in zip(self.keys, address, strict=False)}

    def definition(
        self, name: str = "", provisioned: tuple[int, int] | None = None
    ) -> dict[str, Any]:
        """The CreateTable request."""
        table: dict[str, Any] = {
            "TableName": name or self.name,
            "AttributeDefinitions": [
                {"AttributeName": key, "AttributeType": kind} for key, kind in self.types.items()
            ],
            "KeySchema": _key_schema(self.keys[:1], self.keys[1:]),
        }
        for index_name, index in self.indexes.items():
            scope = "LocalSecondaryIndexes" if index.local else "GlobalSecondaryIndexes"
            table.setdefault(scope, []).append(index.definition(index_name))
        table["BillingMode"] = "PROVISIONED" if provisioned else "PAY_PER_REQUEST"
        if provisioned:
            for part in (table, *table.get("GlobalSecondaryIndexes", ())):
                part["ProvisionedThroughput"] = {
                    "ReadCapacityUnits": provisioned[0],
                    "WriteCapacityUnits": provisioned[1],
                }
        return table


OWN = Schema(
    "",
    pk="PK",
    sk="SK",
    indexes={INDEX: GlobalIndex(INDEX, "SK")},
    ttl=TTL_ATTRIBUTE,
    sole_writer=True,
)
definition = OWN.definition

# Other people's tables, in the order of their declaration.
declared_tables: list[Schema] = []


def table_named(name: str) -> Schema:
    """The declared table of that name, or else our own."""
    for table in reversed(declared_tables):
        if table.name == name:
            return table
    return OWN


def _key_schema(partition: Sequence[str], sort: Sequence[str]) -> list[dict[str, str]]:
    roles = {"HASH": partition, "RANGE": sort}
    return [{"AttributeName": key, "KeyType": role} for role in roles for key in roles[role]]


class Reachable(Protocol):
    name: str

    def call(self, operation: str, **params: Any) -> dict[str, Any]: ...


def describe(connection: Reachable, name: str = "") -> dict[str, Any] | None:
    try:
        reply = connection.call("DescribeTable", TableName=name or connection.name)
    except TableMissing:
        return None
    return dict(reply["Table"])


def create_table(
    connection: Reachable, provisioned: tuple[int, int] | None = None, table: Schema = OWN
) -> bool:
    """Create the table, indexes and TTL, and wait. Gives False, changing nothing, if it exists."""
    name = table.name or connection.name
    created = describe(connection, name) is None
    if created:
        try:
            connection.call("CreateTable", **table.definition(name, provisioned))
        except Rejected as error:
            if error.code != "ResourceInUseException":
                raise
            # Either a try of ours whose reply was lost made it, or another process got there
            # first, and will do the rest.
            created = error.in_doubt
    _wait_until_created(connection, name)
    if created and table.ttl:
        _enable_ttl(connection, name, table.ttl)
    if created and table.ours:
        for finish in when_created:
            finish()
    return created


def add_indexes(connection: Reachable, table: Schema) -> None:
    """Give an embedded table the global indexes that were declared since it was made."""
    wanted, found = table.definition(), describe(connection, table.name) or {}
    present = {index["IndexName"] for index in found.get("GlobalSecondaryIndexes", ())}
    for name, index in table.indexes.items():
        if not (index.local or name in present):
            types = [
                it for it in wanted["AttributeDefinitions"] if it["AttributeName"] in index.keys
            ]
            connection.call(
                "UpdateTable",
                TableName=table.name,
                AttributeDefinitions=types,
                GlobalSecondaryIndexUpdates=[{"Create": index.definition(name)}],
            )


def _enable_ttl(connection: Reachable, name: str, attribute: str) -> None:
    wanted = {"AttributeName": attribute, "Enabled": True}
    try:
        connection.call("UpdateTimeToLive", TableName=name, TimeToLiveSpecification=wanted)
    except Invalid:
        # Enabling it twice is refused, which is what a retry after a lost reply does.
        ttl = connection.call("DescribeTimeToLive", TableName=name)["TimeToLiveDescription"]
        if ttl["TimeToLiveStatus"] not in ("ENABLING", "ENABLED"):
            raise


def _wait_until_created(connection: Reachable, name: str) -> None:
    end = time.monotonic() + LONGEST_WAIT
    # Just after CreateTable, DynamoDB may still say that there is no such table.
    while (describe(connection, name) or {}).get("TableStatus", "CREATING") == "CREATING":
        if time.monotonic() > end:
            raise unavailable(name, f"it was not ready after {LONGEST_WAIT} seconds")
        time.sleep(1)
