"""Stock movements: the only changes to stock besides sales and cancellations."""

from datetime import UTC, datetime
from typing import Any

from ulid import ULID

from catalog.models import MAX_STOCK, Movement, Product, movements
from tablestock import Action, AlreadyExists, Condition, Conflict, Invalid, Transaction, transaction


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
    least = 0 if kind == "counted" else 1
    if not least <= units <= MAX_STOCK:
        raise Invalid(f"The units are a whole number from {least} to {MAX_STOCK:,}, not {units}.")
    return movement


def record(product: Product, movement: Movement, *, seen: str) -> None:
    """Record a movement once, for someone who saw the product at the stamp `seen`.

    Raises `Conflict` for a stale count or a quantity out of range, and `AlreadyExists` if another
    movement has this ID.
    """
    try:
        stale = product.stamp != seen if movement.kind == "counted" else not product.same_life(seen)
        if stale:
            raise Conflict(Product, product.ids, product)
        with transaction() as writes:
            stage(writes, product, movement)
    except (AlreadyExists, Conflict) as error:
        earlier = movements.get_or_none(product.id, movement.id)
        if earlier is None:
            raise
        if any(getattr(earlier, n) != getattr(movement, n) for n in ("kind", "units", "reason")):
            raise AlreadyExists(Movement, movement.ids, earlier) from error


def stage(writes: Transaction, product: Product, movement: Movement, **values: Any) -> None:
    """Add a movement to a transaction, with any other `values` for the product."""
    counted = movement.kind == "counted"
    if counted:
        # Against the books, so that a count also mends a quantity changed behind our back.
        movement.change = movement.units - product.book_quantity
    writes.create(movement)
    actions: list[Action] = [Product.units_moved.add(movement.change)]
    if not product.audited:
        actions.append(Product.opening.set(product.quantity))
    if counted:
        seen = product.unchanged(Product.quantity)
        writes.update(product, *actions, only_if=seen, quantity=movement.units, **values)
        return
    if movement.change < 0:
        condition: Condition = Product.quantity >= movement.units
    else:
        condition = ~(Product.quantity > MAX_STOCK - movement.units)
    if product.audited:
        actions.append(Product.quantity.add(movement.change))
    else:
        # Another program's quantity may be missing or no number, so it cannot be added to.
        actions.append(Product.quantity.set(product.quantity + movement.change))
        condition &= product.unchanged(Product.quantity, Product.opening)
    writes.adjust(product, *actions, only_if=condition, **values)
