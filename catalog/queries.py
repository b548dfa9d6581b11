"""Reads for the catalogue's pages."""

from typing import TypeVar

from catalog.models import Membership, Product, Project, User, products, projects
from catalog.projects.members import with_users
from tablestock import Listing, Page, is_upgraded

__all__ = ["variants_of", "visible", "with_projects", "with_users"]

MAX_CHOICES = 299

Archivable = TypeVar("Archivable", User, Product)


def visible(listing: Listing[Archivable], *, archived: bool) -> Listing[Archivable]:
    return listing.where(lambda it: archived or not it.archived)


def with_projects(page: Page[Membership]) -> list[tuple[Membership, Project | None]]:
    found = projects.get_many(membership.id for membership in page)
    return [(membership, found.get(membership.id)) for membership in page]


def variants_of(product: Product) -> list[Product]:
    """Its group's products in the order of adding, or none if there is nothing to choose."""
    if not (product.group and is_upgraded(Product.by_group)):
        return []
    variants = products.through(Product.by_group, product.group).page(size=MAX_CHOICES).items
    return variants if any(variant.id != product.id for variant in variants) else []
