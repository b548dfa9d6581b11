"""Finds each row's parent, and turns the rows into one for each product."""

import re
from collections.abc import Iterator

from catalog.importing.plain import OPTIONS, STAND_INS, Platform
from tablestock.sheets import Row, Sheet, Spool, Unreadable

# Never the stock, which each variant would then sell again.
_INHERITED = ("name", "description", "price", "category", "picture")
_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum:?", re.IGNORECASE)


class Families:
    """Is given every row first, since a parent can stand above or below its variants."""

    def __init__(self, sheet: Sheet, platform: Platform) -> None:
        self._sheet, self._platform = sheet, platform
        self._rows = Spool[Row]()
        self._by_handle = "handle" in sheet.columns
        self._linked = bool({"parent", "variants"} & sheet.columns.keys())
        self._first: dict[str, int] = {}  # by handle or ID, the place of its first row
        self._wanted: set[str] = set()  # those of them that have variants
        self._parents: dict[str, tuple[str, str]] = {}  # by variant: its parent, and its label
        self._photos: dict[str, str] = {}
        self.passed_over = 0

    def __len__(self) -> int:
        return len(self._rows)

    def admits(self, row: Row) -> bool:
        """Whether the row can be a product or a parent. Its stand-in columns are filled in."""
        cells = row.cells
        for field, other in STAND_INS.items():
            if cells.get(other) and not cells.get(field) and field not in self._sheet.hints.columns:
                cells[field] = cells[other]
        if why := _no_product(cells):
            self._pass_over(row, why)
        return not why

    def add(self, row: Row) -> None:
        cells = row.cells
        if self._by_handle and cells.get("photo") and "picture" not in self._sheet.hints.columns:
            self._photos.setdefault(cells["handle"], cells["photo"])
        for key in self._keys(cells):
            self._first.setdefault(key, len(self._rows))
        for listed in filter(None, cells.pop("variants", "").split("|")):
            sku, *values = (pair.partition("=")[2] for pair in listed.split(","))
            self._parents[sku] = cells["id"], " / ".join(values)
            self._wanted.add(cells["id"])
        self._rows.append(row)
        if self._by_handle and self._first[cells["handle"]] < len(self) - 1 and _sells(cells):
            self._wanted.add(cells["handle"])
        elif cells.get("parent"):
            self._wanted.add(_reference(cells))

    def __iter__(self) -> Iterator[tuple[Row, Row | None]]:
        """Each product, filled in from its parent, and that parent."""
        for row in self._rows:
            cells = row.cells
            if self._is_parent(cells):
                self._pass_over(row, "a parent, whose variants are the products")
            elif self._by_handle:
                if _sells(cells):  # else it is one more picture
                    yield row, self._inherit(row, cells["handle"], _options(cells))
            else:
                key, label = self._parents.get(cells["id"], (_reference(cells), ""))
                yield row, self._inherit(row, key, [label] if label else _options(cells))

    def _keys(self, cells: dict[str, str]) -> list[str]:
        if self._by_handle:
            return [cells["handle"]]
        keys = [cells["id"], cells.get("sku", ""), f"id:{cells.get('post_id', cells['id'])}"]
        return list(filter(None, keys)) if self._linked else []

    def _is_parent(self, cells: dict[str, str]) -> bool:
        has_variants = not self._wanted.isdisjoint(self._keys(cells))
        if pattern := self._platform.parents:
            fits = re.search(pattern, cells.get("type", ""), re.IGNORECASE)
            return bool(fits) and (has_variants or ("price" in cells and not cells["price"]))
        return has_variants and not self._by_handle and not cells.get("stock")

    def _inherit(self, row: Row, key: str, options: list[str]) -> Row | None:
        cells, named = row.cells, self._sheet.hints.columns
        if not key or key not in self._first:
            if cells["id"] in self._wanted:
                cells["group"] = cells.get("group") or cells["id"]
            return None
        parent = self._rows[self._first[key]]
        title, own_name = parent.cells.get("name", ""), cells.get("name", "")
        for field in _INHERITED:
            if not cells.get(field) and parent.cells.get(field):
                cells[field] = parent.cells[field]
        if self._by_handle:
            if self._platform.parents and row.number == parent.number:
                options = []  # it lists all its choices, but has no row for any
            cells["picture"] = cells.get("picture") or self._photos.get(key, "")
            if "id" not in named and cells["id"] in ("", key):
                cells["id"] = _joined("/".join([key, *options]), key, *options)
                cells.pop("typed", None)
            if not options:
                return parent
        elif title and own_name.startswith(title) and own_name != title:
            options = [own_name.removeprefix(title).strip(" -–—,:()/")]
        as_it_is = own_name and ("name" in named or not self._by_handle)
        if options and (name := cells.get("name")) and not as_it_is:
            cells["name"] = _joined(f"{name} ({', '.join(options)})", name)
        cells["group"] = cells.get("group") or (key if self._by_handle else parent.cells["id"])
        cells["variant"] = cells.get("variant") or " / ".join(options)
        return parent

    def _pass_over(self, row: Row, why: str) -> None:
        self.passed_over += 1
        self._sheet.findings.warn(f"Passed over as {why}", row.number)


def _no_product(cells: dict[str, str]) -> str:
    if "pk" in cells and not re.match(r"PRODUCT#.*\nMETADATA#", f"{cells['pk']}\n{cells['sk']}"):
        return "not a product"
    if cells.get("store_view") and not cells.get("stock"):
        return "the texts of another store view"
    return "a line of totals" if _TOTAL.fullmatch(cells["id"] + cells.get("name", "")) else ""


def _sells(cells: dict[str, str]) -> bool:
    return any(cells.get(field) for field in (*OPTIONS, "price", "stock", "sku"))


def _options(cells: dict[str, str]) -> list[str]:
    return [
        cells[option] for option in OPTIONS if cells.get(option, "") not in ("", "Default Title")
    ]


def _reference(cells: dict[str, str]) -> str:
    parent = re.sub(r"^id:\s+", "id:", cells.get("parent", ""))
    return "" if parent == cells["id"] else parent


def _joined(text: str, *parts: str) -> str:
    """The text, unless a cell that went into it could not be read: that is then the error."""
    return next((part for part in parts if isinstance(part, Unreadable)), text)
