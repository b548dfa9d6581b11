"""Running the race's buyers in several processes, which meet at one barrier."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import django
from django.conf import settings

from tablestock import current_table

if TYPE_CHECKING:
    from multiprocessing.synchronize import Barrier

    from race.buyers import Attempt

_barrier: "Barrier"


def run_in_processes(
    product_id: str, user_ids: list[str], policy: str, processes: int
) -> "list[Attempt]":
    # Imported here, since no web request needs them.
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    context = get_context("spawn")
    table = {name.upper(): value for name, value in asdict(current_table().settings).items()}
    shared = (table, context.Barrier(processes))
    with ProcessPoolExecutor(processes, context, _start, shared) as pool:
        shares = [user_ids[first::processes] for first in range(processes)]
        runs = [pool.submit(_run, product_id, share, policy) for share in shares]
        return [attempt for run in runs for attempt in run.result()]


def _start(table: dict[str, Any], barrier: "Barrier") -> None:
    global _barrier
    _barrier = barrier
    # The table in use may be another than the settings name, as it is in a test.
    settings.TABLESTOCK = table
    django.setup()


def _run(product_id: str, user_ids: list[str], policy: str) -> "list[Attempt]":
    # The apps can be imported only once Django is set up.
    from race.buyers import BARRIER_SECONDS, run_buyers

    return run_buyers(product_id, user_ids, policy, lambda: _barrier.wait(BARRIER_SECONDS))
