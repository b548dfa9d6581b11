"""The table in a file of any format: find its header, then read its rows by field."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import islice
from typing import BinaryIO, NamedTuple, TypeVar

from tablestock.sheets import limits
from tablestock.sheets.cells import Unreadable, tidy
from tablestock.sheets.delimited import delimited_lines, separators
from tablestock.sheets.headers import Layout, labels
from tablestock.sheets.inputs import InputFile
from tablestock.sheets.json_records import JsonTable, record_lists
from tablestock.sheets.problems import BadFile, listed, quoted
from tablestock.sheets.workbook import worksheets
from tablestock.table.errors import Invalid

T = TypeVar("T")
_Grid = Callable[[], Iterable[tuple[int, list[str]]]]  # one view of a file, as numbered rows


class Hints(NamedTuple):
    """What the user says about a file, to settle what the file leaves open."""

    columns: Mapping[str, str] = {}
    decimal: str = ""
    sheet: str = ""
    encoding: str = ""


class Row(NamedTuple):
    number: int
    cells: dict[str, str]  # by field, tidied
    typed: Sequence[str] = ()  # by column, as the file has them


class _Header(NamedTuple):
    fit: tuple[bool, int, int]  # whether it has all that is required; its fields; its columns
    layout: Layout
    row: int
    cells: list[str]


class Sheet:
    """The list in a file. Its layout is the first that fits, so put the most general one last."""

    def __init__(
        self,
        file: BinaryIO | InputFile,
        layouts: Sequence[Layout],
        hints: Hints = Hints(),  # noqa: B008 - a tuple
        *,
        most_rows: int = limits.ROWS,
        most_bytes: int = 0,
    ) -> None:
        source = (
            file if isinstance(file, InputFile) else InputFile(file, hints.encoding, most_bytes)
        )
        self.hints, self.findings = hints, source.findings
        self._source, self._most_rows = source, most_rows
        header, self.name, self._grid = _find_list(source, layouts, hints, most_rows)
        _, self.layout, self.header_row, self.headers = header
        self.labels = labels(self.headers)

    @cached_property
    def columns(self) -> dict[str, int]:
        """Each field's column. Raises `BadFile` if one is missing or in doubt."""
        return self.layout.columns(self.headers, self.hints.columns)

    @property
    def used(self) -> dict[str, str]:
        return {field: self.labels[index] for field, index in self.columns.items()}

    @property
    def ignored(self) -> list[str]:
        used = set(self.columns.values())
        return [header for i, header in enumerate(self.headers) if header and i not in used]

    def rows(self) -> Iterator[Row]:
        self._check_length()
        columns, width = self.columns.items(), len(self.headers)
        named = max(index for index, header in enumerate(self.headers) if header) + 1
        separated = not (self._source.is_workbook or self._source.is_json)
        for number, cells in self._grid():
            if number <= self.header_row or not any(map(tidy, cells)):
                continue
            if separated and len(cells) < named:
                self.findings.warn("A row has too few cells, so some may have slipped", number)
            if separated and len(cells) > width and (rest := "".join(map(tidy, cells[named:]))):
                advice = "A value that contains the separator needs quotation marks"
                self.findings.error(number, f"{quoted(rest)} lies beyond the last column. {advice}")
                continue
            cells += [""] * (width - len(cells))
            yield Row(number, {field: tidy(cells[index]) for field, index in columns}, cells)

    def _check_length(self) -> None:
        """Done first, since looking into a million rows takes far longer than counting them."""
        count = 0
        for number, cells in self._grid():
            count += number > self.header_row and any(cells)
            limits.check_rows(count, self._most_rows)
            limits.check_rows(number - self.header_row)  # empty ones take time too

    def read(self, row: Row, field: str, convert: Callable[[str], T]) -> T | None:
        """Convert one cell. `Invalid` goes into the findings, with the row, column and value."""
        cell = row.cells.get(field, "")
        try:
            if isinstance(cell, Unreadable):
                cell, what = "", cell
                raise Invalid(f"holds {what}")
            return convert(cell)
        except Invalid as error:
            value = quoted(cell) if cell else "the cell"
            self.findings.error(row.number, f"{value} {error}", self.used.get(field, field))
            return None


def _find_list(
    source: InputFile, layouts: Sequence[Layout], hints: Hints, most_rows: int
) -> tuple[_Header, str, _Grid]:
    """The best header of any view of the file, with that view's name and rows."""
    found, failures = list[tuple[_Header, str, _Grid]](), []
    for name, grid in _grids(source, hints.sheet, most_rows):
        headers: list[_Header] = []
        try:
            for row, cells in islice(grid(), 1 if source.is_json else limits.ROWS_ABOVE_HEADER + 1):
                headers += _headers(row, cells, layouts, hints)
        except BadFile as failure:  # a wrong separator is expected to fail
            failures.append(failure)
        if headers:
            found.append((max(headers, key=_likelihood), name, grid))
    if not found or (failures and not any(header.fit[1] for header, *_ in found)):
        raise failures[0] if failures else BadFile("The file is empty.")
    if len(rivals := [name for header, name, _ in found if header.fit[0] and name]) > 1:
        raise BadFile(f"The file has several lists: {listed(rivals)}.", ask="sheet")
    return max(found, key=lambda each: each[0].fit)


def _likelihood(header: _Header) -> tuple[bool, int]:
    """Headers in another language fit no field, while a cell such as "visible" below them does."""
    complete, fields, _ = header.fit
    return complete, fields if complete else sum(any(map(str.isalpha, c)) for c in header.cells)


def _grids(source: InputFile, wanted: str, most_rows: int) -> list[tuple[str, _Grid]]:
    grids: list[tuple[str, _Grid]]
    if source.is_workbook:
        grids = [(name, rows.__iter__) for name, rows in worksheets(source, most_rows).items()]
    elif source.is_json:
        limits.check_unparsed(source.binary(), b"}{")
        lists = record_lists(source).items()
        grids = [(name, JsonTable(source, places, most_rows).rows) for name, places in lists]
    else:
        grids = [("", partial(delimited_lines, source, mark)) for mark in separators(source)]
    chosen = [grid for grid in grids if wanted.casefold() in ("", grid[0].casefold())]
    if chosen or not wanted:
        return chosen
    names = listed(name for name, _ in grids if name) or "no named sheets"
    raise BadFile(f"There is no sheet {quoted(wanted)}: the file has {names}.")


def _headers(row: int, cells: list[str], layouts: Sequence[Layout], hints: Hints) -> list[_Header]:
    if len(cells) > limits.COLUMNS:
        raise BadFile(f"Row {row} has over {limits.COLUMNS:,} columns, the limit.")
    cells, tried = [tidy(cell)[:200] for cell in cells], []
    for layout in (each for each in layouts if any(cells) and each.signed(cells)):
        fields = layout.candidates(cells, hints.columns)
        complete = all(field in fields for field in layout.required)
        tried = [_Header((complete, len(fields), len(cells)), layout, row, cells)]
        if complete:
            break
    return tried
