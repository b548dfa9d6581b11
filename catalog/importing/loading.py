"""Brings the catalogue in line with a checked list, while orders may be flowing."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from catalog import stock
from catalog.importing.comparing import Change, compare
from catalog.importing.reading import Entry, StockMode, batches
from catalog.models import Movement, Product
from catalog.operations import arrange, stage_product
from tablestock import (
    AlreadyExists,
    Invalid,
    Refused,
    Transaction,
    retrying,
    transaction,
    write_each,
)

BATCH = 250
REASON = "Imported from a file"


@dataclass
class Loader:
    by: str
    mode: StockMode = ""
    # A confirmed preview gives all its movements its ID, so that it sets no stock twice.
    preview_id: str = ""

    def load(self, entries: Iterable[Entry]) -> Iterator[tuple[Change, str]]:
        """Yields each change once it is stored, or with the reason why it cannot be."""
        for batch in batches(entries, BATCH):
            changes = compare(batch, self.mode, previewed=bool(self.preview_id))
            results = [(change, "") for change in changes if not change.writes]
            for change, error in write_each([c for c in changes if c.writes], self._stage):
                results.append(self._again(change) if error else (change, ""))
            _follow_up([change for change, _ in results])
            yield from results

    def _again(self, change: Change) -> tuple[Change, str]:
        entry = change.entry
        try:
            return retrying(
                partial(self._alone, entry), f"the product “{entry.id}”", on=Refused
            ), ""
        except Invalid as error:
            return change, f"“{entry.id}” was left as it was. {error}".rstrip(".")

    def _alone(self, entry: Entry) -> Change:
        (change,) = compare([entry], self.mode, previewed=bool(self.preview_id))
        try:
            with transaction() as writes:
                self._stage(writes, change)
        except AlreadyExists as error:
            if error.entity_type is not Movement:
                raise
            return self._alone(entry._replace(stock=None))
        return change

    def _stage(self, writes: Transaction, change: Change) -> None:
        entry, product, values, units, shelf, _ = change
        note = {"by": self.by, "reason": REASON, "movement_id": self.preview_id}
        if product is None:
            if "name" not in values:
                raise Invalid("It has been deleted meanwhile.")
            new = Product(id=entry.id, quantity=units or 0, archived=entry.archived, **values)
            stage_product(writes, new, **note)
        elif units is not None:
            seen = stock.level(product, shelf=shelf) if entry.seen else None
            stock.stage_level(writes, product, units, shelf=shelf, seen=seen, **note, **values)
        elif values:
            # As a form's merging save: it moves the version, but steady sales cannot starve it.
            edited = product.unchanged(*(getattr(Product, name) for name in values))
            writes.adjust(product, only_if=edited, **values)


def _follow_up(changes: list[Change]) -> None:
    """For unchanged products too, since that is what finishes an interrupted import."""
    stored = [change.product for change in changes if change.product]
    for product in stored:
        stock.sync_drop(product)
    given = [change.entry.values for change in changes]
    arrange(
        groups={p.group for p in stored} | {values.get("group", "") for values in given},
        categories={p.category for p in stored} | {values.get("category", "") for values in given},
    )


def tally(counts: Counter[str], change: Change, mode: StockMode) -> None:
    """Count what a change does, and what it leaves undone."""
    entry, product = change.entry, change.product
    counts["created" if product is None else "updated" if change.writes else "unchanged"] += 1
    if product:
        counts["stock_kept"] += not mode and entry.stock not in (None, product.levels.available)
        counts["kept_on_sale"] += entry.archived and not product.archived
        counts["kept_archived"] += product.archived and not entry.archived
        if mode == "available" and change.units is not None:
            counts["waiting"] += product.levels.waiting or 0


def remarks(counts: Counter[str]) -> dict[str, str]:
    """What a reader of the tally should be told, by the count that it comes from."""
    texts = {
        "stock_kept": "The list has other stock for {products}, which is left alone.",
        "kept_on_sale": "The list has {products} as hidden or archived, which the shop has not. "
        "An import archives no existing product: do that on its page.",
        "kept_archived": "Archived in the shop but not in the list: {products}. "
        "An import restores none.",
        "waiting": "Orders that are not yet shipped hold {units} of these products. The list’s "
        "figures all go on sale, so they must not include those.",
    }
    return {
        name: text.format(products=f"{n:,} existing product{s}", units=f"{n:,} waiting unit{s}")
        for name, text in texts.items()
        if (n := counts[name])
        for s in ["" if n == 1 else "s"]
    }
