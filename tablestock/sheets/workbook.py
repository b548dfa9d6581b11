"""Workbooks: .xlsx, .xls and .ods."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections import defaultdict
from decimal import Decimal
from pathlib import Path
from typing import Any

from tablestock.sheets import limits
from tablestock.sheets.cells import Figure, Unreadable, figure
from tablestock.sheets.problems import BadFile
from tablestock.sheets.source import Source
from tablestock.sheets.spool import Spool

READER = Path(__file__).with_name("workbook_reader.py")
DAMAGED = "The file is damaged, has a password, or is no workbook. Save it again, best as CSV."
TOO_LARGE = "The workbook is past a limit: 1,048,576 rows, or 400 MB of memory. Save it as CSV."


def worksheets(source: Source, most_rows: int) -> dict[str, Spool[tuple[int, list[str]]]]:
    sheets = defaultdict[str, Spool[tuple[int, list[str]]]](Spool)
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder, f"book.{_kind(source)}")).open("wb") as copy:
            shutil.copyfileobj(source.binary(), copy)
        with subprocess.Popen(
            [sys.executable, "-P", READER, path, str(limits.WORKBOOK_MEMORY)],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as reader:
            assert reader.stdout
            size = 0
            while line := reader.stdout.readline(limits.ROW_SIZE):
                source.check_unpacked(size := size + len(line))  # one text may fill many cells
                if not line.endswith(b"\n"):
                    raise BadFile("The workbook has a row that is longer than the limit of 4 MB.")
                name, number, values = json.loads(line)
                sheets[name].append((number, list(map(_cell, values))))
                if len(sheets[name]) > most_rows + limits.ROWS_ABOVE_HEADER + 1:
                    raise BadFile(f"The file has over {most_rows:,} rows, the limit. Split it.")
    if reader.returncode:
        raise BadFile(DAMAGED if reader.returncode == 1 else TOO_LARGE)
    return sheets


def _kind(source: Source) -> str:
    if source.binary().read(2) != b"PK":
        return "xls"
    try:
        archive = zipfile.ZipFile(source.binary())
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise BadFile(DAMAGED) from error
    source.check_unpacked(sum(part.file_size for part in archive.infolist()))
    return "ods" if "content.xml" in archive.namelist() else "xlsx"


def _cell(value: Any) -> str:
    match value:
        case bool():
            return str(value).upper()
        case int() | float() if abs(value) >= 1e15:
            return Unreadable("a number so long that the spreadsheet has dropped its last digits")
        case int() | float():
            return figure(Decimal(repr(value)))
        case {"padded": digits}:
            return Figure(digits)
        case {"unreadable": what}:
            return Unreadable(what)
    return str(value)
