"""Prints a workbook's cells as JSON lines. A program of its own, run with a cap on its memory.

A few kilobytes can ask either library for gigabytes, and calamine then aborts its process.
"""

import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape
from python_calamine import CalamineWorkbook, SheetVisibleEnum


def xlsx_sheets(path: str) -> Iterator[tuple[str, Iterator[list[Any]]]]:
    """calamine would drop the zeros that a format puts before a code, and read #N/A as blank."""

    def rows(name: str, results: bool) -> Iterator[tuple[int, Any]]:
        sheet = (load(data_only=True) if results else book)[name]
        sheet.reset_dimensions()
        yield from enumerate(sheet.iter_rows())

    def values(name: str) -> Iterator[list[Any]]:
        results = rows(name, results=True)  # not read at all unless there is a formula
        for number, row in rows(name, results=False):
            shown = row
            if any(cell.data_type == "f" for cell in row):
                shown = next(cells for at, cells in results if at == number)
            yield list(map(_value, row, shown))

    def load(**options: bool) -> Any:
        return openpyxl.load_workbook(path, read_only=True, keep_links=False, **options)

    book = load()
    return ((s.title, values(s.title)) for s in book.worksheets if s.sheet_state == "visible")


def _value(typed: Any, shown: Any) -> Any:
    if shown.value is None:
        lost = typed.data_type == "f" and shown.data_type == "n"
        return {"unreadable": "a formula that was saved without its result"} if lost else ""
    if type(shown.value) is int and re.fullmatch("00+", shown.number_format):
        return {"padded": str(shown.value).zfill(len(shown.number_format))}
    # openpyxl leaves the escapes of control characters in place.
    return unescape(shown.value) if type(shown.value) is str else shown.value


def other_sheets(path: str) -> Iterator[tuple[str, list[list[Any]]]]:
    book = CalamineWorkbook.from_path(path)
    for sheet in book.sheets_metadata:
        if sheet.visible == SheetVisibleEnum.Visible:
            yield sheet.name, book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)


def _date(value: object) -> dict[str, str]:
    # Excel turns "3.5" or "1-2" into a date as it is typed, and what was meant is lost.
    return {"unreadable": f"the date {str(value).removesuffix(' 00:00:00')}"}


if __name__ == "__main__":
    sys.excepthook = lambda kind, *_: os._exit(2 if kind is MemoryError else 1)
    with suppress(ImportError, ValueError):  # Windows and macOS have no such cap
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (int(sys.argv[2]),) * 2)
    for name, rows in (xlsx_sheets if sys.argv[1].endswith("xlsx") else other_sheets)(sys.argv[1]):
        for number, row in enumerate(rows, 1):
            if number > 1_048_576:
                sys.exit(2)
            while row and row[-1] == "":
                row.pop()
            if row:
                sys.stdout.write(json.dumps([name, number, row], default=_date) + "\n")
