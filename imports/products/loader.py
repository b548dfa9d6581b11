"""Brings the catalogue in line with a checked list, while orders may be flowing."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

from catalog import stock
from catalog.models import Movement, Product, products
from catalog.operations import arrange, stage_product
from imports.products.changes import Change, Totals, compare
from imports.products.entries import Entry
from tablestock import (
    AlreadyExists,
    Invalid,
    Refused,
    Transaction,
    retrying,
    transaction,
    write_each,
)
from tablestock.sheets import batches

BATCH = 250
REASON = "Imported from a file"


@dataclass
class Loader(Totals):
    """Loads entries, and keeps the totals of what it has done."""

    by: str
    set_stock: bool = False
    dry_run: bool = False
    # A confirmed preview gives all its movements one ID, so that it sets no stock twice.
    movement_id: str = ""
    # Whether the stock to set is what is on hand, rather than what is available.
    shelf: bool = False

    def load(self, entries: Iterable[Entry]) -> list[Change]:
        """Returns each entry's change. One that could not be stored has its `failure`."""
        results = []
        for batch in batches(entries, BATCH):
            changes = self._compare(batch)
            results += changes if self.dry_run else self._store(changes)
        for change in results:
            if not change.failure:
                self.count(change, set_stock=self.set_stock)
        return results

    def _compare(self, entries: list[Entry]) -> list[Change]:
        stored = products.get_many(entry.id for entry in entries)
        return [
            compare(entry, stored.get(entry.id), set_stock=self.set_stock, shelf=self.shelf)
            for entry in entries
        ]

    def _store(self, changes: list[Change]) -> list[Change]:
        results = [change for change in changes if not change.writes]
        for change, error in write_each([c for c in changes if c.writes], self._stage):
            results.append(self._try_again(change) if error else change)
        _follow_up(results)
        return results

    def _try_again(self, change: Change) -> Change:
        id = change.entry.id
        try:
            return retrying(partial(self._alone, change.entry), f"the product “{id}”", on=Refused)
        except Invalid as error:
            return change._replace(failure=f"“{id}” was left as it was. {error}".rstrip("."))

    def _alone(self, entry: Entry) -> Change:
        (change,) = self._compare([entry])
        try:
            with transaction() as writes:
                self._stage(writes, change)
        except AlreadyExists as error:
            if error.entity_type is not Movement:
                raise
            return self._alone(
                entry._replace(stock=None, counted=None)
            )  # an earlier try has set it
        return change

    def _stage(self, writes: Transaction, change: Change) -> None:
        entry, product, values, units, shelf, *_ = change
        note: dict[str, Any] = {"by": self.by, "reason": REASON, "movement_id": self.movement_id}
        if product is None:
            if entry.new is False or not entry.name:
                raise Invalid("It has been deleted meanwhile.")
            state: dict[str, Any] = {
                "quantity": units or 0,
                "archived": entry.archived,
                "uncounted": change.uncount,
            }
            stage_product(writes, Product(id=entry.id, **values, **state), **note)
        elif change.sets_stock:
            stock.stage_level(writes, product, units, shelf=shelf, **note, **values)
        elif values:
            # As a form's merging save: it moves the version, but steady sales cannot starve it.
            edited = product.unchanged(*(getattr(Product, name) for name in values))
            writes.adjust(product, only_if=edited, **values)


def _follow_up(changes: list[Change]) -> None:
    """For unchanged products too, since that is what finishes an interrupted import."""
    stored = [change.product for change in changes if change.product]
    for product in stored:
        stock.sync_drop(product)

    def met(name: str) -> set[str]:
        given = {change.entry.values.get(name, "") for change in changes}
        return given | {getattr(product, name) for product in stored}

    arrange(groups=met("group"), categories=met("category"))
