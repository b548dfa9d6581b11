"""What a list's row would do to the product that is stored."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

from django.template.defaultfilters import pluralize

from catalog import stock
from catalog.models import Product
from catalog.money import to_cents
from imports.products.entries import Entry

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


@dataclass(kw_only=True)
class Totals:
    """What an import does, and what it leaves undone, in figures and in words."""

    created: int = 0
    updated: int = 0
    unchanged: int = 0
    # Existing products of which the list says something that is not applied.
    stock_kept: int = 0
    kept_on_sale: int = 0
    kept_archived: int = 0
    # Units in unshipped orders, of the products whose available stock is set.
    waiting: int = 0
    # Products of which a count finds fewer than orders wait for.
    short: int = 0

    @property
    def done(self) -> int:
        return self.created + self.updated + self.unchanged

    def count(self, change: Change, *, set_stock: bool) -> None:
        entry, product = change.entry, change.product
        if product is None:
            self.created += 1
            return
        self.updated += change.writes
        self.unchanged += not change.writes
        self.stock_kept += not set_stock and entry.stock not in (None, product.levels.available)
        self.kept_on_sale += entry.archived and not product.archived
        self.kept_archived += product.archived and not entry.archived
        self.short += bool(change.shortfall)
        if change.units is not None and not change.shelf:
            self.waiting += product.levels.waiting or 0

    def summary(self, skipped: int) -> str:
        return (
            f"{self.created:,} created, {self.updated:,} updated, "
            f"{self.unchanged:,} unchanged, {skipped:,} skipped"
        )

    def remarks(self) -> dict[str, str]:
        """What its reader should be told, by the figure that it comes from."""
        texts = {
            "stock_kept": "The list has other stock for {n:,} existing product{s}, "
            "which is left alone.",
            "kept_on_sale": "The list has {n:,} existing product{s} as hidden or archived, which "
            "the shop has not. An import archives no existing product: do that on its page.",
            "kept_archived": "Archived in the shop but not in the list: {n:,} existing product{s}. "
            "An import restores none.",
            "waiting": "Orders that are not yet shipped hold {n:,} waiting unit{s} of these "
            "products. The list’s figures all go on sale, so they must not include those.",
            "short": "For {n:,} product{s} the count is less than what orders are waiting for. "
            "Record a delivery or cancel an order before you ship.",
        }
        figures = {name: getattr(self, name) for name in texts}
        return {name: texts[name].format(n=n, s=pluralize(n)) for name, n in figures.items() if n}
