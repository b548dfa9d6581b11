"""The audit: each product's levels against its movements and orders, and each order's money."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from catalog.models import Movement, Product, products
from catalog.models.lane import Lane
from catalog.models.stocked import Levels
from catalog.money import rounded
from orders.bills import ZERO
from orders.models import CANCELLED, Order
from orders.operations import is_unfinished, waiting_units
from orders.takings import Takings
from tablestock import current_table, missing_entries, scan


class Mismatch(NamedTuple):
    product: str
    # Below 0 for a shortfall, and None if the product is gone.
    quantity: int | None
    expected: int


class WaitingMismatch(Mismatch):
    """The quantity is what the product counts as waiting; expected is what placed orders hold."""


@dataclass
class Audit:
    products: int = 0
    # Available, a drop's lanes included.
    units: int = 0
    value: Decimal = Decimal(0)
    takings: Takings = field(default_factory=Takings)
    mismatches: list[Mismatch] = field(default_factory=list)
    # Written by another program, and their stock never changed by us.
    unaudited: list[str] = field(default_factory=list)
    # Sold throughout the audit, so checked only against the totals on their own row.
    busy: list[str] = field(default_factory=list)
    # Units in placed orders.
    waiting: int = 0
    # By product: the units that waiting orders need and a count did not find.
    shortfalls: dict[str, int] = field(default_factory=dict)
    # By order: what is wrong with its bill, its returns or its payments.
    money_faults: dict[str, str] = field(default_factory=dict)
    # Orders that the desk and the reports miss, since whoever wrote them kept no index entries.
    unlisted: list[str] = field(default_factory=list)
    # Closed orders that the stock has followed only in part.
    unfinished: list[str] = field(default_factory=list)

    @property
    def orders(self) -> int:
        return self.takings.orders

    @property
    def revenue(self) -> Decimal:
        return self.takings.revenue


def audit_stock() -> Audit:
    with current_table().snapshot():
        first = _Count()
        # A sale that the scan half saw can make a wrong quantity add up, but not on its own row.
        if suspects := first.found.keys() | first.off_book.keys():
            return _count_again(suspects)
    return first.audit


def _count_again(suspects: set[str]) -> Audit:
    """A scan on AWS is no snapshot, so it proves nothing about a product that changed during it."""
    before = _stamps(suspects)
    count = _Count()
    after = _stamps(suspects)
    audit = count.audit
    for id in sorted(count.found.keys() | count.off_book.keys()):
        was, now = before.get(id, ()), after.get(id, ())
        held_still = id in suspects and was == now
        # A sale keeps a lane's total, but units that move between a drop's rows can be seen twice.
        # Each such move writes the product's own row.
        totals_are_whole = id not in count.drops or (id in suspects and was[:1] == now[:1])
        if held_still:
            if id in count.found:
                audit.mismatches.append(count.found[id])
        elif id in count.off_book and totals_are_whole:
            audit.mismatches.append(count.off_book[id])
        else:
            audit.busy.append(id)
    return audit


def _stamps(ids: Iterable[str]) -> dict[str, tuple[str, ...]]:
    return {id: product.levels.row_stamps for id, product in products.get_many(ids).items()}


def _money_fault(order: Order) -> str:
    """All of it is on the order's own row, so no sale elsewhere can disturb this."""
    bill, kept, returned = order.bill, order.kept, order.returned
    left = [it._replace(quantity=it.quantity - returned[it.product_id]) for it in order.lines]
    if bill != bill.made_out_for(order.lines, bill.delivery):
        return "its bill is not what its lines, delivery and tax come to"
    if any(line.quantity < 0 for line in left):
        return "more units came back than were ordered"
    if order.returns and kept.total != bill.made_out_for(left, kept.delivery).total:
        return "its returns took off another amount than the units were worth"
    if order.payment != order.payment_state():
        return "its payment state does not follow from its payments and refunds"
    held = order.paid - order.refunded - order.refund_pending
    if (order.way or order.payments) and held + order.due + order.goodwill != kept.total:
        return "its payments less its refunds are not what it is worth"
    return ""


class _Count:
    """One scan. `found` is what disagrees with other rows, `off_book` with its own totals."""

    def __init__(self) -> None:
        self.audit = Audit()
        self.off_book: dict[str, Mismatch] = {}
        self.drops: dict[str, Product] = {}
        self._lanes: dict[str, Lane] = {}
        self._deleting: set[str] = set()
        self._balances: dict[str, int] = {}
        self._waiting: dict[str, int] = {}
        self._expected: Counter[str] = Counter()
        self._placed: Counter[str] = Counter()
        self.audit.unlisted = sorted({order.id for order, _ in missing_entries(self._scan())})
        for product in self.drops.values():
            ids = product.drop.lane_ids if product.drop else []
            lanes = tuple(self._lanes[id] for id in ids if id in self._lanes)
            self._add_levels(Levels(product, lanes))
        self.audit.waiting = self._placed.total()
        self.audit.unaudited = sorted(self._balances.keys() - self._expected.keys())
        self.found = self._mismatches()

    def _scan(self) -> Iterator[Order]:
        """Adds up every row, and passes the orders on."""
        for row in scan(Product, Lane, Movement, Order):
            self._add(row)
            if isinstance(row, Order) and row.lines:
                yield row

    def _add(self, row: object) -> None:
        match row:
            case Product() if row.deleting:
                self._deleting.add(row.id)
            case Product() if row.drop:
                self.drops[row.id] = row
            case Product():
                self._add_levels(row.levels)
            case Lane():
                self._lanes[row.id] = row
            case Movement():
                self._expected[row.parent_id] += row.change
            case Order() if row.lines:
                self._add_order(row)

    def _add_levels(self, levels: Levels) -> None:
        product, audit = levels.product, self.audit
        audit.products += 1
        if product.counted:
            audit.units += levels.available
            audit.value += rounded(product.price or ZERO) * levels.available
        self._balances[product.id] = levels.balance
        if levels.opening is not None:
            self._expected[product.id] += levels.opening
        self._waiting[product.id] = levels.waiting
        if levels.shortfall:
            audit.shortfalls[product.id] = levels.shortfall
        if levels.unexplained:
            books = levels.balance - levels.unexplained
            self.off_book[product.id] = Mismatch(product.id, levels.balance, books)

    def _add_order(self, order: Order) -> None:
        waiting = waiting_units(order)
        if is_unfinished(order):
            self.audit.unfinished.append(order.id)
        self._placed.update(waiting)
        restocked = order.restocked
        taken = {
            it.product_id: it.quantity - restocked[it.product_id]
            for it in order.lines
            if it.counted
        }
        self._expected.subtract(waiting if order.status == CANCELLED else taken)
        self.audit.takings.add(order)
        if fault := _money_fault(order):
            self.audit.money_faults[order.id] = fault

    def _mismatches(self) -> dict[str, Mismatch]:
        found: dict[str, Mismatch] = {
            id: WaitingMismatch(id, units, self._placed[id])
            for id, units in self._waiting.items()
            if units != self._placed[id]
        }
        return found | {
            id: Mismatch(id, self._balances.get(id), units)
            for id, units in self._expected.items()
            if self._balances.get(id) != units and id not in self._deleting
        }
