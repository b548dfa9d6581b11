"""Taking shipped units back."""

from collections.abc import Mapping

from django.utils import timezone

from catalog.stock import sales
from orders.bills import ZERO, Bill
from orders.conflicts import MoveRefused
from orders.models import Order, Return
from orders.operations.events import change, record, require, require_room
from orders.operations.moves import finish, stocked_products
from orders.states import RETURN
from tablestock import Invalid, TooLarge, transaction


def next_return_id(order: Order) -> str:
    """For a form. Of two that were opened together one counts, so nothing is refunded twice."""
    return str(len(order.returns) + 1)


def return_units(
    order: Order,
    units: Mapping[str, int],
    *,
    by: str,
    restock: bool,
    delivery: bool = False,
    id: str = "",
) -> Order:
    """Take these units, and with `delivery` its charge, off the bill, and refund what was paid.

    The same `id` again changes nothing. Raises `MoveRefused` if the order is not shipped, or if
    another return has that ID, and `Invalid` for units that the buyer does not have.
    """
    if unknown := units.keys() - order.quantities.keys():
        raise Invalid(f"“{min(unknown)}” is not in this order.")
    by_line = tuple(units.get(line.product_id, 0) for line in order.lines)

    def step(order: Order) -> Order:
        require(order, RETURN)
        if earlier := next((each for each in order.returns if each.id == id), None):
            recorded = (earlier.units, earlier.restocked, bool(earlier.credit.delivery))
            if recorded != (by_line, restock, delivery):
                raise MoveRefused(Order, order.ids, order, "has had another return meanwhile")
            return order
        require_room(order)
        credit = _credit(order, by_line, delivery)
        new = Return(id or next_return_id(order), timezone.now(), by_line, restock, credit)
        return _store(finish(order), new, by)

    return change(order, step)


def _credit(order: Order, by_line: tuple[int, ...], delivery: bool) -> Bill:
    """The bill before less the bill after, so that all its returns add up to the order exactly."""
    before, returned, lines = order.kept, order.returned, []
    for line, units in zip(order.lines, by_line, strict=True):
        left = line.quantity - returned[line.product_id]
        if type(units) is not int or not 0 <= units <= left:
            raise Invalid(f"Of {line.name}, 0 to {left} can be taken back, not {units}.")
        lines.append(line._replace(quantity=left - units))
    if delivery and not before.delivery:
        raise Invalid("This order has no delivery charge left to refund.")
    if not (delivery or any(by_line)):
        raise Invalid("Enter how many units came back.")
    credit = before.less(before.made_out_for(lines, ZERO if delivery else before.delivery))
    return credit if delivery else credit._replace(option="")


def _store(order: Order, new: Return, by: str) -> Order:
    back = {line: n for line, n in zip(order.lines, new.units, strict=True) if n and new.restocked}
    stocked = stocked_products(back)
    try:
        with transaction(wait=not any(product.drop for product in stocked.values())) as writes:
            for line, units in back.items():
                if line.product_id in stocked:
                    sales.restock(writes, stocked[line.product_id], units, order.taken_at)
            returns = (*order.returns, new)
            return record(order, RETURN, by=by, at=new.at, amount=new.credit.total, returns=returns)
    except TooLarge as error:
        raise TooLarge("That is too much to take back at once. Do it in two parts.") from error
