"""The attributes of a product that decide a sale. All but `catalog.stock` read them as `levels`."""

from dataclasses import dataclass
from typing import Self

from django.utils.functional import cached_property

from catalog.caches import Cache
from catalog.models.lane import DropField, Lane, lanes
from catalog.money import Money, Percent
from tablestock import Entity, Flag, Independents, Integer

MAX_STOCK = 1_000_000_000
MAX_NAME = 250

_recent_levels: "Cache[Levels]" = Cache(100)


class Stocked(Entity):
    price: Money = Money()
    # Without one, the shop's applies.
    tax_rate: Percent = Percent()
    archived: Flag = Flag()
    # Such as a print that is made to order. Its sales leave the counts below alone.
    uncounted: Flag = Flag("ts_uncounted", guarded=True)
    quantity: Integer = Integer(minimum=0, maximum=MAX_STOCK, guarded=True)
    # Units that waiting orders need and the shelf lacks. While there are any, `quantity` is 0.
    shortfall: Integer = Integer("ts_shortfall", guarded=True)
    drop: DropField = DropField("ts_drop")
    sold: Flag = Flag("ts_sold", guarded=True)
    # What another program's row held when we first changed its stock; 0 on our own rows.
    opening: Integer = Integer("ts_opening", guarded=True)
    # Running totals of movements, of orders that stand, and of those among them that are shipped.
    units_moved: Integer = Integer("ts_units_moved", guarded=True)
    units_sold: Integer = Integer("ts_units_sold", guarded=True)
    units_shipped: Integer = Integer("ts_units_shipped", guarded=True)
    # Release 1 shipped without counting. The upgrade sets this, which no sale or shipment writes.
    shipped_earlier: Integer = Integer("ts_shipped_earlier", guarded=True)

    @property
    def on_sale(self) -> bool:
        price = self.price
        return not (self.archived or self.deleting or price is None or price < 0)

    @property
    def counted(self) -> bool:
        return not self.uncounted

    @property
    def available(self) -> int:
        """How many can be ordered. If it is not `counted`, that is more than any order takes."""
        if not self.on_sale:
            return 0
        return MAX_STOCK if self.uncounted else max(self.levels.available, 0)

    @property
    def line_name(self) -> str:
        """Its name in an order, which another program's long name could push past a row's size."""
        return str(self)[:MAX_NAME]

    @property
    def levels(self) -> "Levels":
        """For a drop this reads the lanes, once."""
        return self._with_lanes if self.drop else Levels(self)

    @property
    def deletable(self) -> bool:
        # A drop's sales do not mark this row until it ends.
        return not (self.sold or self.drop)

    @property
    def audited(self) -> bool:
        return self.has(Stocked.opening)

    def use_recent_levels(self) -> None:
        """From now on, a drop's lanes may be as this process read them a few seconds ago."""
        if self.drop:
            # By its stamp, since units that move between it and the lanes must be seen somewhere.
            self._with_lanes = _recent_levels.get((self.id, self.stamp), lambda: self._with_lanes)

    def read_again(self) -> Self | None:
        return Independents(type(self)).get_or_none(self.id)

    @cached_property
    def _with_lanes(self) -> "Levels":
        assert self.drop
        found = tuple(lanes.get_many(self.drop.lane_ids).values())
        if len(found) < self.drop.lanes and (now := self.read_again()) and now.drop != self.drop:
            # The drop ended since this row was read, and the units are back on it.
            return now.levels
        return Levels(self, found)


@dataclass(frozen=True)
class Levels:
    """A product's stock: its own row and a drop's lanes, taken together."""

    product: Stocked
    lanes: tuple[Lane, ...] = ()

    @property
    def available(self) -> int:
        """Units in no order, whether or not the product is on sale."""
        return self.product.quantity - self._filled + sum(lane.quantity for lane in self.lanes)

    @property
    def shortfall(self) -> int:
        return self.product.shortfall - self._filled

    @property
    def _filled(self) -> int:
        """Release 1 and other programs add to the quantity without filling a shortfall first."""
        return max(min(self.product.quantity, self.product.shortfall), 0)

    @property
    def balance(self) -> int:
        """What is available, or below 0 the shortfall. The history adds up to this."""
        return self.available - self.shortfall

    @property
    def sold_in_drop(self) -> int:
        """Units in the drop's own orders that are not cancelled."""
        return sum(lane.units_sold + lane.units_returned for lane in self.lanes)

    @property
    def sold(self) -> int:
        """Units in orders that are not cancelled."""
        return self.product.units_sold + sum(lane.units_sold for lane in self.lanes)

    @property
    def shipped(self) -> int:
        return self.shipped_earlier + self.shipped_since

    @property
    def shipped_earlier(self) -> int:
        return self.product.shipped_earlier

    @property
    def shipped_since(self) -> int:
        return self.product.units_shipped + sum(lane.units_shipped for lane in self.lanes)

    @property
    def waiting(self) -> int:
        """Units in placed orders."""
        return max(self.sold - self.shipped, 0)

    @property
    def on_hand(self) -> int:
        """Below 0 if more were shipped than the last count found."""
        return self.balance + self.waiting

    @property
    def opening(self) -> int | None:
        """What the history starts from, or `None` if we have never changed this stock."""
        return self.product.opening if self.product.audited else None

    @property
    def unexplained(self) -> int:
        """How far something outside the shop has moved the quantity."""
        product = self.product
        books = product.opening + product.units_moved - self.sold
        return self.balance - books if product.audited else 0

    @property
    def stamp(self) -> str:
        """What a form carries, so that `same_shelf` can tell whether its count still holds."""
        return f"{self.product.stamp}+{self.product.units_moved}+{self.shipped_since}"

    def same_shelf(self, stamp: str) -> bool:
        """Whether no unit has come or gone since. A sale or a cancellation moves none."""
        return self.product.same_life(stamp) and stamp.split("+")[-2:] == self.stamp.split("+")[-2:]

    @property
    def row_stamps(self) -> tuple[str, ...]:
        """The product's stamp and then each lane's, so they change with any sale too."""
        return self.product.stamp, *(lane.stamp for lane in self.lanes)
