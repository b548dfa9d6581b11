"""The race: all buyers read one product, meet at a barrier, then each orders one unit."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import cycle, islice

from ulid import ULID

from catalog import stock as stocks
from catalog.models import users
from catalog.models.stocked import Stocked
from orders.operations import POLICIES
from race.buyers import UNGUARDED, Attempt, read, run_buyers
from race.models import (
    SCRATCH_PREFIX,
    ScratchBuyer,
    ScratchProduct,
    is_scratch,
    scratch_buyers,
    scratch_products,
)
from race.processes import run_in_processes
from tablestock import Invalid, Refused, current_table, write_each

RACE_POLICIES = (UNGUARDED, *POLICIES)
# Far longer than any race runs.
ABANDONED_AFTER = timedelta(minutes=15)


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


def _with_levels(product_id: str) -> Stocked:
    # A drop's lanes are read when first asked for, and that must be now.
    return read(product_id).levels.product


@contextmanager
def scratch_rows(stock: int, *, buyers: int = 1, drop: bool = False) -> Iterator[str]:
    """Yield the ID of a new product and of its first buyer, then remove all that the race wrote."""
    with current_table().deadline(None):
        for abandoned in abandoned_races():
            remove_race(abandoned)
    id = f"{SCRATCH_PREFIX}{ULID()}"
    # The product is written first and removed last, since it names all the other rows.
    new = ScratchProduct(
        id=id, name="Race product", price=Decimal(1), quantity=stock, buyers=buyers
    )
    product = scratch_products.create(new)
    try:
        made = write_each(product.buyer_ids, lambda writes, id: writes.create(ScratchBuyer(id=id)))
        for _, error in made:
            if error:
                raise error
        if drop:
            stocks.start_drop(product)
        yield id
    finally:
        # The clean-up must run even if the race has used up a request's time.
        with current_table().deadline(None):
            remove_race(product)


def abandoned_races() -> list[ScratchProduct]:
    return [product for product in scratch_products.all() if is_abandoned(product.id)]


def is_abandoned(id: str) -> bool:
    # ULIDs sort by time.
    newest = ULID.from_datetime(datetime.now(UTC) - ABANDONED_AFTER)
    return is_scratch(id) and id < f"{SCRATCH_PREFIX}{newest}"


def remove_race(product: ScratchProduct) -> None:
    # A refusal means that someone else is removing the same rows.
    with suppress(Refused):
        stocks.end_drop(product)
        for buyer in scratch_buyers.get_many(product.buyer_ids).values():
            scratch_buyers.delete(buyer)
        scratch_products.delete(scratch_products.get(product.id))
