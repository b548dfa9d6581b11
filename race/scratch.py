"""Making the race's rows and removing them, also after a race that was interrupted."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from ulid import ULID

from catalog import stock as stocks
from catalog.models import SCRATCH_PREFIX, is_scratch, products, users
from orders.models import orders
from race.models import ScratchBuyer, ScratchProduct, scratch_buyers, scratch_products
from tablestock import Refused, Upgrade, current_table, upgrade_step, write_each

# Far longer than any race runs.
ABANDONED_AFTER = timedelta(minutes=15)


@contextmanager
def scratch_rows(stock: int, *, buyers: int = 1, drop: bool = False) -> Iterator[str]:
    """Yield the ID of a new product and of its first buyer, then remove all that the race wrote."""
    with current_table().deadline(None):
        for abandoned in _abandoned():
            _remove(abandoned)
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
            _remove(product)


@upgrade_step("interrupted races")
def remove_interrupted_races(run: Upgrade) -> None:
    for product in _abandoned():
        run.differs(f"The interrupted race {product.id} has left rows.")
        if not run.check:
            _remove(product)
    # Release 1 raced on a real user and a real product with the same ID.
    for user in users.all().starting_with(SCRATCH_PREFIX):
        if _is_abandoned(user.id):
            run.differs(f"The interrupted race {user.id} has left rows.")
            if not run.check:
                _remove_real_rows(user.id)


def _abandoned() -> list[ScratchProduct]:
    return [product for product in scratch_products.all() if _is_abandoned(product.id)]


def _is_abandoned(id: str) -> bool:
    # ULIDs sort by time.
    newest = ULID.from_datetime(datetime.now(UTC) - ABANDONED_AFTER)
    return is_scratch(id) and id < f"{SCRATCH_PREFIX}{newest}"


def _remove(product: ScratchProduct) -> None:
    # A refusal means that someone else is removing the same rows.
    with suppress(Refused):
        stocks.end_drop(product)
        for buyer in scratch_buyers.get_many(product.buyer_ids).values():
            scratch_buyers.delete(buyer)
        scratch_products.delete(scratch_products.get(product.id))


def _remove_real_rows(id: str) -> None:
    for order in orders.of(id):
        orders.delete(order)
    if product := products.get_or_none(id):
        products.delete(product)
    users.delete(users.get(id))
