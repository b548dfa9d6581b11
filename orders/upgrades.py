"""The upgrade's step that makes each product's waiting units those of its placed orders.

Waiting is sold less shipped, and release 1 counted only what was sold. The orders that it shipped
never change again, so their sum is right however many others are placed or closed meanwhile.
"""

from collections import Counter
from itertools import islice

from catalog.models import Product, products
from catalog.stock.upgrades import correct_waiting, earlier_shipments, note_earlier_shipments
from orders.models import SHIPPED, Order, orders
from orders.operations import finish, is_unfinished, waiting_units
from tablestock import Upgrade, scan, upgrade_step

# The most orders that the stock page reads for a count before the upgrade.
MAX_ORDERS = 5000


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


def _add_up_earlier_shipments(product_id: str) -> int | None:
    found = list(islice(orders.in_group(SHIPPED), MAX_ORDERS + 1))
    if len(found) > MAX_ORDERS:
        return None
    return sum(_shipped_earlier(order).get(product_id, 0) for order in found)


def _shipped_earlier(order: Order) -> dict[str, int]:
    return order.quantities if order.status == SHIPPED and not order.settled else {}


earlier_shipments.append(_add_up_earlier_shipments)
