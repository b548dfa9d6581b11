"""Items from a CSV. It has no types, so a cell is text unless its entity declares otherwise."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from tablestock.sheets.headers import Layout
from tablestock.sheets.numbers import NumberColumn, settle
from tablestock.sheets.problems import BadCell, BadFile, listed
from tablestock.sheets.sheet import Hints, Row, Sheet, find_sheet
from tablestock.sheets.source import Source
from tablestock.table.entity import INDEX, Item, recognise

KEYS = ("PK", "SK")
LAYOUT = Layout("items", {key: [key] for key in (*KEYS, INDEX)}, required=())


def table_records(source: Source, decimal: str | None) -> Iterator[tuple[int, Item]]:
    sheet = _with_every_column(find_sheet(source, [LAYOUT], Hints()))
    numbers = {header: NumberColumn(header) for header in sheet.columns}
    for row in sheet.rows():
        for header, _, kind in _attributes(row):
            if kind == "N":
                numbers[header].see(row.number, row.cells[header])
    source.notes += settle(numbers.values(), decimal)
    for row in sheet.rows():
        item = {
            name: {kind: sheet.read(row, header, partial(_content, kind, numbers[header]))}
            for header, name, kind in _attributes(row)
        }
        yield row.number, item


def _with_every_column(sheet: Sheet) -> Sheet:
    if not all(key in sheet.columns for key in KEYS):
        raise BadFile(f"The file has no columns PK and SK. It has {listed(sheet.headers)}.")
    others = {header: sheet.headers.index(header) for header in sheet.ignored}
    if len(others) < len(sheet.ignored):
        raise BadFile("Two columns have the same name. Rename one.")
    return replace(sheet, columns=sheet.columns | others)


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


def _content(kind: str, numbers: NumberColumn, cell: str) -> Any:
    if kind == "S":
        return str(cell)
    if kind == "N":
        return f"{numbers.read(cell):f}"
    try:
        return json.loads(cell.lower() if kind == "BOOL" else cell)
    except (ValueError, RecursionError):
        raise BadCell(f"is not DynamoDB JSON of the type {kind}") from None
