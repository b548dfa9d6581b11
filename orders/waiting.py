"""Working out the waiting units of orders that release 1 stored.

Waiting is sold less shipped, and release 1 counted only what was sold. The orders that it shipped
never change again, so their sum is right however many others are placed or closed meanwhile.
"""

from collections import Counter
from itertools import islice

from catalog.models import Product
from catalog.stock.recording import earlier_shipments, note_earlier_shipments
from orders.closing import finish, is_unfinished
from orders.models import SHIPPED, Order, orders
from tablestock import Upgrade, scan, upgrade_step

# The most orders that the stock page reads for a count before the upgrade.
MAX_ORDERS = 5000


@upgrade_step("waiting units")
def derive_waiting_units(run: Upgrade) -> None:
    shipped: Counter[str] = Counter()
    noted: dict[str, int | None] = {}
    for row in scan(Product, Order):
        if isinstance(row, Product):
            if not row.deletable:
                noted[row.id] = row.levels.shipped_earlier
        elif isinstance(row, Order):
            shipped.update(_uncounted(row))
            if is_unfinished(row):
                run.differs(f"the stock has not followed all of the order {row.label}")
                if not run.check:
                    finish(row)
    for id, units in noted.items():
        if units != shipped[id]:
            run.differs(f"the waiting units of the product “{id}”")
            if not run.check:
                note_earlier_shipments(id, shipped[id])


def _shipped_earlier(product_id: str) -> int | None:
    found = list(islice(orders.in_group(SHIPPED), MAX_ORDERS + 1))
    if len(found) > MAX_ORDERS:
        return None
    return sum(_uncounted(order).get(product_id, 0) for order in found)


def _uncounted(order: Order) -> dict[str, int]:
    return order.quantities if order.status == SHIPPED and not order.settled else {}


earlier_shipments.append(_shipped_earlier)
