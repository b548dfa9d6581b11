"""What an import does, and what it leaves undone, in figures and in words."""

from dataclasses import dataclass

from django.template.defaultfilters import pluralize

from imports.products.comparing import Change


@dataclass(kw_only=True)
class Tally:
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
