"""Stock movements: the only changes to stock besides sales and cancellations."""

from datetime import UTC, datetime
from typing import Any

from ulid import ULID

from catalog.models import MAX_STOCK, Movement, Product
from catalog.models.lane import Lane
from catalog.stock.sales import LANE_IS_OPEN, NO_SHORTFALL, shares
from tablestock import Action, Condition, Conflict, Invalid, NeedsUpgrade, Transaction

# The kinds that state a level, rather than a difference.
LEVELS = ("counted", "set")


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
    product.units_moved = units = product.quantity
    writes.create(product)
    if units:
        writes.create(
            new_movement(product.id, "opening", units, by=by, reason=reason, id=movement_id)
        )


def level(product: Product, *, shelf: bool = False) -> int:
    """The units available, or with `shelf` those on hand."""
    levels = product.levels
    if not shelf:
        return levels.available
    if levels.on_hand is None:
        raise NeedsUpgrade(
            f"A count of “{product.id}” needs to know what is waiting to be shipped. "
            "Run the command upgrade_table, then count again."
        )
    return levels.on_hand


def level_differs(product: Product, units: int, *, shelf: bool = False) -> bool:
    return units != level(product, shelf=shelf) or bool(product.levels.unexplained)


def stage_level(
    writes: Transaction,
    product: Product,
    units: int,
    *,
    shelf: bool = False,
    by: str,
    reason: str,
    movement_id: str = "",
    seen: int | None = None,
    **values: Any,
) -> None:
    """Set what is available, or with `shelf` record a count.

    `seen` is the level when the figure was decided on. What was sold, shipped or delivered since
    then is not undone.
    """
    kind = "counted" if shelf else "set"
    movement = new_movement(product.id, kind, units, by=by, reason=reason, id=movement_id)
    _stage(writes, product, movement, _difference(product, movement, seen), values)


def stage(writes: Transaction, product: Product, movement: Movement, **values: Any) -> None:
    """Add a movement to a transaction, with any other `values` for the product."""
    _stage(writes, product, movement, _difference(product, movement), values)


def _difference(product: Product, movement: Movement, seen: int | None = None) -> int:
    """What the movement does to the balance. Raises `Conflict` if that is out of range."""
    levels, units = product.levels, movement.units
    if movement.kind == "written_off":
        if units > levels.available:
            raise Conflict(Product, product.ids, product, "has fewer available")
        return -units
    if movement.kind not in LEVELS:
        if levels.balance + units > MAX_STOCK:
            raise Conflict(Product, product.ids, product, f"holds at most {MAX_STOCK:,} units")
        return units
    now = level(product, shelf=movement.kind == "counted")
    if seen is not None and seen != now:
        return min(units - seen, MAX_STOCK - levels.balance)
    # To have any available, a shortfall must be filled too.
    return units - now + (levels.shortfall if movement.kind == "set" and units else 0)


def _stage(
    writes: Transaction,
    product: Product,
    movement: Movement,
    difference: int,
    values: dict[str, Any],
) -> None:
    levels = product.levels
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
    actions, condition = _new_balance(product, own, exactly=bool(mended))
    actions.append(Product.units_moved.add(movement.change))
    relied_on = [Product.drop, *(getattr(Product, name) for name in values)]
    if movement.kind in LEVELS:
        # A sale leaves the shelf as it is. A shipment or another movement does not.
        relied_on += [Product.units_moved, Product.units_shipped, Product.shipped_earlier]
        relied_on += [Product.quantity] if levels.lanes else []
    writes.adjust(product, *actions, only_if=condition & product.unchanged(*relied_on), **values)
    for id, units in shares(levels.lanes, own - difference).items():
        enough = LANE_IS_OPEN & (Lane.quantity >= units)
        writes.apply(Lane, id, actions=[Lane.quantity.add(-units)], only_if=enough)


def _new_balance(product: Product, change: int, *, exactly: bool) -> tuple[list[Action], Condition]:
    """Where it can, this adds rather than sets, so that steady sales cannot starve it."""
    balance = product.quantity - product.shortfall + change
    # A quantity that reads as 0 may be missing or no number, which cannot be added to.
    can_add = product.audited and product.quantity > 0 and not product.shortfall
    if can_add and balance >= 0 and not exactly:
        in_range = Product.quantity.between(-change, MAX_STOCK - change)
        return [Product.quantity.add(change)], in_range & NO_SHORTFALL
    actions: list[Action] = [
        Product.quantity.set(max(balance, 0)),
        Product.shortfall.set(max(-balance, 0)),
    ]
    if not product.audited:
        actions.append(Product.opening.set(product.quantity))
    return actions, product.unchanged(Product.quantity, Product.shortfall, Product.opening)
