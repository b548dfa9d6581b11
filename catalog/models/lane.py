"""The rows of a drop: the lanes that hold its stock, and what each buyer has taken."""

import json
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any, NamedTuple

from ulid import ULID

from catalog.models.user import User
from catalog.money import Money, Percent
from tablestock import (
    Children,
    Entity,
    Field,
    Flag,
    Independents,
    Integer,
    Text,
    Timestamp,
    child_of,
    independent,
)


class Drop(NamedTuple):
    """What a product's row says of its drop. Each drop has a new ID, and so new lanes."""

    id: str
    lanes: int
    opens_at: datetime | None = None
    # The most that one buyer may take; 0 for no limit.
    limit: int = 0

    @property
    def is_open(self) -> bool:
        return self.opens_at is None or self.opens_at <= datetime.now(UTC)

    @property
    def started_at(self) -> datetime:
        return ULID.from_str(self.id).datetime

    @property
    def lane_ids(self) -> list[str]:
        return [f"{self.id}-{number}" for number in range(self.lanes)]

    def packed(self) -> list[Any]:
        return [self.id, self.lanes, self.opens_at.isoformat() if self.opens_at else "", self.limit]

    @classmethod
    def unpacked(cls, packed: list[Any]) -> "Drop":
        id, lanes, opens_at, limit = packed
        return cls(id, lanes, datetime.fromisoformat(opens_at) if opens_at else None, limit)


class DropField(Field[Drop | None]):
    """One attribute, which an ordinary product's row does not have."""

    attr_type = "S"

    def __init__(self, attr_name: str) -> None:
        super().__init__(attr_name, None, guarded=True)

    def serialize(self, value: Drop | None) -> str | None:
        return json.dumps(value.packed()) if value else None

    def deserialize(self, value: str) -> Drop:
        return Drop.unpacked(json.loads(value))


class Terms(NamedTuple):
    """What a sale must know of the product, so that it need not touch the product's row."""

    # None while the product is not on sale.
    price: Decimal | None
    opens_at: datetime | None
    limit: int
    tax_rate: Decimal | None


class Lane(Entity):
    key = independent("#LANE", listed=False)

    product_id: Text = Text(guarded=True)
    quantity: Integer = Integer(guarded=True)
    sold: Flag = Flag(guarded=True)
    units_sold: Integer = Integer(guarded=True)
    units_shipped: Integer = Integer(guarded=True)
    # From cancelled orders that are older than the drop. They lower `units_sold` too.
    units_returned: Integer = Integer(guarded=True)
    price: Money = Money(guarded=True)
    tax_rate: Percent = Percent(guarded=True)
    opens_at: Timestamp = Timestamp(guarded=True)
    limit: Integer = Integer(guarded=True)
    # The product's version when the terms were copied, so that older ones never replace them.
    as_of: Integer = Integer(guarded=True)
    # The drop is ending. Orders leave a closed lane alone.
    closed: Flag = Flag(guarded=True)

    @property
    def terms(self) -> Terms:
        return Terms(self.price, self.opens_at, self.limit, self.tax_rate)


class Tally(Entity):
    """A buyer's units of one drop, whose ID it has."""

    key = child_of(User, "#TALLY")

    units: Integer = Integer(guarded=True)


lanes = Independents(Lane)
tallies = Children(Tally)
