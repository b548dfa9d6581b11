"""What a list's row would do to the product that is stored."""

from decimal import Decimal
from typing import Any, NamedTuple

from catalog import stock
from catalog.models import Product
from catalog.money import to_cents
from imports.products.reading import Entry

LABELS = {"sku": "SKU", "picture_url": "picture"}


class Change(NamedTuple):
    entry: Entry
    product: Product | None  # as stored
    values: dict[str, Any]  # those that differ
    units: int | None = None  # the stock to set
    shelf: bool = False  # whether that is on hand, rather than available
    # Someone recorded other stock after the preview, which is newer than the list.
    overtaken: bool = False
    failure: str = ""  # why it could not be stored

    @property
    def writes(self) -> bool:
        return self.product is None or bool(self.values) or self.units is not None

    @property
    def shortfall(self) -> int:
        """How many units that orders wait for a count does not find."""
        if self.product is None or self.units is None or not self.shelf:
            return 0
        return max((self.product.levels.waiting or 0) - self.units, 0)

    @property
    def summary(self) -> list[str]:
        if (product := self.product) is None:
            price = f"price {self.values['price']}" if "price" in self.values else "no price"
            state = ", archived" if self.entry.archived else ""
            return [f"new, {_shown(self.values['name'])}, {price}, stock {self.units or 0}{state}"]
        parts = [_edit(name, _stored(product, name), new) for name, new in self.values.items()]
        if self.units is not None:
            before = stock.level(product, shelf=self.shelf)
            parts.append(_edit("on hand" if self.shelf else "stock", before, self.units))
        if self.shortfall:
            parts.append(f"{self.shortfall} too few for the orders that are waiting")
        return parts

    def as_previewed(self) -> Entry:
        """The entry that does only what was shown, and knows what has been sold since."""
        if self.product is None:
            return self.entry
        seen = None if self.units is None else _position(self.product, self.shelf)
        return Entry(self.entry.row, self.entry.id, stock=self.units, seen=seen, **self.values)


def compare(entry: Entry, product: Product | None, *, set_stock: bool, shelf: bool) -> Change:
    if product is None:
        return Change(entry, None, entry.values, entry.stock)
    values = {name: new for name, new in entry.values.items() if new != _stored(product, name)}
    change = Change(entry, product, values, shelf=shelf)
    if not set_stock or (units := entry.stock) is None:
        return change
    if entry.seen:
        (level, gone), (level_then, gone_then) = _position(product, shelf), entry.seen
        units = max(units - (gone - gone_then), 0)
        # Sales and shipments leave this sum as it was.
        if level + gone != level_then + gone_then:
            return change._replace(overtaken=level != units)
    differs = stock.level_differs(product, units, shelf=shelf)
    return change._replace(units=units) if differs else change


def _position(product: Product, shelf: bool) -> tuple[int, int]:
    """A sale takes units from what is available; only shipping takes them from the shelf."""
    level = stock.level(product, shelf=shelf)
    return level, (product.levels.shipped or 0) if shelf else product.levels.sold


def _stored(product: Product, name: str) -> Any:
    value = getattr(product, name)
    return to_cents(value) if isinstance(value, Decimal) else value


def _edit(name: str, old: object, new: object) -> str:
    label = LABELS.get(name, name)
    if old is None or old == "":
        return f"{label} {_shown(new)} added"
    if _shown(old) == _shown(new):
        return f"{label} changed after {_shown(old)}"
    return f"{label} {_shown(old)} to {_shown(new)}"


def _shown(value: object) -> str:
    return f"“{value[:80]}{'…' * (len(value) > 80)}”" if isinstance(value, str) else str(value)
