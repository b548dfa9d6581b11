"""The SQL behind the operations. A `Store` lives for one transaction."""

import json
import re
import sqlite3
import time
import zlib
from collections.abc import Generator
from contextlib import closing
from typing import NamedTuple

from tablestock.embedded.errors import BadRequest, DamagedRow, RequestError
from tablestock.embedded.items import INDEX, ItemKey, StoredItem, key_part
from tablestock.embedded.wire import Json

TOKEN_SECONDS = 600
SWEEP_ROWS = 100
# DynamoDB deletes expired items days late. Being late here too keeps code from relying on it.
TTL_DELAY_SECONDS = 24 * 3600
# It also leaves alone a time so old that it is probably no timestamp.
TTL_OLDEST_SECONDS = 5 * 365 * 24 * 3600

_TABLE_NAME = re.compile(r"[\w.-]{3,255}", re.ASCII)
_ITEM = "SELECT pk, sk, gsi1, size, checksum, body FROM items"


class StoredTable(NamedTuple):
    id: int
    name: str
    indexed: bool
    ttl_attribute: str | None
    ttl_changed: float | None

    def admit(self, item: StoredItem) -> StoredItem:
        """Give a new item its place in the index, or refuse it."""
        if self.indexed and INDEX in item.attributes:
            item.index_key = key_part(INDEX, item.attributes[INDEX])
        return item


class Span(NamedTuple):
    """The items of one partition whose sort key is at least `low` and below `high`."""

    partition: bytes
    low: bytes
    high: bytes


