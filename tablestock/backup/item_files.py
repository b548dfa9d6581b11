"""Raw items in DynamoDB's own file formats, checked as DynamoDB would check them."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from tablestock.embedded import ItemChecker
from tablestock.inspecting.workbench import unwrapped
from tablestock.sheets import BadFile, Hints, Layout, Numbers, Row, Sheet
from tablestock.sheets.inputs import InputFile, open_file
from tablestock.sheets.json_records import TOP, record_lists, records
from tablestock.sheets.problems import listed, printable, quoted
from tablestock.table.errors import Invalid
from tablestock.table.schema.entities import recognise
from tablestock.table.schema.tables import INDEX, OWN, Item
from tablestock.table.transport.protocol import decode, encode

KEYS = OWN.keys
LAYOUT = Layout("items", {key: [key] for key in (*KEYS, INDEX)}, vital=KEYS)
PART_ENDINGS = (".json", ".jsonl", ".csv", ".gz")
MANIFEST = "manifest-summary.json"
WRAPPED_TWICE = 'Maps written as {"M": {"M": ...}}, which DynamoDB refuses, were unwrapped once'


def read_items(
    path: Path, notes: list[str], encoding: str | None = None, decimal: str | None = None
) -> Iterator[Item]:
    """Every item of a file or of an export's folder, in the form that botocore sends."""
    count, check = 0, ItemChecker(OWN.definition("tablestock"))
    for part in _parts(path):
        try:
            with open_file(part) as file:
                source = InputFile(file, encoding or "")
                for number, record in _records(source, decimal or ""):
                    count += 1
                    yield _checked(number, record, source, check)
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
    if not count and expected is None:
        raise BadFile("The file holds no items. If it is a backup, copy it again.")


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
        yield from _csv_records(source, decimal)


def _checked(number: int, record: Any, source: InputFile, check: ItemChecker) -> Item:
    if not isinstance(record, dict):
        raise BadFile(f"Record {number} is not an item.")
    if record.keys() == {"DeleteRequest"}:
        raise BadFile(f"Record {number} asks for a deletion, and an import deletes nothing.")
    if missing := [key for key in KEYS if key not in record]:
        raise BadFile(
            f"Record {number} has no {' and '.join(missing)}, but this table's items need both "
            f"PK and SK. It has {listed(record)}. A NoSQL Workbench model with other keys loads "
            "with --as-table."
        )
    if not isinstance(record["PK"], dict):
        raise BadFile(f'Record {number} is plain JSON. Items need types, as in {{"S": "text"}}.')
    if (mended := {name: unwrapped(value) for name, value in record.items()}) != record:
        source.findings.warn(WRAPPED_TWICE)
    try:
        item = check(mended)
    except ValueError as error:
        key = quoted(str(record["PK"].get("S", "")))
        raise BadFile(f"Record {number}, with PK {key}: {printable(str(error))}.") from error
    return decode(encode(item))  # which turns base64 into bytes


def _csv_records(source: InputFile, decimal: str) -> Iterator[tuple[int, Item]]:
    """A CSV has no types, so a cell is text unless its entity declares otherwise."""
    sheet, numbers, findings = Sheet(source, [LAYOUT], Hints()), Numbers(decimal), source.findings
    if not all(key in sheet.columns for key in KEYS):
        raise BadFile(f"The file has no columns PK and SK. It has {listed(sheet.headers)}.")
    if len(set(sheet.ignored)) < len(sheet.ignored):
        raise BadFile("Two columns have the same name. Rename one.")
    sheet.columns.update({header: sheet.headers.index(header) for header in sheet.ignored})
    for row in sheet.rows():
        for header, _, kind in _attributes(row):
            if kind == "N":
                numbers.see(header, row.number, row.cells[header])
    numbers.settle(findings)
    if findings.doubts:
        raise findings.doubts[0]
    for row in sheet.rows():
        item = {
            name: {kind: sheet.read(row, header, partial(_content, kind, numbers, header))}
            for header, name, kind in _attributes(row)
        }
        if not findings.bad_rows:
            yield row.number, item
    if findings.bad_rows:
        raise BadFile("\n".join(findings.errors()))


def _attributes(row: Row) -> Iterator[tuple[str, str, str]]:
    """The header, attribute name and type of each cell that is not blank."""
    entity = recognise({key: {"S": row.cells[key]} for key in KEYS})
    attributes = entity.get_attributes().values() if entity else ()
    declared = {each.attr_name.casefold(): (each.attr_name, each.attr_type) for each in attributes}
    for header, cell in row.cells.items():
        name, kind = declared.get(header.casefold(), (header, "S"))
        if name != header and name in row.cells:
            name, kind = header, "S"
        if cell:
            yield header, name, kind


def _content(kind: str, numbers: Numbers, header: str, cell: str) -> Any:
    if kind == "S":
        return str(cell)
    if kind == "N":
        return f"{numbers.read(header, cell):f}"
    try:
        return json.loads(cell.lower() if kind == "BOOL" else cell)
    except (ValueError, RecursionError):
        raise Invalid(f"is not DynamoDB JSON of the type {kind}") from None
