"""Reads of raw rows, from any table. Everything but a global index is read consistently."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from tablestock.table.schema.tables import INDEX, OWN, Address, Item, Schema
from tablestock.table.transport.connection import Connection, before_reading, current_table
from tablestock.table.transport.retries import tries
from tablestock.table.transport.threads import side_by_side

MAX_BATCH_GET = 100


def _reach(table: Schema) -> Connection:
    for check in before_reading if table.ours else ():
        check()
    return current_table()


def get(address: Address) -> Item | None:
    table = address.table
    connection, key = _reach(table), table.key_item(address)
    name = connection.name_of(table)
    item: Item | None = connection.call(
        "GetItem", TableName=name, Key=key, ConsistentRead=True
    ).get("Item")
    return item


def get_many(addresses: Iterable[Address]) -> dict[Address, Item]:
    """The rows that exist, in one call for each hundred of a table."""
    wanted = list(dict.fromkeys(addresses))
    if len(wanted) == 1:
        item = get(wanted[0])
        return {wanted[0]: item} if item else {}
    by_table: dict[Schema, list[Address]] = {}
    for address in wanted:
        by_table.setdefault(address.table, []).append(address)
    reads = [
        partial(_get_batch, table, alike[start : start + MAX_BATCH_GET])
        for table, alike in by_table.items()
        for start in range(0, len(alike), MAX_BATCH_GET)
    ]
    return {address: item for found in side_by_side(*reads) for address, item in found}


def _get_batch(table: Schema, addresses: list[Address]) -> list[tuple[Address, Item]]:
    connection = _reach(table)
    name = connection.name_of(table)
    keys, items = [table.key_item(address) for address in addresses], []
    # The pause between tries is what unprocessed keys ask for.
    for _ in tries(connection.settings.deadline):
        request = {name: {"Keys": keys, "ConsistentRead": True}}
        reply = connection.call("BatchGetItem", RequestItems=request)
        items += reply["Responses"].get(name, [])
        if not (keys := reply.get("UnprocessedKeys", {}).get(name, {}).get("Keys")):
            return [(table.address_of(item), item) for item in items]
    raise connection.unavailable("DynamoDB left some reads unprocessed")


@dataclass(frozen=True)
class Source:
    """What one Query reads: a partition or an index key, narrowed by the sort key."""

    hash_key: str
    indexed: bool = False
    sk_prefix: str = ""
    # The least and the greatest sort key, in place of the prefix. "" leaves an end open.
    sk_range: tuple[str, str] | None = None
    table: Schema = OWN
    index: str = INDEX
    # The exact values of the key attributes that follow the first, such as a whole sort key.
    fixed: tuple[str, ...] = ()

    @property
    def keys(self) -> tuple[str, ...]:
        return self.table.indexes[self.index].keys if self.indexed else self.table.keys

    @property
    def sort_key(self) -> str:
        """The attribute that it can be narrowed by, or ""."""
        return "".join(self.keys[1 + len(self.fixed) :][:1])

    @property
    def _position_keys(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self.table.keys, *self.keys[1:]]))

    def position(self, item: Item) -> Any:
        """What a query goes on from: an `Address` in our table, and else the texts of the keys."""
        if self.table.ours:
            return OWN.address_of(item)
        return tuple(self.table.text_of(key, item) for key in self._position_keys)

    def read(
        self, limit: int | None = None, after: Any = None, descending: bool = False
    ) -> tuple[list[Item], Any]:
        """One call: some rows, perhaps none, and where to go on unless that was all."""
        params: dict[str, Any] = {"Limit": limit} if limit else {}
        reply = self._query(after, ScanIndexForward=not descending, **params)
        last = reply.get("LastEvaluatedKey")
        return reply.get("Items", []), self.position(last) if last else None

    def count(self) -> int:
        total, after = 0, None
        while True:
            reply = self._query(after, Select="COUNT")
            total += int(reply.get("Count", 0))
            if not (last := reply.get("LastEvaluatedKey")):
                return total
            after = self.position(last)

    def __iter__(self) -> Iterator[Item]:
        items, after = self.read()
        yield from items
        while after:
            items, after = self.read(after=after)
            yield from items

    def _query(self, after: Any, **params: Any) -> dict[str, Any]:
        table, pk, sk = self.table, self.keys[0], self.sort_key
        low, high = self.sk_range or ("", "")
        if low and high and table.sortable(sk, low) > table.sortable(sk, high):
            return {}
        hash_key = table.stored(pk, self.hash_key)
        tests, names, values = ["#hash = :hash"], {"#hash": pk}, {":hash": hash_key}
        for at, (key, text) in enumerate(zip(self.keys[1:], self.fixed, strict=False)):
            tests.append(f"#key{at} = :key{at}")
            names[f"#key{at}"], values[f":key{at}"] = key, table.stored(key, text)
        test, bounds = self._sort_condition()
        if test:
            tests.append(test)
            names["#sk"] = sk
            values |= {alias: table.stored(sk, text) for alias, text in bounds.items()}
        if self.indexed:
            params["IndexName"] = self.index
        if not self.indexed or table.indexes[self.index].local:
            params["ConsistentRead"] = True
        if after:
            start = zip(self._position_keys, after, strict=True)
            # The position may come from another shard of the same list.
            params["ExclusiveStartKey"] = {k: table.stored(k, it) for k, it in start} | {
                pk: hash_key
            }
        connection = _reach(table)
        return connection.call(
            "Query",
            TableName=connection.name_of(table),
            KeyConditionExpression=" AND ".join(tests),
            ExpressionAttributeNames=names,
            ExpressionAttributeValues=values,
            **params,
        )

    def _sort_condition(self) -> tuple[str, dict[str, str]]:
        low, high = self.sk_range or ("", "")
        if low and high:
            return "#sk BETWEEN :sk AND :high", {":sk": low, ":high": high}
        for test, text in [
            ("#sk >= :sk", low),
            ("#sk <= :sk", high),
            ("begins_with(#sk, :sk)", self.sk_prefix),
        ]:
            if text:
                return test, {":sk": text}
        return "", {}


def scan_page(table: Schema, limit: int, after: Item | None) -> tuple[list[Item], Item | None]:
    connection = _reach(table)
    start: dict[str, Any] = {"ExclusiveStartKey": after} if after else {}
    name = connection.name_of(table)
    reply = connection.call("Scan", TableName=name, ConsistentRead=True, Limit=limit, **start)
    return reply["Items"], reply.get("LastEvaluatedKey")


def scan(page_size: int = 1000, *, table: Schema = OWN) -> Iterator[Item]:
    """Every row. For commands only: a page reads a bounded part."""
    items, after = scan_page(table, page_size, None)
    yield from items
    while after:
        items, after = scan_page(table, page_size, after)
        yield from items
