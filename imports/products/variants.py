"""Finds each row's parent, and turns the rows into one for each product."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator

from imports.products.headers import OPTIONS, STAND_INS, Cells, Platform
from tablestock.sheets import Row, Sheet, Spool, Unreadable

_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum:?", re.IGNORECASE)
_OF_TOTALS = "a line of totals"
_NO_PARENT = "A variant's parent is not in the file, so nothing was taken from it"


def families_of(sheet: Sheet, platform: Platform) -> "Families":
    by_handle = platform.reshape or "handle" in sheet.columns
    return (_ByHandle if by_handle else _ByReference)(sheet, platform)


class Families(ABC):
    """Is given every row first, since a parent can stand above or below its variants."""

    def __init__(self, sheet: Sheet, platform: Platform) -> None:
        self._sheet, self._platform = sheet, platform
        self._named = sheet.hints.columns
        self._rows = Spool[Row]()
        self._places: dict[str, int] = {}  # where the row is that each key leads to
        self._with_variants: set[str] = set()  # of those keys
        self.passed_over = 0

    def __len__(self) -> int:
        return len(self._rows)

    @abstractmethod
    def add(self, row: Row) -> None: ...

    @abstractmethod
    def __iter__(self) -> Iterator[tuple[Row, Row | None]]:
        """Each product, filled in from its parent, and that parent."""

    def without_totals(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Where “Total” is in another column, the row would pass for the last product's variant."""
        for row in rows:
            nameless = not any(map(row.cells.get, ("id", "name", "sku")))
            if nameless and _TOTAL.fullmatch(str(next(filter(None, row.typed), "")).strip()):
                self._pass_over(row, _OF_TOTALS)
            else:
                yield row

    def admits(self, row: Row) -> bool:
        """Whether the row can be a product or a parent. Its stand-in columns are filled in."""
        cells = row.cells
        for field, other in STAND_INS.items():
            if cells.get(other) and not cells.get(field) and field not in self._named:
                cells[field] = cells[other]
        if why := _why_no_product(cells):
            self._pass_over(row, why)
        return not why

    def _has_parents_type(self, cells: Cells) -> bool:
        pattern = self._platform.parents
        return bool(pattern and re.search(pattern, cells.get("type", ""), re.IGNORECASE))

    def _pass_over(self, row: Row, why: str = "a parent, whose variants are the products") -> None:
        self.passed_over += 1
        self._sheet.findings.warn(f"Passed over as {why}", row.number)


class _ByHandle(Families):
    """As in Shopify: a product's rows share a handle, and the first has what is common."""

    def __init__(self, sheet: Sheet, platform: Platform) -> None:
        super().__init__(sheet, platform)
        self._photos: dict[str, str] = {}
        self._skus = Counter[str]()

    def add(self, row: Row) -> None:
        cells, handle = row.cells, row.cells["handle"]
        if cells.get("photo") and "picture" not in self._named:
            self._photos.setdefault(handle, cells["photo"])
        if handle in self._places:
            if not _sells(cells):
                return  # it is one more picture
            self._with_variants.add(handle)
        self._places.setdefault(handle, len(self._rows))
        self._skus[cells.get("sku", "")] += 1
        self._rows.append(row)

    def __iter__(self) -> Iterator[tuple[Row, Row | None]]:
        for row in self._rows:
            cells, handle = row.cells, row.cells["handle"]
            has_variants = handle in self._with_variants
            if not handle:
                yield row, None
            elif has_variants and self._has_parents_type(cells):
                self._pass_over(row)
            elif _sells(cells) or (cells.get("name") and not has_variants):
                first = self._rows[self._places[handle]]
                self._fill_in(cells, first.cells)
                yield row, first

    def _fill_in(self, cells: Cells, first: Cells) -> None:
        handle, has_own_name = cells["handle"], cells.get("name")
        # A parent with no row for any of its choices lists them all, and is one product.
        options = [] if self._has_parents_type(cells) else _options(cells, self._platform)
        if options == [self._platform.sole_variant] and handle not in self._with_variants:
            options = []
        _inherit(cells, first, "name", "description", "price", "category")
        # Not the first row's picture, which is that of another variant.
        cells["picture"] = cells.get("picture") or self._photos.get(handle, "")
        if "id" not in self._named and (cells["id"] in ("", handle) or self._skus[cells["id"]] > 1):
            made = _readable("/".join([handle, *options]), handle, *options)
            cells["id"] = cells["typed"] = cells.get("post_id") or made
        if options:
            _join_group(cells, handle, options, rename=not (has_own_name and "name" in self._named))


