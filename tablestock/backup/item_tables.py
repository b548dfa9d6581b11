"""Items from a CSV. It has no types, so a cell is text unless its entity declares otherwise."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any

from tablestock.sheets import BadFile, Hints, Layout, Numbers, Row, Sheet
from tablestock.sheets.inputs import InputFile
from tablestock.sheets.problems import listed
from tablestock.table.errors import Invalid
from tablestock.table.schema.entities import INDEX, Item, recognise

KEYS = ("PK", "SK")
LAYOUT = Layout("items", {key: [key] for key in (*KEYS, INDEX)}, vital=KEYS)


def table_records(source: InputFile, decimal: str) -> Iterator[tuple[int, Item]]:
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
