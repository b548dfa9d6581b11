"""Changing the balance on a product's own row: its quantity, or below 0 its shortfall."""

from catalog.models.stocked import Stocked
from tablestock import Action, Condition


def change_balance(
    product: Stocked, change: int, *, exactly: bool = False
) -> tuple[list[Action], Condition]:
    """Where it can, this adds rather than sets, so that steady sales cannot starve it.

    With `exactly`, the write is refused if the quantity has moved at all.
    """
    balance = product.quantity - product.shortfall + change
    # A quantity that reads as 0 may be missing or no number, which cannot be added to.
    can_add = product.audited and product.quantity > 0 and not product.shortfall
    if can_add and balance >= 0 and not exactly:
        enough = (Stocked.quantity >= -change) & ~(Stocked.shortfall > 0)
        return [Stocked.quantity.add(change)], enough
    actions: list[Action] = [
        Stocked.quantity.set(max(balance, 0)),
        Stocked.shortfall.set(max(-balance, 0)),
    ]
    if not product.audited:
        actions.append(Stocked.opening.set(product.quantity))
    return actions, product.unchanged(Stocked.quantity, Stocked.shortfall, Stocked.opening)
