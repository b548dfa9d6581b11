"""The products that a list gives. All of it is checked before anything is written."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any, Literal, NamedTuple, cast

from catalog.models import MAX_STOCK, Product, picture_host, products
from catalog.models.product import plain_label
from catalog.shop import shop_settings
from imports.products.figures import Figures
from imports.products.flags import Flags
from imports.products.headers import Platform
from imports.products.texts import texts_of
from imports.products.variants import Families, families_of
from imports.queries import Catalogue, variants_of
from tablestock import Invalid
from tablestock.sheets import BadFile, Codes, Row, Sheet, Spool, batches

# What to do with the stock of existing products: nothing, set what is available, or count.
StockMode = Literal["", "available", "count"]


class Entry(NamedTuple):
    """One product as the list gives it. What is missing or `None` was not given."""

    row: int
    id: str
    # By attribute, of those that an import may change.
    values: dict[str, Any]
    stock: int | None = None
    archived: bool = False
    counted: bool | None = None
    # From a preview: whether it showed the product as new, or else the values that it replaces.
    new: bool | None = None
    was: Mapping[str, str] = {}
    # The stock that it showed, and the units that had gone by then.
    seen: tuple[int, int] | None = None

    @property
    def name(self) -> str:
        return str(self.values.get("name", ""))

    @property
    def is_keyed_by_sku(self) -> bool:
        return self.values.get("sku") == self.id


class ProductList:
    """The usable rows of a sheet. What is wrong with the others is in its findings."""

    def __init__(
        self,
        sheet: Sheet,
        mode: StockMode = "",
        track: Callable[[Iterable[Any], str], Iterable[Any]] = lambda rows, label: rows,
        *,
        any_currency: bool = False,
    ) -> None:
        self._sheet, self._platform = sheet, cast(Platform, sheet.layout)
        # By itself, "Group" is more often a category, which must not become one card.
        alone = "variant" not in sheet.columns and "group" not in sheet.hints.columns
        if alone and sheet.used.get("group", "").lower() == "group":
            del sheet.columns["group"]
        self._flags = Flags(sheet, self._platform)
        self._figures = Figures(sheet, self._platform, counting=mode == "count")
        if mode and not self._figures.has_stock:
            raise BadFile("There is no stock column to set the stock from.", ask="stock")
        self.mode: StockMode = "count" if mode and self._figures.headed_on_hand else mode
        self._ids, self._entries = Codes(), Spool[Entry]()
        self._rows: dict[tuple[str, str], int] = {}  # by ID and location
        self._totals: dict[str, int | None] = {}  # by ID, the stock at all locations
        self._labels: dict[tuple[str, str], tuple[str, int]] = {}
        self._hosts: set[str] = set()
        self._catalogue = Catalogue()
        self._by_sku: dict[str, str] = {}  # the IDs of the products that are named by their SKU
        self._kept: dict[str, int] = {}  # by product, its row
        families = self._see(track(sheet.rows(), "Reading"))
        self._figures.settle(any_currency=any_currency)
        entries = (self._entry(*pair) for pair in track(families, "Checking"))
        for batch in batches(filter(None, entries), 100):
            self._keep(batch)
        self._twins = self._refuse_stored_labels()
        if not self._rows and not sheet.findings.bad_rows:
            raise BadFile("The file has a header, but no products under it.")
        self.skipped = len(sheet.findings.bad_rows) + families.passed_over

    def __len__(self) -> int:
        return len(self._entries) - len(self._twins)

    def __iter__(self) -> Iterator[Entry]:
        for entry in (it for it in self._entries if it.row not in self._twins):
            units = self._totals.get(entry.id, entry.stock)
            id = self._by_sku.get(entry.id, entry.id)
            yield entry._replace(id=id, stock=units and min(units, MAX_STOCK))

    @property
    def hosts_to_allow(self) -> list[str]:
        return sorted(self._hosts.difference(shop_settings().picture_hosts)) if self._hosts else []

    def _see(self, rows: Iterable[Row]) -> Families:
        """What a cell means can depend on the rest of its column."""
        families, column = families_of(self._sheet, self._platform), self._sheet.columns["id"]
        rows = families.without_totals(rows)
        rows = (row._replace(cells=row.cells | {"typed": row.typed[column]}) for row in rows)
        reshape = self._platform.reshape
        for row in reshape(self._sheet, rows) if reshape else rows:
            if families.admits(row):
                self._figures.see(row)
                self._ids.see(row.cells["id"], row.cells["typed"])
                families.add(row._replace(typed=()))
        self._ids.keep_existing(products.get_many)
        return families

    def _entry(self, row: Row, parent: Row | None) -> Entry | None:
        sheet, findings, cells = self._sheet, self._sheet.findings, row.cells
        id = self._id(row)
        said: dict[str, Any] = texts_of(sheet, self._platform, row)
        said |= self._figures.amounts(row)
        units, counted = self._figures.stock(row)
        archived = self._flags.is_archived(row, parent)
        if not archived:
            self._check_label(row, id, said)
        if row.number in findings.bad_rows:
            # It goes on only to be told that it lacks a name too.
            return Entry(row.number, id, {}) if id and not cells.get("name") else None
        if "location" in cells:
            known, before = id in self._totals, self._totals.get(id)
            self._totals[id] = before if units is None else (before or 0) + units
            if known:
                return None
        elif units is None and counted is not False and self._figures.has_stock:
            note = "With blank stock, a new product has none and an existing one keeps its own"
            findings.warn(note, row.number)
        if "price" not in said and "price" in cells:
            findings.warn("With no price, a new product is not yet on sale", row.number)
        if url := said.get("picture_url"):
            self._hosts.add(picture_host(url))
        return Entry(row.number, id, said, units, archived, counted)

    def _id(self, row: Row) -> str:
        """Each may stand once, or once for each location."""
        sheet = self._sheet
        id = sheet.read(row, "id", partial(self._ids.read, typed=row.cells["typed"])) or ""
        first = self._rows.setdefault((id, row.cells.get("location", "")), row.number)
        if id and first != row.number:
            reason = f"“{id}” is also the ID in row {first}"
            sheet.findings.error(row.number, reason, sheet.used["id"])
        return id

    def _check_label(self, row: Row, id: str, said: dict[str, Any]) -> None:
        """A buyer could not tell two variants with one label apart."""
        if (group := said.get("group")) and (label := said.get("variant")):
            other, number = self._labels.setdefault((group, plain_label(label)), (id, row.number))
            if other != id:
                reason = f"“{group}” also has a variant “{label}” in row {number}"
                self._sheet.findings.error(row.number, reason, self._sheet.used.get("variant", ""))

    def _refuse_stored_labels(self) -> set[int]:
        """Returns the rows that would take the label of a variant that keeps it."""
        findings = self._sheet.findings
        given = {
            key: (self._by_sku.get(id, id), row)
            for key, (id, row) in self._labels.items()
            if row not in findings.bad_rows
        }
        stored = variants_of({group for group, _ in given})
        has = {it.id: (it.group, plain_label(it.variant)) for it in stored}
        relabelled, rows = {id for id, _ in given.values()}, set()
        for other, key in has.items():
            if key in given and other not in relabelled and has.get(given[key][0]) != key:
                rows.add(row := given[key][1])
                reason = f"the shop’s product “{other}” already has this label in “{key[0]}”"
                findings.error(row, reason, self._sheet.used.get("variant", ""))
        return rows

    def _keep(self, batch: list[Entry]) -> None:
        known = products.get_many(e.id for e in batch if not e.name or e.is_keyed_by_sku)
        findings, used = self._sheet.findings, self._sheet.used
        for entry in batch:
            try:
                id = self._product_of(entry, known.get(entry.id))
            except Invalid as error:
                findings.error(entry.row, str(error), used["id"])
                continue
            # A list of new prices or counts needs no names, but a new product does.
            if not (entry.name or id):
                lack = "the cell is empty" if "name" in used else "there is no name column"
                reason = f"{lack}, but “{entry.id}” is new and needs a name"
                findings.error(entry.row, reason, used.get("name", ""))
            if entry.row not in findings.bad_rows:
                self._entries.append(entry)

    def _product_of(self, entry: Entry, with_its_id: Product | None) -> str | None:
        """The ID of the stored product that a row with no name, or keyed by SKU, stands for."""
        id = with_its_id.id if with_its_id else None
        keyed_by_sku = entry.is_keyed_by_sku and not (with_its_id and with_its_id.sku == entry.id)
        if keyed_by_sku or not (id or entry.name):
            id = self._catalogue.with_sku(entry.id, entry.name) or id
        if id and id != entry.id:
            self._by_sku[entry.id] = id
        first = self._kept.setdefault(id or entry.id, entry.row)
        if first != entry.row and entry.row not in self._sheet.findings.bad_rows:
            raise Invalid(f"“{entry.id}” is the product “{id or entry.id}”, as in row {first}")
        return id
