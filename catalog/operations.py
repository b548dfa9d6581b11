"""Writes to products, which keep their stock, drops and cards true, and to projects' members."""

from typing import Any

from catalog import stock
from catalog.cards import arrange
from catalog.models import Membership, Product, User, memberships, products
from tablestock import AlreadyExists, Conflict, InUse, Invalid, Transaction, transaction

__all__ = [
    "add_member",
    "add_product",
    "arrange",
    "edit_product",
    "remove_member",
    "remove_product",
    "stage_product",
]


def add_product(product: Product, *, by: str, reason: str = "") -> None:
    try:
        with transaction() as writes:
            stage_product(writes, product, by=by, reason=reason)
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


def edit_product(product: Product, **values: Any) -> Product:
    """As `products.merge`. With no values it only finishes an edit that was interrupted."""
    edited = products.merge(product, **values) if values else product
    _follow(product, edited)
    return edited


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


def remove_member(project_id: str, user_id: str) -> None:
    """Someone who has left already is no error, so the form can be sent twice."""
    if membership := memberships.get_or_none(user_id, project_id):
        memberships.delete(membership)
