"""The one owner of a product's stock. Read it as `product.levels`; change it through these."""

from catalog.stock.drops import end_drop, start_drop, sync_drop
from catalog.stock.limits import allowance
from catalog.stock.movements import (
    level,
    level_differs,
    new_movement,
    record,
    stage_level,
    stage_opening,
)

__all__ = [
    "allowance",
    "end_drop",
    "level",
    "level_differs",
    "new_movement",
    "record",
    "stage_level",
    "stage_opening",
    "start_drop",
    "sync_drop",
]
