"""The race: all buyers read one product, meet at a barrier, then each orders one unit."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import cycle, islice

from catalog.models import users
from catalog.models.stocked import Stocked
from orders.operations import POLICIES
from race.buyers import UNGUARDED as UNGUARDED
from race.buyers import Attempt as Attempt
from race.buyers import buy, read
from race.models import ScratchProduct
from race.processes import BARRIER_SECONDS, run_in_processes
from tablestock import Invalid

RACE_POLICIES = (UNGUARDED, *POLICIES)


@dataclass(frozen=True)
class Race:
    policy: str
    attempts: list[Attempt]
    before: Stocked
    after: Stocked

    def figures(self) -> dict[str, int]:
        count = [attempt.outcome for attempt in self.attempts].count
        before, after = self.before.levels.available, self.after.levels.available
        return {
            "requests": len(self.attempts),
            "placed": count("placed"),
            "conflicts": count("conflict"),
            "sold_out": count("sold_out"),
            "errors": count("error"),
            "oversold": max(0, count("placed") - max(0, before)),
            "not_taken_off": max(0, count("placed") - (before - after)),
            "stock_before": before,
            "stock_after": after,
            "version_before": self.before.version,
            "version_after": self.after.version,
        }


def run_race(product_id: str, user_id: str, buyers: int, policy: str, processes: int = 1) -> Race:
    """A scratch product brings its own buyers; a real one is bought by `user_id`."""
    before = _with_levels(product_id)
    if policy == UNGUARDED and (before.drop or not isinstance(before, ScratchProduct)):
        raise Invalid(
            "The policy “none” oversells, so it runs only on a scratch product, in no drop."
        )
    if isinstance(before, ScratchProduct):
        user_ids = list(islice(cycle(before.buyer_ids), buyers))
    elif users.get(user_id).archived:
        raise Invalid(f"The user “{user_id}” is archived and cannot order.")
    else:
        user_ids = [user_id] * buyers
    if processes == 1:
        attempts = run_buyers(product_id, user_ids, policy)
    else:
        attempts = run_in_processes(product_id, user_ids, policy, min(processes, buyers))
    return Race(policy, attempts, before, _with_levels(product_id))


def run_buyers(
    product_id: str, user_ids: list[str], policy: str, meet: Callable[[], None] | None = None
) -> list[Attempt]:
    barrier = threading.Barrier(len(user_ids), meet, BARRIER_SECONDS)
    with ThreadPoolExecutor(len(user_ids)) as pool:
        runs = [pool.submit(buy, product_id, id, policy, barrier.wait) for id in user_ids]
        return [run.result() for run in runs]


def _with_levels(product_id: str) -> Stocked:
    # A drop's lanes are read when first asked for, and that must be now.
    return read(product_id).levels.product
