"""Excel's .xlsx, read as a stream.

openpyxl and calamine each load whole parts of a workbook with no bound, so that a small upload
could exhaust memory. Values are all that is needed, and expat gives those a piece at a time.
"""

import posixpath
import re
import zipfile
import zlib
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from decimal import Decimal
from functools import partial
from itertools import islice
from xml.etree.ElementTree import Element
from xml.parsers.expat import ExpatError

from tablestock.sheets import limits
from tablestock.sheets.cells import Figure, Grid, Unreadable, figure
from tablestock.sheets.problems import BadFile
from tablestock.sheets.source import Source
from tablestock.sheets.xml_stream import elements

MAX_SHEETS = 250
MAX_FORMATS = 65_536
BUILT_IN_DATES = {str(n) for n in (*range(14, 23), *range(27, 37), 45, 46, 47, *range(50, 59))}
LITERALS = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|General')
ESCAPED = re.compile(r"_x(00[0-9A-Fa-f]{2})_")
DATE = -1  # in place of a count of digits to pad to
DAMAGE = (zipfile.BadZipFile, zlib.error, ExpatError, EOFError, OSError, RuntimeError)


def workbook_grids(source: Source) -> list[Grid]:
    with _damage_explained():
        book = _Workbook(source)
    return [Grid(partial(book.rows, part), name) for name, part in book.sheets.items()]


@contextmanager
def _damage_explained() -> Iterator[None]:
    try:
        yield
    except (*DAMAGE, LookupError, ValueError, ArithmeticError) as error:
        raise BadFile("The workbook is damaged or cut short. Save it again.") from error


class _Workbook:
    def __init__(self, source: Source) -> None:
        self._zip = zipfile.ZipFile(source.binary())
        source.check_unpacked(sum(part.file_size for part in self._zip.infolist()))
        if "xl/workbook.xml" not in self._zip.namelist():
            raise BadFile(
                "The file is a zip archive but not an .xlsx workbook. "
                "Unpack it, or save it as CSV or .xlsx."
            )
        parts = {}
        for link in islice(self._read("xl/_rels/workbook.xml.rels", "Relationship"), 1000):
            path = posixpath.normpath(posixpath.join("/xl", link.attrib["Target"][:300]))[1:]
            parts[link.attrib["Id"][:300]] = parts[link.attrib["Type"][-300:].split("/")[-1]] = path
        self.sheets = {
            sheet.attrib["name"][:300]: parts[sheet.attrib["id"]]
            for sheet in islice(self._read("xl/workbook.xml", "sheet"), MAX_SHEETS)
            if sheet.get("state", "visible") == "visible"
        }
        self._formats = self._read_formats(parts["styles"]) if "styles" in parts else []
        self._text = bytearray()
        self._ends = array("I", [0])
        if "sharedStrings" in parts:
            self._read_shared_text(parts["sharedStrings"])

    def rows(self, part: str) -> Iterator[tuple[int, list[str]]]:
        number = 0
        with _damage_explained():
            for row in self._read(part, "row"):
                number = int(row.get("r", number + 1))
                yield number, self._cells(row, number)

    def _read(self, part: str, *tags: str) -> Iterator[Element]:
        if self._zip.getinfo(part).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise zipfile.BadZipFile("Other methods are unpacked with no bound")
        with self._zip.open(part) as stream:
            yield from elements(stream, tags)

    def _read_formats(self, part: str) -> list[int]:
        """For each cell style, whether it shows a date or pads with zeros."""
        kinds = dict.fromkeys(BUILT_IN_DATES, DATE)
        for element in islice(self._read(part, "numFmt", "cellXfs"), MAX_FORMATS):
            if element.tag == "cellXfs":
                return [kinds.get(style.get("numFmtId", ""), 0) for style in element]
            code = LITERALS.sub("", element.get("formatCode", "")[:255])
            padding = len(code) if set(code) == {"0"} else 0
            is_date = re.search("[dmyhs]", code, re.IGNORECASE)
            kinds[element.attrib["numFmtId"][:10]] = DATE if is_date else padding
        return []

    def _read_shared_text(self, part: str) -> None:
        for entry in self._read(part, "si"):
            self._text += _text_of(entry).encode()
            self._ends.append(len(self._text))
            if len(self._text) + 4 * len(self._ends) > limits.WORKBOOK_TEXT:
                size = limits.WORKBOOK_TEXT // limits.MB
                raise BadFile(f"The workbook has over {size} MB of text, the limit. Save as CSV.")

    def _cells(self, row: Element, number: int) -> list[str]:
        cells: list[str] = []
        column, size = -1, 0
        for cell in row.findall("c"):
            column = _column(cell.attrib["r"]) if "r" in cell.attrib else column + 1
            if not (value := self._value(cell)):
                continue
            size += len(value)
            if (
                column >= limits.COLUMNS
                or len(value) > limits.CELL_CHARACTERS
                or size > limits.ROW_SIZE
            ):
                raise BadFile(
                    f"Row {number} is past a limit: {limits.COLUMNS:,} columns, "
                    f"{limits.CELL_CHARACTERS:,} characters in a cell, or "
                    f"{limits.ROW_SIZE // limits.MB} MB in all."
                )
            cells += [""] * (column + 1 - len(cells))
            cells[column] = value
        return cells

    def _value(self, cell: Element) -> str:
        kind, value = cell.get("t", "n"), cell.findtext("v")
        if kind == "inlineStr":
            return "".join(map(_text_of, cell.findall("is")))
        if not value:
            uncalculated = kind != "str" and cell.find("f") is not None
            return Unreadable("a formula that was saved without its result") if uncalculated else ""
        match kind:
            case "s":
                return self._text[self._ends[int(value)] : self._ends[int(value) + 1]].decode()
            case "b":
                return "TRUE" if value == "1" else "FALSE"
            case "e":
                return Unreadable(f"the spreadsheet error {value[:20]}")
            case "n":
                style = int(cell.get("s", 0))
                return _number(value, self._formats[style] if style < len(self._formats) else 0)
        return value


def _number(value: str, shown_as: int) -> str:
    number = Decimal(value)
    if not number.is_finite():
        return value
    if shown_as == DATE and 0 <= number < 2_000_000:
        # Excel turns "3.5" or "1-2" into a date as it is typed, and what was meant is lost.
        day = datetime(1899, 12, 30) + timedelta(days=int(number))
        return Unreadable(f"the date {day:%Y-%m-%d}")
    text = figure(number)
    if not text.isdigit():
        return text
    if len(text) > 15:
        return Unreadable("a number so long that the spreadsheet has dropped its last digits")
    return Figure(text.zfill(shown_as))


def _text_of(entry: Element) -> str:
    """Plain text or formatted runs, without the pronunciation guides of Japanese."""
    text = "".join(part.findtext("t", "") for part in (entry, *entry.findall("r")))
    return ESCAPED.sub(lambda escape: chr(int(escape[1], 16)), text)


def _column(reference: str) -> int:
    number = 0
    for letter in reference[:4].upper().rstrip("0123456789"):
        number = number * 26 + int(letter, 36) - 9
    return number - 1
