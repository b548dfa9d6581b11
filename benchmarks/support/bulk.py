"""Many rows at once: copies of rows that the shop itself wrote, and product lists."""

import csv
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from catalog.models import Product
from tablestock import Entity, current_table
from tablestock.embedded.items import StoredItem
from tablestock.table.batching import batches
from tablestock.table.schema.entities import key_item
from tablestock.table.schema.indexes import declared
from tablestock.table.schema.tables import Item
from tablestock.table.transport import rows

MAX_BATCH_WRITES = 25


def product_id(number: int) -> str:
    return f"sku-{number:07}"


def stored_item(entity: Entity) -> Item:
    item = rows.get(entity.row_key)
    assert item
    return item


def product_copies(item: Item, numbers: range) -> Iterator[Item]:
    for id in map(product_id, numbers):
        yield item | key_item(Product.key.address(id)) | {"ID": {"S": id}}


def put_rows(items: Iterable[Item]) -> None:
    table = current_table()
    for batch in batches(items, MAX_BATCH_WRITES):
        puts = [{"PutRequest": {"Item": item}} for item in batch]
        table.call("BatchWriteItem", RequestItems={table.name: puts})


def add_with_entries(entity_type: type[Entity], items: Iterable[Item]) -> None:
    """Straight into the engine's file in one transaction: twice as quick as batch writes."""
    table = current_table()
    assert table.engine
    with table.engine._database.write(time.monotonic() + 10) as store:
        stored = store.table(table.name)
        for item in items:
            entity = entity_type.from_item(item)
            entries = (
                it for index in declared(entity_type) for it in index.entries(entity).values()
            )
            for row in (item, *entries):
                store.replace(stored, None, stored.schema.admit(StoredItem.parse(row)))


def item_count() -> int:
    table = current_table()
    return int(table.call("DescribeTable", TableName=table.name)["Table"]["ItemCount"])


def write_product_list(file: Path, numbers: range, stock: int = 50) -> Path:
    """Every product has stock, so each row becomes two items: it and its opening movement."""
    with file.open("w", newline="") as output:
        writer = csv.writer(output)
        writer.writerow(["SKU", "Name", "Description", "Price", "Stock"])
        writer.writerows(
            [product_id(n), f"Tea {n}", f"Loose leaf, blend {n}.", f"{n % 90}.99", stock]
            for n in numbers
        )
    return file
