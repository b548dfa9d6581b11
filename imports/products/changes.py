"""What a list's row would do to the product that is stored."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from django.template.defaultfilters import pluralize

from catalog import stock
from catalog.models import Product
from catalog.models.product import FIELDS
from catalog.money import rounded
from imports.products.entries import Entry


class Change(NamedTuple):
    entry: Entry
    product: Product | None  # as stored
    values: dict[str, Any]  # those that differ
    units: int | None = None  # the stock to set
    shelf: bool = False  # whether that is on hand, rather than available
    uncount: bool = False  # whether its stock is to be counted no longer
    # What someone has changed since the preview. That is newer than the list, and stays.
    overtaken: tuple[str, ...] = ()
    failure: str = ""  # why it could not be stored

    @property
    def writes(self) -> bool:
        return self.product is None or bool(self.values) or self.sets_stock

    @property
    def sets_stock(self) -> bool:
        return self.units is not None or self.uncount

    @property
    def shortfall(self) -> int:
        """How many units that orders wait for a count does not find."""
        if self.product is None or self.units is None or not self.shelf:
            return 0
        return max(self.product.levels.waiting - self.units, 0)

    @property
    def summary(self) -> list[str]:
        if (product := self.product) is None:
            price = f"price {self.values['price']}" if "price" in self.values else "no price"
            state = ", archived" if self.entry.archived else ""
            units = "not counted" if self.uncount else self.units or 0
            return [f"new, {_shown(self.values['name'])}, {price}, stock {units}{state}"]
        parts = [_edit(name, _stored(product, name), new) for name, new in self.values.items()]
        if self.sets_stock:
            before = stock.level(product, shelf=self.shelf) if product.counted else "not counted"
            after = "not counted" if self.uncount else self.units
            parts.append(f"{'on hand' if self.shelf else 'stock'} {before} to {after}")
        if self.shortfall:
            parts.append(f"{self.shortfall} too few for the orders that are waiting")
        return parts

    def as_previewed(self) -> Entry:
        """The entry that does only what was shown, and knows what has been sold since."""
        entry, product = self.entry, self.product
        if product is None:
            return entry._replace(new=True)
        was = {name: str(_stored(product, name)) for name in self.values}
        shown = Entry(entry.row, entry.id, self.values, new=False, was=was)
        if not self.sets_stock:
            return shown
        counted = False if self.uncount else True if product.uncounted else None
        return shown._replace(
            stock=self.units, counted=counted, seen=_position(product, self.shelf)
        )


def compare(entry: Entry, product: Product | None, *, set_stock: bool, shelf: bool) -> Change:
    if product is None:
        return Change(entry, None, entry.values, entry.stock, uncount=entry.counted is False)
    values = {name: new for name, new in entry.values.items() if new != _stored(product, name)}
    if entry.new:
        # If nothing differs, it is this import's own work: its step is being taken again.
        return Change(entry, product, {}, overtaken=("product",) if values else ())
    newer = [n for n in values if n in entry.was and entry.was[n] != str(_stored(product, n))]
    values = {name: new for name, new in values.items() if name not in newer}
    overtaken = tuple(_label(name) for name in newer)
    change = Change(entry, product, values, shelf=shelf, overtaken=overtaken)
    return _with_stock(change, product) if set_stock else change


def _with_stock(change: Change, product: Product) -> Change:
    entry, units, shelf = change.entry, change.entry.stock, change.shelf
    uncount = entry.counted is False and product.counted
    if not uncount and (units is None or not _may_count(entry, product)):
        stopped = entry.seen and units is not None
        return change._replace(overtaken=(*change.overtaken, "stock")) if stopped else change
    if entry.seen:
        (level, gone), (level_then, gone_then) = _position(product, shelf), entry.seen
        units = units and max(units - (gone - gone_then), 0)
        # Sales and shipments leave this sum as it was.
        if level + gone != level_then + gone_then:
            return change._replace(overtaken=change.overtaken + ("stock",) * (level != units))
    if units is None:
        return change._replace(uncount=True)
    return (
        change._replace(units=units) if stock.level_differs(product, units, shelf=shelf) else change
    )


def _may_count(entry: Entry, product: Product) -> bool:
    """A figure alone, often a 0, does not take a product that is made to order off sale."""
    return product.counted or bool(entry.counted)


def _has_other_stock(entry: Entry, product: Product) -> bool:
    if product.uncounted:
        return entry.stock is not None
    return entry.counted is False or entry.stock not in (None, product.levels.available)


def _position(product: Product, shelf: bool) -> tuple[int, int]:
    """A sale takes units from what is available; only shipping takes them from the shelf."""
    level = stock.level(product, shelf=shelf)
    return level, product.levels.shipped if shelf else product.levels.sold


def _stored(product: Product, name: str) -> Any:
    value = getattr(product, name)
    return rounded(value) if name == "price" and value is not None else value


def _label(name: str) -> str:
    label = FIELDS[name]
    return label if label.isupper() else label.lower()


def _edit(name: str, old: object, new: object) -> str:
    label = _label(name)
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
    not_counted: int = 0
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
        self.stock_kept += not set_stock and _has_other_stock(entry, product)
        self.not_counted += (
            set_stock and _has_other_stock(entry, product) and not _may_count(entry, product)
        )
        self.kept_on_sale += entry.archived and not product.archived
        self.kept_archived += product.archived and not entry.archived
        self.short += bool(change.shortfall)
        if change.units is not None and not change.shelf:
            self.waiting += product.levels.waiting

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
            "not_counted": "The list has stock for {n:,} product{s} that the shop does not count. "
            "To start counting, add a column “counted” that says yes.",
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
