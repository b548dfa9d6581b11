"""Stock movements: the only changes to stock besides sales and cancellations."""

from datetime import UTC, datetime
from typing import Any

from ulid import ULID

from catalog.models import MAX_STOCK, Movement, Product, movements, products
from catalog.models.lane import Lane
from catalog.models.stocked import Levels
from catalog.stock.drops import sync_drop
from catalog.stock.news import Overtaken
from catalog.stock.sales import change_balance, shares
from tablestock import (
    AlreadyExists,
    Condition,
    Conflict,
    Invalid,
    NotFound,
    Transaction,
    retrying,
    transaction,
)

# The kinds that state a level, rather than a difference.
LEVELS = ("counted", "set", "uncounted")


class OutOfRange(Conflict):
    """A write-off of more than is available, or a delivery of more than a product can hold."""


def new_movement(
    product_id: str, kind: str, units: int, *, by: str, reason: str, id: str = ""
) -> Movement:
    """A form passes the `id` that it carries, so that sending it twice records it once."""
    movement = Movement(
        id=id or str(ULID()),
        parent_id=product_id,
        kind=kind,
        units=units,
        change=-units if kind == "written_off" else units,
        by=by,
        at=datetime.now(UTC),
        reason=reason,
    )
    least = 0 if kind in LEVELS else 1
    if not least <= units <= MAX_STOCK:
        raise Invalid(f"The units are a whole number from {least} to {MAX_STOCK:,}, not {units}.")
    return movement


def stage_opening(
    writes: Transaction, product: Product, *, by: str, reason: str = "", movement_id: str = ""
) -> None:
    """Add a new product to a transaction, with a movement that accounts for its quantity."""
    if product.uncounted:
        product.quantity = 0
    product.units_moved = units = product.quantity
    writes.create(product)
    if units:
        writes.create(
            new_movement(product.id, "opening", units, by=by, reason=reason, id=movement_id)
        )


def level(product: Product, *, shelf: bool = False) -> int:
    """The units available, or with `shelf` those on hand."""
    return product.levels.on_hand if shelf else product.levels.available


def level_differs(product: Product, units: int, *, shelf: bool = False) -> bool:
    unsure = product.uncounted or bool(product.levels.unexplained)
    return unsure or units != level(product, shelf=shelf)


def stage_level(
    writes: Transaction,
    product: Product,
    units: int | None,
    *,
    shelf: bool = False,
    by: str,
    reason: str,
    movement_id: str = "",
    **values: Any,
) -> None:
    """Set what is available, or with `shelf` record a count. `None` stops counting."""
    kind = "uncounted" if units is None else "counted" if shelf else "set"
    movement = new_movement(product.id, kind, units or 0, by=by, reason=reason, id=movement_id)
    stage(writes, product, movement, **values)


def stage(writes: Transaction, product: Product, movement: Movement, **values: Any) -> None:
    """Add a movement to a transaction, with any other `values` for the product.

    Stating a level makes a product counted, if it was not. Call `sync_drop` afterwards.
    """
    levels = product.levels
    values |= _counting(product, movement)
    difference = _difference(levels, movement)
    if levels.product.drop and levels.balance + difference < 0:
        raise Invalid(
            f"That would leave too few of {product} for the orders that are waiting. "
            "End the drop first, then record it."
        )
    # A stated level is booked against the history, so it also mends what was changed outside.
    mended = levels.unexplained if movement.kind in LEVELS else 0
    movement.change, movement.sold_before = difference + mended, levels.sold
    writes.create(movement)
    # In a drop, the lanes give up what the product's own row cannot.
    own = max(difference, -product.quantity) if levels.lanes else difference
    actions, condition = change_balance(product, own, exactly=bool(mended))
    if movement.kind == "received":
        condition &= ~(Product.quantity > MAX_STOCK - own)
    condition &= _basis_is_unchanged(product, movement, values)
    moved = Product.units_moved.add(movement.change)
    writes.adjust(product, *actions, moved, only_if=condition, **values)
    for id, units in shares(levels.lanes, own - difference).items():
        writes.apply(Lane, id, actions=[Lane.quantity.add(-units)], only_if=Lane.quantity >= units)


def _counting(product: Product, movement: Movement) -> dict[str, bool]:
    """The change, if any, to whether the product is counted."""
    stop = movement.kind == "uncounted"
    if stop and product.drop:
        raise Invalid(f"{product} is in a drop, which needs its stock. End the drop first.")
    if product.uncounted and movement.kind not in LEVELS:
        raise Invalid(f"The stock of {product} is not counted. Start counting it first.")
    return {} if stop == product.uncounted else {"uncounted": stop}


def _difference(levels: Levels, movement: Movement) -> int:
    """What the movement does to the balance."""
    product, units = levels.product, movement.units
    match movement.kind:
        case "counted":
            return units - levels.on_hand
        case "uncounted":
            return -levels.balance
        case "set":
            # To have any available, a shortfall must be filled too.
            return units - (levels.balance if units else levels.available)
        case "written_off" if units > levels.available:
            raise OutOfRange(Product, product.ids, product, "has fewer available")
        case "written_off":
            return -units
    if levels.balance + units > MAX_STOCK:
        raise OutOfRange(Product, product.ids, product, f"holds at most {MAX_STOCK:,} units")
    return units


def _basis_is_unchanged(product: Product, movement: Movement, values: dict[str, Any]) -> Condition:
    basis = [getattr(Product, name) for name in {"drop": None, "uncounted": None} | values]
    if movement.kind in LEVELS:
        # A sale leaves the shelf as it is. A shipment or another movement does not.
        basis += [Product.units_moved, Product.units_shipped, Product.shipped_earlier]
        if product.drop:
            # Units on their way to the lanes may have been read twice.
            basis.append(Product.quantity)
    return product.unchanged(*basis)


def record(product: Product, movement: Movement, *, seen: str) -> None:
    """Record a movement once, for someone who saw `product.levels` at the stamp `seen`.

    Raises `Conflict` for a stale count or a quantity out of range, and `AlreadyExists` if another
    movement has this ID.
    """
    try:
        product = retrying(lambda: _store(movement, seen), f"the stock of {product}", on=Overtaken)
    except (AlreadyExists, Conflict) as error:
        earlier = movements.get_or_none(product.id, movement.id)
        if earlier is None:
            raise
        if _as_entered(earlier) != _as_entered(movement):
            raise AlreadyExists(Movement, movement.ids, earlier) from error
    # After a repeat too, since the first sending may have been cut short here.
    sync_drop(product)


def _store(movement: Movement, seen: str) -> Product:
    """Returns the product as it was just before."""
    product = products.get(movement.parent_id)
    if product.deleting:
        raise NotFound(Product, product.ids, reason="is being deleted")
    stale = movement.kind in ("counted", "set") and not product.levels.same_shelf(seen)
    if stale or not product.same_life(seen):
        raise Conflict(Product, product.ids, product)
    try:
        with transaction() as writes:
            stage(writes, product, movement)
    except OutOfRange:
        raise
    except (Conflict, NotFound) as error:
        raise Overtaken from error
    return product


def _as_entered(movement: Movement) -> tuple[str, int, str]:
    return movement.kind, movement.units, movement.reason
