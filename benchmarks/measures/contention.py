"""Many buyers of one product, against as many buyers who each want another."""

import multiprocessing
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from multiprocessing.synchronize import Barrier
from pathlib import Path
from typing import NamedTuple

from benchmarks.support.results import Result, check, rate, ratio
from benchmarks.support.timing import interleave
from catalog.models import products
from orders.operations import RESOLVE, place_order
from orders.wants import Seen, Want
from tablestock.table.settings import TableSettings
from tablestock.table.transport.connection import configure
from tablestock.table.transport.usage import count_calls

BARRIER_SECONDS = 120


class Purchase(NamedTuple):
    # Seconds on the clock that all processes share.
    start: float
    end: float
    transactions: int


def measure(
    folder: Path, rounds: int = 7, buyers: int = 100, processes: int = 4
) -> Iterator[Result]:
    # Imported here, since the worker processes import this module without setting Django up.
    from benchmarks.support import shop

    names = [str(number) for number in range(buyers)]
    same, own = [(name, "tea") for name in names], [(name, name) for name in names]
    context = multiprocessing.get_context("spawn")
    with shop.table_in(folder) as table:
        shop.stock_product("tea")
        for name in names:
            shop.add_buyer(name)
            shop.stock_product(name)
        shared = (table.settings, context.Barrier(processes))
        with ProcessPoolExecutor(processes, context, _start_process, shared) as pool:

            def rush(wishes: list[tuple[str, str]]) -> list[Purchase]:
                shares = [wishes[first::processes] for first in range(processes)]
                return [purchase for share in pool.map(_buy_together, shares) for purchase in share]

            samples = interleave(
                rounds, partial(rush, same), partial(rush, own), partial(_buy_in_turn, own)
            )
        runs = rounds + 1
        check("Units of the contended product sold", shop.units_gone("tea"), runs * buyers)
        check("Units of the others sold", {shop.units_gone(name) for name in names}, {2 * runs})
        check("Units in each buyer's orders", set(map(shop.units_ordered, names)), {3 * runs})

    contended, apart, in_turn = ([_seconds_each(run) for run in side] for side in samples)
    counts = [purchase.transactions for run in samples[0] for purchase in run]
    yield Result(f"{buyers} buyers of one product, all placed, orders", rate(contended))
    yield Result("Each buying another product, orders", rate(apart))
    yield Result("One after another in one thread, orders", rate(in_turn))
    figure = f"{max(counts)} at most, {sum(counts) / len(counts):.2f} on average"
    yield Result("Transactions for each order", figure, "at most 1", max(counts) <= 1)
    yield ratio("Contended rate to uncontended", apart, contended, at_least=0.5)
    yield ratio("Contended rate to one thread's", in_turn, contended, at_least=0.5)


def _seconds_each(purchases: list[Purchase]) -> float:
    return (max(p.end for p in purchases) - min(p.start for p in purchases)) / len(purchases)


def _look(product_id: str) -> Want:
    return Want(product_id, 1, Seen.of(products.get(product_id)))


def _buy(buyer: str, want: Want, meet: Callable[[], object] = lambda: None) -> Purchase:
    meet()
    start = time.time()
    with count_calls() as usage:
        place_order(buyer, [want], policy=RESOLVE)
    return Purchase(start, time.time(), usage.calls.count("TransactWriteItems"))


def _buy_in_turn(wishes: list[tuple[str, str]]) -> list[Purchase]:
    wants = [(buyer, _look(product_id)) for buyer, product_id in wishes]
    return [_buy(buyer, want) for buyer, want in wants]


def _buy_together(wishes: list[tuple[str, str]]) -> list[Purchase]:
    """Everyone has read before anyone orders, so all but one order from a stale page."""
    meet_others = partial(_process_barrier.wait, BARRIER_SECONDS)
    barrier = threading.Barrier(len(wishes), meet_others, BARRIER_SECONDS)  # type: ignore[arg-type]
    with ThreadPoolExecutor(len(wishes)) as pool:
        runs = [pool.submit(_buy, buyer, _look(id), barrier.wait) for buyer, id in wishes]
        return [run.result() for run in runs]


_process_barrier: Barrier


def _start_process(settings: TableSettings, barrier: Barrier) -> None:
    global _process_barrier
    _process_barrier = barrier
    configure(settings)
