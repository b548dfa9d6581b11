"""CSV, TSV and their relatives."""

import csv
import re
from collections.abc import Iterator
from functools import partial
from typing import TextIO

from tablestock.sheets import limits
from tablestock.sheets.cells import Grid
from tablestock.sheets.problems import BadFile
from tablestock.sheets.source import Source

SEPARATORS = ",;\t|"
SEPARATOR_LINE = re.compile(r'"?sep=([^"\r\n ])"?[,;\t ]*[\r\n]', re.IGNORECASE)


def delimited_grids(source: Source) -> list[Grid]:
    """The file under each separator that it may have. The header shows which is right."""
    stated = SEPARATOR_LINE.match(source.text().readline(100))
    separators = stated[1] if stated else SEPARATORS
    return [Grid(partial(_rows, source, each), separated=True) for each in separators]


def _rows(source: Source, separator: str) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(limits.CELL_CHARACTERS)
    lines = _Lines(source.text())
    # Without `strict`, one stray quotation mark silently swallows the rows after it.
    read = partial(csv.reader, delimiter=separator, skipinitialspace=True, strict=True)
    reader = read(lines)
    while True:
        lines.start_row()
        try:
            cells = next(reader, None)
        except csv.Error as error:
            unpadded = re.sub(rf'" +(?={re.escape(separator)}|\r?$)', '"', "".join(lines.taken))
            try:
                cells = next(read([unpadded]))
            except csv.Error:
                raise BadFile(f"Row {lines.row} {_explain(error)}.") from error
        if cells is None:
            return
        yield lines.row, cells


def _explain(error: csv.Error) -> str:
    if "field limit" in str(error):
        return (
            f"has a cell longer than the limit of {limits.CELL_CHARACTERS:,} characters, "
            "or a quotation mark that is never closed"
        )
    return (
        "has a quotation mark that is not closed where its cell ends. Put the whole cell in "
        "quotation marks, and double those inside it"
    )


class _Lines:
    """Feeds the CSV reader, which on its own would take a row of any length."""

    def __init__(self, text: TextIO) -> None:
        self._text = text
        self._room = 0
        self.row = 0
        self.taken: list[str] = []

    def start_row(self) -> None:
        self.row += 1
        self._room = limits.ROW_SIZE
        self.taken.clear()

    def __iter__(self) -> Iterator[str]:
        while line := self._text.readline(self._room + 1):
            self._room -= len(line)
            if self._room < 0:
                size = limits.ROW_SIZE // limits.MB
                raise BadFile(f"Row {self.row} is longer than the limit of {size} MB.")
            self.taken.append(line)
            yield line