def check_table_name(name: str) -> str:
    if not _TABLE_NAME.fullmatch(name):
        raise BadRequest("A table's name is 3 to 255 letters, digits, dots, hyphens or underscores")
    return name


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._sql = connection.execute
        self._tables: dict[str, StoredTable] = {}

    def table(self, name: str) -> StoredTable:
        if name not in self._tables:
            row = self._sql(
                "SELECT id, name, indexed, ttl_attribute, ttl_changed FROM tables WHERE name = ?",
                (check_table_name(name),),
            ).fetchone()
            if not row:
                message = f"Requested resource not found: Table: {name} not found"
                raise RequestError("ResourceNotFoundException", message)
            self._tables[name] = StoredTable(*row)
        return self._tables[name]

    def table_names(self) -> list[str]:
        return [name for (name,) in self._sql("SELECT name FROM tables ORDER BY name")]

    def create_table(self, name: str, description: Json, *, indexed: bool) -> None:
        self._sql(
            "INSERT INTO tables (name, indexed, description) VALUES (?, ?, ?)",
            (name, indexed, json.dumps(description)),
        )

    def describe(self, table: StoredTable) -> Json:
        description, items, size = self._sql(
            "SELECT description, item_count, byte_count FROM tables WHERE id = ?", (table.id,)
        ).fetchone()
        try:
            return {**json.loads(description), "ItemCount": items, "TableSizeBytes": size}
        except (ValueError, TypeError):
            raise DamagedRow(f"the description of {table.name} is unreadable") from None

    def delete_table(self, table: StoredTable) -> None:
        self._sql("DELETE FROM tables WHERE id = ?", (table.id,))
        self._sql("DELETE FROM items WHERE table_id = ?", (table.id,))

    def set_ttl(self, table: StoredTable, attribute: str | None) -> None:
        self._sql(
            "UPDATE tables SET ttl_attribute = ?, ttl_changed = ? WHERE id = ?",
            (attribute, time.time(), table.id),
        )
        self._connection.create_function(
            "expiry", 1, lambda body: _expiry(json.loads(body), attribute)
        )
        self._sql(
            "UPDATE items SET expires = expiry(body) WHERE table_id = ? "
            "AND expires IS NOT expiry(body)",
            (table.id,),
        )

    def sweep(self) -> bool:
        """Delete a bounded number of expired items, and say whether that was all of them."""
        now = time.time()
        deleted = self._sql(
            "DELETE FROM items WHERE rowid IN "
            "(SELECT rowid FROM items WHERE expires BETWEEN ? AND ? LIMIT ?)",
            (now - TTL_OLDEST_SECONDS, now - TTL_DELAY_SECONDS, SWEEP_ROWS),
        )
        return deleted.rowcount < SWEEP_ROWS

    def get(self, table: StoredTable, key: ItemKey) -> StoredItem | None:
        row = self._sql(f"{_ITEM} WHERE table_id = ? AND pk = ? AND sk = ?", (table.id, *key))
        found = row.fetchone()
        return _item(*found) if found else None

    def put(self, table: StoredTable, item: StoredItem) -> None:
        expires = _expiry(item.attributes, table.ttl_attribute)
        self._sql(
            """INSERT INTO items VALUES (?, ?, ?, ?, ?, ?, ?, ?)
            ON CONFLICT (table_id, pk, sk) DO UPDATE SET gsi1 = excluded.gsi1,
                expires = excluded.expires, size = excluded.size,
                checksum = excluded.checksum, body = excluded.body""",
            (
                table.id,
                *item.key,
                item.index_key,
                expires,
                item.size,
                zlib.crc32(item.body),
                item.body,
            ),
        )

    def delete(self, table: StoredTable, key: ItemKey) -> None:
        self._sql("DELETE FROM items WHERE table_id = ? AND pk = ? AND sk = ?", (table.id, *key))

    def walk(
        self,
        table: StoredTable,
        *,
        by_index: bool,
        span: Span | None,
        after: tuple[bytes, ...] | None,
        forward: bool,
    ) -> Generator[StoredItem, None, None]:
        """Items in key order, fetched as they are asked for.

        `after` is a position in that order: (PK, SK), or (GSI1, SK, PK) for the index.
        """
        order = ["gsi1", "sk", "pk"] if by_index else ["pk", "sk"]
        terms: list[tuple[str, tuple[object, ...]]] = [("table_id = ?", (table.id,))]
        if by_index:
            terms.append(("gsi1 IS NOT NULL", ()))
        if span:
            terms.append((f"{order.pop(0)} = ?", (span.partition,)))
            after = after and after[1:]
            # Given two bounds on one side, SQLite might seek to the farther and read from there.
            if not (after and forward):
                terms.append(("sk >= ?", (span.low,)))
            if not (after and not forward):
                terms.append(("sk < ?", (span.high,)))
        if after:
            marks = ", ".join("?" * len(order))
            terms.append((f"({', '.join(order)}) {'>' if forward else '<'} ({marks})", after))
        where = " AND ".join(term for term, _ in terms)
        order_by = ", ".join(column if forward else f"{column} DESC" for column in order)
        arguments = [value for _, values in terms for value in values]
        with closing(self._sql(f"{_ITEM} WHERE {where} ORDER BY {order_by}", arguments)) as rows:
            for row in rows:
                yield _item(*row)

    def token_digest(self, token: bytes) -> bytes | None:
        """The digest of the transaction that this token committed in the last ten minutes."""
        row = self._sql(
            "SELECT digest FROM tokens WHERE token = ? AND used > ?",
            (token, time.time() - TOKEN_SECONDS),
        ).fetchone()
        return row[0] if row else None

    def remember_token(self, token: bytes, digest: bytes) -> None:
        now = time.time()
        # Rows are in order of age, and dropping a few for each one added keeps up.
        self._sql(
            "DELETE FROM tokens WHERE rowid < (SELECT min(rowid) FROM tokens) + 8 AND used <= ?",
            (now - TOKEN_SECONDS,),
        )
        self._sql("INSERT OR REPLACE INTO tokens VALUES (?, ?, ?)", (token, digest, now))


def _item(
    pk: bytes, sk: bytes, gsi1: bytes | None, size: int, checksum: int, body: bytes
) -> StoredItem:
    # SQLite notices damage to its own structure, but not inside a value.
    if not isinstance(body, bytes) or zlib.crc32(body) != checksum:
        raise DamagedRow(f"the item with PK {pk!r} and SK {sk!r} fails its checksum")
    return StoredItem(ItemKey(pk, sk), body, size, gsi1)


def _expiry(attributes: Json, ttl_attribute: str | None) -> float | None:
    seconds = attributes.get(ttl_attribute, {}).get("N") if ttl_attribute else None
    return None if seconds is None else float(seconds)
