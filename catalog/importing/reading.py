"""Checks a whole product list, before anything is written."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from catalog.importing.dialects import LAYOUTS, PassedOver, product_rows
from catalog.models import MAX_PRICE, MAX_STOCK, Product, products
from tablestock.sheets.codes import CodeColumn
from tablestock.sheets.numbers import NumberColumn, settle
from tablestock.sheets.problems import BadCell, BadFile, BadRow, Problem, Problems, Warnings
from tablestock.sheets.progress import Track, untracked
from tablestock.sheets.sheet import Hints, Row, Sheet, find_sheet
from tablestock.sheets.source import Source
from tablestock.sheets.spool import Spool, batches

_NO = frozenset({"", "0", "no", "n", "false"})
# WooCommerce has 0 for a private product and -1 for a draft.
_UNPUBLISHED = frozenset({"false", "0", "-1"})
_CENT = Decimal("0.01")


class Entry(NamedTuple):
    """One product as the list gives it. What is empty or `None` was not given."""

    row: int
    id: str
    name: str
    description: str
    price: Decimal | None
    stock: int | None
    archived: bool


@dataclass
class ProductList:
    entries: Spool[Entry]
    # How the file was understood.
    reading: list[str]
    columns: dict[str, str]
    ignored: list[str]
    problems: Problems = field(default_factory=Problems)
    warnings: Warnings = field(default_factory=Warnings)
    passed_over: int = 0

    @property
    def skipped(self) -> int:
        return self.problems.count + self.passed_over


@contextmanager
def read_list(
    source: Source,
    hints: Hints,
    *,
    set_stock: bool = False,
    most_rows: int | None = None,
    track: Track = untracked,
) -> Iterator[ProductList]:
    sheet = find_sheet(source, LAYOUTS, hints)
    if set_stock and "stock" not in sheet.columns:
        raise BadFile("--set-stock needs a stock column. Name one with --column stock=HEADER.")
    with Spool[Entry]() as entries:
        found = ProductList(entries, sheet.describe(), sheet.used, sheet.ignored)
        checker = _Checker(sheet, found)
        with Spool[Row]() as rows:
            for count, row in enumerate(track(product_rows(sheet), "Reading"), 1):
                if most_rows and count > most_rows:
                    raise BadFile(f"The list has over {most_rows:,} rows, the limit here.")
                if isinstance(row, PassedOver):
                    found.passed_over += 1
                    found.warnings.add(row.why, row.number)
                else:
                    checker.see(row)
                    rows.append(row)
            if not rows:
                raise BadFile("The file has a header, but no products under it.")
            for note in source.notes:
                found.warnings.add(note)
            checker.settle(hints.decimal)
            for batch in batches(checker.entries(track(rows, "Checking")), 100):
                _keep_those_named(batch, found)
        yield found


def _keep_those_named(batch: list[Entry], found: ProductList) -> None:
    """A list of new prices or counts needs no names, but a new product does."""
    known = products.get_many(entry.id for entry in batch if not entry.name)
    for entry in batch:
        if entry.name or entry.id in known:
            found.entries.append(entry)
        elif header := found.columns.get("name"):
            found.problems.add(
                Problem(entry.row, "is empty, but a new product needs a name", header)
            )
        else:
            reason = "a new product needs a name. Say where it is with --column name=HEADER"
            found.problems.add(Problem(entry.row, reason))


class _Checker:
    """Sees every row first, since what a cell means can depend on the rest of its column."""

    def __init__(self, sheet: Sheet, found: ProductList) -> None:
        self._sheet, self._found = sheet, found
        self._ids = CodeColumn()
        self._prices = NumberColumn(found.columns.get("price", ""), money=True)
        self._stocks = NumberColumn(found.columns.get("stock", ""))
        self._first_rows: dict[str, int] = {}

    def see(self, row: Row) -> None:
        self._ids.see(row.cells["id"])
        if not row.surplus:
            self._prices.see(row.number, row.cells.get("price", ""))
            self._stocks.see(row.number, row.cells.get("stock", ""))

    def settle(self, decimal: str | None) -> None:
        for warning in settle([self._prices, self._stocks], decimal):
            self._found.warnings.add(warning)
        for name, outcome in (("price", "are not yet on sale"), ("stock", "have none in stock")):
            if name not in self._found.columns:
                self._found.warnings.add(
                    f"There is no {name} column, so new products {outcome}. "
                    f"If there is one, name it with --column {name}=HEADER"
                )

    def entries(self, rows: Iterable[Row]) -> Iterator[Entry]:
        for row in rows:
            try:
                yield self._entry(row)
            except BadRow as error:
                self._found.problems.add(error.problem)

    def _entry(self, row: Row) -> Entry:
        read, warn = self._sheet.read, self._found.warnings.add
        id = read(row, "id", self._ids.read)
        if (first := self._first_rows.setdefault(id, row.number)) != row.number:
            raise BadRow(self._sheet.problem(row, "id", f"is also the ID in row {first}"))
        name = read(row, "name", _name)
        description = read(row, "description", _description)
        price = read(row, "price", self._price)
        stock = read(row, "stock", self._stock)
        archived = read(row, "archived", str.casefold) not in _NO
        if row.cells.get("published", "").casefold() in _UNPUBLISHED:
            warn("As it is not published, a new product is archived until restored", row.number)
            archived = True
        if price is None and "price" in row.cells:
            warn("With no price, a new product is not yet on sale", row.number)
        if "stock" in row.cells and (stock is None or stock < 0):
            warn(f"{'Blank' if stock is None else 'Negative'} stock was read as 0", row.number)
            stock = 0
        return Entry(row.number, id, name, description, price, stock, archived)

    def _price(self, cell: str) -> Decimal | None:
        if not cell:
            return None
        price = self._prices.read(cell)
        if not 0 <= price <= MAX_PRICE:
            raise BadCell(f"is not a price from 0 to {MAX_PRICE:,}")
        if price != price.quantize(_CENT):
            raise BadCell("has more than two decimals")
        return abs(price).quantize(_CENT)

    def _stock(self, cell: str) -> int | None:
        if not cell:
            return None
        if (stock := self._stocks.read_whole(cell)) > MAX_STOCK:
            raise BadCell(f"is more than the limit of {MAX_STOCK:,}")
        return stock


def _name(cell: str) -> str:
    return _text(cell, Product.name.max_length)


def _description(cell: str) -> str:
    return _text(cell, Product.description.max_length)


def _text(cell: str, most: int) -> str:
    if len(cell) > most:
        raise BadCell(f"has {len(cell):,} characters, and the limit is {most:,}")
    if re.search("[\ud800-\udfff]", cell):
        raise BadCell("is not valid Unicode")
    return str(cell)
