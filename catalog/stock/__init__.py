"""The one owner of a product's stock."""

from catalog.stock.movements import new_movement, record, stage

__all__ = ["new_movement", "record", "stage"]
