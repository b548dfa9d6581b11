"""The upgrade's steps: numbering orders, and working out each product's waiting units.

Waiting is sold less shipped, and release 1 counted only what was sold. The orders that it shipped
never change again, so their sum is right however many others are placed or closed meanwhile.
"""

from collections import Counter
from contextlib import suppress

from catalog.models import Product, products
from catalog.upgrades import correct_waiting, note_earlier_shipments
from orders.models import SHIPPED, STATUSES, Order, orders
from orders.models.order import new_number
from orders.operations import finish, is_unfinished, waiting_units
from tablestock import AlreadyExists, Conflict, Upgrade, retrying, scan, upgrade_step


class _Survey:
    """One scan of products and orders. Units are by product."""

    def __init__(self) -> None:
        self.unfinished: list[Order] = []
        # What release 1 shipped: by its orders, and as noted on each product that has been sold.
        self.shipped_earlier: Counter[str] = Counter()
        self.noted: dict[str, int | None] = {}
        self._in_orders: Counter[str] = Counter()
        self._on_products: dict[str, int] = {}
        for row in scan(Product, Order):
            if isinstance(row, Product):
                self._add_product(row)
            elif isinstance(row, Order):
                self._add_order(row)

    def _add_product(self, product: Product) -> None:
        levels = product.levels
        self._on_products[product.id] = levels.sold - levels.shipped_since
        if not product.deletable:
            self.noted[product.id] = levels.shipped_earlier

    def _add_order(self, order: Order) -> None:
        self.shipped_earlier.update(_shipped_earlier(order))
        self._in_orders.update(waiting_units(order))
        if is_unfinished(order):
            self.unfinished.append(order)

    def surpluses(self) -> dict[str, int]:
        """How many more a product counts as waiting than its orders hold, where that is not 0."""
        return {
            id: surplus
            for id, units in self._on_products.items()
            if (surplus := units - self.shipped_earlier[id] - self._in_orders[id])
        }


@upgrade_step("waiting units")
def derive_waiting_units(run: Upgrade) -> None:
    survey = _Survey()
    for order in survey.unfinished:
        run.differs(f"The stock has followed only part of the order {order.label}.")
        if not run.check:
            finish(order)
    for id, units in survey.noted.items():
        if units != survey.shipped_earlier[id]:
            run.differs(f"The waiting units of “{id}” are not worked out.")
            if not run.check:
                note_earlier_shipments(id, survey.shipped_earlier[id])
    if suspects := survey.surpluses():
        _correct(run, list(suspects))


def _correct(run: Upgrade, suspects: list[str]) -> None:
    """For orders that a restore or another program has added, changed or cut off from their stock.

    A scan is no snapshot, so it proves something only of a product that held still during it.
    """
    before = {id: it.levels.row_stamps for id, it in products.get_many(suspects).items()}
    survey = _Survey()
    surpluses = survey.surpluses()
    for id, product in products.get_many(suspects).items():
        if id in surpluses and product.levels.row_stamps == before.get(id):
            run.differs(f"The waiting units of “{id}” are not those of its placed orders.")
            if not run.check:
                correct_waiting(product, surpluses[id], shipped_earlier=survey.shipped_earlier[id])


def _shipped_earlier(order: Order) -> dict[str, int]:
    return order.quantities if order.status == SHIPPED and not order.settled else {}


@upgrade_step("order numbers")
def number_orders(run: Upgrade) -> None:
    for order in scan(Order):
        # A row with no status of ours is another program's.
        if order.status in STATUSES and not order.number:
            run.differs(f"The order {order.id} has no number.")
            if not run.check:
                _give_number(order)


def _give_number(order: Order) -> None:
    def attempt() -> None:
        # On a conflict, another upgrade has just numbered it.
        with suppress(Conflict):
            orders.merge(order, number=new_number())

    retrying(attempt, f"the order {order.id}", on=AlreadyExists)
