"""Running the race's buyers in several processes, which meet at one barrier."""

from typing import TYPE_CHECKING

import django

if TYPE_CHECKING:
    from multiprocessing.synchronize import Barrier

    from race.buyers import Attempt

BARRIER_SECONDS = 120

_barrier: "Barrier"


def run_in_processes(
    product_id: str, user_ids: list[str], policy: str, processes: int
) -> "list[Attempt]":
    # Imported here, since no web request needs them.
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    context = get_context("spawn")
    with ProcessPoolExecutor(processes, context, _start, (context.Barrier(processes),)) as pool:
        shares = [user_ids[first::processes] for first in range(processes)]
        runs = [pool.submit(_run, product_id, share, policy) for share in shares]
        return [attempt for run in runs for attempt in run.result()]


def _start(barrier: "Barrier") -> None:
    global _barrier
    _barrier = barrier
    # The environment names the same settings, and so the same table.
    django.setup()


def _run(product_id: str, user_ids: list[str], policy: str) -> "list[Attempt]":
    # The apps can be imported only once Django is set up.
    from race.running import run_buyers

    return run_buyers(product_id, user_ids, policy, _meet)


def _meet() -> None:
    _barrier.wait(BARRIER_SECONDS)
