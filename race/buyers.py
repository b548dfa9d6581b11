"""The race's buyers: each reads the product, waits for the others, and orders one unit."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from ulid import ULID

from catalog.models import products
from catalog.models.stocked import Stocked
from orders.conflicts import OrderConflict
from orders.operations import STRICT, place_order
from orders.operations.sale import Sale
from orders.wants import Seen, Want
from race.models import ScratchOrder, ScratchProduct, is_scratch, scratch_products
from tablestock import TableError, Transaction, transaction

UNGUARDED = "none"
BARRIER_SECONDS = 120


class Attempt(NamedTuple):
    """One buyer's run. The times are seconds on the machine's clock."""

    # placed, conflict, sold_out or error
    outcome: str
    read_start: float
    read_end: float
    write_start: float
    write_end: float


def read(product_id: str) -> Stocked:
    return scratch_products.get(product_id) if is_scratch(product_id) else products.get(product_id)


def buy(product_id: str, user_id: str, policy: str, meet: Callable[[], object]) -> Attempt:
    read_start, want = time.time(), None
    try:
        product = read(product_id)
        want = Want(product_id, 1, Seen.of(product))
    except TableError:
        pass
    finally:
        read_end = time.time()
        meet()
    write_start = time.time()
    outcome = _order(user_id, want, product, policy) if want else "error"
    return Attempt(outcome, read_start, read_end, write_start, time.time())


def _order(user_id: str, want: Want, product: Stocked, policy: str) -> str:
    order_id = str(ULID())

    def stage_order(writes: Transaction, *_: object) -> None:
        writes.create(ScratchOrder(id=order_id, parent_id=user_id))

    try:
        if policy == UNGUARDED:
            return _order_unguarded(product, stage_order)
        if isinstance(product, ScratchProduct):
            Sale(ScratchProduct, user_id, [want], stage_order, strict=policy == STRICT).make()
        else:
            place_order(user_id, [want], policy=policy)
    except OrderConflict as conflict:
        return "sold_out" if conflict.faults[0].sold_out else "conflict"
    except TableError:
        return "error"
    return "placed"


def _order_unguarded(product: Stocked, stage_order: Callable[[Transaction], None]) -> str:
    """The mistake that the shop exists to prevent: trust what was read, and write over it."""
    if not product.available:
        return "sold_out"
    with transaction() as writes:
        stage_order(writes)
        writes.adjust(product, quantity=product.available - 1)
    return "placed"


def run_buyers(
    product_id: str, user_ids: list[str], policy: str, meet: Callable[[], Any] | None = None
) -> list[Attempt]:
    barrier = threading.Barrier(len(user_ids), meet, BARRIER_SECONDS)
    with ThreadPoolExecutor(len(user_ids)) as pool:
        runs = [pool.submit(buy, product_id, id, policy, barrier.wait) for id in user_ids]
        return [run.result() for run in runs]