class _ByReference(Families):
    """All others: a variant names its parent, or a parent lists its variants."""

    def __init__(self, sheet: Sheet, platform: Platform) -> None:
        super().__init__(sheet, platform)
        self._linked = "parent" in sheet.columns or "variants" in sheet.columns
        self._listed: dict[str, tuple[str, list[str]]] = {}  # by variant: its parent, its options

    def add(self, row: Row) -> None:
        cells = row.cells
        for key in self._keys(cells):
            self._places.setdefault(key, len(self._rows))
        # Magento writes sku=TEE-S,size=S|sku=TEE-M,size=M.
        for variant in filter(None, cells.pop("variants", "").split("|")):
            sku, *options = (pair.partition("=")[2] for pair in variant.split(","))
            self._listed[sku] = _key(cells["id"]), options
            self._with_variants.add(_key(cells["id"]))
        if reference := _reference(cells):
            self._with_variants.add(reference)
        self._rows.append(row)

    def __iter__(self) -> Iterator[tuple[Row, Row | None]]:
        for row in self._rows:
            cells = row.cells
            key, options = self._listed.get(cells["id"], (_reference(cells), []))
            if self._is_parent(cells):
                self._pass_over(row)
            elif key in self._places:
                parent = self._rows[self._places[key]]
                self._fill_in(cells, parent.cells, options or _options(cells, self._platform))
                yield row, parent
            else:
                if key:
                    self._sheet.findings.warn(_NO_PARENT, row.number)
                if _key(cells["id"]) in self._with_variants:  # it is sold beside them
                    cells["group"] = cells.get("group") or cells["id"]
                yield row, None

    def _keys(self, cells: Cells) -> list[str]:
        """All the ways in which a variant may name this row."""
        keys = [cells["id"], cells.get("sku", ""), f"id:{cells.get('post_id', cells['id'])}"]
        return [_key(key) for key in keys if key] if self._linked else []

    def _is_parent(self, cells: Cells) -> bool:
        has_variants = not self._with_variants.isdisjoint(self._keys(cells))
        if not self._platform.parents:
            return has_variants and not cells.get("stock")
        return self._has_parents_type(cells) and (has_variants or cells.get("price") == "")

    def _fill_in(self, cells: Cells, parent: Cells, options: list[str]) -> None:
        title, own_name = parent.get("name", ""), cells.get("name", "")
        _inherit(cells, parent, "name", "description", "price", "category", "picture")
        if title and own_name.startswith(title) and own_name != title:
            options = [own_name.removeprefix(title).strip(" -–—,:()/")]
        _join_group(cells, parent["id"], options, rename=not own_name)


def _inherit(cells: Cells, parent: Cells, *fields: str) -> None:
    """Never the stock, which each variant would then sell again."""
    for field in fields:
        if parent.get(field) and not cells.get(field):
            cells[field] = parent[field]


def _join_group(cells: Cells, group: str, options: list[str], *, rename: bool) -> None:
    if rename and options and (name := cells.get("name")):
        cells["name"] = _readable(f"{name} ({', '.join(options)})", name)
    cells["group"] = cells.get("group") or group
    cells["variant"] = cells.get("variant") or " / ".join(options)


def _why_no_product(cells: Cells) -> str:
    if "pk" in cells and not re.match(r"PRODUCT#.*\nMETADATA#", f"{cells['pk']}\n{cells['sk']}"):
        return "not a product"
    if cells.get("store_view") and not cells.get("stock"):
        return "the texts of another store view"
    return _OF_TOTALS if _TOTAL.fullmatch(cells["id"] + cells.get("name", "")) else ""


def _sells(cells: Cells) -> bool:
    return any(cells.get(field) for field in (*OPTIONS, "price", "stock", "sku"))


def _options(cells: Cells, platform: Platform) -> list[str]:
    values = [cells[field] for field in OPTIONS if cells.get(field)]
    if platform.swatch:
        values = [_readable(re.sub(platform.swatch, "", value), value) for value in values]
    values = [value for value in values if value != "Default Title"]
    return values or ([cells["variant"]] if cells.get("variant") else [])


def _reference(cells: Cells) -> str:
    parent = re.sub(r"^id:\s+", "id:", cells.get("parent", ""))
    return "" if _key(parent) == _key(cells["id"]) else _key(parent)


def _key(code: str) -> str:
    """A column of numbers with gaps, as that of parents is, often comes back as 20.0."""
    return code.removesuffix(".0")


def _readable(text: str, *parts: str) -> str:
    """The text, unless a cell that went into it could not be read: that is then the error."""
    return next((part for part in parts if isinstance(part, Unreadable)), text)
