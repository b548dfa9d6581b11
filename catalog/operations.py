"""Writes to products, which keep their stock, drops and cards true, and to projects' members."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, count
from typing import Any

from django.utils.text import slugify

from catalog import stock
from catalog.cards import arrange as arrange
from catalog.cards import variants_in
from catalog.labels import give_label
from catalog.models import Membership, Product, User, memberships, products
from catalog.models.product import title_of
from tablestock import (
    AlreadyExists,
    Conflict,
    InUse,
    Invalid,
    NotFound,
    Transaction,
    transaction,
    write_each,
)

SHARED_BY_VARIANTS = ("description", "category", "group", "picture_url", "tax_rate", "uncounted")


def add_product(product: Product, *, by: str, reason: str = "") -> None:
    def write() -> None:
        with transaction() as writes:
            stage_product(writes, product, by=by, reason=reason)

    try:
        if product.group and product.variant:
            give_label(product.id, product.group, product.variant, write)
        else:
            write()
    except AlreadyExists as error:
        if error.repeated:
            # The first sending may have been cut short between the two steps.
            _arrange(product)
        raise
    _arrange(product)


def stage_product(
    writes: Transaction, product: Product, *, by: str, reason: str = "", movement_id: str = ""
) -> None:
    """Add a new product and its opening stock to a transaction. Call `arrange` afterwards."""
    if product.group:
        # Most variants never become their group's card, so none starts with a card's entries.
        product.behind = product.title
    stock.stage_opening(writes, product, by=by, reason=reason, movement_id=movement_id)


def edit_product(product: Product, *, strict: bool = False, **values: Any) -> Product:
    """As `products.merge`, or with `strict` as `products.update`.

    With no values it only finishes an edit that was interrupted.
    """
    write = products.update if strict else products.merge
    deciding = ("group", "variant", "archived")
    group, label, archived = (values.get(name, getattr(product, name)) for name in deciding)
    if values.keys() & deciding and group and label and not archived:
        give_label(product.id, group, label, lambda: write(product, **values))
        edited = products.get(product.id)
    else:
        edited = write(product, **values) if values else product
    _follow(product, edited)
    return edited


def add_variant(like: Product, *, by: str, own_label: str = "", **values: Any) -> Product:
    """Add a product to the group of `like`, which gets one and `own_label` if it has none."""
    joining: dict[str, Any] = {"group": like.id[: Product.group.max_length], "variant": own_label}
    like = edit_product(like, **{k: v for k, v in joining.items() if v and not getattr(like, k)})
    shared = {name: getattr(like, name) for name in SHARED_BY_VARIANTS}
    name = title_of([like, *variants_in(like.group)])[: Product.name.max_length]
    # Made of the label, so that of two people who add the same at once only one does.
    stem = slugify(f"{like.group[:100]} {values['variant'][:80]}", allow_unicode=True)[:190]
    for id in chain(filter(None, [stem]), (f"{stem}-{number}" for number in count(2))):
        with suppress(AlreadyExists):
            variant = Product(id=id, name=name, **shared, **values)
            add_product(variant, by=by, reason="New variant")
            break
    return variant


def order_variants(variants: Sequence[Product]) -> None:
    """Offer a group's variants in this order."""

    def stage(writes: Transaction, placed: tuple[int, Product]) -> None:
        writes.adjust(placed[1], position=placed[0])

    moved = [(place, it) for place, it in enumerate(variants, 1) if it.position != place]
    for _, error in write_each(moved, stage):
        if error and not isinstance(error, NotFound):
            raise error
    _arrange(*variants)


def remove_product(product: Product) -> Product | None:
    """Delete it, or archive and return it if it has been sold or is in a drop.

    A sale moves the version, so one that lands meanwhile makes this a `Conflict`.
    """
    if product.deletable:
        try:
            products.delete(product)
        except InUse as error:
            assert isinstance(error.current, Product)
            product = error.current
        else:
            _arrange(product)
            return None
    archived = products.update(product, archived=True)
    _follow(product, archived)
    return archived


def _follow(before: Product, after: Product) -> None:
    stock.sync_drop(after)
    _arrange(before, after)


def _arrange(*versions: Product) -> None:
    arrange(groups=[it.group for it in versions], categories=[it.category for it in versions])


def add_member(membership: Membership) -> None:
    try:
        with transaction() as writes:
            writes.require(User, membership.parent_id, only_if=User.archived == False)  # noqa: E712
            writes.create(membership)
    except Conflict as error:
        if error.entity_type is not User:
            raise
        raise Invalid("This user is archived. Restore them before adding them.") from error
    except NotFound as error:
        noun = error.entity_type.noun()
        raise Invalid(f"This {noun} was deleted meanwhile, so nobody was added.") from error


def remove_member(project_id: str, user_id: str) -> None:
    """Someone who has left already is no error, so the form can be sent twice."""
    if membership := memberships.get_or_none(user_id, project_id):
        memberships.delete(membership)
