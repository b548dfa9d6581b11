"""Prints the rows of the workbook on its standard input, as JSON lines.

It is a program of its own, with a cap on its memory, since a few kilobytes can ask either library
for gigabytes, and calamine then aborts its process.
"""

import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape
from python_calamine import CalamineWorkbook, SheetVisibleEnum


def xlsx_rows() -> Iterator[tuple[str, int, list[Any]]]:
    """calamine would drop the zeros that a format puts before a code, and read #N/A as blank."""
    load = partial(openpyxl.load_workbook, sys.stdin.buffer, read_only=True, keep_links=False)

    def rows(name: str, book: Any = None) -> Iterator[tuple[int, Any]]:
        sheet = (book or load(data_only=True))[name]
        sheet.reset_dimensions()
        yield from enumerate(sheet.iter_rows(), 1)

    book = load()
    for name in (sheet.title for sheet in book.worksheets if sheet.sheet_state == "visible"):
        results = rows(name)  # not read at all unless there is a formula
        for number, typed in rows(name, book):
            has_formula = any(cell.data_type == "f" for cell in typed)
            shown = next(row for at, row in results if at == number) if has_formula else typed
            yield name, number, list(map(_value, typed, shown))


def _value(typed: Any, shown: Any) -> Any:
    if shown.value is None:
        lost = typed.data_type == "f" and shown.data_type == "n"
        return {"unreadable": "a formula that was saved without its result"} if lost else ""
    if type(shown.value) is int and re.fullmatch("00+", shown.number_format):
        return {"padded": str(shown.value).zfill(len(shown.number_format))}
    # openpyxl leaves the escapes of control characters in place.
    return unescape(shown.value) if type(shown.value) is str else shown.value


def other_rows() -> Iterator[tuple[str, int, list[Any]]]:
    book = CalamineWorkbook.from_filelike(sys.stdin.buffer)
    for name in (s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible):
        rows = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
        yield from ((name, number, row) for number, row in enumerate(rows, 1))


def _date(value: object) -> dict[str, str]:
    # Excel turns "3.5" or "1-2" into a date as it is typed, and what was meant is lost.
    return {"unreadable": f"the date {str(value).removesuffix(' 00:00:00')}"}


if __name__ == "__main__":
    sys.excepthook = lambda kind, *_: os._exit(2 if kind is MemoryError else 1)
    with suppress(ImportError, ValueError):  # Windows and macOS have no such cap
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (int(sys.argv[2]),) * 2)
    for name, number, row in xlsx_rows() if sys.argv[1] == "xlsx" else other_rows():
        if number > 1_048_576:
            sys.exit(2)
        while row and row[-1] == "":
            row.pop()
        if row:
            print(json.dumps([name, number, row], default=_date))
