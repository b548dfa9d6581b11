"""The race's own rows. They are sold by the shop's code, but are in none of its lists."""

import re

from catalog.models.stocked import Stocked
from tablestock import Entity, Independents, Integer, Text, child_of, independent

SCRATCH_PREFIX = "race-"
_SCRATCH_ID = re.compile(f"{SCRATCH_PREFIX}[0-9A-Z]{{26}}")


def is_scratch(id: str) -> bool:
    """Whether an ID is a race's. Release 1 gave such IDs to a real user and product."""
    return bool(_SCRATCH_ID.fullmatch(id))


class ScratchProduct(Stocked):
    # Listed, so that what an interrupted race leaves can be found.
    key = independent("#RACE")
    transient = True

    name: Text = Text()
    buyers: Integer = Integer()

    @property
    def buyer_ids(self) -> list[str]:
        """The first has the product's own ID."""
        return [self.id, *(f"{self.id}-{number}" for number in range(1, self.buyers))]


class ScratchBuyer(Entity):
    key = independent("#RACE_BUYER", listed=False)
    transient = True


class ScratchOrder(Entity):
    key = child_of(ScratchBuyer, "#RACE_ORDER")
    transient = True


scratch_products = Independents(ScratchProduct)
scratch_buyers = Independents(ScratchBuyer)
