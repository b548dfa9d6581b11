"""Recording one movement, as the stock page does."""

from catalog.models import Movement, Product, movements, products
from catalog.stock.drops import sync_drop
from catalog.stock.movements import OutOfRange, stage
from catalog.stock.turns import Overtaken
from tablestock import AlreadyExists, Conflict, NotFound, retrying, transaction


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
    if not product.same_life(seen) or (
        movement.kind == "counted" and not product.levels.same_shelf(seen)
    ):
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
