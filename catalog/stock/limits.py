"""A drop's limit for each buyer."""

from catalog.models.lane import Drop, Tally, tallies
from catalog.models.stocked import Stocked
from tablestock import Transaction


def allowance(product: Stocked, user_id: str) -> int | None:
    """What this buyer may still take, or `None` if there is no limit. A stranger's ID is ""."""
    if not (product.drop and product.drop.limit):
        return None
    tally = tallies.get_or_none(user_id, product.drop.id) if user_id else None
    return max(product.drop.limit - (tally.units if tally else 0), 0)


def use_allowance(writes: Transaction, drop: Drop, user_id: str, units: int) -> None:
    """`units` is at most the limit: a buyer who has no tally yet passes the condition."""
    room = ~(Tally.units > drop.limit - units)
    more = [Tally.units.add(units)]
    writes.apply(Tally, user_id, drop.id, actions=more, only_if=room, create=True)


def return_allowance(writes: Transaction, drop: Drop, user_id: str, units: int) -> None:
    if tally := tallies.get_or_none(user_id, drop.id):
        writes.adjust(tally, Tally.units.add(-units))
