"""The SQL behind the operations. A `Store` lives for one transaction."""

import json
import re
import sqlite3
import time
import zlib
from collections.abc import Generator
from contextlib import closing
from functools import lru_cache
from typing import NamedTuple

from tablestock.embedded.errors import BadRequest, DamagedRow, RequestError
from tablestock.embedded.items import StoredItem
from tablestock.embedded.keys import Move, Order, Schema, Span
from tablestock.embedded.wire import Json

TOKEN_SECONDS = 600
SWEEP_ROWS = 100
# DynamoDB deletes expired items days late. Being late here too keeps code from relying on it.
TTL_DELAY_SECONDS = 24 * 3600
# It also leaves alone a time so old that it is probably no timestamp.
TTL_OLDEST_SECONDS = 5 * 365 * 24 * 3600

_NAME = re.compile(r"[\w.-]{3,255}", re.ASCII)
_TABLE = "SELECT id, name, description, ttl_attribute, ttl_changed FROM tables WHERE name = ?"
_ITEM = "body, size, items.position, items.id, checksum"
_IN_TABLE = f"""SELECT {_ITEM} FROM items
    WHERE table_id = ? AND position >= ? AND position < ? ORDER BY position"""
_IN_INDEX = f"""SELECT {_ITEM} FROM entries CROSS JOIN items ON id = item_id
    WHERE entries.table_id = ? AND entries.position >= ? AND entries.position < ?
    AND index_name = ? ORDER BY entries.position"""


class StoredTable(NamedTuple):
    id: int
    name: str
    schema: Schema
    ttl_attribute: str | None
    ttl_changed: float | None


def check_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise BadRequest(
            "The name of a table or an index is 3 to 255 letters, digits, dots, hyphens or "
            "underscores"
        )
    return name


@lru_cache
def _stored_table(
    id: int, name: str, description: str, ttl_attribute: str | None, ttl_changed: float | None
) -> StoredTable:
    try:
        schema = Schema(json.loads(description))
    except (ValueError, TypeError, KeyError):
        raise DamagedRow(f"the description of {name} is unreadable") from None
    return StoredTable(id, name, schema, ttl_attribute, ttl_changed)


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._sql = connection.execute
        self._tables: dict[str, StoredTable] = {}

    def table(self, name: str) -> StoredTable:
        if name not in self._tables:
            row = self._sql(_TABLE, (check_name(name),)).fetchone()
            if not row:
                message = f"Requested resource not found: Table: {name} not found"
                raise RequestError("ResourceNotFoundException", message)
            self._tables[name] = _stored_table(*row)
        return self._tables[name]

    def table_names(self) -> list[str]:
        return [name for (name,) in self._sql("SELECT name FROM tables ORDER BY name")]

    def create_table(self, name: str, description: Json) -> None:
        self._sql(
            "INSERT INTO tables (name, description) VALUES (?, ?)", (name, json.dumps(description))
        )

    def alter_table(self, table: StoredTable, description: Json) -> None:
        """Store another description, drop the indexes that it lacks and fill its new ones."""
        self._sql(
            "UPDATE tables SET description = ? WHERE id = ?", (json.dumps(description), table.id)
        )
        del self._tables[table.name]
        before, after = table.schema.indexes, self.table(table.name).schema.indexes
        for name in before.keys() - after.keys():
            self._sql("DELETE FROM entries WHERE table_id = ? AND index_name = ?", (table.id, name))
        for name in after.keys() - before.keys():
            for item in self.walk(table, table.schema.key, Span()):
                self._move(table, item.row, [Move(after[name], None, after[name].entry(item))])

    def describe(self, table: StoredTable) -> Json:
        description, items, size = self._sql(
            "SELECT description, item_count, byte_count FROM tables WHERE id = ?", (table.id,)
        ).fetchone()
        return {**json.loads(description), "ItemCount": items, "TableSizeBytes": size}

    def delete_table(self, table: StoredTable) -> None:
        self._sql("DELETE FROM tables WHERE id = ?", (table.id,))
        self._sql("DELETE FROM items WHERE table_id = ?", (table.id,))
        self._sql("DELETE FROM entries WHERE table_id = ?", (table.id,))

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
        expired = self._sql(
            f"""SELECT name, {_ITEM}
            FROM items CROSS JOIN tables ON tables.id = table_id
            WHERE expires BETWEEN ? AND ? LIMIT ?""",
            (now - TTL_OLDEST_SECONDS, now - TTL_DELAY_SECONDS, SWEEP_ROWS),
        ).fetchall()
        for name, *row in expired:
            self.replace(self.table(name), _item(*row), None)
        return len(expired) < SWEEP_ROWS

    def get(self, table: StoredTable, key: bytes) -> StoredItem | None:
        row = self._sql(
            f"SELECT {_ITEM} FROM items WHERE table_id = ? AND position = ?", (table.id, key)
        ).fetchone()
        return _item(*row) if row else None

    def replace(
        self, table: StoredTable, old: StoredItem | None, new: StoredItem | None
    ) -> list[Move]:
        """Store `new` in the place of `old`, and say what that did in the indexes."""
        row = old.row if old else None
        if new:
            expires = _expiry(new.attributes, table.ttl_attribute)
            content = (expires, new.size, zlib.crc32(new.body), new.body)
            if old:
                self._sql(
                    "UPDATE items SET expires = ?, size = ?, checksum = ?, body = ? WHERE id = ?",
                    (*content, row),
                )
            else:
                row = self._sql(
                    "INSERT INTO items VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                    (table.id, new.key, *content),
                ).lastrowid
        elif old:
            self._sql("DELETE FROM items WHERE id = ?", (row,))
        moves = table.schema.moves(old, new)
        self._move(table, row, moves)
        return moves

    def _move(self, table: StoredTable, row: int | None, moves: list[Move]) -> None:
        for order, before, after in moves:
            if before and before != after:
                self._sql(
                    "DELETE FROM entries WHERE table_id = ? AND index_name = ? AND position = ?",
                    (table.id, order.index, before),
                )
            if after and before != after:
                self._sql(
                    "INSERT INTO entries VALUES (?, ?, ?, ?)", (table.id, order.index, after, row)
                )

    def walk(
        self, table: StoredTable, order: Order, span: Span, *, forward: bool = True
    ) -> Generator[StoredItem, None, None]:
        """The items in a span, fetched as they are asked for."""
        query, index = (_IN_INDEX, (order.index,)) if order.index else (_IN_TABLE, ())
        rows = self._sql(query if forward else f"{query} DESC", (table.id, *span, *index))
        with closing(rows):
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


def _item(body: bytes, size: int, key: bytes, row: int, checksum: int) -> StoredItem:
    # SQLite notices damage to its own structure, but not inside a value.
    if not isinstance(body, bytes) or zlib.crc32(body) != checksum:
        raise DamagedRow(f"the item with the key {key!r} fails its checksum")
    return StoredItem(body, size, key, row)


def _expiry(attributes: Json, ttl_attribute: str | None) -> float | None:
    seconds = attributes.get(ttl_attribute, {}).get("N") if ttl_attribute else None
    return None if seconds is None else float(seconds)
