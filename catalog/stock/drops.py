"""Starting and ending a drop, and keeping its lanes in step with the product.

Every step keeps the total, so any of this may be interrupted. Whoever comes next finishes it,
be that staff repeating themselves or a buyer who finds no lane to buy from.
"""

from datetime import UTC, datetime
from itertools import count
from math import ceil
from types import EllipsisType

from django.utils.formats import date_format
from ulid import ULID

from catalog.models.lane import Drop, Lane, Terms, lanes
from catalog.models.stocked import Levels, Stocked
from catalog.money import rounded
from catalog.stock.sales import COUNTED, LANE_IS_OPEN, NO_DROP, change_balance
from tablestock import (
    Action,
    Conflict,
    Invalid,
    Refused,
    TableError,
    current_table,
    retrying,
    transaction,
)

LANES = 64
MAX_LIMIT = 1_000_000

# The drop that a page showed, `None` if it showed none, or `...` for whichever there is.
Seen = Drop | EllipsisType | None


class DropChanged(TableError):
    """Someone started, changed or ended the drop after a page had shown it."""


def start_drop(
    product: Stocked, *, opens_at: datetime | None = None, limit: int = 0, seen: Seen = ...
) -> None:
    """Move the available stock onto lanes. On a running drop, change its time and limit.

    With `seen`, raises `DropChanged` unless the product has that drop, or already those terms.
    """
    if opens_at and not 2000 <= opens_at.year <= 9000:
        raise Invalid(f"A drop cannot open in the year {opens_at.year}. Check the date.")
    Lane.opens_at.check(opens_at)
    if not 0 <= limit <= MAX_LIMIT:
        raise Invalid(f"The limit for each buyer is from 1 to {MAX_LIMIT:,}, not {limit}.")
    opens_at = opens_at and opens_at.astimezone(UTC)
    tries = count()

    def attempt() -> None:
        now = product.read_again()
        if now is None or now.deleting:
            raise Invalid(f"{product} is no longer in the catalogue.")
        done = now.drop and (now.drop.opens_at, now.drop.limit) == (opens_at, limit)
        if seen not in (..., now.drop) and not done:
            raise DropChanged
        if now.drop and _is_ending(now.levels):
            _end(now)
            raise Conflict(type(now), now.ids)
        if now.drop:
            changed = now.drop._replace(opens_at=opens_at, limit=limit)
            with transaction() as writes:
                writes.adjust(now, only_if=now.unchanged(Stocked.drop), drop=changed)
            return
        # If sales beat the first try, stop them first and move the units afterwards.
        units = 0 if next(tries) else now.levels.balance
        _begin(now, Drop(str(ULID()), LANES, opens_at, limit), units)

    with current_table().deadline(None):
        retrying(attempt, _named(product), on=Refused)
        mend(product)


def opening(opens_at: datetime | None) -> str:
    """What to tell whoever set this time. One that has passed opens the drop at once."""
    if opens_at is None or opens_at <= datetime.now(UTC):
        return "is open"
    return f"opens on {date_format(opens_at, 'j M Y, H:i e')}"


def _begin(product: Stocked, drop: Drop, units: int) -> None:
    if not product.on_sale:
        raise Invalid(f"{product} is not on sale. Restore it or give it a price first.")
    if product.uncounted:
        raise Invalid(f"{product} is not counted, so it cannot sell out. Count its stock first.")
    if product.levels.balance < 0:
        raise Invalid(f"{product} is short of what orders wait for. Record a delivery first.")
    actions, condition = change_balance(product, -units)
    terms = _terms(product, drop)._asdict()
    each, extra = divmod(units, drop.lanes)
    with transaction() as writes:
        writes.adjust(product, *actions, only_if=condition & COUNTED & NO_DROP, drop=drop)
        for number, id in enumerate(drop.lane_ids):
            share = each + (number < extra)
            writes.create(Lane(id=id, product_id=product.id, quantity=share, **terms))


