"""The attributes of a product that decide a sale. Only `catalog.stock` reads the counts."""

from tablestock import Amount, Entity, Flag, Integer

MAX_STOCK = 1_000_000_000
MAX_PRICE = 1_000_000_000


class Stocked(Entity):
    price: Amount = Amount(minimum=0, maximum=MAX_PRICE)
    archived: Flag = Flag()
    quantity: Integer = Integer(minimum=0, maximum=MAX_STOCK, guarded=True)
    sold: Flag = Flag("ts_sold", guarded=True)
    # What another program's row held when we first changed its stock; 0 on our own rows.
    opening: Integer = Integer("ts_opening", guarded=True)
    # Running totals of movements and of orders that stand, so that one row can be audited
    # while orders flow.
    units_moved: Integer = Integer("ts_units_moved", guarded=True)
    units_sold: Integer = Integer("ts_units_sold", guarded=True)

    @property
    def on_sale(self) -> bool:
        return not (self.archived or self.deleting or self.price is None or self.price < 0)

    @property
    def available(self) -> int:
        """How many a buyer can have."""
        return max(self.quantity, 0) if self.on_sale else 0

    @property
    def audited(self) -> bool:
        return self.has(Stocked.opening)

    @property
    def book_quantity(self) -> int:
        """The quantity, unless something outside the shop has changed it."""
        if not self.audited:
            return self.quantity
        return self.opening + self.units_moved - self.units_sold
