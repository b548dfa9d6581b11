"""Loading a NoSQL Workbench model as the tables that it describes."""

import json
from pathlib import Path
from typing import Any

from tablestock.backup.restores import Restored
from tablestock.inspecting import workbench
from tablestock.sheets.problems import BadFile, counted, printable, quoted
from tablestock.table.errors import Misconfigured, TableMissing
from tablestock.table.schema.entities import kept_types
from tablestock.table.schema.fields.documents import canonical
from tablestock.table.schema.indexes import declared
from tablestock.table.schema.tables import Item
from tablestock.table.transport.connection import current_table
from tablestock.table.transport.protocol import decode, encode
from tablestock.table.upgrading.running import upgrade_table


def import_model(path: Path, *, overwrite: bool, dry_run: bool) -> tuple[list[str], Restored]:
    """Gives the names of the tables too. One that exists must have the model's keys."""
    connection, result = current_table(), Restored()
    if not connection.embedded:
        raise Misconfigured(
            "Tablestock makes another program's table only on the embedded backend. "
            "On AWS, let NoSQL Workbench commit the model."
        )
    tables = _tables(path)
    absent = [table.definition for table in tables if not _exists(table.definition)]
    puts = []
    for table in tables:
        name, keys = table.definition["TableName"], table.definition["KeySchema"]
        for item in map(decode, map(encode, table.items)):
            key = {it["AttributeName"]: item[it["AttributeName"]] for it in keys}
            stored = None if table.definition in absent else _stored(name, key)
            if stored and canonical({"M": stored}) == canonical({"M": item}):
                result.unchanged += 1
                continue
            result.replaced += bool(stored)
            result.created += not stored
            puts.append({"TableName": name, "Item": item})
    if result.replaced and not overwrite:
        raise BadFile(
            f"The table holds other content for {counted(result.replaced, 'item')} of the model. "
            "Nothing was written. Pass --overwrite to replace it."
        )
    for definition in [] if dry_run else absent:
        connection.call("CreateTable", **definition)
    for put in [] if dry_run else puts:
        connection.call("PutItem", **put)
    names = [table.definition["TableName"] for table in tables]
    if not dry_run and any(declared(kind) for kind in kept_types() if kind.key.table.name in names):
        result.blocked = upgrade_table().obstacles.examples
    return names, result


def _tables(path: Path) -> list[workbench.ModelTable]:
    try:
        return workbench.tables(json.loads(path.read_bytes()))
    except OSError as error:
        raise BadFile(f"Cannot read {printable(str(path))}: {error.strerror}.") from error
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise BadFile("The file is not JSON, so it is no NoSQL Workbench model.") from error
    except ValueError as error:
        raise BadFile(printable(str(error))) from error


def _exists(definition: dict[str, Any]) -> bool:
    connection, name = current_table(), definition["TableName"]
    if name == connection.name:
        raise BadFile(f"The model's table is named {quoted(name)}, like your own. Rename one.")
    try:
        found = connection.call("DescribeTable", TableName=name)["Table"]
    except TableMissing:
        return False
    if not _keys(definition) <= _keys(found):
        raise BadFile(
            f"The table {quoted(name)} exists, with other keys or indexes than the model's. "
            "Give the model's table another name."
        )
    return True


def _keys(table: dict[str, Any]) -> set[tuple[str, ...]]:
    types = {it["AttributeName"]: it["AttributeType"] for it in table["AttributeDefinitions"]}
    indexes = [*table.get("GlobalSecondaryIndexes", ()), *table.get("LocalSecondaryIndexes", ())]
    keys = set()
    for owner in (table, *indexes):
        names = [key["AttributeName"] for key in owner["KeySchema"]]
        keys.add((owner.get("IndexName", ""), *names, *(types[name] for name in names)))
    return keys


def _stored(table: str, key: Item) -> Item | None:
    item: Item | None = current_table().call("GetItem", TableName=table, Key=key).get("Item")
    return item