def end_drop(product: Stocked, *, seen: Seen = ...) -> None:
    """Make it an ordinary product again. It may be one already. `seen` is as for `start_drop`."""

    def attempt() -> None:
        if (now := product.read_again()) and now.drop:
            if seen not in (..., now.drop):
                raise DropChanged
            _end(now)

    with current_table().deadline(None):
        retrying(attempt, _named(product), on=Refused)


def _end(product: Stocked) -> None:
    """Close the lanes one by one; then nobody competes for them, and one transaction will do."""
    assert product.drop
    for lane in lanes.get_many(product.drop.lane_ids).values():
        if not lane.closed:
            with transaction() as writes:
                writes.adjust(lane, closed=True)
    closed = lanes.get_many(product.drop.lane_ids).values()
    actions: list[Action] = [
        Stocked.quantity.add(sum(lane.quantity for lane in closed)),
        Stocked.units_sold.add(sum(lane.units_sold for lane in closed)),
        Stocked.units_shipped.add(sum(lane.units_shipped for lane in closed)),
    ]
    if any(lane.sold for lane in closed):
        actions.append(Stocked.sold.set(True))
    with transaction() as writes:
        writes.adjust(product, *actions, only_if=product.unchanged(Stocked.drop), drop=None)
        for lane in closed:
            writes.delete(lane)


def sync_drop(product: Stocked) -> None:
    """Call it after changing a product's price, tax, stock or `archived`. Only a drop needs it."""
    if product.drop:
        # Lane by lane, in a rush, can take longer than one request is given.
        with current_table().deadline(None):
            mend(product)


def mend(product: Stocked) -> None:
    """Finish whatever change to the drop is under way."""

    def attempt() -> None:
        # Round again after each change, since the product may have changed meanwhile.
        while (now := product.read_again()) and not is_in_step(now.levels):
            if _is_ending(now.levels):
                _end(now)
            else:
                _copy_terms(now.levels)
                _spread(now.levels)

    retrying(attempt, _named(product), on=Refused)


def is_in_step(levels: Levels) -> bool:
    """Whether no change to a drop is under way or was left half done."""
    if not levels.product.drop:
        return True
    return levels.product.quantity <= 0 and 0 < len(selling_lanes(levels)) == len(levels.lanes)


def selling_lanes(levels: Levels) -> list[Lane]:
    """The lanes that sell on the product's present terms."""
    if not (drop := levels.product.drop) or _is_ending(levels):
        return []
    terms = _terms(levels.product, drop)
    return [lane for lane in levels.lanes if lane.terms == terms]


def _is_ending(levels: Levels) -> bool:
    return not levels.lanes or any(lane.closed for lane in levels.lanes)


def _terms(product: Stocked, drop: Drop) -> Terms:
    price = rounded(product.price) if product.on_sale and product.price is not None else None
    return Terms(price, drop.opens_at, drop.limit, product.tax_rate)


def _copy_terms(levels: Levels) -> None:
    product = levels.product
    assert product.drop
    terms = _terms(product, product.drop)
    not_newer = LANE_IS_OPEN & ~(Lane.as_of > product.version)
    for lane in levels.lanes:
        if lane.terms != terms:
            with transaction() as writes:
                writes.adjust(lane, only_if=not_newer, as_of=product.version, **terms._asdict())


def _spread(levels: Levels) -> None:
    """Deal out what is on the product's own row, to the emptiest lanes first."""
    product, left = levels.product, levels.product.quantity
    for done, lane in enumerate(sorted(levels.lanes, key=lambda lane: lane.quantity)):
        if left <= 0:
            return
        share = ceil(left / (len(levels.lanes) - done))
        with transaction() as writes:
            writes.adjust(product, Stocked.quantity.add(-share), only_if=Stocked.quantity >= share)
            writes.adjust(lane, Lane.quantity.add(share), only_if=LANE_IS_OPEN)
        left -= share


def _named(product: Stocked) -> str:
    return f"the product “{product.id}”"
