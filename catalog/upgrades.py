"""The catalogue's steps of `upgrade_table`, and the writes to stock that the orders' steps need."""

from collections import defaultdict
from contextlib import suppress

from catalog.cards import arrange_all
from catalog.models import Product, products
from catalog.models.lane import Lane, lanes
from catalog.stock.drops import is_in_step, mend
from tablestock import NotFound, Refused, Upgrade, scan, transaction, upgrade_step


def note_earlier_shipments(product_id: str, units: int) -> None:
    """No sale writes this attribute, so it is set whatever else has changed."""
    with suppress(NotFound), transaction() as writes:
        writes.adjust(products.get(product_id), shipped_earlier=units)


def correct_waiting(product: Product, surplus: int, *, shipped_earlier: int) -> None:
    """Count `surplus` fewer as waiting, unless the row has changed: another upgrade did it."""
    with suppress(Refused), transaction() as writes:
        writes.update(product, Product.units_shipped.add(surplus), shipped_earlier=shipped_earlier)


@upgrade_step("storefront cards and categories")
def arrange_cards(run: Upgrade) -> None:
    arrange_all(run)


@upgrade_step("drops")
def tidy_drops(run: Upgrade) -> None:
    """A restore may be half done, so lanes with no product are left alone, and the reverse."""
    lane_ids = defaultdict[str, set[str]](set)
    for lane in scan(Lane):
        lane_ids[lane.product_id].add(lane.id)
    for product in products.get_many(filter(None, lane_ids)).values():
        if product.deleting:
            continue
        own = product.drop.lane_ids if product.drop else []
        _remove_lanes(run, product, lane_ids[product.id].difference(own))
        if len(product.levels.lanes) == len(own) and not is_in_step(product.levels):
            run.differs(f"A change to the drop of “{product.id}” is half done.")
            if not run.check:
                mend(product)


def _remove_lanes(run: Upgrade, product: Product, ids: set[str]) -> None:
    """A backup has brought them back, and a form from that drop could buy their units again."""
    if left := lanes.get_many(ids).values():
        run.differs(f"A drop of “{product.id}” has ended, but its lanes are stored.")
        if not run.check:
            with suppress(NotFound):
                for lane in left:
                    lanes.delete(lane)
