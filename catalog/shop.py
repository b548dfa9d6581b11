"""The shop's settings, which each process reads now and then and not for every request."""

import time
from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

from catalog.models.shop import SHOP_ID, Shop, shops
from tablestock import AlreadyExists, Conflict, Unavailable, current_table, retrying

# Seconds until a change made by another process shows in this one.
FRESH_FOR = 5

# For each table, when its settings were read and what they were.
_known: WeakKeyDictionary[object, tuple[float, Shop]] = WeakKeyDictionary()


def shop_settings() -> Shop:
    """The settings as last read. Raises `Unavailable` only if they never could be."""
    table = current_table()
    if table not in _known:
        return read_shop()
    read_at, shop = _known[table]
    if time.monotonic() - read_at > FRESH_FOR:
        # Renewed first, so that the other threads go on with what is known.
        _remember(shop)
        with suppress(Unavailable):
            return read_shop()
    return shop


def read_shop() -> Shop:
    """The settings as they are stored now."""
    return _remember(shops.get_or_none(SHOP_ID) or Shop(id=SHOP_ID))


def stored_shop() -> Shop:
    """As `read_shop`, but with its row made, so that it can be written to."""
    if shop := shops.get_or_none(SHOP_ID):
        return _remember(shop)
    with suppress(AlreadyExists):
        shops.create(Shop(id=SHOP_ID))
    return read_shop()


def change_shop(**values: Any) -> Shop:
    """Store these settings and leave the others as they are."""

    def attempt() -> Shop:
        return _remember(shops.merge(stored_shop(), **values))

    return retrying(attempt, "the shop’s settings", on=Conflict)


def _remember(shop: Shop) -> Shop:
    _known[current_table()] = time.monotonic(), shop
    return shop
