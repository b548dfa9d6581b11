"""Calls as a program written against release 1 makes them."""

from decimal import Decimal

from catalog.models import products
from imports.orders import place_all
from imports.products.loading import Loader
from imports.products.reading import Entry
from orders.wants import Want


def test_a_loader_takes_entries_and_counts_what_it_did(shop):
    entries = [
        Entry(1, "tea", "Tea", "Green", Decimal("2.50"), 4, False),
        Entry(2, "p#0", "", "", None, 3, False),
    ]
    trial, loader = Loader(by="script", dry_run=True), Loader(by="script", set_stock=True)
    trial.load(entries)
    assert (trial.created, trial.unchanged, trial.stock_kept) == (1, 1, 1)
    loader.load(entries)
    assert (loader.created, loader.updated, loader.done) == (1, 1, 2)
    assert [products.get(id).quantity for id in ("tea", "p#0")] == [4, 3]


def test_orders_are_placed_from_their_references_and_lines(shop):
    outcome = place_all("U1", [("A", [Want("p#0", 2)]), ("B", [Want("ghost", 1)])])
    assert (outcome.placed, [refusal.order for refusal in outcome.refusals]) == (1, ["B"])
