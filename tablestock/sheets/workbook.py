"""Workbooks: .xlsx, .xls and .ods."""

import json
import os
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections import defaultdict
from decimal import Decimal
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import Any

from tablestock.sheets import limits
from tablestock.sheets.cells import Figure, Unreadable, figure
from tablestock.sheets.inputs import InputFile
from tablestock.sheets.problems import BadFile
from tablestock.sheets.spool import Spool

READER = [sys.executable, "-P", str(Path(__file__).with_name("workbook_reader.py"))]
DAMAGED = "The file is damaged, has a password, or is no workbook. Save it again, best as CSV."
TOO_LARGE = "The workbook is past a limit: 1,048,576 rows, or 400 MB of memory. Save it as CSV."


def worksheets(source: InputFile, most_rows: int) -> dict[str, Spool[tuple[int, list[str]]]]:
    sheets, size = defaultdict[str, Spool[tuple[int, list[str]]]](Spool), 0
    command = [*READER, _kind(source), str(limits.WORKBOOK_MEMORY)]
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(source.binary(), copy)
        copy.seek(0)
        with Popen(command, env=env, stdin=copy, stdout=PIPE, stderr=DEVNULL) as reader:
            while reader.stdout and (line := reader.stdout.readline(limits.ROW_SIZE)):
                source.check_unpacked(size := size + len(line))  # one text may fill many cells
                if not line.endswith(b"\n"):
                    raise BadFile("The workbook has a row that is longer than the limit of 4 MB.")
                name, number, values = json.loads(line)
                limits.check_rows(len(sheets[name]) - limits.ROWS_ABOVE_HEADER, most_rows)
                sheets[name].append((number, list(map(_cell, values))))
    if reader.returncode:
        raise BadFile(DAMAGED if reader.returncode == 1 else TOO_LARGE)
    return sheets


def _kind(source: InputFile) -> str:
    """Which reader it needs, once its size is known to be within the limits."""
    if source.binary().read(2) != b"PK":
        return "xls"
    try:
        archive = zipfile.ZipFile(source.binary())
        source.check_unpacked(sum(part.file_size for part in archive.infolist()))
        for part in archive.infolist():
            if part.compress_type == zipfile.ZIP_DEFLATED:  # others unpack with no bound
                limits.check_unparsed(archive.open(part), b"</row><row")
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError) as error:
        raise BadFile(DAMAGED) from error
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
