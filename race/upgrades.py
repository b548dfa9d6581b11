"""The upgrade's step that removes what interrupted races have left."""

from catalog.models import products, users
from orders.models import orders
from race.models import SCRATCH_PREFIX
from race.operations import abandoned_races, is_abandoned, remove_race
from tablestock import Upgrade, upgrade_step


@upgrade_step("interrupted races")
def remove_interrupted_races(run: Upgrade) -> None:
    for product in abandoned_races():
        run.differs(f"The interrupted race {product.id} has left rows.")
        if not run.check:
            remove_race(product)
    # Release 1 raced on a real user and a real product with the same ID.
    for user in users.all().starting_with(SCRATCH_PREFIX):
        if is_abandoned(user.id):
            run.differs(f"The interrupted race {user.id} has left rows.")
            if not run.check:
                _remove_real_rows(user.id)


def _remove_real_rows(id: str) -> None:
    for order in orders.of(id):
        orders.delete(order)
    if product := products.get_or_none(id):
        products.delete(product)
    users.delete(users.get(id))
