"""`import_products` against writing the same rows with no reading, checks or conditions."""

import io
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from django.core.management import call_command

from benchmarks.support import bulk, shop
from benchmarks.support.results import Result, check, ratio
from benchmarks.support.timing import timed
from tablestock.table.schema.entities import address_of
from tablestock.table.schema.tables import Item
from tablestock.table.transport import rows

PRODUCT = re.compile(r"sku-(\d{7})")


def measure(folder: Path, rounds: int = 5, count: int = 10_000) -> Iterator[Result]:
    """Each round adds the next share of the rows to both tables, so that the sides take turns."""
    with shop.table_in(folder / "warm"):
        _import(folder, range(1))
    ours, raw, share, written = [], [], count // rounds, 0
    for start in range(0, share * rounds, share):
        with shop.table_in(folder / "ours"):
            ours.append(_import(folder, range(start, start + share)))
            items, stored = _rows_from(start), bulk.item_count()
        with shop.table_in(folder / "raw"):
            raw.append(timed(partial(bulk.put_rows, items))[0])
            check("Rows stored", bulk.item_count(), stored)
        written += len(items)
        del items  # or the garbage collector would walk them during the next import
    yield Result(f"import_products, {count:,} products", f"{sum(ours):.1f} s")
    yield Result(f"BatchWriteItem, their {written:,} rows", f"{sum(raw):.1f} s")
    yield ratio("Time of the import to the raw writes", ours, raw, at_most=2)


def _import(folder: Path, numbers: range) -> float:
    file = bulk.write_product_list(folder / "list.csv", numbers)
    return timed(lambda: call_command("import_products", file, stdout=io.StringIO()))[0]


def _rows_from(start: int) -> list[Item]:
    """The products from this number on, each with its movement and its index entries."""
    found = ((PRODUCT.search(" ".join(address_of(row))), row) for row in rows.scan())
    numbered = [(int(id[1]), row) for id, row in found if id and int(id[1]) >= start]
    return [row for _, row in sorted(numbered, key=lambda pair: pair[0])]
