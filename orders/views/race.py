"""Until the orders' URLs no longer name it."""

from race.views import race

__all__ = ["race"]
