"""Checks a whole product list, before anything is written."""

from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from functools import partial
from typing import Any, Literal, NamedTuple, cast

from catalog.models import MAX_STOCK, picture_host, products
from catalog.shop import shop_settings
from imports.products import texts
from imports.products.figures import Figures, settle_other_columns
from imports.products.headers import Platform
from imports.products.variants import Families, families_of
from tablestock.sheets import BadFile, Codes, Row, Sheet, Spool, batches

# What to do with the stock of existing products: nothing, set what is available, or count.
StockMode = Literal["", "available", "count"]
_ATTRIBUTES = ("name", "description", "price", "category", "group", "variant", "sku", "picture_url")


class Entry(NamedTuple):
    """One product as the list gives it. What is empty or `None` was not given."""

    row: int
    id: str
    name: str = ""
    description: str = ""
    price: Decimal | None = None
    stock: int | None = None
    archived: bool = False
    category: str = ""
    group: str = ""
    variant: str = ""
    sku: str = ""
    picture_url: str = ""
    # From a preview: the stock that it showed, and the units that had gone by then.
    seen: tuple[int, int] | None = None

    @property
    def values(self) -> dict[str, Any]:
        """What it gives of the attributes that an import may change."""
        values = {name: getattr(self, name) for name in _ATTRIBUTES}
        return {name: value for name, value in values.items() if value not in ("", None)}


class ProductList:
    """The usable rows of a sheet. What is wrong with the others is in its findings."""

    def __init__(
        self,
        sheet: Sheet,
        mode: StockMode = "",
        track: Callable[[Iterable[Any], str], Iterable[Any]] = lambda rows, label: rows,
    ) -> None:
        self._sheet, self._platform = sheet, cast(Platform, sheet.layout)
        settle_other_columns(sheet, self._platform)
        self._figures = Figures(sheet, self._platform, counting=mode == "count")
        if mode and not self._figures.has_stock:
            raise BadFile("There is no stock column to set the stock from.", ask="stock")
        self.mode: StockMode = "count" if mode and self._figures.headed_on_hand else mode
        self._ids, self._entries = Codes(), Spool[Entry]()
        self._rows: dict[tuple[str, str], int] = {}  # by ID and location
        self._totals: dict[str, int | None] = {}  # by ID, the stock at all locations
        self._hosts: set[str] = set()
        families = self._see(track(sheet.rows(), "Reading"))
        entries = (self._entry(*pair) for pair in track(families, "Checking"))
        for batch in batches(filter(None, entries), 100):
            self._keep_those_named(batch)
        if not self._rows and not sheet.findings.bad_rows:
            raise BadFile("The file has a header, but no products under it.")
        self.skipped = len(sheet.findings.bad_rows) + families.passed_over

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[Entry]:
        for entry in self._entries:
            units = self._totals.get(entry.id, entry.stock)
            yield entry._replace(stock=units and min(units, MAX_STOCK))

    @property
    def hosts_to_allow(self) -> list[str]:
        return sorted(self._hosts.difference(shop_settings().picture_hosts)) if self._hosts else []

    def _see(self, rows: Iterable[Row]) -> Families:
        """What a cell means can depend on the rest of its column."""
        families, column = families_of(self._sheet, self._platform), self._sheet.columns["id"]
        for row in rows:
            row.cells["typed"] = row.typed[column]
            if families.admits(row):
                self._figures.see(row)
                self._ids.see(row.cells["id"], row.cells["typed"])
                families.add(row._replace(typed=()))
        self._figures.settle()
        self._ids.keep_existing(products.get_many)
        return families

    def _entry(self, row: Row, parent: Row | None) -> Entry | None:
        sheet, findings, cells = self._sheet, self._sheet.findings, row.cells
        id = self._id(row)
        said: dict[str, Any] = texts.texts(sheet, self._platform, row)
        price, units = self._figures.price(row), self._figures.stock(row)
        archived = texts.is_archived(sheet, self._platform, row, parent)
        if row.number in findings.bad_rows:
            # It goes on only to be told that it lacks a name too.
            return Entry(row.number, id) if id and not cells.get("name") else None
        if "location" in cells:
            known, before = id in self._totals, self._totals.get(id)
            self._totals[id] = before if units is None else (before or 0) + units
            if known:
                return None
        elif units is None and self._figures.has_stock:
            note = "With blank stock, a new product has none and an existing one keeps its own"
            findings.warn(note, row.number)
        if price is None and "price" in cells:
            findings.warn("With no price, a new product is not yet on sale", row.number)
        if url := said.get("picture_url"):
            self._hosts.add(picture_host(url))
        return Entry(row.number, id, price=price, stock=units, archived=archived, **said)

    def _id(self, row: Row) -> str:
        """Each may stand once, or once for each location."""
        sheet = self._sheet
        id = sheet.read(row, "id", partial(self._ids.read, typed=row.cells["typed"])) or ""
        first = self._rows.setdefault((id, row.cells.get("location", "")), row.number)
        if id and first != row.number:
            reason = f"“{id}” is also the ID in row {first}"
            sheet.findings.error(row.number, reason, sheet.used["id"])
        return id

    def _keep_those_named(self, batch: list[Entry]) -> None:
        """A list of new prices or counts needs no names, but a new product does."""
        known = products.get_many(entry.id for entry in batch if not entry.name)
        for entry in batch:
            if not entry.name and entry.id not in known:
                header = self._sheet.used.get("name", "")
                lack = "the cell is empty" if header else "there is no name column"
                reason = f"{lack}, but “{entry.id}” is new and needs a name"
                self._sheet.findings.error(entry.row, reason, header)
            if entry.row not in self._sheet.findings.bad_rows:
                self._entries.append(entry)
