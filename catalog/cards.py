"""What the storefront needs that no one product knows: each group's card, and the categories.

Both are worked out from the indexes after a write. Whoever changes them looks again afterwards,
so of several writers the last sees the work of all. An upgrade mends what a killed one left.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from catalog.models import Product, products
from catalog.models.product import MAX_SIBLINGS
from catalog.models.shop import MAX_CATEGORIES, shops
from catalog.shop import read_shop, stored_shop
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
        attempt = partial(_list_categories, categories)
        retrying(attempt, "the list of categories", on=(_LookAgain, Conflict))


def _choose_cards(groups: set[str], categories: set[str]) -> None:
    """Takes each group that is in order out of `groups`, and adds to `categories` those met."""
    changes: list[Change] = []
    for group in sorted(groups):
        variants = _variants(group)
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


def _variants(group: str) -> list[Product]:
    return list(products.through(Product.by_group, group))


def _misplaced(variants: Sequence[Product]) -> list[Change]:
    if not variants:
        return []
    # The cheapest, so that sorting by price goes by the price on the card.
    card = min(variants, key=lambda it: (not it.on_sale, it.price or 0))
    others = [variant for variant in variants if variant is not card]
    # A card with no picture of its own borrows its first sibling's.
    others.sort(key=lambda it: not (it.picture or it.picture_url))
    front = {
        "behind": "",
        "siblings": tuple(other.id for other in others[:MAX_SIBLINGS]),
        "price_varies": any(other.on_sale and other.price != card.price for other in others),
    }
    back = {"behind": card.title[:250], "siblings": (), "price_varies": False}
    # The new card comes first: a group that is briefly shown twice is better than a lost one.
    wanted: list[Change] = [(card, front), *((other, back) for other in others)]
    return [
        (variant, values)
        for variant, values in wanted
        if any(getattr(variant, name) != value for name, value in values.items())
    ]


def _stage(writes: Transaction, change: Change) -> None:
    # Not `update`, which steady sales could starve.
    variant, values = change
    writes.adjust(variant, only_if=variant.unchanged(Product.group), **values)


def _list_categories(names: set[str]) -> None:
    shop = stored_shop()
    menu = _menu(set(shop.categories) - names | _in_use(names))
    if menu != shop.categories:
        shops.merge(shop, categories=menu)
        names &= set(menu) ^ set(shop.categories)
        raise _LookAgain


def _in_use(categories: set[str]) -> set[str]:
    return {name for name in categories if products.through(Product.category_by_name, name)}


def _menu(names: Iterable[str]) -> tuple[str, ...]:
    # Another program's category can be longer than ours may be.
    fitting = (name for name in names if 0 < len(name) <= Product.category.max_length)
    return tuple(sorted(fitting, key=lambda name: (name.casefold(), name))[:MAX_CATEGORIES])


def arrange_all(run: Upgrade) -> None:
    listed = read_shop().categories
    groups, categories = set(), set(listed)
    for product in products.all():
        groups.add(product.group)
        categories.add(product.category)
    # Only under --check can they be missing, and that has been reported.
    if not (is_upgraded(Product.by_group) and is_upgraded(Product.category_by_name)):
        return
    for group in sorted(groups - {""}):
        if _misplaced(_variants(group)):
            run.differs(f"the card of the variants “{group}”")
            if not run.check:
                arrange(groups=[group])
    if _menu(_in_use(categories - {""})) != listed:
        run.differs("the storefront’s list of categories")
        if not run.check:
            arrange(categories=categories)
