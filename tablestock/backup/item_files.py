"""Raw items in DynamoDB's own file formats, checked as DynamoDB would check them."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tablestock.backup.item_tables import KEYS, table_records
from tablestock.embedded import errors, items
from tablestock.sheets.inputs import InputFile, open_file
from tablestock.sheets.json_records import TOP, TYPE_TAGS, record_lists, records
from tablestock.sheets.problems import BadFile, listed, printable, quoted
from tablestock.table.schema.entities import INDEX, Item
from tablestock.table.transport.protocol import decode, encode

PART_ENDINGS = (".json", ".jsonl", ".csv", ".gz")
MANIFEST = "manifest-summary.json"
WRAPPED_TWICE = 'Maps written as {"M": {"M": ...}}, which DynamoDB refuses, were unwrapped once'


def read_items(
    path: Path, notes: list[str], encoding: str | None = None, decimal: str | None = None
) -> Iterator[Item]:
    """Every item of a file or of an export's folder, in the form that botocore sends."""
    count = 0
    for part in _parts(path):
        try:
            with open_file(part) as file:
                source = InputFile(file, encoding or "")
                for number, record in _records(source, decimal or ""):
                    count += 1
                    yield _checked(number, record, source)
                notes += source.findings.warnings()
        except BadFile as error:
            if part == path:
                raise
            raise BadFile(
                f"{printable(str(part.relative_to(path)))}: {error}", error.ask
            ) from error
    if (expected := _manifest_count(path)) not in (None, count):
        raise BadFile(
            f"The export's manifest counts {expected} items, but its parts hold {count}. "
            "Copy the whole folder again."
        )


def _parts(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    parts = sorted(
        part
        for part in path.rglob("*")
        if part.name.lower().endswith(PART_ENDINGS)
        and not part.name.startswith(("manifest-", "."))
        and part.is_file()
    )
    if not parts:
        raise BadFile(f"The folder has no file whose name ends in {', '.join(PART_ENDINGS)}.")
    return parts


def _manifest_count(path: Path) -> int | None:
    try:
        (manifest,) = path.rglob(MANIFEST)
        with manifest.open("rb") as file:
            return int(json.loads(file.read(100_000))["itemCount"])
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return None


def _records(source: InputFile, decimal: str) -> Iterator[tuple[int, Any]]:
    if source.size < 4096 and not source.is_workbook and not source.start.strip():
        return
    if source.is_json:
        lists = record_lists(source)
        named = [name for name, places in lists.items() if places != [TOP]]
        if len(named) > 1:
            raise BadFile(f"The file has several lists: {listed(named)}. Keep one in each file.")
        yield from enumerate(records(source, next(iter(lists.values()))), 1)
    elif source.start.startswith("$ion"):
        raise BadFile("The export is in Amazon Ion. Export again as DynamoDB JSON.")
    else:
        yield from table_records(source, decimal)


def _checked(number: int, record: Any, source: InputFile) -> Item:
    if not isinstance(record, dict):
        raise BadFile(f"Record {number} is not an item.")
    if record.keys() == {"DeleteRequest"}:
        raise BadFile(f"Record {number} asks for a deletion, and an import deletes nothing.")
    if missing := [key for key in KEYS if key not in record]:
        raise BadFile(
            f"Record {number} has no {' and '.join(missing)}, but this table's items need both "
            f"PK and SK. It has {listed(record)}."
        )
    if not isinstance(record["PK"], dict):
        raise BadFile(f'Record {number} is plain JSON. Items need types, as in {{"S": "text"}}.')
    if twice := {name: value["M"] for name, value in record.items() if _is_wrapped_twice(value)}:
        record = record | twice
        source.findings.warn(WRAPPED_TWICE)
    try:
        item = items.StoredItem.parse(record).attributes
        if INDEX in item:
            items.key_part(INDEX, item[INDEX])
    except errors.RequestError as error:
        key = quoted(str(record["PK"].get("S", "")))
        raise BadFile(f"Record {number}, with PK {key}: {printable(str(error))}.") from error
    return decode(encode(item))  # which turns base64 into bytes


def _is_wrapped_twice(value: Any) -> bool:
    """NoSQL Workbench saves such maps. One with a member that is truly named M is left alone."""
    match value:
        case {"M": {"M": dict() as inner} as outer} if len(value) == len(outer) == 1:
            return not (len(inner) == 1 and inner.keys() <= TYPE_TAGS)
    return False
