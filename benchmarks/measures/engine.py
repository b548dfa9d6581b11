"""The embedded engine against moto's server. Both are asked over HTTP, by the same client."""

import random
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import boto3
from botocore.config import Config

from benchmarks.support import bulk
from benchmarks.support.processes import MANAGE, Command, listening, peer_python
from benchmarks.support.results import Result, check, milliseconds, ratio
from benchmarks.support.timing import interleave, seconds_each
from catalog.models import Product
from tablestock.table.batching import batches
from tablestock.table.reading.paging import PAGE_SIZE
from tablestock.table.schema import tables
from tablestock.table.schema.entities import key_item
from tablestock.table.schema.tables import Item

MOTO = ("moto[dynamodb]==5.2.7", "flask", "flask-cors")
OURS = (*MANAGE, "serve_table")
TABLE = "benchmark"
STOCK = 1_000_000

_PRODUCT: Item = {
    "GSI1": {"S": "PRODUCT"},
    "Name": {"S": "Tea"},
    "price": {"N": "9.99"},
    "quantity": {"N": str(STOCK)},
}


def measure(folder: Path) -> Iterator[Result]:
    moto = (peer_python("moto", *MOTO), "-m", "moto.server", "--host", "127.0.0.1")
    return compare(folder, moto)


def compare(folder: Path, peer: Command, rounds: int = 5, items: int = 10_000) -> Iterator[Result]:
    (folder / "peer").mkdir()
    with (
        listening(OURS, folder) as (our_url, _),
        listening(peer, folder / "peer") as (their_url, _),
    ):
        tables = [_Table(url, items) for url in (our_url, their_url)]
        # Transactions last, since moto keeps a copy of the table from each and slows down.
        calls: list[tuple[str, Callable[[_Table], None], int, int]] = [
            ("Get", _Table.get, 100, 1),
            ("Query page", _Table.query, 10, 1),
            ("Transaction", _Table.transact, 2, 100),
        ]
        for name, call, count, target in calls:
            sides = [partial(seconds_each, count, partial(call, table)) for table in tables]
            ours, theirs = interleave(rounds, *sides)
            yield Result(name, f"{milliseconds(ours)}; moto {milliseconds(theirs)}")
            yield ratio(f"{name}, moto's time to ours", theirs, ours, at_least=target)
        for table in tables:
            table.check_sales()


class _Table:
    def __init__(self, url: str, items: int) -> None:
        session = boto3.Session("testing", "testing", region_name="us-east-1")
        config = Config(retries={"total_max_attempts": 1}, proxies={})
        self._client: Any = session.client("dynamodb", endpoint_url=url, config=config)
        self._items, self._sales, self._random = items, 0, random.Random(0)
        self._client.create_table(**tables.definition(TABLE))
        for batch in batches(range(items), bulk.MAX_BATCH_WRITES):
            puts = [{"PutRequest": {"Item": _PRODUCT | _key(n) | _id(n)}} for n in batch]
            self._client.batch_write_item(RequestItems={TABLE: puts})

    def _read(self, number: int) -> Item:
        reply = self._client.get_item(TableName=TABLE, Key=_key(number), ConsistentRead=True)
        return dict(reply["Item"])

    def get(self) -> None:
        number = self._random.randrange(self._items)
        check("Item read", self._read(number)["ID"], _id(number)["ID"])

    def query(self) -> None:
        reply = self._client.query(
            TableName=TABLE,
            IndexName="GSI1",
            KeyConditionExpression="GSI1 = :kind",
            ExpressionAttributeValues={":kind": _PRODUCT["GSI1"]},
            Limit=PAGE_SIZE,
        )
        check("Items on the page", len(reply["Items"]), PAGE_SIZE)

    def transact(self) -> None:
        self._sales += 1
        order = {
            "TableName": TABLE,
            "Item": {"PK": {"S": "USER#buyer"}, "SK": {"S": f"ORDER#{self._sales}"}},
            "ConditionExpression": "attribute_not_exists(PK)",
        }
        take = {
            "TableName": TABLE,
            "Key": _key(0),
            "UpdateExpression": "SET quantity = quantity - :one",
            "ConditionExpression": "quantity >= :one",
            "ExpressionAttributeValues": {":one": {"N": "1"}},
        }
        self._client.transact_write_items(TransactItems=[{"Put": order}, {"Update": take}])

    def check_sales(self) -> None:
        check("Stock left", self._read(0)["quantity"], {"N": str(STOCK - self._sales)})
        stored = self._client.describe_table(TableName=TABLE)["Table"]["ItemCount"]
        check("Items stored", stored, self._items + self._sales)


def _key(number: int) -> Item:
    return key_item(Product.key.address(bulk.product_id(number)))


def _id(number: int) -> Item:
    return {"ID": {"S": bulk.product_id(number)}}
