"""The race's own rows. They are sold by the shop's code, but are in none of its lists."""

from catalog.models.stocked import Stocked
from tablestock import Children, Entity, Independents, Integer, Text, child_of, independent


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
scratch_orders = Children(ScratchOrder)
