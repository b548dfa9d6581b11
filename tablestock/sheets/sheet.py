"""The table in a file of any format: find its header, then read its rows by field."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple, TypeVar

from tablestock.sheets import limits
from tablestock.sheets.cells import Grid, Unreadable, tidy
from tablestock.sheets.delimited import delimited_grids
from tablestock.sheets.headers import Layout
from tablestock.sheets.json_records import json_grids
from tablestock.sheets.problems import BadCell, BadFile, BadRow, Problem, listed, quoted
from tablestock.sheets.source import Source
from tablestock.sheets.workbook import workbook_grids

T = TypeVar("T")


@dataclass(frozen=True)
class Hints:
    """What the user says about a file, to settle what the file leaves open."""

    columns: Mapping[str, str] = field(default_factory=dict)
    decimal: str | None = None
    sheet: str | None = None


class Row(NamedTuple):
    number: int
    cells: dict[str, str]  # by field
    surplus: str = ""  # a value beyond the last column


@dataclass
class Sheet:
    grid: Grid
    layout: Layout
    header_row: int
    headers: list[str]
    columns: dict[str, int]

    @property
    def used(self) -> dict[str, str]:
        return {field: self.headers[index] for field, index in self.columns.items()}

    @property
    def ignored(self) -> list[str]:
        used = set(self.columns.values())
        return [header for i, header in enumerate(self.headers) if header and i not in used]

    def describe(self) -> list[str]:
        """Say how the file was understood, so that a wrong guess cannot pass unseen."""
        place = f" in {quoted(self.grid.name)}" if self.grid.name else ""
        header = f", with its header in row {self.header_row}" if self.header_row > 1 else ""
        used = ", ".join(f"{field} from {quoted(name)}" for field, name in self.used.items())
        lines = [f"Read {self.layout.name}{place}{header}.", f"Columns used: {used}."]
        if self.ignored:
            lines.append(f"Columns ignored: {listed(self.ignored, limit=100)}.")
        return lines

    def rows(self) -> Iterator[Row]:
        width = len(self.headers)
        named_width = max(index for index, header in enumerate(self.headers) if header) + 1
        for number, cells in self.grid.rows():
            if number - self.header_row > limits.ROWS:
                raise BadFile(f"The file has over {limits.ROWS:,} rows, the limit. Split it.")
            if number <= self.header_row or not any(map(tidy, cells)):
                continue
            surplus = ""
            if self.grid.separated and len(cells) > width:
                surplus = next(filter(None, map(tidy, cells[named_width:])), "")
            cells += [""] * (width - len(cells))
            yield Row(number, {name: tidy(cells[i]) for name, i in self.columns.items()}, surplus)

    def read(self, row: Row, field: str, convert: Callable[[str], T]) -> T:
        """Convert one cell, or raise `BadRow` with its row, column and value."""
        if row.surplus:
            reason = (
                f"{quoted(row.surplus)} lies beyond the last column. A value that contains the "
                "separator needs quotation marks"
            )
            raise BadRow(Problem(row.number, reason))
        cell = row.cells.get(field, "")
        if isinstance(cell, Unreadable):
            raise BadRow(Problem(row.number, f"holds {cell}", self.used[field]))
        try:
            return convert(cell)
        except BadCell as error:
            raise BadRow(self.problem(row, field, str(error))) from None

    def problem(self, row: Row, field: str, reason: str) -> Problem:
        header = self.headers[self.columns[field]] if field in self.columns else field
        return Problem(row.number, reason, header, row.cells.get(field, "")[:100])


class _Header(NamedTuple):
    fit: tuple[bool, int, int]  # all that is required; fields known; columns
    grid: Grid
    layout: Layout
    row: int
    cells: list[str]


def find_sheet(source: Source, layouts: Sequence[Layout], hints: Hints) -> Sheet:
    """Find the header. The first layout that fits is used, so put the most general one last."""
    found: list[_Header] = []
    failures: list[BadFile] = []
    for grid in _grids(source, hints):
        headers: list[_Header] = []
        try:
            for number, cells in islice(grid.rows(), limits.ROWS_ABOVE_HEADER + 1):
                if header := _as_header(grid, number, cells, layouts, hints):
                    headers = [max([*headers, header], key=lambda each: each.fit[:2])]
                if number == 0:  # JSON's keys
                    break
        except BadFile as failure:  # a wrong separator is expected to fail
            failures.append(failure)
        found += headers
    best = max(found, key=lambda header: header.fit, default=None)
    if failures and (best is None or not best.fit[1]):
        raise failures[0]
    if best is None:
        raise BadFile("The file is empty.")
    rivals = [header.grid.name for header in found if header.fit[0] and header.grid.name]
    if len(rivals) > 1:
        raise BadFile(f"The file has several lists: {listed(rivals)}. Choose one with --sheet.")
    columns = best.layout.columns(best.cells, hints.columns)
    return Sheet(best.grid, best.layout, best.row, best.cells, columns)


def _grids(source: Source, hints: Hints) -> list[Grid]:
    if source.is_zip:
        grids = workbook_grids(source)
    else:
        grids = json_grids(source) if source.is_json else delimited_grids(source)
    if not hints.sheet:
        return grids
    if chosen := [grid for grid in grids if grid.name.casefold() == hints.sheet.casefold()]:
        return chosen
    names = listed(grid.name for grid in grids if grid.name) or "no named sheets"
    raise BadFile(f"--sheet names {quoted(hints.sheet)}, but the file has {names}.")


def _as_header(
    grid: Grid, number: int, cells: list[str], layouts: Sequence[Layout], hints: Hints
) -> _Header | None:
    if len(cells) > limits.COLUMNS:
        raise BadFile(f"Row {number} has over {limits.COLUMNS:,} columns, the limit.")
    cells = [tidy(cell) for cell in cells]
    if not any(cells):
        return None
    for layout in layouts:
        fields = layout.candidates(cells, hints.columns)
        if complete := all(field in fields for field in layout.required) and layout.signed(cells):
            break
    return _Header((complete, len(fields), len(cells)), grid, layout, number, cells)
