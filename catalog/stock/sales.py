"""What placing, shipping, cancelling and returning an order write, for one of its lines.

A line whose product was not counted when it was placed took nothing. So nothing is written when it
is shipped, cancelled or returned, whether or not the product is counted by then.
"""

import random
from collections.abc import Iterable
from datetime import UTC, datetime
from decimal import Decimal
from functools import lru_cache

from catalog.models.lane import Drop, Lane, Tally
from catalog.models.stocked import Stocked
from catalog.money import rounded
from tablestock import Action, Condition, Refused, Transaction

LANE_IS_OPEN = Lane.closed == False  # noqa: E712
COUNTED = Stocked.uncounted == False  # noqa: E712
NO_DROP: Condition = Stocked.drop.does_not_exist()
_ON_SALE = (Stocked.archived == False) & COUNTED & NO_DROP  # noqa: E712

# Not the shared generator: forked workers would all choose the same lanes.
_chance = random.SystemRandom()


def take(writes: Transaction, product: Stocked, units: int, *, versioned: bool) -> None:
    """Sell from an ordinary product that was just read."""
    if product.uncounted:
        # Even a check of its row would make buyers queue for it. The first sale marks it, so that
        # it is archived rather than deleted.
        if not product.sold:
            writes.adjust(product, sold=True)
        return
    actions, enough = _sale(units)
    if product.shortfall:
        # Units came back without filling it, and this write settles that too.
        actions, enough = change_balance(product, -units)
        actions.append(Stocked.units_sold.add(units))
    elif not product.audited:
        actions.append(Stocked.opening.set(Stocked.opening | Stocked.quantity))
    if not product.sold:
        actions.append(Stocked.sold.set(True))
    as_read = product.unchanged(Stocked.price, Stocked.tax_rate)
    write = writes.update if versioned else writes.adjust
    write(product, *actions, only_if=enough & _ON_SALE & as_read)


def take_unread(
    writes: Transaction,
    kind: type[Stocked],
    id: str,
    units: int,
    *,
    stamp: str,
    price: Decimal,
    tax_rate: Decimal | None = None,
) -> None:
    """Sell from an ordinary product that has been sold before, so that its books are open."""
    actions, condition = _unread_sale(units, price, tax_rate)
    writes.apply(kind, id, actions=list(actions), only_if=condition, stamp=stamp)


@lru_cache(maxsize=1024)
def _unread_sale(
    units: int, price: Decimal, tax_rate: Decimal | None
) -> tuple[list[Action], Condition]:
    """Kept, since most sales are alike and expressions are slow to build."""
    actions, enough = _sale(units)
    as_seen = (Stocked.price == price) & _taxed_at(Stocked, tax_rate)
    books = Stocked.sold.exists() & Stocked.opening.exists()
    return actions, enough & _ON_SALE & as_seen & books


def books_are_open(product: Stocked) -> bool:
    """Whether a sale has only to move the counts."""
    return bool(product.drop) or (product.counted and product.sold and product.audited)


def _sale(units: int) -> tuple[list[Action], Condition]:
    # Checked beside the version too, since other programs write without moving it.
    enough = (Stocked.quantity >= units) & ~(Stocked.shortfall > 0)
    return [Stocked.quantity.add(-units), Stocked.units_sold.add(units)], enough


def _taxed_at(row: type[Stocked | Lane], rate: Decimal | None) -> Condition:
    taxed: Condition = row.tax_rate.does_not_exist() if rate is None else row.tax_rate == rate
    return taxed


def shares(lanes: Iterable[Lane], units: int) -> dict[str, int]:
    """What to take from which lane: one at random if any has enough, else as few as will do."""
    taken = {}
    for lane in sorted(lanes, key=lambda lane: (-min(lane.quantity, units), _chance.random())):
        if share := min(lane.quantity, units):
            taken[lane.id] = share
            units -= share
    return taken


def take_from_lanes(
    writes: Transaction,
    taken: dict[str, int],
    drop: Drop,
    price: Decimal,
    tax_rate: Decimal | None = None,
) -> None:
    """Sell from a drop. The product's own row is neither written nor checked."""
    terms = (Lane.price == rounded(price)) & (Lane.limit == drop.limit) & _taxed_at(Lane, tax_rate)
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


def restock(writes: Transaction, product: Stocked, units: int, sold_at: datetime | None) -> None:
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


def change_balance(
    product: Stocked, change: int, *, exactly: bool = False
) -> tuple[list[Action], Condition]:
    """Change the quantity on the product's own row, or below 0 its shortfall.

    Where it can, this adds rather than sets, so that steady sales cannot starve it.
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


def is_about_stock(error: Refused) -> bool:
    """Whether only the rows that these functions write were refused."""
    return all(issubclass(each.entity_type, Stocked | Lane | Tally) for each in error.failures)


def _open_lane(product: Stocked) -> Lane | None:
    lanes = [lane for lane in product.levels.lanes if not lane.closed]
    return _chance.choice(lanes) if lanes else None
