"""Brings the catalogue in line with a checked list, while orders may be flowing."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from catalog import stock
from catalog.importing.reading import Entry
from catalog.models import Movement, Product, products
from catalog.money import to_cents
from catalog.operations import stage_product
from tablestock import AlreadyExists, Conflict, Invalid, Refused, Transaction, transaction
from tablestock.sheets.problems import quoted
from tablestock.sheets.spool import batches
from tablestock.table.connection import current_table
from tablestock.table.retries import tries
from tablestock.table.writes import MAX_WRITES

BATCH = MAX_WRITES // 2  # a product and its movement
CHANGES_KEPT = 50
REASON = "Imported from a file"


class Change(NamedTuple):
    entry: Entry
    product: Product | None  # as stored
    values: dict[str, Any]
    new_stock: int | None = None  # the stock to set

    @property
    def summary(self) -> str:
        entry, product = self.entry, self.product
        if product is None:
            price = "no price" if entry.price is None else f"price {entry.price}"
            archived = ", archived" if entry.archived else ""
            return f"new, {quoted(entry.name)}, {price}, stock {entry.stock or 0}{archived}"
        parts = [
            f"{name} {_shown(getattr(product, name))} to {_shown(value)}"
            for name, value in self.values.items()
        ]
        if self.new_stock is not None:
            parts.append(f"stock {product.quantity} to {self.new_stock}")
        return ", ".join(parts)


def _shown(value: object) -> str:
    return quoted(value, 40) if isinstance(value, str) else "none" if value is None else str(value)


@dataclass
class Loader:
    by: str
    set_stock: bool = False
    dry_run: bool = False
    # A form gives all its movements one ID, so that sending it again sets no stock twice.
    movement_id: str = ""
    created: int = 0
    updated: int = 0
    unchanged: int = 0
    # Products whose stock differs from the list's, and was left alone.
    stock_kept: int = 0
    first_changes: list[Change] = field(default_factory=list)

    @property
    def done(self) -> int:
        return self.created + self.updated + self.unchanged

    @property
    def further_changes(self) -> int:
        return self.created + self.updated - len(self.first_changes)

    def load(self, entries: Iterable[Entry]) -> None:
        for batch in batches(entries, BATCH):
            try:
                self._load(batch)
            except (Refused, Invalid):
                # Someone wrote one of them meanwhile, or they are too large for one transaction.
                for entry in batch:
                    self._load_alone(entry)

    def _load_alone(self, entry: Entry) -> None:
        table = current_table()
        for _ in tries(table.settings.deadline):
            try:
                return self._load([entry])
            except (AlreadyExists, Conflict) as error:
                if error.entity_type is Movement:
                    entry = entry._replace(stock=None)
        raise table.unavailable(f"the product {quoted(entry.id)} keeps changing")

    def _load(self, batch: list[Entry]) -> None:
        stored = products.get_many(entry.id for entry in batch)
        changes = [self._compare(entry, stored.get(entry.id)) for entry in batch]
        if not self.dry_run:
            with transaction() as writes:
                for change in changes:
                    self._stage(writes, change)
        for change in changes:
            self._count(change)

    def _compare(self, entry: Entry, product: Product | None) -> Change:
        if product is None:
            return Change(entry, None, {})
        values: dict[str, Any] = {
            name: text
            for name, text in (("name", entry.name), ("description", entry.description))
            if text and text != getattr(product, name)
        }
        stored_price = None if product.price is None else to_cents(product.price)
        if entry.price not in (None, stored_price):
            values["price"] = entry.price
        recount = self.set_stock and not entry.stock == product.quantity == product.book_quantity
        return Change(entry, product, values, entry.stock if recount else None)

    def _stage(self, writes: Transaction, change: Change) -> None:
        entry, product, values, new_stock = change
        if product is None:
            new = Product(
                id=entry.id,
                name=entry.name,
                description=entry.description,
                price=entry.price,
                quantity=entry.stock or 0,
                archived=entry.archived,
            )
            stage_product(writes, new, by=self.by, reason=REASON, movement_id=self.movement_id)
        elif new_stock is not None:
            movement = stock.new_movement(
                product.id, "counted", new_stock, by=self.by, reason=REASON, id=self.movement_id
            )
            stock.stage(writes, product, movement, **values)
        elif values:
            # As a form's merging save: it moves the version, but steady sales cannot starve it.
            edited = product.unchanged(*(getattr(Product, name) for name in values))
            writes.adjust(product, only_if=edited, **values)

    def _count(self, change: Change) -> None:
        entry, product, values, new_stock = change
        if product and new_stock is None and entry.stock not in (None, product.quantity):
            self.stock_kept += 1
        if product and not values and new_stock is None:
            self.unchanged += 1
            return
        if product:
            self.updated += 1
        else:
            self.created += 1
        if len(self.first_changes) < CHANGES_KEPT:
            self.first_changes.append(change)
