"""Recording one movement, as the stock page does."""

from collections.abc import Callable
from contextlib import suppress

from catalog.models import Movement, Product, movements, products
from catalog.stock.drops import sync_drop
from catalog.stock.movements import stage
from tablestock import AlreadyExists, Conflict, NotFound, retrying, transaction

# Each gives the units of a product that release 1 shipped, or `None` if that takes the upgrade.
# Orders know, and the catalogue cannot import them.
earlier_shipments: list[Callable[[str], int | None]] = []


class _Moved(Exception):
    """The rows changed between reading and writing them."""


def record(product: Product, movement: Movement, *, seen: str) -> None:
    """Record a movement once, for someone who saw the product at the stamp `seen`.

    Raises `Conflict` for a stale count or a quantity out of range, and `AlreadyExists` if another
    movement has this ID.
    """
    counted = movement.kind == "counted"

    def attempt() -> None:
        nonlocal product, seen
        if not product.same_life(seen) or (counted and product.levels.stamp != seen):
            raise Conflict(Product, product.ids, product)
        if counted and product.levels.waiting is None:
            product = _with_earlier_shipments(product)
            seen = product.levels.stamp
        if not _store(product, movement):
            sync_drop(product)
            product = products.get(product.id)
            raise _Moved

    try:
        retrying(attempt, f"the product “{product.id}”", on=_Moved)
    except (AlreadyExists, Conflict) as error:
        earlier = movements.get_or_none(product.id, movement.id)
        if earlier is None:
            raise
        if any(getattr(earlier, n) != getattr(movement, n) for n in ("kind", "units", "reason")):
            raise AlreadyExists(Movement, movement.ids, earlier) from error
    sync_drop(product)


def _store(product: Product, movement: Movement) -> bool:
    """False if it lost a race. What `stage` itself refuses is final."""
    staged = False
    try:
        with transaction() as writes:
            stage(writes, product, movement)
            staged = True
    except (Conflict, NotFound):
        if not staged or product.deleting:
            raise
        return False
    return True


def _with_earlier_shipments(product: Product) -> Product:
    """Do the upgrade's work for this one product, so that counting does not wait for it."""
    for shipped in earlier_shipments:
        if (units := shipped(product.id)) is not None:
            return products.update(product, shipped_earlier=units)
    return product


def note_earlier_shipments(product_id: str, units: int) -> None:
    """No sale writes this attribute, so it is set whatever else has changed."""
    with suppress(NotFound), transaction() as writes:
        writes.adjust(products.get(product_id), shipped_earlier=units)
