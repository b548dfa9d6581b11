"""The names of the race's picture in release 1."""

from orders.race import ROW_HEIGHT, WIDTH, drawing, summarise

__all__ = ["ROW_HEIGHT", "WIDTH", "drawing", "summarise"]
