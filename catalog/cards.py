"""What the storefront needs that no one product knows: each group's fronts, and the categories.

Both are worked out from the indexes after a write. Whoever changes them looks again afterwards,
so of several writers the last sees the work of all. An upgrade mends what a killed one left.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import accumulate
from typing import Any

from catalog.models import Product, products
from catalog.models.product import MAX_SIBLINGS, title_of
from catalog.models.shop import CATEGORY_ROOM, shops
from catalog.shop import change_shop, read_shop, stored_shop
from tablestock import (
    Conflict,
    NotFound,
    Transaction,
    Upgrade,
    is_upgraded,
    retrying,
    write_each,
)
from tablestock.sheets import batches

Change = tuple[Product, dict[str, Any]]
_NO_CARD = {"siblings": (), "price_varies": False, "card_title": "", "pictured": ""}


class _LookAgain(Exception):
    pass


def arrange(*, groups: Iterable[str] = (), categories: Iterable[str] = ()) -> None:
    """Call it after writing products, with the groups and categories that they had and have."""
    groups, categories = set(groups) - {""}, set(categories) - {""}
    if not (groups or categories) or not is_upgraded(Product.by_group):
        return
    # A few at a time, since each round has one deadline.
    for batch in batches(sorted(groups), 20):
        attempt = partial(_choose_cards, set(batch), categories)
        retrying(attempt, "a group of variants", on=_LookAgain)
    if categories and is_upgraded(Product.category_by_name):
        for batch in batches(sorted(categories), 100):
            attempt = partial(_list_categories, set(batch))
            retrying(attempt, "the list of categories", on=(_LookAgain, Conflict))


def _choose_cards(groups: set[str], categories: set[str]) -> None:
    """Takes each group that is in order out of `groups`, and adds to `categories` those met."""
    changes: list[Change] = []
    for group in sorted(groups):
        variants = variants_in(group)
        categories.update(variant.category for variant in variants if variant.category)
        if wrong := _misplaced(variants):
            changes += wrong
        else:
            groups.remove(group)
    for _, error in write_each(changes, _stage):
        if error and not isinstance(error, Conflict | NotFound):
            raise error
    if changes:
        raise _LookAgain


def variants_in(group: str) -> list[Product]:
    """In the order that staff chose. One whose delete was cut short takes no more writes."""
    if not (group and is_upgraded(Product.by_group)):
        return []
    return [it for it in products.through(Product.by_group, group) if not it.deleting]


def _misplaced(variants: Sequence[Product]) -> list[Change]:
    """Stock plays no part, since a sale has no room to move a card."""
    if not variants:
        return []
    title = title_of(variants)[: Product.behind.max_length]
    by_price = sorted(variants, key=lambda it: (not it.on_sale, it.price or 0))
    cheapest_in = {variant.category: variant for variant in reversed(by_price)}
    changes = []
    # The new front comes first: a group that is briefly shown twice is better than a lost one.
    for variant in by_price:
        first = variant is by_price[0]
        fronts = not first and bool(variant.category) and cheapest_in[variant.category] is variant
        values = {"behind": "" if first else title, "fronts": fronts}
        values |= _card_of(variant, by_price, title) if first or fronts else _NO_CARD
        if any(getattr(variant, name) != value for name, value in values.items()):
            changes.append((variant, values))
    return changes


def _card_of(front: Product, by_price: Sequence[Product], title: str) -> dict[str, Any]:
    others = [variant for variant in by_price if variant is not front]
    pictured = next((it for it in (front, *others) if it.picture or it.picture_url), front)
    return {
        "siblings": tuple(other.id for other in others[:MAX_SIBLINGS]),
        "price_varies": any(it.on_sale and (it.price or 0) > (front.price or 0) for it in others),
        "card_title": "" if title == front.title else title,
        "pictured": "" if pictured is front else pictured.id,
    }


def _stage(writes: Transaction, change: Change) -> None:
    # Not `update`, which steady sales could starve.
    variant, values = change
    writes.adjust(variant, only_if=variant.unchanged(Product.group), **values)


def _list_categories(names: set[str]) -> None:
    shop = stored_shop()
    menu, left_out = _menu(set(shop.categories) - names | _in_use(names))
    if menu != shop.categories or left_out > shop.categories_left_out:
        shops.merge(shop, categories=menu, categories_left_out=left_out or shop.categories_left_out)
        names &= set(menu) ^ set(shop.categories)
        raise _LookAgain


def _in_use(categories: set[str]) -> set[str]:
    return {name for name in categories if products.through(Product.category_by_name, name)}


def _menu(names: Iterable[str]) -> tuple[tuple[str, ...], bool]:
    """Those that fit on the settings' row, and whether any did not."""
    # Another program's category can be longer than ours may be.
    fitting = (name for name in names if 0 < len(name) <= Product.category.max_length)
    menu = sorted(fitting, key=lambda name: (name.casefold(), name))
    count = sum(size <= CATEGORY_ROOM for size in accumulate(len(it.encode()) + 4 for it in menu))
    return tuple(menu[:count]), count < len(menu)


def arrange_all(run: Upgrade) -> None:
    shop = read_shop()
    groups, categories = set(), set(shop.categories)
    for product in products.all():
        groups.add(product.group)
        categories.add(product.category)
    # Only under --check can they be missing, and that has been reported.
    if not (is_upgraded(Product.by_group) and is_upgraded(Product.category_by_name)):
        return
    for group in sorted(groups - {""}):
        if _misplaced(variants_in(group)):
            run.differs(f"the card of the variants “{group}”")
            if not run.check:
                arrange(groups=[group])
    if _menu(_in_use(categories - {""})) != (shop.categories, shop.categories_left_out):
        run.differs("the storefront’s list of categories")
        if not run.check:
            change_shop(categories_left_out=False)
            arrange(categories=categories)
