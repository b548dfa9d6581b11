"""What placing, shipping, cancelling and returning an order write, for one of its lines.

A line whose product was not counted when it was placed took nothing. So nothing is written when it
is shipped, cancelled or returned, whether or not the product is counted by then.
"""

import random
from collections.abc import Iterable
from datetime import UTC, datetime
from decimal import Decimal

from catalog.models.lane import Drop, Lane, Tally
from catalog.models.stocked import Stocked
from catalog.money import rounded
from catalog.stock.balance import change_balance
from tablestock import Action, Condition, Refused, Transaction

LANE_IS_OPEN = Lane.closed == False  # noqa: E712
_NOT_ARCHIVED = Stocked.archived == False  # noqa: E712
COUNTED = Stocked.uncounted == False  # noqa: E712
NO_DROP: Condition = Stocked.drop.does_not_exist()

# Not the shared generator: forked workers would all choose the same lanes.
_chance = random.SystemRandom()


def take(writes: Transaction, product: Stocked, units: int, *, versioned: bool) -> None:
    """Sell from an ordinary product that was just read."""
    if product.uncounted:
        # Even a check of its row would make buyers queue for it. The first sale marks it, so that
        # it is archived rather than deleted.
        if not product.sold:
            writes.adjust(product, *none_shipped_earlier(product), sold=True)
        return
    actions = [*_sale(units), *none_shipped_earlier(product)]
    if not product.audited:
        actions.append(Stocked.opening.set(Stocked.opening | Stocked.quantity))
    if not product.sold:
        actions.append(Stocked.sold.set(True))
    write = writes.update if versioned else writes.adjust
    write(product, *actions, only_if=_can_sell(units) & product.unchanged(Stocked.price))


def take_unread(
    writes: Transaction, kind: type[Stocked], id: str, units: int, *, stamp: str, price: Decimal
) -> None:
    """Sell from an ordinary product that has been sold before, so that its books are open."""
    as_seen = (Stocked.price == price) & Stocked.sold.exists() & Stocked.opening.exists()
    writes.apply(kind, id, actions=_sale(units), only_if=_can_sell(units) & as_seen, stamp=stamp)


def books_are_open(product: Stocked) -> bool:
    """Whether a sale has only to move the counts."""
    return bool(product.drop) or (product.counted and product.sold and product.audited)


def none_shipped_earlier(product: Stocked) -> list[Action]:
    """A product that has never been sold needs no upgrade to know its waiting units."""
    if product.sold or product.has(Stocked.shipped_earlier):
        return []
    return [Stocked.shipped_earlier.set(Stocked.shipped_earlier | 0)]


def _sale(units: int) -> list[Action]:
    return [Stocked.quantity.add(-units), Stocked.units_sold.add(units)]


def _can_sell(units: int) -> Condition:
    # Checked beside the version too, since other programs write without moving it.
    on_sale: Condition = (Stocked.quantity >= units) & _NOT_ARCHIVED & COUNTED & NO_DROP
    return on_sale


def shares(lanes: Iterable[Lane], units: int) -> dict[str, int]:
    """What to take from which lane: one at random if any has enough, else as few as will do."""
    taken = {}
    for lane in sorted(lanes, key=lambda lane: (-min(lane.quantity, units), _chance.random())):
        if share := min(lane.quantity, units):
            taken[lane.id] = share
            units -= share
    return taken


def take_from_lanes(writes: Transaction, taken: dict[str, int], drop: Drop, price: Decimal) -> None:
    """Sell from a drop. The product's own row is neither written nor checked."""
    terms = (Lane.price == rounded(price)) & (Lane.limit == drop.limit)
    selling = terms & LANE_IS_OPEN & ~(Lane.opens_at > datetime.now(UTC))
    for id, units in taken.items():
        actions = [Lane.quantity.add(-units), Lane.units_sold.add(units), Lane.sold.set(True)]
        writes.apply(Lane, id, actions=actions, only_if=(Lane.quantity >= units) & selling)


def ship(writes: Transaction, product: Stocked, units: int) -> None:
    if lane := _open_lane(product):
        writes.adjust(lane, Lane.units_shipped.add(units), only_if=LANE_IS_OPEN)
    else:
        writes.adjust(product, Stocked.units_shipped.add(units))


def put_back(writes: Transaction, product: Stocked, units: int, sold_at: datetime | None) -> None:
    """Return a cancelled line's units. They fill a shortfall before any goes on sale."""
    _unsell(writes, product, units, sold_at, shipped=False)


def take_back(writes: Transaction, product: Stocked, units: int, sold_at: datetime | None) -> None:
    """Put shipped units back on the shelf, as if unsold. Those that cannot go back need no call."""
    _unsell(writes, product, units, sold_at, shipped=True)


def _unsell(
    writes: Transaction, product: Stocked, units: int, sold_at: datetime | None, *, shipped: bool
) -> None:
    if lane := _open_lane(product):
        returned = [Lane.quantity.add(units), Lane.units_sold.add(-units)]
        if shipped:
            returned.append(Lane.units_shipped.add(-units))
        if product.drop and (sold_at is None or sold_at < product.drop.started_at):
            returned.append(Lane.units_returned.add(units))
        writes.adjust(lane, *returned, only_if=LANE_IS_OPEN)
        return
    actions, condition = change_balance(product, units)
    if shipped:
        actions.append(Stocked.units_shipped.add(-units))
    condition &= product.unchanged(Stocked.drop)
    writes.adjust(product, *actions, Stocked.units_sold.add(-units), only_if=condition)


def is_about_stock(error: Refused) -> bool:
    """Whether only the rows that these functions write were refused."""
    return all(issubclass(each.entity_type, Stocked | Lane | Tally) for each in error.failures)


def _open_lane(product: Stocked) -> Lane | None:
    lanes = [lane for lane in product.levels.lanes if not lane.closed]
    return _chance.choice(lanes) if lanes else None
