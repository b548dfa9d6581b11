"""Reads of raw rows. Everything but the index is read consistently."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from tablestock.table.batching import batches
from tablestock.table.schema.entities import INDEX, Item, address_of, key_item
from tablestock.table.schema.keys import Address
from tablestock.table.transport.connection import Table, current_table
from tablestock.table.transport.retries import tries

MAX_BATCH_GET = 100

# Each may raise, if our own table is not fit to be read.
before_reading: list[Callable[[], None]] = []


def _reachable() -> Table:
    for check in before_reading:
        check()
    return current_table()


def get(address: Address) -> Item | None:
    table = _reachable()
    reply = table.call("GetItem", TableName=table.name, Key=key_item(address), ConsistentRead=True)
    item: Item | None = reply.get("Item")
    return item


def get_many(addresses: Iterable[Address]) -> dict[Address, Item]:
    """The rows that exist, in one call for each hundred."""
    wanted = list(dict.fromkeys(addresses))
    if len(wanted) == 1:
        item = get(wanted[0])
        return {wanted[0]: item} if item else {}
    found = (item for batch in batches(wanted, MAX_BATCH_GET) for item in _get_batch(batch))
    return {address_of(item): item for item in found}


def _get_batch(addresses: list[Address]) -> list[Item]:
    table = _reachable()
    keys, items = [key_item(address) for address in addresses], []
    # The pause between tries is what unprocessed keys ask for.
    for _ in tries(table.settings.deadline):
        request = {table.name: {"Keys": keys, "ConsistentRead": True}}
        reply = table.call("BatchGetItem", RequestItems=request)
        items += reply["Responses"].get(table.name, [])
        if not (keys := reply.get("UnprocessedKeys", {}).get(table.name, {}).get("Keys")):
            return items
    raise table.unavailable("DynamoDB left some reads unprocessed")


@dataclass(frozen=True)
class Source:
    """What one Query reads: a partition or an index key, narrowed by the sort key."""

    hash_key: str
    indexed: bool = False
    sk_prefix: str = ""
    sk_equals: str = ""
    # The least and the greatest sort key, in place of the prefix.
    sk_range: tuple[str, str] | None = None

    def read(
        self, limit: int | None = None, after: Address | None = None, descending: bool = False
    ) -> tuple[list[Item], Address | None]:
        """One call: some rows, perhaps none, and where to go on unless that was all."""
        table = _reachable()
        condition, values = "#hash = :hash", {":hash": {"S": self.hash_key}}
        if self.sk_range:
            low, high = self.sk_range
            if low > high:
                return [], None
            condition += " AND SK BETWEEN :sk AND :high"
            values |= {":sk": {"S": low}, ":high": {"S": high}}
        elif sk := self.sk_equals or self.sk_prefix:
            condition += " AND SK = :sk" if self.sk_equals else " AND begins_with(SK, :sk)"
            values[":sk"] = {"S": sk}
        params: dict[str, Any] = {"IndexName": INDEX} if self.indexed else {"ConsistentRead": True}
        if limit:
            params["Limit"] = limit
        if after:
            # The position may come from another shard of the same list.
            hash_key = {INDEX if self.indexed else "PK": {"S": self.hash_key}}
            params["ExclusiveStartKey"] = key_item(after) | hash_key
        reply = table.call(
            "Query",
            TableName=table.name,
            KeyConditionExpression=condition,
            ExpressionAttributeNames={"#hash": INDEX if self.indexed else "PK"},
            ExpressionAttributeValues=values,
            ScanIndexForward=not descending,
            **params,
        )
        last = reply.get("LastEvaluatedKey")
        return reply["Items"], address_of(last) if last else None

    def __iter__(self) -> Iterator[Item]:
        items, after = self.read()
        yield from items
        while after:
            items, after = self.read(after=after)
            yield from items


def scan(page_size: int = 1000) -> Iterator[Item]:
    """Every row. For commands only: no page may scan."""
    table = _reachable()
    params: dict[str, Any] = {"TableName": table.name, "ConsistentRead": True, "Limit": page_size}
    while True:
        reply = table.call("Scan", **params)
        yield from reply["Items"]
        if not reply.get("LastEvaluatedKey"):
            return
        params["ExclusiveStartKey"] = reply["LastEvaluatedKey"]
